-- The retry key that a room was convened under, and what was asked for under it, each as a hash.
ALTER TABLE rooms ADD key uuid, ADD content uuid;
CREATE UNIQUE INDEX rooms_key ON rooms (account, key) WHERE key IS NOT NULL;
