"""Reads the days that a page's dates name, and words a day in the reader's language."""

from datetime import date

from pages.message import Message, say
from pages.statement_table import StatementTable
from pages.statements import Statement
from pages.values import Value, ValueKind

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


def named_day(day: date) -> Message:
    return say("{day} {month} {year}", day=day.day, month=_MONTHS[day.month - 1], year=day.year)


def day_of(value: Value, year: int | None = None) -> date | None:
    """Gives the day that a date names, in its own year or else in `year`. None if there is no such day."""
    try:
        return date(value.year or year or 0, value.month or 0, value.day or 0)
    except ValueError:
        return None


def dates_in(table: StatementTable) -> list[tuple[Statement, Value]]:
    """Gives a page's dates, without reading its other values again."""
    statements = (row.statement for row in table.rows if row.family == ValueKind.DATE)
    return [(each, each.value) for each in statements if each.value and each.value.kind is ValueKind.DATE]
