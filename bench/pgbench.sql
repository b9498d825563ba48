-- One commit of :rows posts of 400 bytes, each to another room. pgbench keeps :seq from one commit to the next.
\set seq :seq + 1
INSERT INTO posts (room, seq, author, key, text)
SELECT lpad(to_hex(:client_id * 1000 + room), 32, '0')::uuid, :seq, 'Ada', md5(random()::text), repeat('text ', 80)
FROM generate_series(1, :rows) AS room;
