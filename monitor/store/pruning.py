"""When history was last pruned."""

from datetime import datetime

from sqlalchemy import Column, Connection, Table, select

from monitor.store.schema import Instant, metadata

pruning = Table("pruning", metadata, Column("done_at", Instant, nullable=False))


def last_pruned(db: Connection) -> datetime | None:
    return db.scalar(select(pruning.c.done_at))


def mark_pruned(db: Connection, at: datetime) -> None:
    db.execute(pruning.delete())
    db.execute(pruning.insert(), {"done_at": at})
