"""Reads dates, and the days of ranges and lists that share a month."""

import re
from calendar import monthrange
from dataclasses import replace
from itertools import pairwise

from pages.values.scan import THROUGH, Scan, fields_of
from pages.values.units import year_in_era
from pages.values.value import DAY_REACH, Value, ValueKind
from pages.words import LETTERS

CENTURY_TURN = 70  # a year of two digits from here on is in the 1900s
WEEKDAY_SIGNS = ("月火水木金土日", "월화수목금토일", "一二三四五六日")
_LEAP_YEAR = 2000
_LETTERS = re.compile(LETTERS)

# Names are overwritten with these capitals, which narrowed text lacks, so that one pattern serves every language.
_MONTH, _WEEKDAY = "M", "W"
_NAMED_DAY = r"(?:(?<!W)(?P<weekday>W++)\.?,? (?:the |den |dem |le |el )?)?"
_DAY = r"(?P<day>\d\d?)(?!\d)(?P<ordinal> ?(?:st|nd|rd|th)(?![a-z])|er(?![a-z])|\.?[º°])?"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)(?![\d%]|[.,:]\d)"
_ALONE = r"(?<![\da-z$£€#])(?<!\d[.,:])"
_NO_CLOCK = r"(?![.,:]\d| ?(?:[ap]\.?m\b|%|uhr\b)|[a-z])"
_SIGN = f"(?P<sign>[{''.join(WEEKDAY_SIGNS)}])"
_SIGNED_DAY = rf"(?: ?\((?:周|星期)?{_SIGN}(?:曜日?|요일)?(?:[・,]?祝日?)?\))?"
_ERA_YEAR = r"(?:(?P<era>令和|平成|昭和) ?(?P<eraYear>\d\d?|元)|(?<!\d)(?P<year>\d{4})) ?[年년] ?"
_START, _END = r"(?<![\d/])(?<!\d[.,-])", r"(?![\d/]|[.,-]\d)"

_NAMED = [
    re.compile(pattern)
    for pattern in (
        rf"{_NAMED_DAY}{_ALONE}{_DAY}(?: of | de | d'|\. ?|[ /-]?)(?P<month>M++)"
        rf"(?!\.? \d\d?(?:(?:st|nd|rd|th)\b|, \d{{4}}))"
        rf"(?:\.?(?:,? (?:del? )?|[,/-]?){_YEAR}|-(?P<shortYear>\d\d)\b(?! M))?",
        rf"{_NAMED_DAY}(?<!M)(?P<month>M++)\.? ?(?:the )?{_DAY}(?:(?:, ?| ){_YEAR}|{_NO_CLOCK})",
        rf"{_ALONE}{_YEAR}(?:\. |[/-])(?P<month>M++)\.?[ /-]{_DAY}",
        rf"(?<!M)(?P<month>M++)\.?,?(?: de| of)?[ -]{_YEAR}",
    )
]
_UNSPACED = [
    re.compile(rf"(?:{_ERA_YEAR})?(?<!\d)(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号]{_SIGNED_DAY}"),
    re.compile(rf"{_ERA_YEAR}(?P<month>\d\d?) ?[月월]"),
]
# `first` and `second` are the day and the month, in an order that is still to be settled.
_IN_DIGITS = [
    re.compile(pattern)
    for pattern in (
        rf"{_NAMED_DAY}{_START}(?P<year>(?:19|2[01])\d\d)([/-]|\. ?)(?P<month>\d\d?)\3(?P<day>\d\d?)"
        rf"(?!\d|\.\d){_SIGNED_DAY}",
        rf"(?<![a-z])(?P<era>r|h|令和|平成)(?P<eraYear>\d\d?)[./](?P<month>\d\d?)[./](?P<day>\d\d?){_END}{_SIGNED_DAY}",
        rf"{_NAMED_DAY}(?<![\d/])(?<!\d\.)(?P<first>\d\d?)([/-]|\. ?)(?P<second>\d\d?)\3(?P<year>(?:19|2[01])\d\d)"
        r"(?![\d/]|\.\d)",
        rf"{_NAMED_DAY}{_START}(?P<first>\d\d?(?=/)|\d\d(?=\.\d\d))([/.])(?P<second>\d\d?)\3(?P<shortYear>\d\d){_END}",
        rf"{_NAMED_DAY}(?<![\da-z/.,$£€])(?P<first>\d\d?)/(?P<second>\d\d?)(?![\da-z/%]|[.,]\d){_SIGNED_DAY}",
    )
]
_HAS_DIGIT_DATE = re.compile(r"\d(?:/\d|[.-] ?\d\d?[.-] ?\d)")
_AND = r"(?:,? (?:and|&|or|und|et|y|en) | ?[&+/・、] ?)"
_DAY_BEFORE = re.compile(rf"({_NAMED_DAY}{_ALONE}{_DAY})\.?(?:{THROUGH}|{_AND}|(, ?))(?:the )?\Z")
_JOINT = re.compile(rf"{THROUGH}|{_AND}|(, ?)")
_DAY_AFTER = re.compile(rf"{_NAMED_DAY}{_DAY}(?:,? {_YEAR}|[日일]{_SIGNED_DAY}|{_NO_CLOCK}(?![時:/月]|\.? ?M))")
_COUNTED = re.compile(r"\b(?:week|day|session|part|round|lecture|unit|stage|phase|step|room|no\.|issue|term) \Z")
_MORE_WORDS = re.compile(r" (?!(?:at|to|and|or|until)\b)[a-z]")
_RANGE = re.compile(rf"\.?{THROUGH}|{_AND}")


