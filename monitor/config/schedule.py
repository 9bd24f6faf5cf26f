"""Reads durations, schedules and the machine's time zone, and says when a schedule is next due."""

import os
import re
import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from io import BytesIO
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone

from monitor.system.errors import SamepageError
from pages.words import fold

LONGEST_DURATION = timedelta(days=36500)
QUICK_LOOK = timedelta(minutes=10)
_SECONDS = {
    name: seconds
    for names, seconds in (
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hr hrs hour hours", 3600),
        ("d day days", 86400),
        ("w week weeks", 7 * 86400),
        ("y year years", 365 * 86400),
    )
    for name in names.split()
}
_NAMED = {"hourly": "1h", "daily": "1d", "nightly": "1d", "weekly": "1w"}
_CRON_NAMED = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}
_PART = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,6})?)? ?([a-z]+) ?")
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_WEEKDAY_NAME = re.compile(rf"({'|'.join(_WEEKDAYS)})[a-z]*")
_WEEKDAY_RANGE = re.compile(r"\b([0-7])-([0-7])(?:/([1-9]))?(?=,|$)")
# The header and one empty type of a zone file with no transitions, by RFC 8536. A POSIX rule follows two of them.
_EMPTY_ZONE = b"TZif2" + bytes(15) + struct.pack(">6l", 0, 0, 0, 0, 1, 1) + bytes(7)


def parse_duration(value: object) -> timedelta:
    """Reads a duration as people write it. Raises ValueError with a message that says what to write."""
    if isinstance(value, timedelta):
        return value
    text = " ".join(fold(str(value)).split())
    text = _NAMED.get(text, text).removeprefix("every ")
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text) or any(unit not in _SECONDS for _, unit in parts):
        raise ValueError(f"“{value}” is not a duration; write a number and a unit, like 30m, 6h or 180d")
    seconds = sum(float(number or 1) * _SECONDS[unit] for number, unit in parts)
    if seconds > LONGEST_DURATION.total_seconds():
        raise ValueError(f"“{value}” is longer than 100 years")
    return timedelta(seconds=seconds)


def parse_quick_look(value: object) -> timedelta | bool:
    """Reads the time between quick looks, or whether to have any. Raises ValueError with what to write instead."""
    if isinstance(value, bool):
        return value
    try:
        interval = parse_duration(value)
    except ValueError as error:
        raise ValueError(f"{error}, or false without quotes") from None
    if interval < timedelta(seconds=1):
        raise ValueError("the time between quick looks is at least 1s; write false to have none")
    return interval


def check_schedule(schedule: str) -> str:
    """Raises ValueError unless a schedule is an interval, or a cron line that comes due."""
    start = datetime(2000, 1, 1, tzinfo=UTC)
    if next_due(schedule, start, UTC) - start < timedelta(seconds=1):
        raise ValueError("a schedule’s interval is at least 1s")
    return schedule


def next_due(schedule: str, last: datetime, zone: tzinfo) -> datetime:
    """Says when the cycle after one that started at `last` is due."""
    line = fold(schedule).strip()
    fields = _CRON_NAMED.get(line, line).split()
    if len(fields) != 5 or fields[1].isalpha() or fields[0].isalpha():
        try:
            return last + parse_duration(schedule)
        except ValueError:
            raise ValueError(
                f"“{schedule}” is neither an interval like 6h nor a cron line of five fields like “0 7 * * mon-fri”"
            ) from None
    minute, hour, day, month, weekday = fields
    line = " ".join((minute, hour, day.replace("last", "L"), month, _weekdays(weekday)))
    try:
        times = (time.astimezone(UTC) for time in CronSim(line, last.astimezone(zone)))
        return next(time for time in times if time > last)
    except (CronSimError, StopIteration) as error:
        reason = str(error).lower() or "that day never comes"
        raise ValueError(f"“{schedule}” is not a cron line ({reason})") from None


def _weekdays(field: str) -> str:
    """Rewrites what cronsim does not take: a weekday's full name, and a range past the week's end such as `fri-mon`."""

    def listed(match: re.Match[str]) -> str:
        first, final, step = map(int, match.groups("1"))
        return ",".join(str(day % 7) for day in range(first, final + 1 + 7 * (final < first), step))

    return _WEEKDAY_RANGE.sub(listed, _WEEKDAY_NAME.sub(lambda name: str(_WEEKDAYS.index(name[1])), field))


def machine_zone() -> tzinfo:
    """Gives the machine's time zone. `TZ` may name one, or give a POSIX rule such as `JST-9`."""
    with suppress(ZoneInfoNotFoundError, ValueError):
        return get_localzone()
    if rule := os.environ.get("TZ"):
        with suppress(ValueError):
            return ZoneInfo.from_file(BytesIO(2 * _EMPTY_ZONE + f"\n{rule}\n".encode()), key=rule)
    setting = f"TZ={rule}" if rule else "The machine’s setting"
    raise SamepageError(f'{setting} names no time zone. Mend it, or put one in the config: timezone = "Europe/London"')
