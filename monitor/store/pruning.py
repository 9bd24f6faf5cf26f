"""When history was last pruned, and the space that this frees."""

from datetime import datetime

from sqlalchemy import Column, Connection, Table, select

from monitor.store.schema import Instant, metadata

pruning = Table("pruning", metadata, Column("done_at", Instant, nullable=False))


def last_pruned(db: Connection) -> datetime | None:
    at: datetime | None = db.scalar(select(pruning.c.done_at))
    return at


def mark_pruned(db: Connection, at: datetime) -> None:
    db.execute(pruning.delete())
    db.execute(pruning.insert(), {"done_at": at})


def release_space(db: Connection) -> None:
    """Gives free pages back to the system, once there are more than the next days will use again."""
    free, total = (db.exec_driver_sql(f"PRAGMA {name}").scalar_one() for name in ("freelist_count", "page_count"))
    if free > total // 4:
        # The driver steps a statement without columns once, and each step frees one page.
        for _ in range(free):
            db.exec_driver_sql("PRAGMA incremental_vacuum(1)")
