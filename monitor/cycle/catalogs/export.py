"""Writes records as CSV for spreadsheets."""

import csv
import io
from collections.abc import Sequence
from datetime import datetime

from monitor.store.records import StoredRecord
from monitor.system.printable import printable
from pages.words import fold

_COLUMNS = ("id", "title", "price", "amount", "detail", "added", "changed", "removed")
_FORMULA_STARTS = ("=", "+", "-", "@")


def records_csv(records: Sequence[StoredRecord]) -> bytes:
    """Writes records in UTF-8 with a byte order mark, without which Excel assumes the system's legacy encoding."""
    names = list(dict.fromkeys(name for stored in records for name in stored.record.fields))
    text = io.StringIO()
    # With every text quoted, a semicolon or tab in it starts no new cell where that is the local separator.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, (*_COLUMNS, *names, "text")))
    for stored in records:
        record = stored.record
        times = (stored.added_at, stored.changed_at, stored.removed_at)
        fields = (record.fields.get(name) for name in names)
        row = (stored.id, record.title, record.price, record.amount, record.detail, *times, *fields, record.text)
        writer.writerow(map(_cell, row))
    return text.getvalue().encode("utf-8-sig")


def _cell(value: str | float | datetime | None) -> str | float | None:
    """Returns a value for a cell. A text that a spreadsheet would run as a formula gets an apostrophe before it."""
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if not isinstance(value, str):
        return value
    return "'" * fold(value).lstrip().startswith(_FORMULA_STARTS) + printable(value)
