-- What is kept beside the record and is no part of the chain, and the two functions that change a record.

-- The keys of posts that were acknowledged as an entry which was already there: a DONE after the end.
CREATE TABLE echoes (
    room uuid NOT NULL REFERENCES rooms ON DELETE CASCADE,
    key uuid NOT NULL,
    content uuid NOT NULL,
    seq bigint NOT NULL,
    PRIMARY KEY (room, key)
);

CREATE TABLE refusals (
    room uuid NOT NULL REFERENCES rooms ON DELETE CASCADE,
    author text NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    -- The room's last entry when the post was refused, which decides who may read it.
    head bigint NOT NULL,
    at_ms bigint NOT NULL,
    text text NOT NULL,
    error text NOT NULL,
    PRIMARY KEY (room, author, id)
);

-- When a room next needs looking at, so that its deadlines fire although no node has it loaded.
CREATE TABLE deadlines (
    room uuid PRIMARY KEY REFERENCES rooms ON DELETE CASCADE,
    seq bigint NOT NULL,
    due_at timestamptz NOT NULL
);
CREATE INDEX deadlines_due ON deadlines (due_at);

-- The search index. A search extends it, so that a post does not pay for it.
CREATE TABLE passages (
    room uuid NOT NULL REFERENCES rooms ON DELETE CASCADE,
    seq bigint NOT NULL,
    part integer NOT NULL,
    passage text NOT NULL,
    words tsvector NOT NULL GENERATED ALWAYS AS (to_tsvector('english', passage)) STORED,
    PRIMARY KEY (room, seq, part)
);
CREATE INDEX passages_words ON passages USING gin (words);

-- Running nodes, and who is connected to each. They write both again after a crash.
CREATE UNLOGGED TABLE nodes (
    id uuid PRIMARY KEY,
    seen_at timestamptz NOT NULL
);
CREATE UNLOGGED TABLE presence (
    room uuid NOT NULL,
    node uuid NOT NULL,
    members text NOT NULL,
    PRIMARY KEY (room, node)
);

-- Commits the entries of any number of rooms, all or none. The arrays up to `sents` have one item for each entry.
-- `timed_*` name the rooms whose deadline may have moved.
CREATE FUNCTION append_entries(
    writer uuid,
    room_ids uuid[], seqs bigint[], keys uuid[], contents uuid[], has_bodies boolean[], sent_with_bodies boolean[],
    jsons text[], warningses text[], sents text[],
    body_rooms uuid[], body_seqs bigint[], body_texts text[],
    timed_rooms uuid[], timed_seqs bigint[]
) RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    INSERT INTO entries (room, seq, key, content, has_body, sent_with_body, entry, warnings, sent)
    SELECT unnest(room_ids), unnest(seqs), unnest(keys), unnest(contents), unnest(has_bodies),
           unnest(sent_with_bodies), unnest(jsons), unnest(warningses), unnest(sents);

    -- After the insert, which has waited for any deletion that was under way.
    IF EXISTS (SELECT FROM deleted_rooms WHERE id = ANY (room_ids)) THEN
        RAISE unique_violation USING MESSAGE = 'the room has been deleted';
    END IF;

    IF cardinality(body_rooms) > 0 THEN
        INSERT INTO bodies SELECT unnest(body_rooms), unnest(body_seqs), unnest(body_texts);
    END IF;

    IF cardinality(timed_rooms) > 0 THEN
        INSERT INTO deadlines SELECT unnest(timed_rooms), unnest(timed_seqs), now()
        ON CONFLICT (room) DO UPDATE SET seq = excluded.seq, due_at = excluded.due_at;
    END IF;

    -- NOTIFY takes a global lock, so a lone node does without. A hundred rooms fit in one payload.
    IF EXISTS (SELECT FROM nodes WHERE id <> writer) THEN
        PERFORM pg_notify('critroom', writer || ' entries ' || string_agg(room || ':' || seq, ' '))
        FROM (
            SELECT room, max(seq) AS seq, row_number() OVER () AS place
            FROM unnest(room_ids, seqs) AS added (room, seq) GROUP BY room
        ) AS heads
        GROUP BY place / 100;
    END IF;
END $$;

-- Deletes a room whole, unless its record has gone past `head`.
CREATE FUNCTION delete_room(doomed uuid, head bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- Taking the next number fails if a post got there first, and holds back any that comes later.
    INSERT INTO entries (room, seq, has_body, sent_with_body, entry) VALUES (doomed, head + 1, false, false, '');
    INSERT INTO deleted_rooms VALUES (doomed);
    DELETE FROM entries WHERE room = doomed;
    DELETE FROM bodies WHERE room = doomed;
    DELETE FROM rooms WHERE id = doomed;
    PERFORM pg_notify('critroom', 'all changed ' || doomed);
END $$;
