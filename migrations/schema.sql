-- The tables that monitor/store declares. Renew with: python -m tests.migrations.schema

CREATE TABLE accepted_catalogs (
    name TEXT NOT NULL,
    url TEXT NOT NULL,
    PRIMARY KEY (name)
);

CREATE TABLE announcements (
    site INTEGER NOT NULL,
    url TEXT NOT NULL,
    link TEXT NOT NULL,
    at FLOAT NOT NULL,
    last_was_true BOOLEAN,
    PRIMARY KEY (site, url),
    FOREIGN KEY(site) REFERENCES sites (id) ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE answers (
    model TEXT NOT NULL,
    question TEXT NOT NULL,
    answer TEXT NOT NULL,
    asked_at FLOAT NOT NULL,
    PRIMARY KEY (model, question)
) WITHOUT ROWID;

CREATE TABLE audit_reminders (
    audit TEXT NOT NULL,
    url TEXT NOT NULL,
    due_at FLOAT,
    note JSON NOT NULL,
    PRIMARY KEY (audit, url)
);

CREATE INDEX ix_audit_reminders_due ON audit_reminders (audit, due_at);

CREATE TABLE catalog_comparisons (
    catalog TEXT NOT NULL,
    record TEXT NOT NULL,
    detail TEXT NOT NULL,
    agreed TEXT NOT NULL,
    disputed BOOLEAN NOT NULL,
    comparison TEXT NOT NULL,
    PRIMARY KEY (catalog, record),
    FOREIGN KEY(catalog) REFERENCES catalogs (name) ON DELETE CASCADE
);

CREATE TABLE catalog_pages (
    catalog TEXT NOT NULL,
    url TEXT NOT NULL,
    is_list BOOLEAN NOT NULL,
    mark TEXT NOT NULL,
    PRIMARY KEY (catalog, url),
    FOREIGN KEY(catalog) REFERENCES catalogs (name) ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE catalog_readings (
    catalog TEXT NOT NULL,
    url TEXT NOT NULL,
    version INTEGER NOT NULL,
    reading TEXT NOT NULL,
    PRIMARY KEY (catalog, url),
    FOREIGN KEY(catalog) REFERENCES catalogs (name) ON DELETE CASCADE
);

CREATE TABLE catalogs (
    name TEXT NOT NULL,
    settings TEXT NOT NULL,
    complete BOOLEAN NOT NULL,
    PRIMARY KEY (name)
);

CREATE TABLE constraint_places (
    owner INTEGER NOT NULL,
    position INTEGER NOT NULL,
    url TEXT NOT NULL,
    version INTEGER,
    troubled BOOLEAN NOT NULL,
    watch TEXT NOT NULL,
    PRIMARY KEY (owner, position),
    FOREIGN KEY(owner) REFERENCES constraints (id) ON DELETE CASCADE
);

CREATE TABLE constraints (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "key" TEXT NOT NULL,
    rule TEXT NOT NULL,
    origin TEXT NOT NULL,
    review TEXT NOT NULL,
    checked_at FLOAT,
    UNIQUE ("key")
);

CREATE TABLE discovery_marks (
    id INTEGER NOT NULL,
    searching TEXT DEFAULT '' NOT NULL,
    offering TEXT DEFAULT '' NOT NULL,
    paired BOOLEAN DEFAULT '0' NOT NULL,
    auditing TEXT DEFAULT '' NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE dismissals (
    id INTEGER NOT NULL,
    finding INTEGER,
    dismissal TEXT NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(finding) REFERENCES findings (id) ON DELETE SET NULL
);

CREATE INDEX ix_dismissals_finding ON dismissals (finding);

CREATE TABLE finding_events (
    id INTEGER NOT NULL,
    finding INTEGER NOT NULL,
    at FLOAT NOT NULL,
    what TEXT NOT NULL,
    who TEXT,
    detail TEXT,
    PRIMARY KEY (id),
    FOREIGN KEY(finding) REFERENCES findings (id) ON DELETE CASCADE
);

CREATE INDEX ix_finding_events_at ON finding_events (at);

CREATE INDEX ix_finding_events_finding ON finding_events (finding);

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

CREATE TABLE findings (
    id INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    weight FLOAT NOT NULL,
    opened_at FLOAT NOT NULL,
    closed_at FLOAT,
    snoozed_until FLOAT,
    unstable BOOLEAN DEFAULT '0' NOT NULL,
    news_at FLOAT,
    finding TEXT NOT NULL,
    PRIMARY KEY (id),
    UNIQUE ("key")
);

CREATE INDEX ix_findings_news_at ON findings (news_at);

CREATE INDEX ix_findings_state ON findings (state, kind, weight);

CREATE TABLE id_series (
    id INTEGER NOT NULL,
    last INTEGER NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE inclusions (
    page INTEGER NOT NULL,
    part INTEGER NOT NULL,
    whole INTEGER NOT NULL,
    PRIMARY KEY (page, part),
    FOREIGN KEY(page) REFERENCES pages (id) ON DELETE CASCADE
) WITHOUT ROWID;

CREATE INDEX ix_inclusions_part ON inclusions (part);

CREATE INDEX ix_inclusions_whole ON inclusions (whole);

CREATE TABLE link_renewals (
    id INTEGER NOT NULL,
    recipient TEXT NOT NULL,
    finding INTEGER NOT NULL,
    at FLOAT NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE links (
    page INTEGER NOT NULL,
    targets BLOB NOT NULL,
    PRIMARY KEY (page),
    FOREIGN KEY(page) REFERENCES pages (id) ON DELETE CASCADE
);

CREATE TABLE models (
    model TEXT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (model)
);

CREATE TABLE outbox (
    id INTEGER NOT NULL,
    channel TEXT NOT NULL,
    address TEXT NOT NULL,
    message_id TEXT NOT NULL,
    queued_at FLOAT NOT NULL,
    attempts INTEGER DEFAULT '0' NOT NULL,
    next_attempt FLOAT,
    error TEXT,
    sent_at FLOAT,
    refused_at FLOAT,
    subject TEXT NOT NULL,
    text TEXT NOT NULL,
    html TEXT NOT NULL,
    PRIMARY KEY (id)
);

CREATE INDEX ix_outbox_next_attempt ON outbox (next_attempt);

CREATE INDEX ix_outbox_refused_at ON outbox (refused_at);

CREATE VIRTUAL TABLE page_keys USING fts5(keys, content='', detail=none, columnsize=0, tokenize='ascii');

CREATE TABLE page_statements (
    page INTEGER NOT NULL,
    packed BLOB NOT NULL,
    PRIMARY KEY (page),
    FOREIGN KEY(page) REFERENCES pages (id) ON DELETE CASCADE
);

CREATE TABLE pages (
    id INTEGER NOT NULL,
    url TEXT NOT NULL,
    site TEXT,
    title TEXT DEFAULT '' NOT NULL,
    version INTEGER,
    checked_version INTEGER,
    fetched_at FLOAT,
    failures INTEGER DEFAULT '0' NOT NULL,
    error TEXT,
    gone_since FLOAT,
    same_as TEXT,
    link TEXT,
    etag TEXT,
    modified TEXT,
    body_hash INTEGER,
    markup_hash INTEGER,
    text_hash INTEGER,
    twin_key INTEGER,
    settings_hash INTEGER,
    refused_hash INTEGER,
    doubted_since FLOAT,
    read_at FLOAT,
    taken_on_trust INTEGER DEFAULT '0' NOT NULL,
    validators_lie BOOLEAN DEFAULT '0' NOT NULL,
    is_shell BOOLEAN DEFAULT '0' NOT NULL,
    indexed_version INTEGER,
    audited_version INTEGER,
    moved_to TEXT,
    edited_at FLOAT,
    PRIMARY KEY (id),
    UNIQUE (url)
);

CREATE INDEX ix_pages_current ON pages (site) WHERE version IS NOT NULL;

CREATE INDEX ix_pages_failing ON pages (site) WHERE error IS NOT NULL;

CREATE INDEX ix_pages_moved ON pages (same_as) WHERE same_as IS NOT NULL;

CREATE INDEX ix_pages_moved_to ON pages (moved_to) WHERE moved_to IS NOT NULL;

CREATE INDEX ix_pages_shell ON pages (site) WHERE is_shell IS 1;

CREATE INDEX ix_pages_site ON pages (site);

CREATE INDEX ix_pages_unaudited ON pages (id) WHERE pages.version IS NOT pages.audited_version;

CREATE INDEX ix_pages_unchecked ON pages (id) WHERE pages.version IS NOT pages.checked_version;

CREATE INDEX ix_pages_unindexed ON pages (id) WHERE pages.version IS NOT pages.indexed_version;

CREATE INDEX ix_pages_version ON pages (version);

CREATE TABLE proposal_drafts (
    "key" TEXT NOT NULL,
    basis TEXT NOT NULL,
    version INTEGER NOT NULL,
    proposal TEXT,
    PRIMARY KEY ("key")
);

CREATE TABLE proposal_sites (
    proposal INTEGER NOT NULL,
    site TEXT NOT NULL,
    PRIMARY KEY (proposal, site),
    FOREIGN KEY(proposal) REFERENCES proposals (id) ON DELETE CASCADE
) WITHOUT ROWID;

CREATE INDEX ix_proposal_sites_site ON proposal_sites (site);

CREATE TABLE proposals (
    id INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    signature TEXT NOT NULL,
    state TEXT NOT NULL,
    score FLOAT NOT NULL,
    closed_at FLOAT,
    closed_by TEXT,
    proposal TEXT NOT NULL,
    PRIMARY KEY (id),
    UNIQUE ("key")
);

CREATE INDEX ix_proposals_state ON proposals (state);

CREATE TABLE pruning (
    done_at FLOAT NOT NULL
);

CREATE TABLE published (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    site INTEGER NOT NULL,
    link TEXT NOT NULL,
    UNIQUE (site, link),
    FOREIGN KEY(site) REFERENCES sites (id) ON DELETE CASCADE
);

CREATE TABLE record_changes (
    id INTEGER NOT NULL,
    record INTEGER NOT NULL,
    at FLOAT NOT NULL,
    unreported BOOLEAN NOT NULL,
    old TEXT,
    new TEXT,
    PRIMARY KEY (id),
    FOREIGN KEY(record) REFERENCES records (id) ON DELETE CASCADE
);

CREATE INDEX ix_record_changes_record ON record_changes (record);

CREATE INDEX ix_record_changes_unreported ON record_changes (record) WHERE unreported = 1;

CREATE TABLE records (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    catalog TEXT NOT NULL,
    "key" TEXT NOT NULL,
    position INTEGER NOT NULL,
    page TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    amount FLOAT,
    added_at FLOAT NOT NULL,
    changed_at FLOAT NOT NULL,
    removed_at FLOAT,
    record TEXT NOT NULL,
    UNIQUE (catalog, "key")
);

CREATE TABLE referrals (
    to_site TEXT NOT NULL,
    from_site TEXT NOT NULL,
    targets BLOB NOT NULL,
    PRIMARY KEY (to_site, from_site)
);

CREATE TABLE repairs (
    id INTEGER NOT NULL,
    finding INTEGER NOT NULL,
    url TEXT NOT NULL,
    name TEXT NOT NULL,
    "before" TEXT NOT NULL,
    "after" TEXT NOT NULL,
    at FLOAT NOT NULL,
    edits TEXT NOT NULL,
    undone BOOLEAN DEFAULT '0' NOT NULL,
    PRIMARY KEY (id)
);

CREATE INDEX ix_repairs_finding ON repairs (finding);

CREATE INDEX ix_repairs_url ON repairs (url);

CREATE TABLE repeats (
    "key" TEXT NOT NULL,
    sort TEXT NOT NULL,
    promise FLOAT NOT NULL,
    arrival TEXT,
    facts BLOB,
    PRIMARY KEY ("key")
);

CREATE INDEX ix_repeats_promise ON repeats (sort, promise, "key");

CREATE TABLE report_stamps (
    topic TEXT NOT NULL,
    at FLOAT NOT NULL,
    last_id INTEGER NOT NULL,
    PRIMARY KEY (topic)
);

CREATE TABLE sign_outs (
    session TEXT NOT NULL,
    until FLOAT NOT NULL,
    PRIMARY KEY (session)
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

CREATE TABLE told (
    finding INTEGER NOT NULL,
    recipient TEXT NOT NULL,
    pages JSON NOT NULL,
    last_event INTEGER NOT NULL,
    PRIMARY KEY (finding, recipient),
    FOREIGN KEY(finding) REFERENCES findings (id) ON DELETE CASCADE
) WITHOUT ROWID;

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

CREATE TABLE versions (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    page INTEGER NOT NULL,
    fetched_at FLOAT NOT NULL,
    content_type TEXT NOT NULL,
    text_hash INTEGER,
    body BLOB NOT NULL,
    FOREIGN KEY(page) REFERENCES pages (id) ON DELETE CASCADE
);

CREATE INDEX ix_versions_page ON versions (page);
