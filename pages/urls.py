"""The identity of a page's address."""

import re
from functools import lru_cache
from urllib.parse import urljoin, urlsplit, urlunsplit

from w3lib.url import canonicalize_url

_NOISE_PARAMETER = re.compile(r"(utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|phpsessid|jsessionid|sessionid)=", re.I)
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def resolve(base: str, href: str) -> str | None:
    """The absolute web address that a link leads to, without its fragment. None for any other link."""
    try:
        url = urljoin(base, href.strip().partition("#")[0])
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) else None


@lru_cache(maxsize=1 << 16)
def normalise(url: str) -> str:
    """One spelling for each address. Raises ValueError if it is not one."""
    scheme, host, path, query, _ = urlsplit(canonicalize_url(url))
    query = "&".join(pair for pair in query.split("&") if not _NOISE_PARAMETER.match(pair))
    return urlunsplit((scheme, host.removesuffix(_DEFAULT_PORTS.get(scheme, "")), path, query, ""))
