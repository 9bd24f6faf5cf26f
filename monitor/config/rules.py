"""Defines the `[[constraint]]` and `[[catalog]]` tables, and writes a constraint as TOML to paste into the config."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated, Literal, Self

import tomli_w
from pydantic import BeforeValidator, Field, model_validator

from constraints.constraint import DEFAULT_RATIO, Comparison, Constraint, Rule
from monitor.config.fields import AnyCase, ConfigTable, Selector, Several, Url, Wording
from monitor.config.source import PlaceAddress
from pages.places import Place
from pages.urls import normalise

_KEYS_OF_KIND = {
    Rule.INCLUSION: ({"part", "whole"}, {"source", "repair", "min_ratio"}),
    Rule.EQUAL: ({"places"}, {"source", "repair", "compare"}),
    Rule.ABSENT: ({"text"}, set()),
}


class PlaceTable(ConfigTable):
    url: PlaceAddress
    select: Selector | None = Field(None, description="A CSS selector. Without it the place is the whole page.")
    near: str | None = Field(
        None, description="Words of the line that is meant, or words around a * that stands for what is meant."
    )

    def place(self) -> Place:
        return Place(normalise(self.url), self.select, self.near)


_OneOrMore = BeforeValidator(
    lambda value: value if isinstance(value, list) else [value],
    json_schema_input_type=PlaceTable | list[PlaceTable],
)


class ConstraintTable(ConfigTable):
    name: str = Field(min_length=1)
    kind: Annotated[Rule, AnyCase]
    part: PlaceTable | None = Field(None, description="Inclusion: all that this place says, the whole says too.")
    whole: Annotated[tuple[PlaceTable, ...], _OneOrMore] = Field(
        (), min_length=1, description="Inclusion: one place, or a list of places that must each include the part."
    )
    min_ratio: float = Field(
        DEFAULT_RATIO, gt=0, le=1, description="Inclusion: the share of the part's words that the whole must have."
    )
    places: tuple[PlaceTable, ...] = Field((), description="Equal: two or more.")
    compare: Annotated[Comparison, AnyCase] = Field(Comparison.TEXT, description="Equal: what must agree.")
    source: PlaceAddress | None = Field(None, description="The address of the place that is right.")
    repair: Annotated[Literal["never", "auto"], AnyCase] = Field(
        "never", description="With auto, the daemon corrects the other places' files from the source."
    )
    text: Wording | None = Field(None, description="Absent: what no page may say.")

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        needed, optional = _KEYS_OF_KIND[self.kind]
        if missing := needed - self.model_fields_set:
            raise ValueError(f"an {self.kind} constraint needs {' and '.join(sorted(missing))}")
        if stray := self.model_fields_set - needed - optional - {"name", "kind"}:
            raise ValueError(f"an {self.kind} constraint takes no {' or '.join(sorted(stray))}")
        if self.kind is Rule.EQUAL and len(self.places) < 2:
            raise ValueError("an equal constraint needs at least two places")
        constraint = self.constraint()
        if constraint.source and constraint.source not in (place.url for place in constraint.places):
            raise ValueError("source must be the url of one of its places")
        if constraint.auto_repair and not constraint.source:
            raise ValueError('repair = "auto" needs a source, to say which place is right')
        return self

    def constraint(self) -> Constraint:
        tables = (self.part, *self.whole) if self.part else self.places
        source = self.source and normalise(self.source)
        places = tuple(table.place() for table in tables)
        return Constraint(
            self.name, self.kind, places, self.compare, source, self.text, self.min_ratio, self.repair == "auto"
        )


class Catalog(ConfigTable):
    name: str = Field(min_length=1)
    url: Several[Url] = Field(
        min_length=1, description="The list's first page, or several lists that make one catalog."
    )
    select: Selector | None = Field(None, description="The region that holds the list.")
    changes: Annotated[Literal["each", "daily", "weekly", "never"], AnyCase] = Field(
        "daily", description="How often added, removed and changed records are mailed."
    )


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
