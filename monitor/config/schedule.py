"""Durations and schedules, and when a schedule is next due."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

from pages.words import fold

LONGEST_DURATION = timedelta(days=36500)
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


def parse_duration(value: object) -> timedelta:
    """Raises ValueError with the mend."""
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


def check_schedule(schedule: str) -> str:
    """Raises ValueError unless it is an interval or a cron line that comes due."""
    start = datetime(2000, 1, 1, tzinfo=UTC)
    if next_due(schedule, start, UTC) - start < timedelta(seconds=1):
        raise ValueError("a schedule’s interval is at least 1s")
    return schedule


def next_due(schedule: str, last: datetime, zone: tzinfo) -> datetime:
    """When the cycle after one that started at `last` is due."""
    line = fold(schedule).strip()
    fields = _CRON_NAMED.get(line, line).split()
    if len(fields) != 5 or fields[1].isalpha() or fields[0].isalpha():
        try:
            return last + parse_duration(schedule)
        except ValueError:
            raise ValueError(
                f"“{schedule}” is neither an interval like 6h nor a cron line of five fields like “0 7 * * mon-fri”"
            ) from None
    try:
        return _next_in_cron(fields, last, zone)
    except ValueError as error:
        raise ValueError(f"“{schedule}” is not a cron line ({error})") from None


def _next_in_cron(fields: list[str], last: datetime, zone: tzinfo) -> datetime:
    from apscheduler.triggers.cron import CronTrigger

    minute, hour, day, month, weekday = fields
    both: dict[str, Any] = {"day": day, "day_of_week": _weekdays(weekday)}
    # Cron runs on either day field when both are restricted; APScheduler would want both.
    either = [both] if "*" in (day[0], weekday[0]) else [{name: value} for name, value in both.items()]
    # Counting in wall-clock time makes a job in a repeated or skipped hour run once. Hourly jobs follow real time.
    if hour == "*":
        zone = timezone(last.astimezone(zone).utcoffset() or timedelta())
    after = last.astimezone(zone).replace(tzinfo=UTC, second=0, microsecond=0, fold=0)
    while True:
        after += timedelta(minutes=1)
        triggers = (CronTrigger(minute=minute, hour=hour, month=month, timezone=UTC, **days) for days in either)
        times: list[datetime] = [time for trigger in triggers if (time := trigger.get_next_fire_time(None, after))]
        if not times:
            raise ValueError("that day never comes")
        after = min(times)
        if (due := after.replace(tzinfo=zone).astimezone(UTC)) > last:
            return due


def _weekdays(field: str) -> str:
    """Cron's weekdays by name, since cron counts from Sunday and APScheduler from Monday."""
    days: set[int] = set()
    for part in field.split(","):
        span, _, step = part.partition("/")
        ends = [_weekday(end) for end in ("0-6" if span == "*" else span).split("-", 1)]
        first, final = ends[0], 6 if step and len(ends) == 1 else ends[-1]
        if not (step or "1").isdecimal() or not int(step or 1):
            raise ValueError(f"“{step}” is not a step")
        days.update(day % 7 for day in range(first, final + 1 + 7 * (final < first), int(step or 1)))
    return ",".join(_WEEKDAYS[day] for day in sorted(days))


def _weekday(name: str) -> int:
    if name[:3] in _WEEKDAYS:
        return _WEEKDAYS.index(name[:3])
    if name not in tuple("01234567"):
        raise ValueError(f"“{name}” is not a weekday")
    return int(name)
