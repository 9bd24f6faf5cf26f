"""A constraint: a rule between places."""

from dataclasses import dataclass
from enum import StrEnum

from pages.places import Place


class Rule(StrEnum):
    INCLUSION = "inclusion"
    EQUAL = "equal"
    ABSENT = "absent"


class Comparison(StrEnum):
    TEXT = "text"
    PHONE = "phone"
    EMAIL = "email"
    DATE = "date"
    TIME = "time"
    MONEY = "money"
    NUMBER = "number"


@dataclass(frozen=True, slots=True)
class Constraint:
    name: str
    kind: Rule
    places: tuple[Place, ...] = ()  # of an inclusion: the part, then the whole
    compare: Comparison = Comparison.TEXT
    source: str | None = None  # the URL of the place that is right
    text: str | None = None  # what must be absent
    min_ratio: float = 0.7
    auto_repair: bool = False
