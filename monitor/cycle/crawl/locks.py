"""Allows each site one crawl, one quick look and one check of published pages at a time, across processes."""

from enum import StrEnum

from filelock import BaseFileLock
from xxhash import xxh3_64_hexdigest

from monitor.store.database import Store


class Purpose(StrEnum):
    """Why a site's pages are being fetched."""

    CRAWL = "crawl"
    LOOK = "look"
    HOOK = "hook"


def crawl_lock(store: Store, site: str, purpose: Purpose = Purpose.CRAWL) -> BaseFileLock:
    return store.lock(_job(site, purpose))


def is_crawling(store: Store, site: str) -> bool:
    """Says whether a full crawl of the site is under way."""
    return store.is_locked(_job(site, Purpose.CRAWL))


def is_fetching(store: Store, site: str) -> bool:
    """Says whether any crawl, look or hook is at work, so that the site's stored pages may show half an update."""
    return any(store.is_locked(_job(site, purpose)) for purpose in Purpose)


def _job(site: str, purpose: Purpose) -> str:
    """Names the lock of a site by a hash, since a site's name may hold characters that a file's cannot."""
    return f"{purpose}-{xxh3_64_hexdigest(site.encode())}"
