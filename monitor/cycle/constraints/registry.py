"""Matches the constraints of the config with what is stored of them, and lists all that are in force."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from constraints.constraint import Constraint
from monitor.app import Monitor
from monitor.config import Config
from monitor.findings.outcome import Outcome
from monitor.store.constraints import (
    ConstraintStanding,
    Origin,
    Registered,
    last_fetched,
    load_constraints,
    load_watches,
)
from monitor.store.findings import findings, load_findings, matching
from monitor.store.schema import among
from pages.message import Message

# A table of the config is a stored constraint if they agree in one of these. The surest comes first.
_SAME_CONSTRAINT: tuple[Callable[[Constraint], object], ...] = (
    lambda constraint: constraint,
    lambda constraint: constraint.signature,
    lambda constraint: constraint.name,
)


class Registry(NamedTuple):
    """The constraints of the config and of the database, matched with each other."""

    in_force: list[Registered]  # those of the config in its order, and then the accepted ones
    removed: list[Registered]  # those that are stored, but no longer in the config


def load_registry(db: Connection, config: Config) -> Registry:
    """Matches the config's constraints with the stored ones.

    A constraint keeps its history when it is renamed, edited, or pasted into the config after being accepted.
    """
    stored = {each.key: each for each in load_constraints(db)}
    keys = set(stored)
    matched: dict[str, Registered] = {}

    for traits in _SAME_CONSTRAINT:
        if len(matched) == len(config.constraints):
            break
        waiting = {traits(version): each for each in stored.values() for version in (each.constraint, each.current)}
        for constraint in config.constraints:
            each = waiting.get(traits(constraint))
            if constraint.name not in matched and each and each.key in stored and _may_become(each, constraint):
                matched[constraint.name] = _as_written(stored.pop(each.key), constraint)
    written = [matched.get(each.name) or new_entry(each, Origin.CONFIG, keys) for each in config.constraints]
    accepted = [each for each in stored.values() if not each.is_in_config]
    return Registry(written + accepted, [each for each in stored.values() if each.is_in_config])


def new_entry(constraint: Constraint, origin: Origin, keys: set[str]) -> Registered:
    """Registers a constraint under a key that is not among `keys`, and adds that key to them."""
    key = constraint.signature
    while key in keys:
        key += "+"
    keys.add(key)
    return Registered(None, key, constraint, origin)


def removal(registered: Registered) -> Outcome:
    """Returns the outcome that removes a constraint and closes its findings."""
    closed = {registered.violation_key, registered.unchecked_key}
    return Outcome(closed=closed, removed_constraints={registered.key})


def unique_name(name: str, taken: Collection[str]) -> str:
    """Returns a name on one line, without quotation marks, and with a number added if it is taken."""
    name = " ".join(re.sub("[“”「」]", " ", name).split()) or name
    candidates = (f"{name} ({number})" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def _may_become(stored: Registered, constraint: Constraint) -> bool:
    """Says whether a config's constraint may take over a stored one. An accepted one must share a page or rule."""
    urls = {place.url for place in (*stored.constraint.places, *stored.current.places)}
    related = stored.constraint.signature == constraint.signature or any(p.url in urls for p in constraint.places)
    return stored.is_in_config or related


def _as_written(stored: Registered, constraint: Constraint) -> Registered:
    """Returns a stored constraint as the config now writes it. If that differs, it must be checked anew."""
    if stored.is_in_config and stored.constraint == constraint:
        return stored
    review = replace(stored.review, standing=ConstraintStanding.NEW, followed=None, problems=())
    if (stored.constraint.kind, stored.constraint.compare) != (constraint.kind, constraint.compare):
        review = replace(review, points=frozenset())
    return replace(stored, constraint=constraint, origin=Origin.CONFIG, review=review)


def all_constraints(db: Connection, config: Config) -> list[Constraint]:
    """Returns the constraints in force, with their places as they are now."""
    return [each.current for each in load_registry(db, config).in_force]


def named_pages(db: Connection, config: Config) -> set[str]:
    """Returns the pages that constraints need. Outside the sites, only those that the config names are included."""
    prefixes = tuple(site.prefix for site in config.sites)
    places = ((each, place) for each in load_registry(db, config).in_force for place in each.constraint.places)
    return {place.url for each, place in places if each.is_in_config or place.url.startswith(prefixes)}


@dataclass(frozen=True, slots=True)
class ConstraintState:
    """A constraint, and what its last check found."""

    id: int | None  # None until a constraint of the config is first checked
    constraint: Constraint  # with its places as they are now
    origin: Origin
    standing: ConstraintStanding
    checked_at: datetime | None
    finding_id: int | None
    problems: tuple[Message, ...]  # why places could not be checked
    said: tuple[str, ...]  # for each place, the start of its text when it was last found; empty if it never was


def list_constraints(monitor: Monitor, limit: int | None = None, offset: int = 0) -> list[ConstraintState]:
    """Lists the constraints in force, each with what its last check found."""
    with monitor.store.read() as db:
        shown = load_registry(db, monitor.config).in_force[offset:][:limit]
        keys = [key for each in shown for key in (each.violation_key, each.unchecked_key)]
        live = {each.finding.key: each.id for each in load_findings(db, among(findings.c.key, keys), *matching())}
        fetched = last_fetched(db, [each.id for each in shown if each.id])
        texts = {each.key: {watch.place: watch.said for watch in load_watches(db, each.id)} for each in shown}
    states = []
    for each in shown:
        # Pages that were fetched again and had not changed are as good as checked again.
        times = [each.checked_at, fetched.get(each.id or 0)]
        checked_at = max(filter(None, times)) if each.checked_at else None
        finding_id = live.get(each.violation_key) or live.get(each.unchecked_key)
        standing, problems = each.review.standing, each.review.problems
        said = tuple(texts[each.key].get(place, "") for place in each.constraint.places)
        states.append(
            ConstraintState(each.id, each.current, each.origin, standing, checked_at, finding_id, problems, said)
        )
    return states


def constraint_keys(monitor: Monitor) -> list[str]:
    """Returns the keys of the constraints in force, in the order in which they are listed."""
    with monitor.store.read() as db:
        return [each.key for each in load_registry(db, monitor.config).in_force]
