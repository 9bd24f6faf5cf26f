"""Resolves links to addresses, and gives each address one spelling."""

import re
from functools import partial
from urllib.parse import quote, urlsplit, urlunsplit

from ada_url import join_url
from w3lib.url import canonicalize_url

from pages.caches import WORDS, text_cache

_TRACKING = r"utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|_ga|_gl"
_FRAMEWORK_SESSION = r"(?:php|j|asp)sess(?:ion)?[-_]?id\w*|cfid|cftoken|oscsid|zenid"
# These names may also number a conference's talks, so only a token longer than a database's keys gives them away.
_ANY_SESSION = r"sid|sess(?:ion)?(?:[-_]?id)?"
_NOISE_PARAMETER = re.compile(rf"(?:{_TRACKING}|{_FRAMEWORK_SESSION})=|(?:{_ANY_SESSION})=[0-9a-z]{{26,}}$", re.I)
_SESSION_IN_PATH = re.compile(rf"(?:;|%3B)(?:{_FRAMEWORK_SESSION}|sess(?:ion)?[-_]?id)(?:=|%3D)[^/]*", re.I)
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
# Most addresses need no rewriting, and seeing that takes a twentieth of the time.
_PLAIN_PATH = r"(?:[\w~-][\w~.-]*/)*(?:[\w~-][\w~.-]*)?"
_PLAIN_URL = re.compile(
    rf"https?://[a-z0-9-]{{1,63}}(?:\.[a-z0-9-]{{1,63}})*(?::(?!80/|443/)[1-9]\d{{0,4}})?/{_PLAIN_PATH}", re.A
)


def resolve(base: str, href: str, encoding: str = "utf-8") -> str | None:
    """Gives the web address that a browser would request for a link, or None if the link leads to none.

    `encoding` is that of the link's page, in which a browser sends the query.
    """
    href = href.partition("#")[0].strip()
    if not href.isascii() and not encoding.startswith("utf"):
        path, mark, query = href.partition("?")
        escape = partial(quote, safe="", encoding=encoding, errors="xmlcharrefreplace")
        href = path + mark + _NOT_ASCII.sub(lambda match: escape(match[0]), query)
    try:
        url = join_url(base or href, href)
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) else None


def normalise(url: str) -> str:
    """Gives the one spelling of an address. Raises ValueError if it is not one."""
    return url if _PLAIN_URL.fullmatch(url) else _respell(url)


def normalised(url: str) -> str | None:
    """Normalises an address, or gives None if it is not valid."""
    try:
        return normalise(url)
    except ValueError:
        return None


@text_cache(WORDS)
def _respell(url: str) -> str:
    scheme, host, path, query, _ = urlsplit(canonicalize_url(url))
    query = "&".join(pair for pair in query.split("&") if not _NOISE_PARAMETER.match(pair))
    host = host.rpartition("@")[2].removesuffix(_DEFAULT_PORTS.get(scheme, ""))
    return urlunsplit((scheme, host, _SESSION_IN_PATH.sub("", path), query, ""))


@text_cache(WORDS)  # a crawl asks several times for each address
def origin_of(url: str) -> str:
    """Gives the scheme, host and port of an absolute address."""
    return "/".join(url.partition("?")[0].split("/", 3)[:3])
