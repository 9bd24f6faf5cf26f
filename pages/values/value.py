"""Defines a value, and says when two values are the same and when they surely differ."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from pages.values.units import same_unit

DAY_REACH = 40  # characters from its month within which a day of a range or list stands
EARLIEST_OPENING = 6  # o'clock; an earlier bare time is in the afternoon, and `1.30-2.45` is a range of amounts


class ValueKind(StrEnum):
    DATE = "date"
    TIME = "time"
    MONEY = "money"
    PHONE = "phone"
    EMAIL = "email"
    VERSION = "version"
    NUMBER = "number"
    LINK = "link"
    WEEKDAY = "weekday"  # without a date


_DOTTED = {ValueKind.VERSION, ValueKind.NUMBER}  # `2.4` is a version only where a word says so
_AMOUNTS = {ValueKind.MONEY, ValueKind.NUMBER}


class ValuePart(NamedTuple):
    """Where a value's text writes one of its parts, such as the month."""

    name: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Value:
    """A value in a text. Parts that it does not state are None, unless it shares them with the rest of its range."""

    kind: ValueKind
    text: str  # as written
    start: int  # in the text that it was found in
    end: int
    key: str  # shared by all spellings of the value, so it can group them; `same` has the last word
    ambiguous: bool = False  # nothing says which of its readings is meant, so no finding may rest on one
    amount: Decimal | None = None
    unit: str = ""  # a currency, a unit of measure, a time's `am` or `pm`, or a phone number's country code
    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None  # Monday is 0
    hour: int | None = None  # from 0 to 23
    minute: int | None = None
    digits: str = ""  # of a phone number, without its country code and trunk prefix
    alone: str = ""  # for the end of a range, its text with what it shares with the other
    others: tuple[Value, ...] = field(default=(), repr=False)  # its other readings
    fields: tuple[ValuePart, ...] = field(default=(), repr=False)

    @property
    def exact(self) -> str:
        """All that the value states, as one string. Unlike the key, it tells years and units apart."""
        parts = (self.year, self.hour, self.digits, "" if self.kind is ValueKind.TIME else self.unit)
        return " ".join(str(part) for part in (self.kind, self.key, *parts) if part)

    @property
    def family(self) -> ValueKind:
        """The kind that the value is compared with. A version is often written as a plain number."""
        return ValueKind.NUMBER if self.kind is ValueKind.VERSION else self.kind

    @property
    def is_year(self) -> bool:
        return self.kind is ValueKind.NUMBER and len(self.text) == 4 and not self.unit and self.key[:2] in ("19", "20")

    @property
    def written_out(self) -> str:
        """The value's text with what it shares with its range, such as `3 May` for the 3 in `3-5 May`."""
        return self.alone or self.text

    @property
    def half_is_open(self) -> bool:
        """Whether a time may be am or pm, as a bare `5:30` may. `05:30` and `17:30` are on the 24-hour clock."""
        return not self.unit and 0 < (self.hour or 0) <= 12 and self.text[0] not in "0０"

    def as_date(self, year: int | None = None) -> date | None:
        """Returns the day that a date names, in its own year or else in `year`. None if there is no such day."""
        try:
            return date(self.year or year or 0, self.month or 0, self.day or 0)
        except ValueError:
            return None

    def written(self, name: str) -> str:
        """Returns the text of the named field, which is empty if the value has no such field."""
        return next((self.text[start:end] for field_name, start, end in self.fields if field_name == name), "")

    def rewritten(self, parts: Mapping[str, str]) -> str:
        """Returns the value's text with `parts` in place of the fields of the same names."""
        text = self.text
        for name, start, end in reversed(self.fields):
            text = text[:start] + parts.get(name, text[start:end]) + text[end:]
        return text

    def same(self, other: Value) -> bool:
        """Says whether both spell one value. What only one of them states, such as a year, is no difference."""
        if self.key != other.key or (self.ambiguous != other.ambiguous and self.text != other.text):
            return False
        return (self.kind is other.kind or {self.kind, other.kind} == _DOTTED) and _agree(self, other)

    def differs(self, other: Value) -> bool:
        """Says whether two values are of one kind and cannot be equal, however each is read."""
        if self.kind is not other.kind and {self.kind, other.kind} not in (_DOTTED, _AMOUNTS):
            return False
        return not any(_agree(mine, theirs) for mine in (self, *self.others) for theirs in (other, *other.others))


def _agree(a: Value, b: Value) -> bool:
    """Says whether two readings agree in all that both state."""
    match a.kind:
        case ValueKind.DATE:
            parts = ((a.year, b.year), (a.month, b.month), (a.day, b.day), (a.weekday, b.weekday))
            return all(mine == theirs or mine is None or theirs is None for mine, theirs in parts)
        case ValueKind.TIME:
            is_open = (a.half_is_open and bool(b.unit)) or (b.half_is_open and bool(a.unit))
            return a.key == b.key and (a.hour == b.hour or is_open)
        case ValueKind.PHONE:
            return (a.digits.endswith(b.digits) or b.digits.endswith(a.digits)) and same_unit(a.unit, b.unit)
    if a.amount is not None and b.amount is not None and not a.kind is b.kind is ValueKind.VERSION:
        return a.amount == b.amount and same_unit(a.unit, b.unit)
    return a.key == b.key
