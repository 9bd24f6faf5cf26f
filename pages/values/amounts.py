"""Reads money, numbers with their units, and versions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from pages.values.scan import THROUGH, Scan, any_of
from pages.values.units import (
    CURRENCY_CODES,
    CURRENCY_SIGNS,
    CURRENCY_WORDS,
    ERA_YEAR,
    MONEY_SCALES,
    NO_DECIMALS,
    NUMERAL,
    SCALES,
    SPACED,
    THREE_DECIMALS,
    UNITS,
    amount_key,
    readings,
    year_in_era,
)
from pages.values.value import DAY_REACH, Value, ValueKind, ValuePart

_CURRENCIES = CURRENCY_SIGNS | CURRENCY_WORDS
_PAST_ANY_DAY = 32  # the first number past any day or hour
_PAST_ANY_ORDINAL = 100  # items, grades and centuries stay below it
_LONGEST_SIGN = max(map(len, CURRENCY_SIGNS)) + 1
_LETTERS = "a-zà-öø-ɏḀ-ỹа-я"  # the scripts that put spaces between words
_WORD_END = rf"(?:(?<![{_LETTERS}])|(?![{_LETTERS}']))"
_NUMERAL, _SPACED = re.compile(NUMERAL), re.compile(SPACED)
_SIGN_BEFORE = re.compile(rf"(?:(?<![a-z])|(?![a-z]))({any_of(CURRENCY_SIGNS)}) ?\Z")
# A dash in place of the cents: `1350.–` in Switzerland, `1350,=` in the Netherlands, `1350:-` in Sweden, `1350/-`.
_NO_CENTS = re.compile(r"(?:[.,:/]--?|,=)(?![-\d])")
_SIGN_AFTER = re.compile(rf"(?:{_NO_CENTS.pattern})? ?({any_of(_CURRENCIES)}){_WORD_END}")
_SCALE = re.compile(rf" ?({any_of(SCALES)}){_WORD_END}")
_MONEY_SCALE = re.compile(rf" ?({any_of(MONEY_SCALES)}){_WORD_END}(?![\d²³&])")
_PLAIN_SCALE = re.compile(r"(?<![A-Za-z#])(?:[\d.,']+[kKM]|\d+[.,]\d+B)")
_AFTER_ORDINAL = re.compile(r" ?(?:\d|(?:und|oder|bis) \d+\.(?:-?[a-z]| ))|[a-z]")
_WEEKDAY = re.compile(r"\b(?:mo|di|mi|do|sa|so)\b")
_UNIT = re.compile(rf"[ -]?({any_of(UNITS)}){_WORD_END}(?!(?<=[a-z])\d)")
_NEXT_AMOUNT = re.compile(rf" ?{NUMERAL}")
_SIGN_AND_AMOUNT = re.compile(rf" ?({any_of(CURRENCY_SIGNS)}) ?\d")
_RANGE = re.compile(THROUGH)
_MINUS = re.compile(r"(?:(?<![^ (])(?<![\d\0] ))-")
_HAS_DOTTED = re.compile(r"\.(?<=\d\.)\d")
_VERSION = re.compile(
    r"(?<![\d.])(?:(?P<v>(?<![a-z])v)|(?P<word>(?<=version )|(?<=release )|(?<=ver\. )|(?<=バージョン)))?"
    r"(?P<number>\d{1,9}(?:\.\d{1,9}){1,7})(?P<stage>[-.]?(?:alpha|beta|rc|dev)(?:\.?\d{1,4})?\b|[ab]\d\d?\b)?(?![\d]|[.,]\d)"
)


def read_versions(scan: Scan) -> list[Value]:
    found = []
    for match in _VERSION.finditer(scan.rest) if _HAS_DOTTED.search(scan.rest) else ():
        number = match["number"]
        amounts = readings(number)
        if match["v"] or match["word"] is not None or match["stage"] or not amounts:
            key = re.sub(r"(?:\.0){1,7}\Z", "", number) + re.sub("[-.]", "", match["stage"] or "")
            version = scan.value(ValueKind.VERSION, match.span(), key)
            # Where no word says that it is a version, the same digits are read as a number.
            others = tuple(replace(version, amount=amount) for amount in amounts.values() if not match["stage"])
            found.append(replace(version, others=others))
    return found


def read_era_years(scan: Scan) -> list[Value]:
    """Reads the years of Japanese eras that stand alone. Like any year alone, each becomes a number."""
    years = ((match, year_in_era(*match.groups())) for match in ERA_YEAR.finditer(scan.rest))
    return [scan.value(ValueKind.NUMBER, match.span(), str(year), amount=Decimal(year)) for match, year in years]


def read_amounts(scan: Scan) -> list[Value]:
    found: list[Value] = []
    at = 0
    while match := _NUMERAL.search(scan.rest, at):
        match = _with_spaced_groups(scan, match, at)
        value = _amount(scan, match, at)
        found += [value] if value else _codes(scan, match)
        at = max(found[-1].end, match.end())
    return _sharing_units(scan, found)


def _with_spaced_groups(scan: Scan, match: re.Match[str], free: int) -> re.Match[str]:
    """Extends a numeral over spaces, as in `1 250`, where the language, a currency or a group such as 000 says so."""
    spaced = _SPACED.match(scan.rest, match.start())
    if spaced and (
        scan.conventions.spaced_thousands
        or " 0" in spaced.group()
        or _SIGN_AFTER.match(scan.rest, spaced.end())
        or _sign_before(scan, match.start(), free)
    ):
        return spaced
    return match


def _amount(scan: Scan, numeral: re.Match[str], free: int) -> Value | None:
    if not (amounts := readings(numeral.group())):
        return None
    text, (start, end) = scan.rest, numeral.span()
    before = _sign_before(scan, start, free)
    scale = (_SCALE.match(text, end) or _short_scale(scan, numeral, before)) if numeral[0].isascii() else None
    end = scale.end() if scale else end
    after = _sign_after(scan, end, before)
    dash = None if scale else _dash_for_cents(scan, numeral, bool(before or after))
    if not (dash or scale) and _is_friday(scan, numeral, after or before):
        before = after = None
    measure = None if before or after or dash else _UNIT.match(text, end)
    negative = not before and start > free and bool(_MINUS.match(text, start - 1))
    last = after or measure or dash
    start, end = before.start() if before else start - negative, last.end() if last else end

    currency = after or before
    unit = _CURRENCIES[currency[1]] if currency else UNITS[measure[1]] if measure else ""
    factor = Decimal(-1 if negative else 1).scaleb((SCALES | MONEY_SCALES)[scale[1]] if scale else 0)
    parts = (
        ("sign", before, 1),
        ("amount", numeral, 0),
        ("scale", scale, 1),
        ("dash", dash, 0),
        ("sign", after, 1),
        ("unit", measure, 1),
    )
    fields = tuple(ValuePart(name, m.start(group) - start, m.end(group) - start) for name, m, group in parts if m)
    kind = ValueKind.MONEY if currency or dash else ValueKind.NUMBER
    if dash:  # it stands for the decimals, so any mark before it parts thousands
        amounts = {".": max(amounts.values())}
    ranked, sure = _ranked(scan, numeral.group(), amounts, unit if currency and not scale else "")
    first, *others = (
        scan.value(kind, (start, end), amount_key(amount * factor), amount=amount * factor, unit=unit, fields=fields)
        for amount in ranked
    )
    return replace(first, others=tuple(others), ambiguous=not sure) if others else first


def _ranked(scan: Scan, numeral: str, amounts: dict[str, Decimal], currency: str) -> tuple[list[Decimal], bool]:
    """Returns a numeral's possible amounts, likeliest first, and whether anything speaks for the first."""
    if len(set(amounts.values())) == 1:
        return [next(iter(amounts.values()))], True
    written = "." if "." in numeral else ","
    fraction, thousands = amounts[written], max(amounts.values())
    if currency in NO_DECIMALS:
        return [thousands], True
    mark = scan.decimal or (currency and scan.shown_decimal) or scan.conventions.decimal
    if mark == written:
        return [fraction, thousands], True  # the page may name the wrong language
    if mark or (currency not in THREE_DECIMALS and (currency or written == ",")):
        return [thousands], True
    return [fraction, thousands], False


