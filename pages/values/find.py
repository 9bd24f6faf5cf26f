"""Finds the values in a text, and reads a link's target as a value."""

import re
from dataclasses import replace
from urllib.parse import unquote

from pages.caches import PASSAGES, WORDS, text_cache
from pages.urls import normalise, resolve
from pages.values.amounts import read_amounts, read_era_years, read_versions
from pages.values.contacts import read_emails, read_phones
from pages.values.conventions import conventions_of
from pages.values.dates import read_dates
from pages.values.scan import Scan
from pages.values.times import read_times
from pages.values.value import Value, ValueKind

# Characters. No passage that people read is longer, and a dump of digits of this size already takes seconds.
LONGEST_READ = 200_000
_MAY_HOLD_ONE = re.compile(r"[\d@＠\])](?:(?<=[\d@＠])|(?<=[\[(]at.))")  # a digit, an @ or `[at]`
# The most particular reader comes first, since each sees only the text that those before it left.
_READERS = (read_emails, read_dates, read_phones, read_times, read_versions, read_era_years, read_amounts)

# These only make a browser fetch a file again. `v` and `t` also name videos and topics, so they count on files alone.
_CACHE_BUSTER = re.compile(r"(?:_|cb|cache|cachebust\w*|nocache|timestamp|ts|mtime|itok|sfvrsn|_ga|_gl)=|[\da-f.]+=?\Z")
_FILE_VERSION = re.compile(r"(?:v|ver|version|rev|t|time|hash|h|m|d)=")
_FILE = re.compile(r"/[^/]*\.(?!php|aspx?|jsp|cgi|cfm|pl|do)[a-z\d]{2,5}\Z", re.IGNORECASE)
_INDEX = re.compile(r"/(?:index\.(?:html?|php))?\Z")
_HIDDEN_ADDRESS = "/cdn-cgi/l/email-protection"


def find_values(text: str, language: str = "", decimal: str = "") -> tuple[Value, ...]:
    """Finds the values in a text, in order and not overlapping.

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


def link_value(href: str, base: str = "") -> Value | None:
    """Reads a link's target as a web address, an e-mail address or a phone number. `base` is the page's address."""
    scheme, _, rest = href.strip().partition(":")
    if kind := {"mailto": ValueKind.EMAIL, "tel": ValueKind.PHONE}.get(scheme.lower()):
        values = find_values(f"tel: {unquote(rest.partition('?')[0]).lstrip('/')}")
        found = next((value for value in values if value.kind is kind), None)
        return found and replace(found, text=href, start=0, end=len(href))
    url = resolve(base, href)
    key = url and target_key(url)
    return Value(ValueKind.LINK, href, 0, len(href), key) if key else None


@text_cache(WORDS)
def target_key(url: str) -> str | None:
    """Returns one spelling for all addresses of one thing, whatever their scheme, `www.` or cache-buster."""
    try:
        address, _, query = normalise(url).partition("://")[2].removeprefix("www.").partition("?")
    except ValueError:
        return None
    if _HIDDEN_ADDRESS in address:
        return None
    is_file = _FILE.search(address)
    kept = [
        pair
        for pair in query.split("&")
        if pair
        and not (_CACHE_BUSTER.match(pair) and (is_file or pair[0] == "_" or "=" in pair.rstrip("=")))
        and not (is_file and _FILE_VERSION.match(pair))
    ]
    return _INDEX.sub("", address) + ("?" + "&".join(kept) if kept else "")
