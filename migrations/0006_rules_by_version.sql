-- Keeps nodes of release 0.1.0, which may still run during an upgrade, from adding to a run of later rules.
--
-- Those nodes do not look at a run's version, and would decide it by rules 1. Later nodes refuse by themselves what they
-- cannot read, and call the function by its new name.

ALTER FUNCTION append_entries RENAME TO commit_entries;

CREATE FUNCTION append_entries(
    writer uuid,
    room_ids uuid[], seqs bigint[], keys uuid[], contents uuid[], has_bodies boolean[], sent_with_bodies boolean[],
    jsons text[], warningses text[], sents text[],
    body_rooms uuid[], body_seqs bigint[], body_texts text[],
    timed_rooms uuid[], timed_seqs bigint[]
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM commit_entries(
        writer, room_ids, seqs, keys, contents, has_bodies, sent_with_bodies, jsons, warningses, sents,
        body_rooms, body_seqs, body_texts, timed_rooms, timed_seqs
    );
    -- Members' text cannot hold either pattern, since JSON escapes its quotes. A node takes this class of error as the
    -- fault of one room, and commits the rest of its batch.
    IF EXISTS (
        SELECT FROM entries
        WHERE room = ANY (room_ids) AND entry LIKE '%"kind":"convened"%' AND entry NOT LIKE '%"rules":1,%'
    ) THEN
        RAISE check_violation USING MESSAGE = 'this room has a run of later rules than this node knows: upgrade the node';
    END IF;
END $$;