def _sign_before(scan: Scan, start: int, free: int) -> re.Match[str] | None:
    match = _SIGN_BEFORE.search(scan.rest, max(free, start - _LONGEST_SIGN), start)
    return match if match and _is_currency(scan, match) else None


def _sign_after(scan: Scan, end: int, before: re.Match[str] | None) -> re.Match[str] | None:
    text = scan.rest
    match = _SIGN_AFTER.match(text, end)
    if not match or not _is_currency(scan, match):
        return None
    following = match[1] in CURRENCY_SIGNS and _NEXT_AMOUNT.match(text, match.end())
    if before:  # a code may say which dollar is meant, as in `$5 CAD`, unless it opens the next amount
        sign = _SIGN_AND_AMOUNT.match(text, match.end())
        opens_next = following or (sign and _CURRENCIES[sign[1]] == _CURRENCIES[match[1]] != _CURRENCIES[before[1]])
        return match if match[1].upper() in CURRENCY_CODES and not opens_next else None
    if not following:
        return match
    # Between two numbers, a sign belongs to the one that it touches, or else to the one that has no other.
    touches_first, touches_second = text[match.start(1) - 1] != " ", text[match.end()] != " "
    if touches_first != touches_second:
        return match if touches_first else None
    return match if _SIGN_AFTER.match(text, following.end()) or scan.conventions.decimal == "," else None


