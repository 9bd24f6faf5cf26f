"""What each recipient has been told, and what there is still to tell."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import JSON, Column, Connection, ForeignKey, Integer, Table, Text, func, select

from constraints.findings import Kind, State
from monitor.store.findings import Happening, events, findings, matching, sites_of_stale_pages
from monitor.store.ids import series
from monitor.store.pages import pages
from monitor.store.schema import Instant, among, metadata
from monitor.store.sites import sites

told = Table(
    "told",
    metadata,
    Column("finding", ForeignKey("findings.id", ondelete="CASCADE"), primary_key=True),
    Column("recipient", Text, primary_key=True),
    Column("pages", JSON, nullable=False),
    Column("last_event", Integer, nullable=False),
    sqlite_with_rowid=False,
)
stamps = Table(
    "report_stamps",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("last_id", Integer, nullable=False),  # findings and proposals above it came later
)


@dataclass(frozen=True, slots=True)
class Told:
    """What a recipient knows of a finding that they have not seen resolved."""

    pages: frozenset[str]
    last_event: int


@dataclass(frozen=True, slots=True)
class Step:
    """One event of a finding's history, in the order of `id`."""

    id: int
    what: Happening
    by_person: bool = False


@dataclass(frozen=True, slots=True)
class Pending:
    """A finding with news that no report has dealt with."""

    id: int
    kind: Kind
    state: State
    news_at: datetime
    unstable_since: datetime | None  # if it is unstable, when it first opened


def pending_findings(db: Connection) -> list[Pending]:
    first = select(func.min(events.c.at)).where(events.c.finding == findings.c.id, findings.c.unstable)
    query = select(findings.c.id, findings.c.kind, findings.c.state, findings.c.news_at, first.scalar_subquery())
    rows = db.execute(query.where(findings.c.news_at.is_not(None)).order_by(findings.c.news_at))
    return [Pending(row.id, Kind(row.kind), State(row.state), *row[3:]) for row in rows]


def histories(db: Connection, ids: Collection[int]) -> dict[int, list[Step]]:
    found = defaultdict(list)
    for row in db.execute(select(events).where(among(events.c.finding, ids)).order_by(events.c.id)):
        found[row.finding].append(Step(row.id, Happening(row.what), row.who is not None))
    return found


def dismissals(db: Connection, since: datetime) -> dict[int, str]:
    """Who dismissed each finding that was dismissed after that moment."""
    query = select(events.c.finding, events.c.who).where(events.c.at > since, events.c.who.is_not(None))
    return dict(db.execute(query.where(events.c.what == Happening.DISMISSED).order_by(events.c.id)).all())


def load_told(db: Connection, recipient: str, ids: Collection[int]) -> dict[int, Told]:
    rows = db.execute(select(told).where(among(told.c.finding, ids), told.c.recipient == recipient))
    return {row.finding: Told(frozenset(row.pages), row.last_event) for row in rows}


def save_told(db: Connection, recipient: str, known: dict[int, Told]) -> None:
    rows = [
        {"finding": finding, "recipient": recipient, "pages": sorted(knows.pages), "last_event": knows.last_event}
        for finding, knows in known.items()
    ]
    if rows:
        db.execute(told.insert().prefix_with("OR REPLACE"), rows)


def forget_corrected_pages(db: Connection) -> None:
    """So that a page which goes stale again is news, unless it is one that keeps alternating."""
    since_told = (events.c.finding == told.c.finding, events.c.id > told.c.last_event)
    shrank = select(events.c.id).where(*since_told, events.c.what == Happening.SHRANK).exists()
    rows = db.execute(select(told).join(findings).where(shrank, ~findings.c.unstable, *matching())).all()
    stale = sites_of_stale_pages(db, {row.finding for row in rows}) if rows else {}
    for row in rows:
        if (left := stale[row.finding].keys() & row.pages) != set(row.pages):
            save_told(db, row.recipient, {row.finding: Told(frozenset(left), row.last_event)})


def forget_told(db: Connection, ids: Iterable[int]) -> None:
    db.execute(told.delete().where(among(told.c.finding, ids)))


def first_reads(db: Connection) -> dict[str, datetime]:
    """When each site that has been read was first read."""
    return dict(db.execute(select(sites.c.name, sites.c.first_read_at).where(sites.c.first_read_at.is_not(None))).all())


def tried_sites(db: Connection) -> set[str]:
    """Those of which a crawl has come to an end, well or not."""
    return set(db.scalars(select(sites.c.name).where(sites.c.finished_at.is_not(None))))


def count_pages(db: Connection, site: str) -> tuple[int, int]:
    """Those that were read, and those that could not be."""
    query = select(func.count(pages.c.version), func.count().filter(pages.c.failures > 0)).where(pages.c.site == site)
    read, failed = db.execute(query).one()
    return read, failed


def load_stamps(db: Connection) -> dict[str, datetime]:
    """When a report on each topic last went out."""
    return {row.topic: row.at for row in db.execute(select(stamps))}


def stamp(db: Connection, topic: str, now: datetime) -> None:
    last_id = db.scalar(select(series.c.last)) or 0
    db.execute(stamps.insert().prefix_with("OR REPLACE"), {"topic": topic, "at": now, "last_id": last_id})


def last_id_at(db: Connection, topics: Iterable[str]) -> int:
    """The newest finding or proposal that there was when any of these reports went out."""
    return db.scalar(select(func.max(stamps.c.last_id)).where(among(stamps.c.topic, topics))) or 0
