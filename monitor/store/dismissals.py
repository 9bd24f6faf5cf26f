"""What people said differs on purpose. It is kept for good."""

from sqlalchemy import Column, Connection, ForeignKey, Integer, Table, select

from constraints.dismissals import Dismissal
from monitor.store.schema import JsonOf, metadata

dismissals = Table(
    "dismissals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("finding", ForeignKey("findings.id", ondelete="SET NULL"), index=True),
    Column("dismissal", JsonOf(Dismissal), nullable=False),
)


def add_dismissal(db: Connection, finding_id: int, dismissal: Dismissal) -> None:
    db.execute(dismissals.insert(), {"finding": finding_id, "dismissal": dismissal})


def load_dismissals(db: Connection) -> list[Dismissal]:
    return list(db.scalars(select(dismissals.c.dismissal)))


def forget_dismissals(db: Connection, finding_id: int) -> None:
    db.execute(dismissals.delete().where(dismissals.c.finding == finding_id))
