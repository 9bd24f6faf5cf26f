"""Defines a constraint, which is a rule between places."""

from dataclasses import dataclass
from enum import StrEnum
from hashlib import blake2b

from pages.places import Place
from pages.values import ValueKind
from pages.words import fold

DEFAULT_RATIO = 0.7  # the ratio that the paper on inclusions uses


class Rule(StrEnum):
    """The kind of a constraint: one place's text is in others, places agree, or no page says a text."""

    INCLUSION = "inclusion"
    EQUAL = "equal"
    ABSENT = "absent"


class Comparison(StrEnum):
    """What must agree between the places of an `equal` constraint: all their text, or one kind of value."""

    TEXT = "text"
    PHONE = "phone"
    EMAIL = "email"
    DATE = "date"
    TIME = "time"
    MONEY = "money"
    NUMBER = "number"
    VERSION = "version"
    LINK = "link"
    WEEKDAY = "weekday"


@dataclass(frozen=True, slots=True)
class Constraint:
    """A rule that must hold between some places, or on every page."""

    name: str
    kind: Rule
    places: tuple[Place, ...] = ()  # for an inclusion: the part, then each whole that must include it
    compare: Comparison = Comparison.TEXT
    source: str | None = None  # the URL of the place that is right
    text: str | None = None  # what must be absent
    min_ratio: float = DEFAULT_RATIO
    auto_repair: bool = False

    @property
    def value_kind(self) -> ValueKind | None:
        """The kind of value that the constraint compares, or None if it compares whole texts."""
        return None if self.compare is Comparison.TEXT else ValueKind(self.compare)

    @property
    def signature(self) -> str:
        """A hash that is equal for the same rule, under any name and with its places in any order."""
        places = [repr((place.url, place.select, place.near)) for place in self.places]
        part = places[:1] if self.kind is Rule.INCLUSION else []
        rule = (self.kind.value, self.compare.value, part, sorted(places), fold(self.text or "").split())
        return blake2b(repr(rule).encode(), digest_size=12).hexdigest()
