"""How a language writes dates and numbers, from Babel's locale data."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from pages.words import LETTERS, narrow

if TYPE_CHECKING:
    from babel import Locale

# Pages often name no language, or their template's, so the full month names of these are known on every page.
_WIDESPREAD = ("de", "fr", "es", "pt", "it", "nl")
_MORE_ENGLISH = {"sept": 9}, {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}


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
    """For a language tag such as `en-GB`. English is understood whatever it says."""
    english, own = _locale("en"), _locale(tag)
    assert english
    full = [(locale, "wide") for name in _WIDESPREAD if (locale := _locale(name))]
    sources = full + [(locale, width) for locale in (english, own) if locale for width in ("abbreviated", "wide")]
    months, weekdays = _names("months", sources), _names("days", sources)
    months |= {word: Name(number, months["jan"].names) for word, number in _MORE_ENGLISH[0].items()}
    weekdays |= {word: Name(number, weekdays["mon"].names) for word, number in _MORE_ENGLISH[1].items()}
    if not own:
        return Conventions("", months, weekdays, "", False, None)
    symbols, pattern = own.number_symbols["latn"], own.date_formats["short"].pattern
    # English is written both ways round, so only its region tells.
    day_first = None if str(own) == "en" else pattern.find("d") < pattern.find("M")
    return Conventions(own.language, months, weekdays, symbols["decimal"], symbols["group"].isspace(), day_first)


def _locale(tag: str) -> Locale | None:
    from babel import Locale, localedata

    language, *rest = re.split("[-_]", tag.lower())
    region = next((part.upper() for part in rest if len(part) == 2), "")
    if not re.fullmatch("[a-z]{2,3}", language) or not localedata.exists(language):
        return None
    return Locale(language, region if region.isalpha() and localedata.exists(f"{language}_{region}") else None)


def _names(sort: str, sources: list[tuple[Locale, str]]) -> dict[str, Name]:
    """Where two sources have one word, the later one counts."""
    found = {}
    for locale, width in sources:
        for context in ("stand-alone", "format"):
            written = getattr(locale, sort)[context][width]
            # Some languages put a particle first (`de gener`), and some only number their months.
            names = {number: re.split("[ ’]", name.rstrip("."))[-1] for number, name in written.items()}
            for number, name in names.items():
                if len(name) > 1 and re.fullmatch(LETTERS, name):
                    found[narrow(name)] = Name(number, names)
    return found
