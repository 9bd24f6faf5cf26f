"""The identity of a page's address."""

import re
from functools import lru_cache
from urllib.parse import unquote, urljoin, urlsplit, urlunsplit

from xxhash import xxh3_64_hexdigest

_SESSION = r"(?:php|j|asp)?sess(?:ion)?[-_]?id\w*|cfid|cftoken|oscsid|zenid"
_NOISE_PARAMETER = re.compile(
    rf"(?:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|_ga|_gl|{_SESSION})=|(?:sid|sess|session)=[0-9a-z]{{20,}}$", re.I
)
_SESSION_IN_PATH = re.compile(rf"(?:;|%3B)(?:{_SESSION})(?:=|%3D)[^/]*", re.I)
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
# Most addresses and links need no rewriting, and seeing that takes a twentieth of the time.
_PLAIN_PATH = r"(?:[\w~-][\w~.-]*/)*(?:[\w~-][\w~.-]*)?"
_PLAIN_URL = re.compile(
    rf"https?://[a-z0-9-]{{1,63}}(?:\.[a-z0-9-]{{1,63}})*(?::(?!80/|443/)[1-9]\d{{0,4}})?/{_PLAIN_PATH}", re.A
)
_FILE_NAME = re.compile(r"(?<=[^/]/)[\w~-][\w~.-]*$", re.A)
_PLAIN_LINK = re.compile(rf"((?:\.\./)*)({_PLAIN_PATH})", re.A)


def resolve(base: str, href: str) -> str | None:
    """The absolute web address that a link leads to, without its fragment. None for any other link."""
    href = href.partition("#")[0].strip()
    if href and (plain := _PLAIN_LINK.fullmatch(href)):
        folder = _folder(base, plain[1])
        return folder and folder + plain[2]
    if _PLAIN_URL.fullmatch(href):
        return href
    # Such a link depends on the base's host alone, so all pages of a site share its cache entry.
    return _join(origin_of(base) if href.startswith(("/", "http://", "https://")) else base, href)


@lru_cache(maxsize=256)
def _folder(base: str, steps_up: str) -> str | None:
    # Without its file name, the base is one that many pages share.
    return _join(_FILE_NAME.sub("", base), steps_up or "./")


@lru_cache(maxsize=1 << 14)
def _join(base: str, href: str) -> str | None:
    path, mark, query = href.partition("?")
    try:
        url = urljoin(base, path.replace("\\", "/") + mark + query)
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) else None


def normalise(url: str) -> str:
    """One spelling for each address. Raises ValueError if it is not one."""
    return url if _PLAIN_URL.fullmatch(url) else _respell(url)


def normalised(url: str) -> str | None:
    """None for a link whose address is not valid."""
    try:
        return normalise(url)
    except ValueError:
        return None


@lru_cache(maxsize=1 << 16)
def _respell(url: str) -> str:
    from w3lib.url import canonicalize_url  # a sixth of a worker's start, and seldom needed there

    scheme, host, path, query, _ = urlsplit(canonicalize_url(url))
    query = "&".join(pair for pair in query.split("&") if not _NOISE_PARAMETER.match(pair))
    host = host.rpartition("@")[2].removesuffix(_DEFAULT_PORTS.get(scheme, ""))
    return urlunsplit((scheme, host, _SESSION_IN_PATH.sub("", path), query, ""))


@lru_cache(maxsize=1 << 12)  # a crawl asks several times for each address
def origin_of(url: str) -> str:
    """The scheme, host and port of an absolute address."""
    return "/".join(url.partition("?")[0].split("/", 3)[:3])


@lru_cache(maxsize=1 << 12)
def link_key(url: str) -> str:
    """The index key of a link's target. Scheme, `www.`, query, fragment and a last slash make no difference."""
    address = unquote(url.partition("#")[0].partition("?")[0]).strip().lower()
    return "link" + xxh3_64_hexdigest(address.split("://", 1)[-1].removeprefix("www.").rstrip("/").encode())
