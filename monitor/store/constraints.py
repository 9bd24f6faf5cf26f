"""Stores constraints, and what is known of each of their places."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Boolean, Column, Connection, ForeignKey, Integer, Table, Text, exists, func, or_, select

from constraints.checks.violation import PlaceChange
from constraints.constraint import Constraint
from monitor.store.pages import pages, versions
from monitor.store.schema import Instant, JsonOf, among, metadata
from pages.message import Message
from pages.places import Place
from pages.places.traits import Look
from pages.values import ValueKind


class Origin(StrEnum):
    """Where a constraint was made: in the config, or by accepting a proposal or finding."""

    CONFIG = "config"
    ACCEPTED = "accepted"


class ConstraintStanding(StrEnum):
    """Whether a constraint held at its last check."""

    NEW = "new"  # it is new or was edited, and has not been checked since
    HOLDS = "holds"
    VIOLATED = "violated"
    UNCHECKED = "unchecked"


@dataclass(frozen=True, slots=True)
class Review:
    """What the last check of a constraint concluded."""

    standing: ConstraintStanding = ConstraintStanding.NEW
    followed: Constraint | None = None  # the constraint with its places as they are now, if any has moved
    problems: tuple[Message, ...] = ()  # why places could not be checked
    points: frozenset[str] = frozenset()  # the terms at issue
    settings: str = ""  # a digest of the sites' settings that it was checked under

    def stands_under(self, settings: str) -> bool:
        """Says whether the last check's result still holds for the pages that have not changed since."""
        return self.standing is not ConstraintStanding.NEW and self.settings == settings


@dataclass(frozen=True, slots=True)
class Registered:
    """A constraint as it is stored, with its identity and the result of its last check."""

    id: int | None  # None for one that is new in the config
    key: str  # the key of its findings; it outlasts renaming, editing and pasting into the config
    constraint: Constraint
    origin: Origin
    review: Review = Review()
    checked_at: datetime | None = None

    @property
    def current(self) -> Constraint:
        """The constraint with its places as they are now."""
        return self.review.followed or self.constraint

    @property
    def is_in_config(self) -> bool:
        return self.origin is Origin.CONFIG

    @property
    def violation_key(self) -> str:
        return f"constraint:{self.key}"

    @property
    def unchecked_key(self) -> str:
        return f"constraint:{self.key}:unchecked"


@dataclass(frozen=True, slots=True)
class Watch:
    """What is remembered about one place of a constraint from cycle to cycle."""

    place: Place  # as the constraint writes it
    url: str  # where its page is now
    kind: ValueKind | None = None  # the kind of the values that are compared
    version: int | None = None  # the version of the page that it was last looked for in
    look: Look | None = None
    said: str = ""  # the start of its text when last found
    digest: str = ""  # a hash of all that it said
    judged: int | None = None  # the version up to which its changes have been weighed
    change: PlaceChange | None = None  # its change since the constraint last held
    missed: int = 0  # cycles in a row in which it could not be checked
    missed_at: datetime | None = None  # the time of the last cycle counted


constraints = Table(
    "constraints",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("rule", JsonOf(Constraint), nullable=False),
    Column("origin", Text, nullable=False),
    Column("review", JsonOf(Review), nullable=False),
    Column("checked_at", Instant),
    sqlite_autoincrement=True,  # `constraints remove 3`, run twice, must not remove another
)
watches = Table(
    "constraint_places",
    metadata,
    Column("owner", ForeignKey("constraints.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("version", Integer),
    Column("troubled", Boolean, nullable=False),  # the place could not be checked last time
    Column("watch", JsonOf(Watch), nullable=False),
)
_with_pages = watches.outerjoin(pages, pages.c.url == watches.c.url)


def load_constraints(db: Connection) -> list[Registered]:
    rows = db.execute(select(constraints).order_by(constraints.c.id))
    return [Registered(r.id, r.key, r.rule, Origin(r.origin), r.review, r.checked_at) for r in rows]


def load_watches(db: Connection, constraint_id: int | None) -> list[Watch]:
    query = select(watches.c.watch).where(watches.c.owner == constraint_id)
    return list(db.scalars(query.order_by(watches.c.position)))


def due_constraints(db: Connection) -> set[int]:
    """Returns the constraints with a place whose page has changed or fails, or that could not be checked."""
    due = or_(watches.c.troubled, pages.c.version.is_distinct_from(watches.c.version), pages.c.failures > 0)
    return set(db.scalars(select(watches.c.owner).select_from(_with_pages).where(due).distinct()))


def last_fetched(db: Connection, constraint_ids: Collection[int]) -> dict[int, datetime | None]:
    """Returns, for each constraint, when the least recently fetched of its pages was fetched."""
    query = select(watches.c.owner, func.min(pages.c.fetched_at)).select_from(_with_pages)
    return dict(db.execute(query.where(among(watches.c.owner, constraint_ids)).group_by(watches.c.owner)).all())


def is_kept(db: Connection, version: int) -> bool:
    """Says whether a version of a page is still stored."""
    return bool(db.scalar(select(exists().where(versions.c.id == version))))


def save_constraint(db: Connection, registered: Registered, places: Sequence[Watch]) -> int:
    row = {"key": registered.key, "rule": registered.constraint, "origin": registered.origin}
    row |= {"review": registered.review, "checked_at": registered.checked_at}
    if (owner := registered.id) is None:
        owner = db.execute(constraints.insert().returning(constraints.c.id), row).scalar_one()
    else:
        db.execute(constraints.update().where(constraints.c.id == owner), row)
        db.execute(watches.delete().where(watches.c.owner == owner))
    rows = [
        {"owner": owner, "position": at, "url": w.url, "version": w.version, "troubled": w.missed > 0, "watch": w}
        for at, w in enumerate(places)
    ]
    if rows:
        db.execute(watches.insert(), rows)
    return int(owner)


def delete_constraint(db: Connection, key: str) -> None:
    db.execute(constraints.delete().where(constraints.c.key == key))
