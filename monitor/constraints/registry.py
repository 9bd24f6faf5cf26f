"""Matches the constraints of the config with what is stored of them, and adds the accepted ones."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from constraints.constraint import Constraint
from monitor.check.outcome import Outcome
from monitor.config import Config
from monitor.store.constraints import Origin, Registered, Standing, load_constraints

# What makes a table of the config the same as a stored constraint, the surest first.
_SAME_CONSTRAINT: tuple[Callable[[Constraint], object], ...] = (
    lambda constraint: constraint,
    lambda constraint: constraint.signature,
    lambda constraint: constraint.name,
)


class Registry(NamedTuple):
    in_force: list[Registered]  # the config's in its order, then the accepted ones
    removed: list[Registered]  # from the config


def load_registry(db: Connection, config: Config) -> Registry:
    """A constraint keeps its history when it is renamed, edited, or pasted into the config after being accepted."""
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
    """Its key is added to those in use."""
    key = constraint.signature
    while key in keys:
        key += "+"
    keys.add(key)
    return Registered(None, key, constraint, origin)


def removal(registered: Registered) -> Outcome:
    closed = {registered.violation_key, registered.unchecked_key}
    return Outcome(closed=closed, removed_constraints={registered.key})


def unique_name(name: str, taken: Collection[str]) -> str:
    """On one line, and without quotation marks, since messages put it in their own."""
    name = " ".join(re.sub("[“”「」]", " ", name).split()) or name
    candidates = (f"{name} ({number})" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def _may_become(stored: Registered, constraint: Constraint) -> bool:
    """An accepted constraint is not lost to an unrelated one in the config that happens to have its name."""
    urls = {place.url for place in (*stored.constraint.places, *stored.current.places)}
    related = stored.constraint.signature == constraint.signature or any(p.url in urls for p in constraint.places)
    return stored.is_in_config or related


def _as_written(stored: Registered, constraint: Constraint) -> Registered:
    if stored.is_in_config and stored.constraint == constraint:
        return stored
    review = replace(stored.review, standing=Standing.NEW, followed=None, problems=())
    if (stored.constraint.kind, stored.constraint.compare) != (constraint.kind, constraint.compare):
        review = replace(review, points=frozenset())
    return replace(stored, constraint=constraint, origin=Origin.CONFIG, review=review)
