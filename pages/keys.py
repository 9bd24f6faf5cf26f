"""The keys by which the index finds the pages that may state something.

Indexing parses no values. Each stretch of digits gets the keys of every value that it may spell, and each month's
name those of the days near it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, filterfalse, pairwise
from typing import AnyStr

from pages.urls import link_key
from pages.values import Value, ValueKind, find_values
from pages.values.conventions import conventions_of
from pages.values.numerals import ERA_YEAR, NUMBER_WORDS, NUMERAL, SPACED, amount_key, readings, year_in_era
from pages.values.scan import any_of
from pages.values.tuning import DAY_REACH, KEY_DIGITS
from pages.values.units import MONEY_SCALES, MYRIADS, SCALES
from pages.words import UNSPACED, fold, narrow, words

# A page matches if it has at least one key of every group. A key is one run of letters or digits, and
# with a `*` after it stands for all that begin so.
Query = tuple[frozenset[str], ...]

CACHED = 1 << 14  # stretches of digits, and words that are not plain; a site repeats most of them
LONGEST_CACHED = 80  # characters
MOST_PARTS = 3  # of one word, such as `McDonald`, within a run of words that no spaces part
_INDENT = 120  # characters of white space that the source may have between a day and its month

# For UTF-8: a space for every ASCII character that is no letter.
_LETTERS_ONLY = bytes(byte if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))
_BEFORE_CAPITAL = re.compile("(?<=[a-z])(?=[A-Z])")
_DIGITS = re.compile(r"\d+")
_DAY = re.compile(r"(?<!\d)\d\d?(?!\d)")
_SCALES = SCALES | MONEY_SCALES
_SCALE = rf"(?:\s*+(?=[kmbtKMBT])(?i:{any_of(_SCALES)})(?![a-z]))?"
_IN_NUMERAL = "0-9" + "".join(MYRIADS)
_STRETCH = re.compile(rf"[0-9](?:(?:[\s().,/:'’~hH‐-―−ー-]++(?:to\s++)?)?+[{_IN_NUMERAL}]++)*+{_SCALE}")
_NUMERAL = re.compile(NUMERAL)
_SPACED = re.compile(rf"(?=({SPACED}))")
_VERSION = re.compile(r"(?=(?<!\d)(\d+\.\d+))")
_LEADING_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_CLOCK = re.compile(r"(?=(?<!\d)(\d\d?)(?:[:.hH]|\s+[hH]\s+)([0-5]\d)(?!\d))")
_DATE_IN_DIGITS = re.compile(r"/|\d{4}[.-]\s*\d\d?[.-]|[.-]\s*\d\d?[.-]\s*\d{4}|\d\d\.\d\d\.\d\d")
_AFTER_ERA = r"\d\d?[./](\d\d?)[./](\d\d?)"
# Read away from a month, in either direction: at most an ordinal ending and a word such as `of`, and then a digit.
_NUMBER_BEHIND = re.compile(r"(?:\W*+[^\W\d]{1,3}+){0,2}+\W*+\d")
_SIGNED_MONTH = re.compile(r"(\d\d?)\s*[月월]")
_CLOCK_WORDS = ("00", "am", "pm", "a", "p", "h", "uhr", "uur", "clock", "noon", "midnight", *"時时시午", "오전", "오후")


def index_keys(text: str, language: str = "") -> set[str]:
    return set(index_row(text, language).split())


def index_row(text: str, language: str = "") -> str:
    """The keys of a text, with spaces between, some twice. Every page crawled needs it, so plain words stay in C."""
    tokens = set(text.encode(errors="replace").translate(_LETTERS_ONLY).split())
    foreign = list(filterfalse(bytes.isascii, tokens))
    tokens.difference_update(foreign)
    mixed = filterfalse(bytes.isupper, filterfalse(bytes.istitle, filterfalse(bytes.islower, tokens)))
    keys: set[str] = set().union(*map(_keys_of_token, chain(foreign, mixed)))
    if any(map(str.isdigit, keys)):  # such as full-width ones
        keys.update(_DIGITS.findall(fold(text)))
        text = narrow(text)
    keys.update(*map(_keys_of_stretch, set(_STRETCH.findall(text))))
    keys.update(token.lower().decode() for token in _telling_words(language) & tokens)
    keys.update([str(NUMBER_WORDS[word]) for word in NUMBER_WORDS.keys() & keys])
    keys.update(list(_keys_of_dates(text, language, keys)))
    return " ".join((b" ".join(tokens).lower().decode(), *keys))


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
            return (frozenset({_date_key(value.month or 0, value.day)}),)
        case ValueKind.DATE:
            return frozenset({f"m{value.month}"}), frozenset({str(value.year)})
        case ValueKind.TIME:
            return _time_query(value.hour or 0, value.minute or 0)
    if value.amount is None:  # a version by its first two numbers, or a code
        number = _LEADING_NUMBER.match(value.key)
        return (frozenset({_amount_key(number.group() if number else value.key)}),)
    return (frozenset({_amount_key(amount_key(abs(value.amount)))}),)


def _time_query(hour: int, minute: int) -> Query:
    hours = {hour % 12 or 12, hour % 12, hour % 12 + 12, hour or 24}
    if minute:
        return frozenset(map(str, hours)), frozenset({"分", "분", "半", *(_time_key(h, minute) for h in hours)})
    return frozenset(map(str, hours)), frozenset(_CLOCK_WORDS)


def _cached_if_short(keys_of: Callable[[AnyStr], set[str]]) -> Callable[[AnyStr], set[str]]:
    cached = lru_cache(CACHED)(keys_of)
    return lambda text: cached(text) if len(text) <= LONGEST_CACHED else keys_of(text)


@_cached_if_short
def _keys_of_token(token: bytes) -> set[str]:
    """For letters that are not ASCII, or of mixed case: tags that a style sheet sets apart give `FeesDates`."""
    parts = _parts_by_case(text := token.decode())
    runs = ("".join(parts[at : at + size]) for size in range(1, MOST_PARTS + 1) for at in range(len(parts) - size + 1))
    keys = set(words(" ".join({text, *runs})))
    if not all(map(str.isascii, keys)):
        keys.update(re.findall(f"[{UNSPACED}]", fold(text)))
    return keys


def _parts_by_case(text: str) -> list[str]:
    """Cut before each capital that follows a small letter."""
    if text.isascii() or text.lower() == text:
        return _BEFORE_CAPITAL.split(text)
    cuts = (at for at in range(1, len(text)) if text[at].isupper() and text[at - 1].islower())
    return [text[start:end] for start, end in pairwise((0, *cuts, len(text)))]


@_cached_if_short
def _keys_of_stretch(stretch: str) -> set[str]:
    """For digits with what may stand between those of one value: `280,000`, `28万`, `020 7946 0958`, `1. 5. 2027`."""
    if len(stretch) < KEY_DIGITS and stretch.isdigit():
        return {stretch, stretch.lstrip("0") or "0"}
    runs = _DIGITS.findall(stretch)
    keys = {*runs, *(run.lstrip("0") or "0" for run in runs)}
    keys.update(_time_key(int(hour), int(minute)) for hour, minute in _CLOCK.findall(stretch))
    if _DATE_IN_DIGITS.search(stretch):
        keys.update(_date_key(int(a), int(b)) for a, b in pairwise(runs) if len(a) <= 2 and len(b) <= 2)
    tail = ""
    for run in runs:
        if len(tail := (tail + run)[-KEY_DIGITS:]) == KEY_DIGITS:
            keys.add(_phone_key(tail))
    stretch = " ".join(narrow(stretch).split())
    keys.update(map(_amount_key, _VERSION.findall(stretch)))
    # A scale at the end may be that of a range, as in `2-3 million`.
    powers = {0, _SCALES.get(stretch[stretch.rfind(runs[-1]) + len(runs[-1]) :].strip(), 0)}
    for numeral in _NUMERAL.findall(stretch) + _SPACED.findall(stretch):
        if len(powers) > 1 or not numeral.isdigit():
            amounts = set(readings(numeral).values())
            keys.update(_amount_key(amount_key(amount.scaleb(power))) for amount in amounts for power in powers)
    return keys


def _keys_of_dates(text: str, language: str, keys: set[str]) -> Iterator[str]:
    """For those that have more than digits."""
    months = _months(language)
    if named := months.keys() & keys:
        # Bytes are several times quicker to put in lower case than a text with one dash or curly quote in it.
        lower = text.encode(errors="replace").lower().decode() if all(map(str.isascii, named)) else text.lower()
        for word in named:
            name, number = months[word]
            yield from _keys_of_days(lower, number, _positions(name, lower))
    if "月" in keys or "월" in keys:
        for match in _SIGNED_MONTH.finditer(text):
            yield from _keys_of_days(text, int(match[1]), [match.start()])
    for sign in keys.intersection("rh和成"):  # one pattern for each, as a search for a fixed letter is quick
        pattern = (sign.upper() if sign.upper() in text else sign) + _AFTER_ERA
        yield from (_date_key(int(month), int(day)) for month, day in re.findall(pattern, text))
    if not keys.isdisjoint("和成"):
        yield from (str(year_in_era(era, year)) for era, year in ERA_YEAR.findall(text))


@lru_cache(maxsize=256)
def _months(language: str) -> dict[str, tuple[str, int]]:
    """By its key, the name and number of each month."""
    return {fold(name): (name, month.number) for name, month in conventions_of(language).months.items()}


@lru_cache(maxsize=256)
def _telling_words(language: str) -> frozenset[bytes]:
    """Those that may be part of a value, as they are written."""
    plain = (word.encode() for word in (*_months(language), *NUMBER_WORDS))
    return frozenset((b"R", b"H", *(form for word in plain for form in (word, word.title(), word.upper()))))


def _positions(word: str, text: str) -> Iterator[int]:
    """Where it stands with a number beside it, as the verb `may` rarely does."""
    at = text.find(word)
    while at >= 0:
        end = at + len(word)
        if _NUMBER_BEHIND.match(text, end) or _NUMBER_BEHIND.match(text[max(0, at - _INDENT) : at][::-1]):
            yield at
        at = text.find(word, end)


def _keys_of_days(text: str, month: int, positions: Iterable[int]) -> Iterator[str]:
    for at in positions:
        before, after = text[max(0, at - DAY_REACH - _INDENT) : at], text[at : at + DAY_REACH + _INDENT]
        near = f"{' '.join(before.split())[-DAY_REACH - 1 :]} {' '.join(after.split())[: DAY_REACH + 1]}"
        yield f"m{month}"
        yield from (_date_key(month, int(day)) for day in _DAY.findall(near))


def _date_key(a: int, b: int) -> str:
    """For a month and a day, in either order."""
    return f"{min(a, b)}x{max(a, b)}"


def _time_key(hour: int, minute: int) -> str:
    return f"{hour}t{minute}"


def _amount_key(number: str) -> str:
    return number.replace(".", "d")


def _phone_key(digits: str) -> str:
    return f"p{digits[-KEY_DIGITS:]}"
