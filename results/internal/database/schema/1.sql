-- Times are Unix microseconds. A body is the JSON of the type in package results.

CREATE TABLE runs (
    seq  INTEGER PRIMARY KEY,
    id   TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    kind TEXT NOT NULL
);

-- A run has a part for each shard that has arrived.
CREATE TABLE parts (
    seq         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    run         INTEGER NOT NULL REFERENCES runs,
    shard       INTEGER NOT NULL,
    shards      INTEGER NOT NULL,
    plan_digest TEXT NOT NULL,
    started     INTEGER NOT NULL,
    harness     TEXT NOT NULL,
    settings    TEXT NOT NULL,
    UNIQUE (run, shard)
);

CREATE TABLE packets (
    seq    INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    body   TEXT NOT NULL
);

CREATE TABLE candidates (
    seq  INTEGER PRIMARY KEY,
    body TEXT NOT NULL UNIQUE
);

-- The short forms of verdicts. Few are distinct, so attempts share them.
CREATE TABLE summaries (
    seq  INTEGER PRIMARY KEY,
    body TEXT NOT NULL UNIQUE
);

CREATE TABLE attempts (
    seq           INTEGER PRIMARY KEY,
    id            TEXT NOT NULL UNIQUE,
    part          INTEGER NOT NULL REFERENCES parts,
    candidate     INTEGER NOT NULL REFERENCES candidates,
    asked         INTEGER NOT NULL REFERENCES packets,
    number        INTEGER NOT NULL,
    source        TEXT NOT NULL,
    -- The rest is copied from the answer and from the verdict that counts, so that a report reads
    -- only this narrow table. These are the only columns in the store that are ever updated.
    answer        INTEGER NOT NULL DEFAULT 0, -- 0 none, 1 a reply, 2 files
    served_model  TEXT NOT NULL DEFAULT '',
    input_tokens  INTEGER,
    output_tokens INTEGER,
    latency_ms    INTEGER,
    cost          REAL,
    packet        INTEGER NOT NULL REFERENCES packets,
    state         TEXT NOT NULL DEFAULT '', -- empty, an outcome, or interrupted
    summary       INTEGER REFERENCES summaries,
    draft         TEXT NOT NULL DEFAULT ''
);
CREATE INDEX attempts_by_part ON attempts (part);
CREATE INDEX attempts_by_state ON attempts (part, candidate, asked, state);

CREATE TABLE answers (
    attempt INTEGER PRIMARY KEY REFERENCES attempts,
    reply   BLOB NOT NULL,
    body    TEXT NOT NULL
);

CREATE TABLE verdicts (
    seq     INTEGER PRIMARY KEY,
    id      TEXT NOT NULL,
    attempt INTEGER NOT NULL REFERENCES attempts,
    time    INTEGER NOT NULL,
    scored  INTEGER NOT NULL,
    packet  INTEGER NOT NULL REFERENCES packets,
    harness TEXT NOT NULL,
    body    TEXT NOT NULL,
    UNIQUE (attempt, id)
);

CREATE TABLE reviews (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL,
    attempt  INTEGER NOT NULL REFERENCES attempts,
    time     INTEGER NOT NULL,
    reviewer TEXT NOT NULL,
    kind     TEXT NOT NULL,
    body     TEXT NOT NULL,
    UNIQUE (attempt, id)
);

-- The last row is the baseline.
CREATE TABLE baselines (
    seq  INTEGER PRIMARY KEY,
    run  INTEGER NOT NULL REFERENCES runs,
    time INTEGER NOT NULL
);
