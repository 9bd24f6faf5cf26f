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
    looked_at FLOAT,
    looks INTEGER DEFAULT '0' NOT NULL,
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

ALTER TABLE pages ADD COLUMN edited_at FLOAT;

CREATE TABLE announcements (
    site INTEGER NOT NULL,
    url TEXT NOT NULL,
    link TEXT NOT NULL,
    at FLOAT NOT NULL,
    last_was_true BOOLEAN,
    PRIMARY KEY (site, url),
    FOREIGN KEY(site) REFERENCES sites (id) ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE published (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    site INTEGER NOT NULL,
    link TEXT NOT NULL,
    UNIQUE (site, link),
    FOREIGN KEY(site) REFERENCES sites (id) ON DELETE CASCADE
);

CREATE TABLE sitemaps (
    site INTEGER NOT NULL,
    url TEXT NOT NULL,
    read_at FLOAT NOT NULL,
    lastmod TEXT,
    etag TEXT,
    modified TEXT,
    body_hash INTEGER NOT NULL,
    listed INTEGER NOT NULL,
    dated INTEGER NOT NULL,
    sitemaps BLOB NOT NULL,
    pages BLOB NOT NULL,
    PRIMARY KEY (site, url),
    FOREIGN KEY(site) REFERENCES sites (id) ON DELETE CASCADE
);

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

CREATE TABLE audit_reminders (
    audit TEXT NOT NULL,
    url TEXT NOT NULL,
    due_at FLOAT,
    note JSON NOT NULL,
    PRIMARY KEY (audit, url)
);

CREATE INDEX ix_audit_reminders_due ON audit_reminders (audit, due_at);

CREATE TABLE source_places (
    source TEXT NOT NULL,
    cell TEXT NOT NULL,
    page INTEGER NOT NULL,
    agreement TEXT NOT NULL,
    wording INTEGER NOT NULL,
    quote TEXT NOT NULL,
    FOREIGN KEY(page) REFERENCES pages (id) ON DELETE CASCADE
);

CREATE INDEX ix_source_places_cell ON source_places (source, cell);

CREATE INDEX ix_source_places_page ON source_places (page);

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

CREATE TABLE answers (
    model TEXT NOT NULL,
    question TEXT NOT NULL,
    answer TEXT NOT NULL,
    asked_at FLOAT NOT NULL,
    PRIMARY KEY (model, question)
) WITHOUT ROWID;

CREATE TABLE models (
    model TEXT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (model)
);
