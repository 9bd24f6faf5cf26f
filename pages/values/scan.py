"""Holds a text while its values are read, with the way in which its language writes dates and numbers."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from babel import Locale, localedata

from pages.values.units import decimal_mark
from pages.values.value import Value, ValueKind, ValuePart
from pages.words import LETTERS, narrow

# Where two rows have one word, the later one counts, so English is last.
MONTHS = (
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
    "January February March April May June July August September October November December",
)
WEEKDAYS = (
    "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "lunes martes miércoles jueves viernes sábado domingo",
    "segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo",
    "lunedì martedì mercoledì giovedì venerdì sabato domenica",
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
    "Mon Tue Wed Thu Fri Sat Sun",
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
)
MORE_MONTHS = {"sept": 9}
MORE_WEEKDAYS = {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}

_WIDTHS, _CASES = ("abbreviated", "wide"), ("stand-alone", "format")


TAKEN = "\0"
# What joins the ends of a range, in the narrowed text.
THROUGH = r"(?: ?(?:--?|~|から) ?| (?:to|until|till|through|thru|bis|au|à|al|a|tot|t/m) )"
_TYPED_DASH = re.compile(r"ー(?<=\dー)(?=\d)")  # a Japanese keyboard gives the long vowel for the hyphen key


class Name(NamedTuple):
    """A word for a month or a weekday."""

    number: int  # January is 1, and Monday is 0
    names: Mapping[int, str]  # the others of its language, width and grammatical case


@dataclass(frozen=True, slots=True, eq=False)
class Conventions:
    language: str  # without its region; empty if unknown
    months: dict[str, Name]  # by the word, in lower case
    weekdays: dict[str, Name]
    decimal: str  # the decimal mark; empty if unknown
    spaced_thousands: bool
    day_first: bool | None  # in a date of digits alone; None if unknown


@lru_cache(maxsize=256)
def conventions_of(tag: str) -> Conventions:
    """Returns the conventions for a language tag such as `en-GB`. English names are understood under any tag."""
    is_plain_english = tag.lower() == "en"
    own = _locale(tag) if tag and not is_plain_english else None
    months, weekdays = _names(MONTHS, 1, own.months if own else None), _names(WEEKDAYS, 0, own.days if own else None)
    months |= {word: Name(number, months["jan"].names) for word, number in MORE_MONTHS.items()}
    weekdays |= {word: Name(number, weekdays["mon"].names) for word, number in MORE_WEEKDAYS.items()}
    if not own:
        return Conventions("en" * is_plain_english, months, weekdays, "." * is_plain_english, False, None)
    symbols, pattern = own.number_symbols["latn"], own.date_formats["short"].pattern
    # English is written both ways round, so only its region tells.
    day_first = None if str(own) == "en" else pattern.find("d") < pattern.find("M")
    return Conventions(own.language, months, weekdays, symbols["decimal"], symbols["group"].isspace(), day_first)


def _locale(tag: str) -> Locale | None:
    language, *rest = re.split("[-_]", tag.lower())
    region = next((part.upper() for part in rest if len(part) == 2), "")
    if not re.fullmatch("[a-z]{2,3}", language) or not localedata.exists(language):
        return None
    return Locale(language, region if region.isalpha() and localedata.exists(f"{language}_{region}") else None)


def _names(known: tuple[str, ...], first: int, own: Mapping[str, Any] | None) -> dict[str, Name]:
    """Maps month or weekday names to numbers that count from `first`. The language's `own` names override `known`."""
    rows = [dict(enumerate(row.split(), first)) for row in known]
    found = {narrow(name): Name(number, row) for row in rows for number, name in row.items() if name.isalpha()}
    written = [own[case][width] for width in _WIDTHS for case in _CASES] if own else []
    for names in written:
        # Some languages put a particle first (`de gener`), and some only number their months.
        row = {number: re.split("[ ’]", name.rstrip("."))[-1] for number, name in names.items()}
        for number, name in row.items():
            if len(name) > 1 and re.fullmatch(LETTERS, name):
                found[narrow(name)] = Name(number, row)
    return found


class Scan:
    def __init__(self, text: str, conventions: Conventions, decimal: str) -> None:
        self.text = text
        self.conventions = conventions
        self.decimal = decimal  # the page's decimal mark, where the caller knows it
        self.rest = _TYPED_DASH.sub("-", narrow(text))  # the text, with what has been taken blanked out
        self.values: list[Value] = []

    @cached_property
    def shown_decimal(self) -> str:
        return decimal_mark(self.rest)

    @cached_property
    def has_kana(self) -> bool:
        """Whether the text has kana, and so is Japanese whatever language the page declares."""
        return bool(re.search("[ぁ-ヺ]", self.text))

    def take(self, values: list[Value]) -> None:
        """Keeps values, which are in order and do not overlap, and hides their text from later readers."""
        parts, at = [], 0
        for value in values:
            parts += [self.rest[at : value.start], TAKEN * (value.end - value.start)]
            at = value.end
        self.rest = "".join(parts) + self.rest[at:]
        self.values += values

    def value(self, kind: ValueKind, span: tuple[int, int], key: str, **parts: Any) -> Value:
        return Value(kind, self.text[span[0] : span[1]], *span, key, **parts)


def fields_of(match: re.Match[str]) -> tuple[ValuePart, ...]:
    """Returns the named groups that matched, in order, counted from the start of the match."""
    start = match.start()
    found = (
        ValuePart(name, match.start(name) - start, match.end(name) - start)
        for name, text in match.groupdict().items()
        if text
    )
    return tuple(sorted(found, key=lambda field: field.start))


def any_of(spellings: Iterable[str]) -> str:
    """Builds a pattern that matches any of the spellings, the longest first."""
    return "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
