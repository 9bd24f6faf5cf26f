"""The keys by which the index finds the pages that may state something.

Indexing parses no values. It gives each chunk between spaces the keys of every value that it may be part of, and
looks across spaces only around a month's name, a word such as `million`, and digits in groups.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, combinations, pairwise

from pages.urls import link_key
from pages.values import Value, ValueKind, find_values
from pages.values.amounts import ERA_YEAR, NUMBER_WORDS
from pages.values.contacts import KEY_DIGITS
from pages.values.conventions import conventions_of
from pages.values.dates import ERAS, REACH
from pages.values.numerals import NUMERAL, SPACED, amount_key, readings
from pages.values.scan import any_of
from pages.values.units import MONEY_SCALES, MYRIADS, SCALES
from pages.words import UNSPACED, fold, narrow, words

# A page matches if it has at least one key of every group. A key is one run of letters or digits.
Query = tuple[frozenset[str], ...]

CACHED_CHUNKS = 1 << 16  # a site's common words; about 15 MB
_LONGEST_CACHED = 40  # characters; a longer chunk is a sentence without spaces, or a token
_MOST_NUMBERS_IN_A_DATE = 12  # in one chunk, as in 2027/4/11～2027/4/13
_WIDE_DIGITS = " "  # in place of a key: the text must be narrowed before digits are looked for

_CASE_JOIN = re.compile(r"(?<=[^\WA-ZÀ-Þ\d_])(?=[A-ZÀ-Þ])")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_DIGITS = re.compile(r"\d+")
_DAY = re.compile(r"(?<!\d)\d\d?(?!\d)")
_SCALES = SCALES | MONEY_SCALES
_SCALED = re.compile(rf"({NUMERAL})(?: ?({any_of(_SCALES)}))?")
_SCALE_WORDS = frozenset(SCALES) | frozenset(MYRIADS)
_SPACED = re.compile(rf"(?=({SPACED}))")
_MONTH_SIGNS = frozenset("月월")
_SIGNED_MONTH = re.compile(r"(\d\d?) ?[月월]")
# The digits of a page as 0, and what may stand between the groups of one number as a space.
_SHAPES = bytes(48 if 48 <= byte <= 57 else 32 if byte in b" ()./-?," else 120 for byte in range(256))
_GROUPED = re.compile(rb"00*(?: {1,3}0+)+")
_SPACED_DATE = re.compile(r"\d\. \d\d?\. ?\d")
_CLOCK_WORDS = ("00", "am", "pm", "a", "p", "h", "uhr", "uur", "clock", "noon", "midnight", "時", "时", "시")


def index_keys(text: str, language: str = "") -> set[str]:
    """The keys of a page's whole text. This runs for every page crawled."""
    keys = set(chain.from_iterable(map(_chunks.__getitem__, set(text.split()))))
    if _WIDE_DIGITS in keys:
        keys.remove(_WIDE_DIGITS)
        text = narrow(text)
    keys.update(_keys_of_groups(text))
    months = conventions_of(language).months
    if named := months.keys() & keys:
        lower = text.lower()
        for name in named:
            keys.update(_keys_of_days(lower, months[name].number, _positions(name, lower)))
    if not keys.isdisjoint(_MONTH_SIGNS):
        for match in _SIGNED_MONTH.finditer(text):
            keys.update(_keys_of_days(text, int(match[1]) % 100, [match.start()]))
    if not keys.isdisjoint(_SCALE_WORDS):
        keys.update(_keys_of_amounts(text.lower()))
    return keys


def words_query(text: str) -> Query:
    """Matches every page that has all words of the text."""
    return tuple(frozenset({word}) for word in dict.fromkeys(words(text)))


def text_query(text: str, language: str = "") -> Query:
    """Matches every page that has the text's words, and its values in any spelling."""
    groups: list[frozenset[str]] = []
    at = 0
    for value in find_values(text, language):
        groups += words_query(text[at : value.start]) + value_query(value)
        at = value.end
    return tuple(dict.fromkeys((*groups, *words_query(text[at:]))))


def value_query(value: Value) -> Query:
    """Matches every page that states the value, in any spelling, or links to it."""
    match value.kind:
        case ValueKind.LINK:
            return (frozenset({link_key(value.key)}),)
        case ValueKind.EMAIL:
            return tuple(group | {link_key(f"mailto:{value.key}")} for group in words_query(value.key))
        case ValueKind.PHONE:
            return (frozenset({_phone_key(value.key)}),)
        case ValueKind.DATE if value.day:
            return (frozenset({_pair_key(value.month or 0, value.day)}),)
        case ValueKind.DATE:
            return frozenset({f"m{value.month}"}), frozenset({str(value.year)})
        case ValueKind.TIME:
            return _time_query(value.hour or 0, value.minute or 0)
    if value.amount is None:
        numbers = _DIGITS.findall(value.key)[:2]
        return (frozenset({_amount_key(".".join(numbers).rstrip(".")), *numbers[:1] * (len(numbers) == 1)}),)
    return (frozenset({_amount_key(amount_key(abs(value.amount)))}),)