def read_dates(scan: Scan) -> list[Value]:
    text = _with_names_marked(scan)
    patterns = (
        _NAMED * (_MONTH in text) + _UNSPACED * _signs_month(text) + _IN_DIGITS * bool(_HAS_DIGIT_DATE.search(text))
    )
    matches = sorted((m for pattern in patterns for m in pattern.finditer(text)), key=lambda m: (m.start(), -m.end()))
    dates: list[Value] = []
    for match in matches:
        free = dates[-1].end if dates else 0
        if match.start() >= free and (date := _date(scan, match)):
            dates += [*_days_before(scan, text, date, free), date, *_days_after(scan, text, date)]
    return _sharing_years(text, dates)


def _key(year: int | None, month: int, day: int | None) -> str:
    return f"{month:02}-{day:02}" if day else f"{year}-{month:02}"


def _signs_month(text: str) -> bool:
    return "月" in text or "월" in text


def _with_names_marked(scan: Scan) -> str:
    months, weekdays = scan.conventions.months, scan.conventions.weekdays
    found = _LETTERS.findall(scan.rest)
    if months.keys().isdisjoint(found) and weekdays.keys().isdisjoint(found):
        return scan.rest

    def mark(match: re.Match[str]) -> str:
        word = match.group()
        return _MONTH * len(word) if word in months else _WEEKDAY * len(word) if word in weekdays else word

    return _LETTERS.sub(mark, scan.rest)


def _date(scan: Scan, match: re.Match[str]) -> Value | None:
    groups = match.groupdict()
    if groups.get("era") and scan.text[match.start("era")].islower():
        return None  # `R7.4.1` is in the Reiwa era, and `r7.4.1` a revision
    if "first" in groups:
        return _in_either_order(scan, match)
    if groups["month"].isdigit():
        return _build(scan, match, int(groups["month"]), groups.get("day"))
    name = scan.text[slice(*match.span("month"))]
    is_verb = (
        name == "may"
        and match.lastgroup == "month"
        and not groups["ordinal"]
        and _MORE_WORDS.match(scan.rest, match.end())
    )
    month = scan.conventions.months[scan.rest[slice(*match.span("month"))]].number
    return None if is_verb else _build(scan, match, month, groups.get("day"))


def _in_either_order(scan: Scan, match: re.Match[str]) -> Value | None:
    groups, conventions = match.groupdict(), scan.conventions
    first, second = groups["first"], groups["second"]
    unspaced = bool(groups.get("sign")) or conventions.language in ("ja", "zh", "ko") or scan.has_kana
    dated = any(groups.get(name) for name in ("year", "shortYear", "weekday"))
    if not (dated or unspaced or len(first + second) == 4):
        return None  # a fraction, or 24/7
    readings = [
        replace(date, fields=tuple(field._replace(name=names.get(field.name, field.name)) for field in date.fields))
        for date, names in (
            (_build(scan, match, int(second), first), {"first": "day", "second": "month"}),
            (_build(scan, match, int(first), second), {"first": "month", "second": "day"}),
        )
        if date
    ]
    dotted = match.string[match.end("first")] == "."
    if dotted and not groups.get("year") and conventions.language in ("", "en") and "0" not in first[0] + second[0]:
        return None  # a version, such as 10.11.12
    if len(readings) < 2 or int(first) == int(second):
        return readings[0] if readings else None
    day_first = False if unspaced else dotted or conventions.day_first
    if day_first is None:
        return replace(readings[0], key=f"{int(first)}/{int(second)}", ambiguous=True, others=(readings[1],))
    if day_first or unspaced:
        return readings[not day_first]
    # Templates say `en-US` all over the world, so the other order stays possible.
    return replace(readings[1], others=(readings[0],))


