"""One crawl of a site at a time, across threads and processes."""

from filelock import BaseFileLock
from xxhash import xxh3_64_hexdigest

from monitor.store.database import Store


def crawl_lock(store: Store, site: str) -> BaseFileLock:
    return store.lock(_job(site))


def is_crawling(store: Store, site: str) -> bool:
    return store.is_locked(_job(site))


def _job(site: str) -> str:
    """A site's name may hold characters that a file's cannot."""
    return f"crawl-{xxh3_64_hexdigest(site.encode())}"
