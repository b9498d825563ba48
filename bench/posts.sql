-- The table that Socket.IO and pgbench write: like critroom's, it numbers each room's posts and refuses a used key.
CREATE TABLE posts (
    room uuid NOT NULL,
    seq bigint NOT NULL,
    at timestamptz NOT NULL DEFAULT now(),
    author text NOT NULL,
    key text NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (room, seq),
    UNIQUE (room, author, key)
);
