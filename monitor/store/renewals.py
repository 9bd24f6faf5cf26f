"""The new links that were mailed in place of expired ones, so that their rate can be limited."""

from datetime import datetime

from sqlalchemy import Column, Connection, Integer, Table, Text, select

from monitor.store.schema import Instant, metadata

renewals = Table(
    "link_renewals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("recipient", Text, nullable=False),
    Column("finding", Integer, nullable=False),
    Column("at", Instant, nullable=False),
)


def renewed_findings(db: Connection, recipient: str, since: datetime) -> list[int]:
    return list(db.scalars(select(renewals.c.finding).where(renewals.c.recipient == recipient, renewals.c.at > since)))


def add_renewal(db: Connection, recipient: str, finding_id: int, at: datetime) -> None:
    db.execute(renewals.insert(), {"recipient": recipient, "finding": finding_id, "at": at})


def prune(db: Connection, before: datetime) -> None:
    db.execute(renewals.delete().where(renewals.c.at < before))
