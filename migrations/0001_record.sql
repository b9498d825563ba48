-- The record: entries, the bodies of drafts, and what keeps both append-only.

-- Every post inserts here, so there is no foreign key, no insert trigger and no third index.
CREATE TABLE entries (
    room uuid NOT NULL,
    seq bigint NOT NULL,
    -- A hash of the author and their retry key, on the entry that a keyed post became.
    key uuid,
    -- A hash of what was posted under that key.
    content uuid,
    has_body boolean NOT NULL,
    -- Whether the text as sent goes on with the body, which is not stored twice.
    sent_with_body boolean NOT NULL,
    -- The entry's JSON, less its body.
    entry text NOT NULL,
    -- The ack's warnings as JSON, for a retry.
    warnings text,
    -- The text as sent, where that is not the canonical one.
    sent text,
    PRIMARY KEY (room, seq)
) WITH (toast_tuple_target = 8160);
-- Led by the room, so that posts dirty only the pages of active rooms.
CREATE UNIQUE INDEX entries_key ON entries (room, key) WHERE key IS NOT NULL;

-- Apart from the entries, so that loading a room never reads them. Compressing would cost more than the insert.
CREATE TABLE bodies (
    room uuid NOT NULL,
    seq bigint NOT NULL,
    body text NOT NULL,
    PRIMARY KEY (room, seq)
) WITH (toast_tuple_target = 8160);
ALTER TABLE bodies ALTER COLUMN body SET STORAGE EXTERNAL;

-- Only the ids are kept, so that a node which has not heard of a deletion cannot write to the room.
CREATE TABLE deleted_rooms (id uuid PRIMARY KEY);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the record is append-only: % on % is not allowed', TG_OP, TG_TABLE_NAME;
END $$;

CREATE FUNCTION refuse_stray_delete() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT room FROM gone EXCEPT SELECT id FROM deleted_rooms) THEN
        RAISE EXCEPTION 'the record is append-only: % leave only with their whole room', TG_TABLE_NAME;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON entries EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON bodies EXECUTE FUNCTION refuse_change();
CREATE TRIGGER whole_rooms_only AFTER DELETE ON entries
    REFERENCING OLD TABLE AS gone EXECUTE FUNCTION refuse_stray_delete();
CREATE TRIGGER whole_rooms_only AFTER DELETE ON bodies
    REFERENCING OLD TABLE AS gone EXECUTE FUNCTION refuse_stray_delete();
