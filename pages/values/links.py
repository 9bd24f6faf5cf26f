"""A link's target as a value."""

import re
from dataclasses import replace
from urllib.parse import unquote

from pages.caches import WORDS, text_cache
from pages.urls import normalise, resolve
from pages.values.find import find_values
from pages.values.value import Value, ValueKind

# These only make a browser fetch a file again. `v` and `t` also name videos and topics, so they count on files alone.
_CACHE_BUSTER = re.compile(r"(?:_|cb|cache|cachebust\w*|nocache|timestamp|ts|mtime|itok|sfvrsn|_ga|_gl)=|[\da-f.]+=?\Z")
_FILE_VERSION = re.compile(r"(?:v|ver|version|rev|t|time|hash|h|m|d)=")
_FILE = re.compile(r"/[^/]*\.(?!php|aspx?|jsp|cgi|cfm|pl|do)[a-z\d]{2,5}\Z", re.IGNORECASE)
_INDEX = re.compile(r"/(?:index\.(?:html?|php))?\Z")
_HIDDEN_ADDRESS = "/cdn-cgi/l/email-protection"


def link_value(href: str, base: str = "") -> Value | None:
    """What a link leads to: a web address, an e-mail address or a phone number. `base` is the page's address."""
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
    """One spelling for the addresses that lead to one thing, whatever their scheme, `www.` or cache-buster."""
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
