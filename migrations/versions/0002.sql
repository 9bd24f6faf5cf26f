-- The tables and columns that format 0002 adds and drops.

DROP TABLE claims;

DROP TABLE claim_pages;

DROP TABLE page_keys;

CREATE VIRTUAL TABLE page_keys USING fts5(keys, content='', detail=none, columnsize=0, tokenize='ascii');

ALTER TABLE sites RENAME TO former_sites;

CREATE TABLE sites (
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    prefix TEXT,
    started_at FLOAT,
    finished_at FLOAT,
    first_read_at FLOAT,
    failures INTEGER DEFAULT '0' NOT NULL,
    error TEXT,
    unreachable BOOLEAN DEFAULT '0' NOT NULL,
    truncated BOOLEAN DEFAULT '0' NOT NULL,
    requested_at FLOAT,
    url TEXT,
    PRIMARY KEY (id),
    UNIQUE (name)
);

INSERT INTO sites (name, prefix, started_at, finished_at, first_read_at, failures, error, unreachable, truncated, requested_at)
    SELECT name, prefix, started_at, finished_at, first_read_at, failures, error, unreachable, truncated, requested_at
    FROM former_sites;

DROP TABLE former_sites;

INSERT OR IGNORE INTO sites (name) SELECT DISTINCT site FROM finding_pages WHERE site IS NOT NULL;

ALTER TABLE discovery_marks ADD COLUMN auditing TEXT DEFAULT '' NOT NULL;

ALTER TABLE finding_events ADD COLUMN detail TEXT;

ALTER TABLE pages ADD COLUMN doubted_since FLOAT;

ALTER TABLE pages ADD COLUMN indexed_version INTEGER;

ALTER TABLE pages ADD COLUMN audited_version INTEGER;

ALTER TABLE pages ADD COLUMN moved_to TEXT;

CREATE TABLE finding_places (
    finding INTEGER NOT NULL,
    position INTEGER NOT NULL,
    state TEXT NOT NULL,
    flagged BOOLEAN NOT NULL,
    url TEXT NOT NULL,
    page INTEGER,
    site INTEGER,
    quote TEXT NOT NULL,
    PRIMARY KEY (finding, position),
    FOREIGN KEY(finding) REFERENCES findings (id) ON DELETE CASCADE,
    FOREIGN KEY(page) REFERENCES pages (id) ON DELETE SET NULL,
    FOREIGN KEY(site) REFERENCES sites (id)
);

CREATE INDEX ix_finding_places_page ON finding_places (page);

CREATE INDEX ix_finding_places_site ON finding_places (site);

CREATE INDEX ix_finding_places_url ON finding_places (url);

CREATE TABLE page_statements (
    page INTEGER NOT NULL,
    packed BLOB NOT NULL,
    PRIMARY KEY (page),
    FOREIGN KEY(page) REFERENCES pages (id) ON DELETE CASCADE
);

CREATE INDEX ix_pages_moved_to ON pages (moved_to) WHERE moved_to IS NOT NULL;

CREATE INDEX ix_pages_unaudited ON pages (id) WHERE pages.version IS NOT pages.audited_version;

CREATE INDEX ix_pages_unindexed ON pages (id) WHERE pages.version IS NOT pages.indexed_version;

CREATE TABLE sign_outs (
    session TEXT NOT NULL,
    until FLOAT NOT NULL,
    PRIMARY KEY (session)
);

CREATE VIRTUAL TABLE statement_keys USING fts5(keys, content='', detail=none, columnsize=0, tokenize='ascii');

CREATE TABLE statement_places (
    page INTEGER NOT NULL,
    position INTEGER NOT NULL,
    statement INTEGER NOT NULL,
    PRIMARY KEY (page, position)
) WITHOUT ROWID;

CREATE INDEX ix_statement_places_statement ON statement_places (statement);

CREATE TABLE statements (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    digest INTEGER,
    value TEXT NOT NULL,
    keys TEXT NOT NULL
);

CREATE INDEX ix_statements_digest ON statements (digest) WHERE digest IS NOT NULL;

CREATE TABLE verdicts (
    site INTEGER NOT NULL,
    label TEXT NOT NULL,
    other_label TEXT NOT NULL,
    same BOOLEAN NOT NULL,
    finding INTEGER,
    PRIMARY KEY (site, label, other_label),
    FOREIGN KEY(site) REFERENCES sites (id) ON DELETE CASCADE,
    FOREIGN KEY(finding) REFERENCES findings (id) ON DELETE SET NULL
);

CREATE INDEX ix_verdicts_finding ON verdicts (finding);

DROP TABLE posting_buckets;

DROP TABLE promising_keys;

DROP TABLE sketch_samples;

DROP TABLE sketched_pages;

DROP TABLE sketches;

DROP TABLE unfiled_pages;

ALTER TABLE discovery_marks DROP COLUMN reading;

CREATE TABLE inclusions (
    page INTEGER NOT NULL,
    part INTEGER NOT NULL,
    whole INTEGER NOT NULL,
    PRIMARY KEY (page, part),
    FOREIGN KEY(page) REFERENCES pages (id) ON DELETE CASCADE
) WITHOUT ROWID;

CREATE INDEX ix_inclusions_part ON inclusions (part);

CREATE INDEX ix_inclusions_whole ON inclusions (whole);

CREATE TABLE repeats (
    "key" TEXT NOT NULL,
    sort TEXT NOT NULL,
    promise FLOAT NOT NULL,
    arrival TEXT,
    facts BLOB,
    PRIMARY KEY ("key")
);

CREATE INDEX ix_repeats_promise ON repeats (sort, promise, "key");

CREATE TABLE sketches (
    page INTEGER NOT NULL,
    elements INTEGER NOT NULL,
    edition TEXT NOT NULL,
    list_size INTEGER NOT NULL,
    unsearched BOOLEAN DEFAULT '0' NOT NULL,
    links BLOB,
    partners BLOB,
    former BLOB,
    sketch BLOB NOT NULL,
    PRIMARY KEY (page),
    FOREIGN KEY(page) REFERENCES pages (id) ON DELETE CASCADE
);

CREATE INDEX ix_sketches_changed ON sketches (page) WHERE former IS NOT NULL;

CREATE INDEX ix_sketches_lists ON sketches (list_size) WHERE list_size > 0;

CREATE INDEX ix_sketches_unsearched ON sketches (page) WHERE unsearched = 1;

DELETE FROM proposal_drafts;