def _build(scan: Scan, match: re.Match[str], month: int, written_day: str | None) -> Value | None:
    year, day = _year(match), None if written_day is None else int(written_day)
    if not 1 <= month <= 12 or (day is not None and not 1 <= day <= monthrange(year or _LEAP_YEAR, month)[1]):
        return None
    parts = {"year": year, "month": month, "day": day, "weekday": _weekday(scan, match), "fields": fields_of(match)}
    return scan.value(ValueKind.DATE, match.span(), _key(year, month, day), **parts)


def _year(match: re.Match[str]) -> int | None:
    groups = match.groupdict()
    if era := groups.get("era"):
        return year_in_era(era, groups["eraYear"])
    if short := groups.get("shortYear"):
        return int(short) + (1900 if int(short) >= CENTURY_TURN else 2000)
    return int(groups["year"]) if groups.get("year") else None


def _weekday(scan: Scan, match: re.Match[str]) -> int | None:
    groups = match.groupdict()
    if sign := groups.get("sign"):
        return next(signs.index(sign) for signs in WEEKDAY_SIGNS if sign in signs)
    if groups.get("weekday"):
        return scan.conventions.weekdays[scan.rest[slice(*match.span("weekday"))]].number
    return None


def _order(date: Value) -> list[str]:
    return [field.name for field in date.fields if field.name in ("day", "month")]


def _days_before(scan: Scan, text: str, date: Value, free: int) -> list[Value]:
    """Reads the days before a date that share its month, such as the 3 of `3-5 May`."""
    days = [date]
    if _order(date) != ["day", "month"] or (date.written("month").isdigit() and "." not in date.text):
        return []
    while match := _DAY_BEFORE.search(text, max(free, date.start - DAY_REACH), days[0].start):
        listed = match.group(match.re.groups)
        if (listed and len(days) == 1) or _COUNTED.search(text, max(0, match.start() - DAY_REACH), match.start()):
            break
        if not (day := _day_beside(scan, match, match.span(1), date)) or (day.day or 0) >= (days[0].day or 0):
            break
        days.insert(0, day)
    return days[:-1]


def _days_after(scan: Scan, text: str, date: Value) -> list[Value]:
    """Reads the days after a date that share its month, such as the 5 of `May 3-5` and of `5月3日～5日`."""
    days, joined = [date], 0
    if _order(date) != ["month", "day"] or (date.written("month").isdigit() and not _signs_month(date.text)):
        return []
    while (joint := _JOINT.match(text, days[-1].end)) and (match := _DAY_AFTER.match(text, joint.end())):
        day = _day_beside(scan, match, match.span(), date)
        if not day or (day.day or 0) <= (days[-1].day or 0) or match.end("day") > date.start + DAY_REACH:
            break
        days.append(day)
        if not joint.group(1):
            joined = len(days)
    return days[1:joined]


def _day_beside(scan: Scan, match: re.Match[str], span: tuple[int, int], date: Value) -> Value | None:
    if not (day := _build(scan, match, date.month or 0, match["day"])):
        return None
    text, month = scan.text[slice(*span)], next(field for field in date.fields if field.name == "month")
    if _order(date)[0] == "day":
        alone = f"{text}{'.' if date.written('month').isdigit() else ' '}{date.text[month.start :]}"
    else:
        own_day = next(field for field in date.fields if field.name == "day")
        start = next(field.start for field in day.fields if field.name == "day")
        alone = date.text[month.start : own_day.start] + text[start:]
    return replace(day, text=text, end=span[1], year=day.year or date.year, alone=alone)


def _sharing_years(text: str, dates: list[Value]) -> list[Value]:
    """Gives a range's one year to both its ends."""
    joined = [(at, at + 1) for at, (a, b) in enumerate(pairwise(dates)) if _RANGE.fullmatch(text, a.end, b.start)]
    for taker, giver in joined[::-1] + [pair[::-1] for pair in joined]:
        date, other = dates[taker], dates[giver]
        if date.year is None and other.year and not date.others:
            step = giver - taker
            turns = ((other.month or 0) - (date.month or 0)) * step < 0
            dates[taker] = replace(date, year=other.year - step * turns)
    return dates
