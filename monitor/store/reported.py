"""Records what each recipient knows of each finding, and when a report on each topic last went out."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import JSON, Column, Connection, ForeignKey, Integer, Table, Text, func, select

from monitor.store.schema import Instant, among, metadata, series

reported = Table(
    "told",
    metadata,
    Column("finding", ForeignKey("findings.id", ondelete="CASCADE"), primary_key=True),
    Column("recipient", Text, primary_key=True),
    Column("pages", JSON, nullable=False),
    Column("last_event", Integer, nullable=False),
    sqlite_with_rowid=False,
)
report_times = Table(
    "report_stamps",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("last_id", Integer, nullable=False),  # findings and proposals above it came later
)


class Reported(NamedTuple):
    """What a recipient knows of a finding that they have not seen resolved."""

    pages: frozenset[str]
    last_event: int


def load_reported(db: Connection, recipient: str, ids: Collection[int]) -> dict[int, Reported]:
    rows = db.execute(select(reported).where(among(reported.c.finding, ids), reported.c.recipient == recipient))
    return {row.finding: Reported(frozenset(row.pages), row.last_event) for row in rows}


def save_reported(db: Connection, recipient: str, known: dict[int, Reported]) -> None:
    rows = [
        {"finding": finding, "recipient": recipient, "pages": sorted(knows.pages), "last_event": knows.last_event}
        for finding, knows in known.items()
    ]
    if rows:
        db.execute(reported.insert().prefix_with("OR REPLACE"), rows)


def follow_pages(db: Connection, finding_id: int, moves: Mapping[str, str], corrected: set[str]) -> None:
    """Follows a finding's pages that moved, and forgets the corrected ones, so that a relapse is news."""
    for row in db.execute(select(reported).where(reported.c.finding == finding_id)).all():
        pages = frozenset(moves.get(url, url) for url in row.pages) - corrected
        save_reported(db, row.recipient, {finding_id: Reported(pages, row.last_event)})


def forget_pages(db: Connection, finding_id: int, urls: set[str]) -> None:
    """Forgets pages that were called right. Someone who was told of no others does not hear how the finding ends."""
    for row in db.execute(select(reported).where(reported.c.finding == finding_id)).all():
        if pages := frozenset(row.pages) - urls:
            save_reported(db, row.recipient, {finding_id: Reported(pages, row.last_event)})
        elif row.pages:
            db.execute(reported.delete().where(reported.c.finding == finding_id, reported.c.recipient == row.recipient))


def forget_reported(db: Connection, ids: Iterable[int]) -> None:
    db.execute(reported.delete().where(among(reported.c.finding, ids)))


class ReportTopic(StrEnum):
    """A kind of report that goes out on a schedule, or once."""

    SUMMARY = "summary"  # the summary of a site
    CATALOG = "catalog"
    DIGEST = "digest"
    AUDIT = "audit"  # the first summary with what the audit finds; a database of format 0001 has had none
    UPGRADE = "upgrade"  # not a report, but when such a database began to wait for that summary

    def keys(self, names: Collection[str]) -> list[str]:
        return [f"{self}:{name}" for name in names] or [self]


class ReportTimes(NamedTuple):
    """When the last report on each topic went out."""

    times: dict[str, datetime]

    def last(self, topic: ReportTopic, *names: str) -> datetime | None:
        """Returns when a report on the topic last went out under any of these names."""
        return max((self.times[key] for key in topic.keys(names) if key in self.times), default=None)

    @property
    def owes_audit(self) -> bool:
        """Whether the sites were summed up by a version that had no audit, and have not been since."""
        return any(key.startswith(ReportTopic.SUMMARY) for key in self.times) and not self.last(ReportTopic.AUDIT)

    @property
    def week_began(self) -> datetime | None:
        """The time of the last digest or, before there was one, of the first report."""
        return self.last(ReportTopic.DIGEST) or min(self.times.values(), default=None)


def load_report_times(db: Connection) -> ReportTimes:
    return ReportTimes({row.topic: row.at for row in db.execute(select(report_times))})


def record_report(db: Connection, now: datetime, topic: ReportTopic, *names: str) -> None:
    last_id = db.scalar(select(series.c.last)) or 0
    rows = [{"topic": key, "at": now, "last_id": last_id} for key in topic.keys(names)]
    db.execute(report_times.insert().prefix_with("OR REPLACE"), rows)


def last_id_shown(db: Connection) -> int:
    """Returns the id of the newest finding or proposal at the time that a summary or digest last went out."""
    others = report_times.c.topic.startswith(ReportTopic.CATALOG) | (report_times.c.topic == ReportTopic.UPGRADE)
    return db.scalar(select(func.max(report_times.c.last_id)).where(~others)) or 0
