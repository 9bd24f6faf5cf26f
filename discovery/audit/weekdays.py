"""Reads the days that a page's dates name, and finds the dates whose weekday does not fit them."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from constraints.findings import Finding, Quote
from constraints.kinds import Kind
from pages.force import years_in
from pages.message import Message, say, say_count
from pages.statement_table import StatementTable
from pages.statements import Force, Statement
from pages.values import Value, ValueKind
from pages.words import fold

WEEKDAYS = (
    say("Monday"),
    say("Tuesday"),
    say("Wednesday"),
    say("Thursday"),
    say("Friday"),
    say("Saturday"),
    say("Sunday"),
)
_MONTHS = (
    say("January"),
    say("February"),
    say("March"),
    say("April"),
    say("May"),
    say("June"),
    say("July"),
    say("August"),
    say("September"),
    say("October"),
    say("November"),
    say("December"),
)


KEY_PREFIX = "weekday:"
SAME_SEASON = 45  # days between two dates of a page, within which the year of one is taken for the other's
FORGOTTEN = 730  # days after which a date's weekday matters to nobody

_REPEATS = re.compile(r"(?:\b(?:every|each|jeden|chaque|cada|ogni|elke)|毎週)\s*$")
_IN_BRACKETS = re.compile(r"\s?[(（]")


def named_day(day: date) -> Message:
    return say("{day} {month} {year}", day=day.day, month=_MONTHS[day.month - 1], year=day.year)


def dates_in(table: StatementTable) -> list[tuple[Statement, Value]]:
    """Gives a page's dates, without reading its other values again."""
    statements = (row.statement for row in table.rows if row.family == ValueKind.DATE)
    return [(each, each.value) for each in statements if each.value and each.value.kind is ValueKind.DATE]


class WrongWeekday(NamedTuple):
    """A date that falls on another weekday than the page says."""

    statement: Statement  # covers the date and the weekday together
    day: date
    said: int  # Monday is 0


def wrong_weekdays(table: StatementTable, today: date) -> Iterator[WrongWeekday]:
    """Yields the dates of one page whose weekday is wrong. A date without a year borrows that of those around it."""
    dates = dates_in(table)
    full = {day for _, value in dates if (day := value.as_date())}
    named = {year for row in table.rows if dates for year in years_in(row.statement.part)} | {day.year for day in full}
    for statement, value in dates:
        if (said := weekday_of(statement)) is None or statement.context.is_code:
            continue
        years = named | set(years_in(statement.url))
        if any(
            (day := reading.as_date(year)) and day.weekday() == said
            for reading in (value, *value.others)
            for year in ([value.year] if value.year else years)
        ):
            continue
        day = value.as_date() if value.year else _in_season_of(value, full)
        oldest = {Force.CURRENT: FORGOTTEN, Force.PAST: 0}.get(statement.force)  # a post may announce what is to come
        if day and oldest is not None and (today - day).days <= oldest:
            yield WrongWeekday(statement, day, said)


def weekday_finding(found: Sequence[WrongWeekday], places: Sequence[Quote], site: str, today: date) -> Finding:
    """Makes one finding of a page's wrong weekdays, named after the last. Pages of the `site` may share it."""
    wrong = max(found, key=lambda each: each.day)
    summary = say_count(
        "“{date}” has the wrong weekday on {count} page",
        "“{date}” has the wrong weekday on {count} pages",
        1,
        date=wrong.statement.part,
    )
    reason = say(
        "{day} is a {weekday}, not a {said}. Either the date or the weekday is wrong.",
        day=named_day(wrong.day),
        weekday=WEEKDAYS[wrong.day.weekday()],
        said=WEEKDAYS[wrong.said],
    )
    key = f"{KEY_PREFIX}{wrong.day} {wrong.said} {site}"
    return Finding(Kind.SUSPECT, key, summary, reason, tuple(places), weight=0.95 if wrong.day >= today else 0.5)


def weekday_of(statement: Statement) -> int | None:
    """Gives the weekday that is said of this one day, and not of a range, a series or the date before it."""
    if not (value := statement.value) or value.kind is not ValueKind.DATE:
        return None
    before, after = ([term.value for term in side] for side in statement.beside(1))
    if value.weekday is None:
        is_bracketed = _IN_BRACKETS.match(statement.live, statement.span[1]) and not (before and before[0])
        day = after[0] if after and is_bracketed else None
        is_alone = day and day.kind is ValueKind.WEEKDAY and statement.live.startswith((")", "）"), day.end)
        return day.weekday if day and is_alone else None
    other = before[0] if before else None
    if other and (other.kind is ValueKind.WEEKDAY or (other.kind is ValueKind.DATE and other.weekday is None)):
        return None
    return None if _REPEATS.search(fold(statement.live[: statement.span[0]])) else value.weekday


def _in_season_of(value: Value, full: set[date]) -> date | None:
    """Gives a date the year that it lacks, if the page's full dates of that season are all of one year."""
    near = {day for other in full if (day := value.as_date(other.year)) and abs((day - other).days) <= SAME_SEASON}
    return near.pop() if len(near) == 1 and not value.others else None
