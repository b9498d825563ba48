-- The server works out a passage's words, since Postgres's parser takes a path, a dotted name or a Chinese sentence for
-- one word, and keeps accents. The index is emptied, and each account's next search builds it again.
UPDATE rooms SET searchable_to = 0 WHERE searchable_to > 0;
TRUNCATE passages;
ALTER TABLE passages DROP COLUMN words;
ALTER TABLE passages ADD COLUMN words tsvector NOT NULL;
CREATE INDEX passages_words ON passages USING gin (words);
