"""What people said differs on purpose. It is kept for good."""

from collections.abc import Sequence

from sqlalchemy import Column, Connection, ForeignKey, Integer, Table, select

from constraints.dismissals import Dismissal
from constraints.findings import Finding, Quote
from monitor.store.history import moves_to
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


def withdraw_dismissals(db: Connection, finding: Finding, places: Sequence[Quote]) -> None:
    """Takes these places of a finding out of every dismissal that silences them."""
    moves = moves_to(db, finding.urls)
    for row in db.execute(select(dismissals)).all():
        moved, this = row.dismissal.after(moves), dismissals.c.id == row.id
        if (rest := moved.without(finding, places)) != moved:
            db.execute(
                dismissals.update().where(this).values(dismissal=rest)
                if rest.stale
                else dismissals.delete().where(this)
            )


def forget_dismissals(db: Connection, finding_id: int) -> None:
    db.execute(dismissals.delete().where(dismissals.c.finding == finding_id))
