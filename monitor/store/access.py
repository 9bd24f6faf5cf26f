"""Stores what the review pages remember: the sessions that were signed out, and the links that were renewed."""

from datetime import datetime

from sqlalchemy import Column, Connection, Integer, Table, Text, exists, select

from monitor.store.schema import Instant, metadata

sign_outs = Table(
    "sign_outs",
    metadata,
    Column("session", Text, primary_key=True),
    Column("until", Instant, nullable=False),  # when its cookie expires anyway
)

renewals = Table(
    "link_renewals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("recipient", Text, nullable=False),
    Column("finding", Integer, nullable=False),
    Column("at", Instant, nullable=False),
)


def is_signed_out(db: Connection, session: str) -> bool:
    return bool(db.scalar(select(exists().where(sign_outs.c.session == session))))


def add_sign_out(db: Connection, session: str, until: datetime, now: datetime) -> None:
    """Ends a session, and forgets those that have expired since they were ended."""
    db.execute(sign_outs.delete().where(sign_outs.c.until < now))
    db.execute(sign_outs.insert().prefix_with("OR IGNORE"), {"session": session, "until": until})


def renewed_findings(db: Connection, recipient: str, since: datetime) -> list[int]:
    """Returns the findings whose expired links were mailed anew to a recipient since a time."""
    return list(db.scalars(select(renewals.c.finding).where(renewals.c.recipient == recipient, renewals.c.at > since)))


def add_renewal(db: Connection, recipient: str, finding_id: int, at: datetime) -> None:
    db.execute(renewals.insert(), {"recipient": recipient, "finding": finding_id, "at": at})


def prune(db: Connection, before: datetime) -> None:
    db.execute(renewals.delete().where(renewals.c.at < before))
