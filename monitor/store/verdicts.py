"""Stores what people have said: that some places differ on purpose, or that two labels are one fact or two."""

from collections.abc import Sequence

from sqlalchemy import Boolean, Column, Connection, ForeignKey, Integer, Table, Text, select

from constraints.dismissals import Dismissal
from constraints.findings import Finding, Quote
from monitor.store.history import moves_to
from monitor.store.schema import JsonOf, metadata
from monitor.store.sites import site_id, sites

dismissals = Table(
    "dismissals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("finding", ForeignKey("findings.id", ondelete="SET NULL"), index=True),
    Column("dismissal", JsonOf(Dismissal), nullable=False),
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("site", ForeignKey("sites.id", ondelete="CASCADE"), primary_key=True),
    Column("label", Text, primary_key=True),
    Column("other_label", Text, primary_key=True),
    Column("same", Boolean, nullable=False),
    Column("finding", ForeignKey("findings.id", ondelete="SET NULL"), index=True),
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


def add_verdict(db: Connection, finding_id: int, site: str, labels: tuple[str, str], same: bool) -> None:
    """Records whether two labels on a site are one fact, in both directions, since either may be edited next."""
    first, second = (label.casefold() for label in labels)
    columns = {"site": site_id(db, site), "same": same, "finding": finding_id}
    rows = [columns | {"label": one, "other_label": other} for one, other in ((first, second), (second, first))]
    db.execute(verdicts.insert().prefix_with("OR REPLACE"), rows)


def load_verdicts(db: Connection) -> dict[tuple[str, str, str], bool]:
    """Loads whether two labels are one fact, keyed by the site's name and the two labels."""
    query = select(sites.c.name, verdicts.c.label, verdicts.c.other_label, verdicts.c.same).join_from(verdicts, sites)
    return {(site, label, other): same for site, label, other, same in db.execute(query)}


def forget_verdicts(db: Connection, finding_id: int) -> None:
    db.execute(verdicts.delete().where(verdicts.c.finding == finding_id))
