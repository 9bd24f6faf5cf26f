"""Finds the values in a text."""

import re

from pages.caches import PASSAGES, text_cache
from pages.values.amounts import read_amounts, read_era_years, read_versions
from pages.values.contacts import read_emails, read_phones
from pages.values.conventions import conventions_of
from pages.values.dates import read_dates
from pages.values.scan import Scan
from pages.values.times import read_times
from pages.values.tuning import LONGEST_READ
from pages.values.value import Value

_MAY_HOLD_ONE = re.compile(r"[\d@＠\])](?:(?<=[\d@＠])|(?<=[\[(]at.))")  # a digit, an @ or `[at]`
# The most particular first: each sees only what those before it left.
_READERS = (read_emails, read_dates, read_phones, read_times, read_versions, read_era_years, read_amounts)


def find_values(text: str, language: str = "", decimal: str = "") -> tuple[Value, ...]:
    """The values in order, none overlapping.

    `language` is a tag such as `en-GB`, and `decimal` the page's decimal mark. Either is empty if unknown.
    """
    if not _MAY_HOLD_ONE.search(text):
        return ()
    return _read(text, language, decimal)


@text_cache(PASSAGES)
def _read(text: str, language: str, decimal: str) -> tuple[Value, ...]:
    scan = Scan(text[:LONGEST_READ], conventions_of(language), decimal)
    for reader in _READERS:
        if values := reader(scan):
            scan.take(values)
    return tuple(sorted(scan.values, key=lambda value: value.start))