def _is_currency(scan: Scan, match: re.Match[str]) -> bool:
    """Says whether a currency's code is meant as one. In `try 3` and `Ron 5` it is not."""
    return match[1] not in ("try", "ron", "cop", "rub", "sar") or scan.text[slice(*match.span(1))].isupper()


def _is_friday(scan: Scan, numeral: re.Match[str], sign: re.Match[str] | None) -> bool:
    """Says whether `Fr.` is the German weekday, as in `Mo.-Fr. 9-17` and `Fr. 12.5.`, and not the Swiss franc."""
    if not sign or sign[1] != "fr." or min(readings(numeral.group()).values()) >= _PAST_ANY_DAY:
        return False
    text, (start, end) = scan.rest, numeral.span()
    is_day_or_hours = (text.startswith(".", end) and "." in numeral.group()) or _RANGE.match(text, end)
    return bool(is_day_or_hours or _WEEKDAY.search(text, max(0, start - DAY_REACH), end + DAY_REACH))


def _short_scale(scan: Scan, numeral: re.Match[str], before: re.Match[str] | None) -> re.Match[str] | None:
    """Matches the scale letter of `$5m` or `2,5 M€`. With no currency, only forms like `670K` and `2.5B` count."""
    match = _MONEY_SCALE.match(scan.rest, numeral.end())
    if not match or _sign_after(scan, match.end(), before):
        return match
    if before:  # in `$10 M`, the letter may be a size
        return match if match.start(1) == numeral.end() or len(match[1]) > 1 else None
    return match if _PLAIN_SCALE.fullmatch(scan.text, numeral.start(), match.end()) else None


def _dash_for_cents(scan: Scan, numeral: re.Match[str], has_currency: bool) -> re.Match[str] | None:
    """Matches a dash that stands for the cents, and not one after an ordinal number, as in `5.– 7. Klasse`."""
    match = _NO_CENTS.match(scan.rest, numeral.end())
    if not match or has_currency:
        return match
    if max(readings(numeral.group()).values()) >= _PAST_ANY_ORDINAL and scan.conventions.language not in ("es", "ca"):
        return match
    following = scan.text[match.end() : match.end() + 2]
    opens_item = following.strip().isupper() and scan.text[match.end() - 1] == "-"
    return None if opens_item or _AFTER_ORDINAL.match(scan.rest, match.end()) else match


def _codes(scan: Scan, numeral: re.Match[str]) -> Iterator[Value]:
    """Yields each run of digits in a numeral that is not one number, such as `1,2,3`."""
    for run in re.compile(r"\d+").finditer(scan.rest, *numeral.span()):
        amount = readings(run.group()).get(".")
        yield scan.value(ValueKind.NUMBER, run.span(), run.group().lstrip("0") or "0", amount=amount)


def _sharing_units(scan: Scan, values: list[Value]) -> list[Value]:
    """Gives the one currency, scale or unit of `$10-20` or `2-3 million` to both ends."""
    for at, (low, high) in enumerate(pairwise(list(values))):
        if not (low.fields and high.fields and _RANGE.fullmatch(scan.rest, low.end, high.start)):
            continue
        before, _, after_low = low.text.partition(low.written("amount"))
        before_high, _, after = high.text.partition(high.written("amount"))
        if after_low in ("", low.written("dash")) and not before_high:
            shared = after.removeprefix(high.written("dash")) if after_low else after
            ends = [_as_read(scan, low, low.text + shared), _as_read(scan, high, before + high.text)]
            if (ends[0].amount or 0) < (ends[1].amount or 0):
                values[at : at + 2] = ends
    return values


def _as_read(scan: Scan, end: Value, alone: str) -> Value:
    """Reads one end of a range as if it were written as `alone`, which has the unit that both ends share."""
    if alone == end.text or alone.startswith(("-", "−")):
        return end
    value, *_ = read_amounts(Scan(alone, scan.conventions, scan.decimal))
    return replace(value, text=end.text, start=end.start, end=end.end, fields=end.fields, alone=alone)
