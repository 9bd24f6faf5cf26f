"""Where the links of a list lead."""

from functools import lru_cache

from pages.actions import acts
from pages.page import Link

_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".webp")


def target_of(link: Link) -> str | None:
    """Where a link leads, with its fragment, if that could be a detail page."""
    if not link.url or link.element.hidden or link.url == link.element.page.url or link.href.startswith("#"):
        return None
    if link.url.partition("?")[0].lower().endswith(_PICTURES):
        return None
    if acts(link.url, link.element.text, "nofollow" in link.element.attr("rel")):
        return None
    fragment = link.href.partition("#")[2].strip()
    return f"{link.url}#{fragment}" if fragment else link.url


def page_of(url: str | None) -> str:
    """The address without its fragment. Empty for none."""
    return (url or "").partition("#")[0]


@lru_cache(maxsize=1 << 12)  # asked several times for each link of a list
def folder_of(url: str | None) -> str:
    """An address's folder, or the script that serves it: what the addresses of one kind of page share."""
    address, query, _ = page_of(url).partition("?")
    return address if query else address.removesuffix("index.html").rstrip("/").rpartition("/")[0]


def same_host(url: str, other: str) -> bool:
    return url.split("/", 3)[2:3] == other.split("/", 3)[2:3]
