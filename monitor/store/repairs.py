"""Records the files that repairs have written, so that each write can be undone."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Boolean, Column, ColumnElement, Connection, Integer, Table, Text, select

from constraints.findings import Quote
from monitor.store.findings import LIVE, findings
from monitor.store.schema import Instant, JsonOf, metadata

repairs = Table(
    "repairs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("finding", Integer, nullable=False, index=True),
    Column("url", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("before", Text, nullable=False),
    Column("after", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("edits", JsonOf(tuple[Quote, ...]), nullable=False),
    Column("undone", Boolean, nullable=False, server_default="0"),
)


@dataclass(frozen=True, slots=True)
class WrittenFile:
    """One write to one file, by the repair of one finding."""

    id: int
    finding: int
    url: str
    name: str  # the file's path under its site's root
    before: str  # the digest of its old bytes, which also names their backup
    after: str
    at: datetime
    edits: tuple[Quote, ...]  # what the page says now, each with what it said
    undone: bool


def add_written(db: Connection, **columns: object) -> int:
    return int(db.execute(repairs.insert().returning(repairs.c.id), columns).scalar_one())


def forget_written(db: Connection, written_id: int) -> None:
    db.execute(repairs.delete().where(repairs.c.id == written_id))


def mark_undone(db: Connection, written_id: int) -> None:
    db.execute(repairs.update().where(repairs.c.id == written_id).values(undone=True))


def written_for(db: Connection, finding_id: int) -> list[WrittenFile]:
    return _newest_first(db, repairs.c.finding == finding_id)


def written_to(db: Connection, url: str) -> list[WrittenFile]:
    return _newest_first(db, repairs.c.url == url)


def backups_needed(db: Connection) -> set[str]:
    return set(db.scalars(select(repairs.c.before)))


def prune(db: Connection, before: datetime) -> None:
    live = select(findings.c.id).where(findings.c.state.in_(LIVE))
    db.execute(repairs.delete().where(repairs.c.at < before, repairs.c.finding.not_in(live)))


def _newest_first(db: Connection, condition: ColumnElement[bool]) -> list[WrittenFile]:
    return [WrittenFile(*row) for row in db.execute(select(repairs).where(condition).order_by(repairs.c.id.desc()))]
