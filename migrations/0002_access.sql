-- Credentials: accounts and their sessions, who made each room, and invites. Codes are stored as hashes.

CREATE TABLE signing_key (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    secret bytea NOT NULL
);

CREATE TABLE accounts (
    name text PRIMARY KEY,
    -- The name in lower case, by which it is found.
    folded text NOT NULL UNIQUE,
    password_hash text,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- An account's token works while its session is here.
CREATE TABLE sessions (
    id uuid PRIMARY KEY,
    account text NOT NULL REFERENCES accounts,
    -- The session of the credential that `serve` leaves in its data directory.
    local boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX sessions_account ON sessions (account);
CREATE UNIQUE INDEX sessions_local ON sessions (account) WHERE local;

CREATE TABLE sign_in_codes (
    code bytea PRIMARY KEY,
    account text NOT NULL REFERENCES accounts,
    expires_at timestamptz NOT NULL
);

CREATE TABLE rooms (
    id uuid PRIMARY KEY,
    account text NOT NULL REFERENCES accounts,
    archived boolean NOT NULL DEFAULT false,
    -- The room's line in its account's list as JSON, as of an entry. It is brought up to date when it is read.
    summary text,
    summary_at bigint NOT NULL DEFAULT 0,
    -- The last entry that `passages` covers.
    searchable_to bigint NOT NULL DEFAULT 0
);
CREATE INDEX rooms_account ON rooms (account);

CREATE TABLE invites (
    code bytea PRIMARY KEY,
    room uuid NOT NULL REFERENCES rooms ON DELETE CASCADE,
    maker text NOT NULL,
    role text NOT NULL,
    uses_left integer NOT NULL CHECK (uses_left >= 0),
    expires_at timestamptz NOT NULL
);
CREATE INDEX invites_room ON invites (room);

-- The seats that keyed redemptions got, for a retry.
CREATE TABLE redemptions (
    code bytea NOT NULL REFERENCES invites ON DELETE CASCADE,
    key uuid NOT NULL,
    seq bigint NOT NULL,
    PRIMARY KEY (code, key)
);
