"""What a value is, and when two are the same."""

from dataclasses import dataclass
from enum import StrEnum


class ValueKind(StrEnum):
    DATE = "date"
    TIME = "time"
    MONEY = "money"
    PHONE = "phone"
    EMAIL = "email"
    VERSION = "version"
    NUMBER = "number"
    LINK = "link"


@dataclass(frozen=True, slots=True)
class Value:
    kind: ValueKind
    text: str  # as written
    start: int  # in the text that it was found in
    end: int
    key: str  # shared by all spellings of the value, so it can group them; `same` has the last word
    ambiguous: bool = False  # it has several readings, so no finding may rest on it

    def same(self, other: "Value") -> bool:
        """Whether both spell one value. What only one of them states, such as a year, is no difference."""
        return self.kind == other.kind and self.key == other.key
