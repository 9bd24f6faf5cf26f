"""Counts the facts that the sites repeat, from the index of statements."""

from collections import Counter
from itertools import groupby

from sqlalchemy import Connection

from pages.values import ValueKind

_REPEATED = """
    SELECT value, keys, page FROM statements JOIN statement_places ON statement = id
    WHERE value IN (
        SELECT value FROM statements JOIN statement_places ON statement = id GROUP BY value HAVING min(page) < max(page)
    )
    ORDER BY value"""
_CONTACTS = {f"l{kind[:2]}" for kind in (ValueKind.PHONE, ValueKind.EMAIL)}


def count_repeated_facts(db: Connection) -> int:
    """Counts the values that two pages give under the same label, and the phone numbers and addresses on two pages.

    Facts that are repeated in other words are watched too, but counting those would take the matcher.
    """
    count = 0
    for _, rows in groupby(db.exec_driver_sql(_REPEATED), lambda row: row[0]):
        pages = Counter(label for label, _ in {(_label(keys), page) for _, keys, page in rows} if label)
        count += sum(number > 1 for number in pages.values())
    return count


def _label(keys: str) -> tuple[str, ...]:
    """Picks the keys of a statement's label. A contact needs none, and any other value with none is no fact."""
    own = [key for key in keys.split() if key.startswith("l") and not key.startswith("link")]
    kind = min(own, key=len, default="")
    return (kind,) if kind in _CONTACTS else tuple(key for key in own if key != kind)
