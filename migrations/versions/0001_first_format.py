"""The first format."""

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKeyConstraint,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    Text,
    UniqueConstraint,
    text,
)

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "accepted_catalogs",
        Column("name", Text, nullable=False),
        Column("url", Text, nullable=False),
        PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "catalogs",
        Column("name", Text, nullable=False),
        Column("settings", Text, nullable=False),
        Column("complete", Boolean, nullable=False),
        PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "claims",
        Column("shape", BigInteger, nullable=False),
        Column("variant", BigInteger, nullable=False),
        Column("page", Integer, nullable=False),
        PrimaryKeyConstraint("shape", "variant", "page"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "constraints",
        Column("id", Integer, nullable=False),
        Column("key", Text, nullable=False),
        Column("rule", Text, nullable=False),
        Column("origin", Text, nullable=False),
        Column("review", Text, nullable=False),
        Column("checked_at", Float),
        PrimaryKeyConstraint("id"),
        UniqueConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "discovery_marks",
        Column("id", Integer, nullable=False),
        Column("reading", JSON, server_default="{}", nullable=False),
        Column("searching", Text, server_default="", nullable=False),
        Column("offering", Text, server_default="", nullable=False),
        Column("paired", Boolean, server_default="0", nullable=False),
        PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "findings",
        Column("id", Integer, nullable=False),
        Column("key", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("state", Text, nullable=False),
        Column("weight", Float, nullable=False),
        Column("opened_at", Float, nullable=False),
        Column("closed_at", Float),
        Column("snoozed_until", Float),
        Column("unstable", Boolean, server_default="0", nullable=False),
        Column("news_at", Float),
        Column("finding", Text, nullable=False),
        PrimaryKeyConstraint("id"),
        UniqueConstraint("key"),
    )
    op.create_index("ix_findings_news_at", "findings", ["news_at"])
    op.create_index("ix_findings_state", "findings", ["state", "kind", "weight"])
    op.create_table(
        "id_series",
        Column("id", Integer, nullable=False),
        Column("last", Integer, nullable=False),
        PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "link_renewals",
        Column("id", Integer, nullable=False),
        Column("recipient", Text, nullable=False),
        Column("finding", Integer, nullable=False),
        Column("at", Float, nullable=False),
        PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "outbox",
        Column("id", Integer, nullable=False),
        Column("channel", Text, nullable=False),
        Column("address", Text, nullable=False),
        Column("message_id", Text, nullable=False),
        Column("queued_at", Float, nullable=False),
        Column("attempts", Integer, server_default="0", nullable=False),
        Column("next_attempt", Float),
        Column("error", Text),
        Column("sent_at", Float),
        Column("refused_at", Float),
        Column("subject", Text, nullable=False),
        Column("text", Text, nullable=False),
        Column("html", Text, nullable=False),
        PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_outbox_next_attempt", "outbox", ["next_attempt"])
    op.create_index("ix_outbox_refused_at", "outbox", ["refused_at"])
    op.create_table(
        "pages",
        Column("id", Integer, nullable=False),
        Column("url", Text, nullable=False),
        Column("site", Text),
        Column("title", Text, server_default="", nullable=False),
        Column("version", Integer),
        Column("checked_version", Integer),
        Column("fetched_at", Float),
        Column("failures", Integer, server_default="0", nullable=False),
        Column("error", Text),
        Column("gone_since", Float),
        Column("same_as", Text),
        Column("link", Text),
        Column("etag", Text),
        Column("modified", Text),
        Column("body_hash", Integer),
        Column("markup_hash", Integer),
        Column("text_hash", Integer),
        Column("twin_key", Integer),
        Column("settings_hash", Integer),
        Column("refused_hash", Integer),
        Column("read_at", Float),
        Column("taken_on_trust", Integer, server_default="0", nullable=False),
        Column("validators_lie", Boolean, server_default="0", nullable=False),
        Column("is_shell", Boolean, server_default="0", nullable=False),
        PrimaryKeyConstraint("id"),
        UniqueConstraint("url"),
    )
    op.create_index("ix_pages_current", "pages", ["site"], sqlite_where=text("version IS NOT NULL"))
    op.create_index("ix_pages_failing", "pages", ["site"], sqlite_where=text("error IS NOT NULL"))
    op.create_index("ix_pages_moved", "pages", ["same_as"], sqlite_where=text("same_as IS NOT NULL"))
    op.create_index("ix_pages_shell", "pages", ["site"], sqlite_where=text("is_shell IS 1"))
    op.create_index("ix_pages_site", "pages", ["site"])
    op.create_index("ix_pages_unchecked", "pages", ["id"], sqlite_where=text("version IS NOT checked_version"))
    op.create_index("ix_pages_version", "pages", ["version"])
    op.create_table(
        "posting_buckets",
        Column("id", Integer, nullable=False),
        Column("postings", LargeBinary, nullable=False),
        PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "promising_keys",
        Column("bucket", Integer, nullable=False),
        Column("key", Integer, nullable=False),
        Column("promise", Float, nullable=False),
        PrimaryKeyConstraint("bucket", "key"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_promising_keys_promise", "promising_keys", ["promise", "key"])
    op.create_table(
        "proposal_drafts",
        Column("key", Text, nullable=False),
        Column("basis", Text, nullable=False),
        Column("version", Integer, nullable=False),
        Column("proposal", Text),
        PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "proposals",
        Column("id", Integer, nullable=False),
        Column("key", Text, nullable=False),
        Column("signature", Text, nullable=False),
        Column("state", Text, nullable=False),
        Column("score", Float, nullable=False),
        Column("made_at", Float, nullable=False),
        Column("closed_at", Float),
        Column("closed_by", Text),
        Column("proposal", Text, nullable=False),
        PrimaryKeyConstraint("id"),
        UniqueConstraint("key"),
    )
    op.create_index("ix_proposals_state", "proposals", ["state"])
    op.create_table("pruning", Column("done_at", Float, nullable=False))
    op.create_table(
        "records",
        Column("id", Integer, nullable=False),
        Column("catalog", Text, nullable=False),
        Column("key", Text, nullable=False),
        Column("position", Integer, nullable=False),
        Column("page", Text, nullable=False),
        Column("title", Text, nullable=False),
        Column("text", Text, nullable=False),
        Column("amount", Float),
        Column("added_at", Float, nullable=False),
        Column("changed_at", Float, nullable=False),
        Column("removed_at", Float),
        Column("record", Text, nullable=False),
        PrimaryKeyConstraint("id"),
        UniqueConstraint("catalog", "key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "referrals",
        Column("to_site", Text, nullable=False),
        Column("from_site", Text, nullable=False),
        Column("targets", LargeBinary, nullable=False),
        PrimaryKeyConstraint("to_site", "from_site"),
    )
    op.create_table(
        "repairs",
        Column("id", Integer, nullable=False),
        Column("finding", Integer, nullable=False),
        Column("url", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("before", Text, nullable=False),
        Column("after", Text, nullable=False),
        Column("at", Float, nullable=False),
        Column("edits", Text, nullable=False),
        Column("undone", Boolean, server_default="0", nullable=False),
        PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_repairs_finding", "repairs", ["finding"])
    op.create_index("ix_repairs_url", "repairs", ["url"])
    op.create_table(
        "report_stamps",
        Column("topic", Text, nullable=False),
        Column("at", Float, nullable=False),
        Column("last_id", Integer, nullable=False),
        PrimaryKeyConstraint("topic"),
    )
    op.create_table(
        "sites",
        Column("name", Text, nullable=False),
        Column("prefix", Text),
        Column("started_at", Float),
        Column("finished_at", Float),
        Column("first_read_at", Float),
        Column("failures", Integer, server_default="0", nullable=False),
        Column("error", Text),
        Column("unreachable", Boolean, server_default="0", nullable=False),
        Column("truncated", Boolean, server_default="0", nullable=False),
        Column("requested_at", Float),
        PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "sketched_pages",
        Column("page", Integer, nullable=False),
        Column("version", Integer),
        Column("site", Text, nullable=False),
        Column("elements", Integer, nullable=False),
        Column("list_size", Integer, nullable=False),
        Column("unsearched", Boolean, nullable=False),
        Column("unfiled", LargeBinary),
        Column("links", LargeBinary, nullable=False),
        Column("partners", LargeBinary, server_default="", nullable=False),
        Column("included", LargeBinary, server_default="", nullable=False),
        PrimaryKeyConstraint("page"),
    )
    op.create_index("ix_sketched_lists", "sketched_pages", ["list_size"], sqlite_where=text("list_size > 0"))
    op.create_index("ix_sketched_unfiled", "sketched_pages", ["page"], sqlite_where=text("unfiled IS NOT NULL"))
    op.create_index("ix_sketched_unsearched", "sketched_pages", ["page"], sqlite_where=text("unsearched = 1"))
    op.create_table(
        "sketches",
        Column("page", Integer, nullable=False),
        Column("sketch", LargeBinary, nullable=False),
        PrimaryKeyConstraint("page"),
    )
    op.create_table(
        "catalog_comparisons",
        Column("catalog", Text, nullable=False),
        Column("record", Text, nullable=False),
        Column("detail", Text, nullable=False),
        Column("agreed", Text, nullable=False),
        Column("disputed", Boolean, nullable=False),
        Column("comparison", Text, nullable=False),
        ForeignKeyConstraint(["catalog"], ["catalogs.name"], ondelete="CASCADE"),
        PrimaryKeyConstraint("catalog", "record"),
    )
    op.create_table(
        "catalog_pages",
        Column("catalog", Text, nullable=False),
        Column("url", Text, nullable=False),
        Column("is_list", Boolean, nullable=False),
        Column("mark", Text, nullable=False),
        ForeignKeyConstraint(["catalog"], ["catalogs.name"], ondelete="CASCADE"),
        PrimaryKeyConstraint("catalog", "url"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "catalog_readings",
        Column("catalog", Text, nullable=False),
        Column("url", Text, nullable=False),
        Column("version", Integer, nullable=False),
        Column("reading", Text, nullable=False),
        ForeignKeyConstraint(["catalog"], ["catalogs.name"], ondelete="CASCADE"),
        PrimaryKeyConstraint("catalog", "url"),
    )
    op.create_table(
        "claim_pages",
        Column("page", Integer, nullable=False),
        Column("keys", LargeBinary, nullable=False),
        Column("pending", LargeBinary),
        ForeignKeyConstraint(["page"], ["pages.id"], ondelete="CASCADE"),
        PrimaryKeyConstraint("page"),
    )
    op.create_index("ix_claim_pages_pending", "claim_pages", ["page"], sqlite_where=text("pending IS NOT NULL"))
    op.create_table(
        "constraint_places",
        Column("owner", Integer, nullable=False),
        Column("position", Integer, nullable=False),
        Column("url", Text, nullable=False),
        Column("version", Integer),
        Column("troubled", Boolean, nullable=False),
        Column("watch", Text, nullable=False),
        ForeignKeyConstraint(["owner"], ["constraints.id"], ondelete="CASCADE"),
        PrimaryKeyConstraint("owner", "position"),
    )
    op.create_table(
        "dismissals",
        Column("id", Integer, nullable=False),
        Column("finding", Integer),
        Column("dismissal", Text, nullable=False),
        ForeignKeyConstraint(["finding"], ["findings.id"], ondelete="SET NULL"),
        PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_dismissals_finding", "dismissals", ["finding"])
    op.create_table(
        "finding_events",
        Column("id", Integer, nullable=False),
        Column("finding", Integer, nullable=False),
        Column("at", Float, nullable=False),
        Column("what", Text, nullable=False),
        Column("who", Text),
        ForeignKeyConstraint(["finding"], ["findings.id"], ondelete="CASCADE"),
        PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_finding_events_at", "finding_events", ["at"])
    op.create_index("ix_finding_events_finding", "finding_events", ["finding"])
    op.create_table(
        "finding_pages",
        Column("finding", Integer, nullable=False),
        Column("url", Text, nullable=False),
        Column("stale", Boolean, nullable=False),
        Column("site", Text),
        ForeignKeyConstraint(["finding"], ["findings.id"], ondelete="CASCADE"),
        PrimaryKeyConstraint("finding", "url", "stale"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_finding_pages_site", "finding_pages", ["site"])
    op.create_index("ix_finding_pages_url", "finding_pages", ["url"])
    op.create_table(
        "links",
        Column("page", Integer, nullable=False),
        Column("targets", LargeBinary, nullable=False),
        ForeignKeyConstraint(["page"], ["pages.id"], ondelete="CASCADE"),
        PrimaryKeyConstraint("page"),
    )
    op.create_table(
        "proposal_sites",
        Column("proposal", Integer, nullable=False),
        Column("site", Text, nullable=False),
        ForeignKeyConstraint(["proposal"], ["proposals.id"], ondelete="CASCADE"),
        PrimaryKeyConstraint("proposal", "site"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_proposal_sites_site", "proposal_sites", ["site"])
    op.create_table(
        "record_changes",
        Column("id", Integer, nullable=False),
        Column("record", Integer, nullable=False),
        Column("at", Float, nullable=False),
        Column("unreported", Boolean, nullable=False),
        Column("old", Text),
        Column("new", Text),
        ForeignKeyConstraint(["record"], ["records.id"], ondelete="CASCADE"),
        PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_record_changes_record", "record_changes", ["record"])
    op.create_index("ix_record_changes_unreported", "record_changes", ["record"], sqlite_where=text("unreported = 1"))
    op.create_table(
        "told",
        Column("finding", Integer, nullable=False),
        Column("recipient", Text, nullable=False),
        Column("pages", JSON, nullable=False),
        Column("last_event", Integer, nullable=False),
        ForeignKeyConstraint(["finding"], ["findings.id"], ondelete="CASCADE"),
        PrimaryKeyConstraint("finding", "recipient"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "versions",
        Column("id", Integer, nullable=False),
        Column("page", Integer, nullable=False),
        Column("fetched_at", Float, nullable=False),
        Column("content_type", Text, nullable=False),
        Column("text_hash", Integer),
        Column("body", LargeBinary, nullable=False),
        ForeignKeyConstraint(["page"], ["pages.id"], ondelete="CASCADE"),
        PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_versions_page", "versions", ["page"])
    op.execute(
        "CREATE VIRTUAL TABLE page_keys USING fts5(keys, content='', detail=none, columnsize=0, tokenize='ascii')"
    )
