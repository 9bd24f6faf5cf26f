"""Reads times of day, and ranges of them that share one am or pm."""

import re
from itertools import pairwise

from pages.values.scan import THROUGH, Scan, fields_of
from pages.values.value import EARLIEST_OPENING, Value, ValueKind

_MORNING = ("a", "午前", "上午", "오전", "midnight")
_CLOCK = re.compile(
    r"(?:(?P<halfBefore>午前|午後|上午|下午|오전|오후) ?)?(?<![\d:$£€])(?<!\d[.,])(?<![a-su-z])(?P<hour>\d\d?)"
    r"(?:(?P<mark>[:.h]| h )(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.\d++)?)?"
    r"| ?(?P<sign>[時时시](?![間间간代期点]))(?: ?(?P<signedMinute>[0-5]?\d) ?[分분]|(?P<halfHour>半))?)?"
    r"(?![\d%]|[:.,]\d)"
    r"(?: ?(?:(?P<half>[ap]\.m\b\.?|[ap]m\b|noon\b|midnight\b)|(?P<word>uhr\b|uur\b|o'clock\b|h\b)))?"
)
_HAS_CLOCK = re.compile(r"\d(?::\d|\.\d\d| ?(?:[ap]\.?m|[時时시h]|noon|midn|u[hu]r|o'c))")
_RANGE = re.compile(rf"{THROUGH}| (?:and|&|or|und|et) ")
_PRICE = re.compile(r" ?[$£€]")
_H_IS_A_TIME = ("fr", "pt")  # elsewhere `2h` is how long something takes


def read_times(scan: Scan) -> list[Value]:
    if not _HAS_CLOCK.search(scan.rest):
        return []
    clocks = [match for match in _CLOCK.finditer(scan.rest) if int(match["hour"]) <= 24]
    halves = {match: _half(scan, match) for match in clocks}
    times = {match for match in clocks if halves[match] or _is_time(scan, match)}
    for first, last in pairwise(clocks):
        if not _RANGE.fullmatch(scan.rest, first.end(), last.start()):
            continue
        if _is_opening_hours(scan, first, last) or (last in times and (last["half"] or last["word"] or last["sign"])):
            times |= {first, last}
        if last["half"] and not halves[first] and halves[last]:
            halves[first] = _shared_half(first, halves[last], _minutes(first) > _minutes(last))
        elif first in times and last in times and halves[first] and not halves[last]:
            halves[last] = _shared_half(last, halves[first], _minutes(first) > _minutes(last))
    return [_time(scan, match, halves[match]) for match in clocks if match in times]


def _half(scan: Scan, match: re.Match[str]) -> str:
    written = match["half"] or match["halfBefore"]
    if not written or int(match["hour"]) > 12 or (written == "am" and scan.conventions.language == "de"):
        return ""
    return "am" if written.startswith(_MORNING) else "pm"


def _is_time(scan: Scan, match: re.Match[str]) -> bool:
    if match["word"] == "h" and not match["minute"]:
        return scan.conventions.language in _H_IS_A_TIME
    return bool(match["mark"] not in (None, ".") or match["sign"] or match["word"] or (match["half"] and match["mark"]))


def _is_opening_hours(scan: Scan, first: re.Match[str], last: re.Match[str]) -> bool:
    """Says whether a range such as `9.00-17.30` is opening hours, where nothing else marks its ends as times."""
    quarters = all(match["minute"] and int(match["minute"]) % 15 == 0 for match in (first, last))
    in_order = EARLIEST_OPENING <= int(first["hour"]) < int(last["hour"])
    return quarters and in_order and not _PRICE.match(scan.rest, last.end())


def _shared_half(bare: re.Match[str], half: str, crosses: bool) -> str:
    """Returns am or pm for the bare end of a range: `5-7 pm` is all in the afternoon, but `11-1 pm` crosses noon."""
    if not 1 <= int(bare["hour"]) <= 12:
        return ""
    return {"am": "pm", "pm": "am"}[half] if crosses else half


def _minutes(match: re.Match[str]) -> int:
    """Returns a time as the minutes since twelve o'clock."""
    minute = 30 if match["halfHour"] else int(match["minute"] or match["signedMinute"] or 0)
    return int(match["hour"]) % 12 * 60 + minute


def _time(scan: Scan, match: re.Match[str], half: str) -> Value:
    on_dial, minute = divmod(_minutes(match), 60)
    hour = on_dial + 12 * (half == "pm") if half else int(match["hour"]) % 24
    second = f":{match['second']}" if int(match["second"] or 0) else ""
    key = f"{on_dial}:{minute:02}{second}"
    alone = ""
    if not (match["half"] or match["halfBefore"]) and (half or (match["mark"] == "." and not match["word"])):
        alone = f"{match['hour']}:{minute:02} {half}".strip()
    parts = {"hour": hour, "minute": minute, "unit": half, "alone": alone, "fields": fields_of(match)}
    return scan.value(ValueKind.TIME, match.span(), key, **parts)