def _time_query(hour: int, minute: int) -> Query:
    hours = {hour % 12 or 12, hour % 12, hour % 12 + 12, hour or 24}
    if minute:
        return frozenset(map(str, hours)), frozenset({"分", "분", "半", "h", *(_pair_key(h, minute) for h in hours)})
    return frozenset(map(str, hours)), frozenset(_CLOCK_WORDS)


class _Chunks(dict[str, tuple[str, ...]]):
    """A cache whose hits run no Python code."""

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        keys = tuple(_keys_of_chunk(chunk))
        if len(chunk) <= _LONGEST_CACHED:
            if len(self) >= CACHED_CHUNKS:
                self.clear()
            self[chunk] = keys
        return keys


_chunks = _Chunks()


def _keys_of_chunk(chunk: str) -> set[str]:
    keys = set(words(chunk))
    if not chunk[1:].islower():
        keys.update(words(_CASE_JOIN.sub(" ", chunk)))  # elements that a style sheet sets apart
    if not chunk.isascii():
        keys.update(_UNSPACED.findall(fold(chunk)))
    keys.update([str(NUMBER_WORDS[word]) for word in NUMBER_WORDS.keys() & keys])
    if runs := _DIGITS.findall(chunk):
        if not all(map(str.isascii, runs)):
            keys.add(_WIDE_DIGITS)
        keys.update(_keys_of_digits(narrow(chunk)))
    if "元" in keys:
        keys.update(str(ERAS[era] + 1) for era in ERAS.keys() & keys)
    return keys


def _keys_of_digits(text: str) -> Iterator[str]:
    runs = _DIGITS.findall(text)
    yield from (run.lstrip("0") or "0" for run in runs)
    yield from (_phone_key(run) for run in runs if len(run) >= KEY_DIGITS)
    yield from _keys_of_amounts(text)
    yield from (str(ERAS[match["era"]] + int(match["eraYear"])) for match in ERA_YEAR.finditer(text))
    small = [int(run) for run in runs if len(run) <= 2]
    pairs = combinations(small, 2) if len(small) <= _MOST_NUMBERS_IN_A_DATE and "/" in text else pairwise(small)
    yield from (_pair_key(*pair) for pair in pairs)


def _keys_of_amounts(text: str) -> Iterator[str]:
    for numeral, scale in _SCALED.findall(text):
        amounts = readings(numeral).values()
        yield from (_amount_key(amount_key(a.scaleb(power))) for a in amounts for power in {0, _SCALES.get(scale, 0)})
        if "." in numeral:  # a version is found by its first two numbers
            major, minor, *_ = _DIGITS.findall(numeral)
            yield _amount_key(f"{major}.{minor}")


def _keys_of_groups(text: str) -> Iterator[str]:
    """For digits in groups: phone numbers, `1 250 000` and `1. 5. 2027`."""
    for match in _GROUPED.finditer(text.encode("ascii", "replace").translate(_SHAPES)):
        yield from _keys_of_group(text[match.start() : match.end()])


@lru_cache(maxsize=1 << 12)
def _keys_of_group(group: str) -> list[str]:
    runs = _DIGITS.findall(group)
    keys, tail = [], ""
    for run in runs:
        tail = (tail + run)[-KEY_DIGITS:]
        keys += [_phone_key(tail)] * (len(tail) == KEY_DIGITS)
    group = " ".join(group.split())
    keys += [_amount_key(amount_key(a)) for numeral in _SPACED.findall(group) for a in readings(numeral).values()]
    if _SPACED_DATE.search(group):
        keys += [_pair_key(*pair) for pair in pairwise(int(run) for run in runs if len(run) <= 2)]
    return keys


def _positions(word: str, text: str) -> Iterator[int]:
    at = text.find(word)
    while at >= 0:
        end = at + len(word)
        if not text[end : end + 1].isalpha():
            yield at
        at = text.find(word, end)


def _keys_of_days(text: str, month: int, positions: Iterable[int]) -> Iterator[str]:
    yield f"m{month}"
    for at in positions:
        yield from (_pair_key(month, int(day)) for day in _DAY.findall(text, max(0, at - REACH), at + REACH + 1))


def _pair_key(a: int, b: int) -> str:
    """For a month and a day, or an hour and a minute, in either order."""
    return f"{min(a, b)}x{max(a, b)}"


def _amount_key(number: str) -> str:
    return number.replace(".", "d")


def _phone_key(digits: str) -> str:
    return f"p{digits[-KEY_DIGITS:]}"
