"""Writes constraints and places as TOML, to paste into the config."""

from collections.abc import Iterable
from dataclasses import asdict

import tomli_w

from constraints.constraint import DEFAULT_RATIO, Constraint, Rule
from pages.places import Place


def constraints_toml(constraints: Iterable[Constraint]) -> str:
    return "\n".join(map(_table, constraints))


def place_toml(place: Place) -> str:
    """Writes a place as an inline table."""
    return f"{{ {', '.join(_pair(key, value) for key, value in asdict(place).items() if value)} }}"


def _table(constraint: Constraint) -> str:
    has_own_ratio = constraint.kind is Rule.INCLUSION and constraint.min_ratio != DEFAULT_RATIO
    keys = {
        "name": constraint.name,
        "kind": constraint.kind.value,
        "compare": constraint.compare.value if constraint.kind is Rule.EQUAL else None,
        "min_ratio": constraint.min_ratio if has_own_ratio else None,
        "source": constraint.source,
        "repair": "auto" if constraint.auto_repair else None,
        "text": constraint.text,
    }
    lines = ["[[constraint]]", *(_pair(key, value) for key, value in keys.items() if value is not None)]
    if constraint.kind is Rule.INCLUSION:
        lines += [_places("part", constraint.places[:1]), _places("whole", constraint.places[1:])]
    elif constraint.kind is Rule.EQUAL:
        lines.append(_places("places", constraint.places))
    return "\n".join(lines) + "\n"


def _places(key: str, places: tuple[Place, ...]) -> str:
    if len(places) == 1:
        return f"{key} = {place_toml(places[0])}"
    return "\n".join([f"{key} = [", *(f"  {place_toml(place)}," for place in places), "]"])


def _pair(key: str, value: object) -> str:
    return tomli_w.dumps({key: value}).rstrip("\n")
