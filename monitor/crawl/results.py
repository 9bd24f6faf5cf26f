"""A visit to one address, and what it comes to."""

from dataclasses import dataclass

from monitor.config import Site
from monitor.crawl.errors import FetchError
from monitor.crawl.reading import Reading
from monitor.crawl.replies import Validators
from monitor.store.entries import Entry


@dataclass(slots=True)
class Visit:
    entry: Entry
    link: str
    conditional: bool  # the server may answer 304
    comparable: bool  # the same bytes as last time need no reading
    fresh: bool = False  # no cache on the way may answer
    starts: Site | None = None  # the site whose start URL this is
    is_second_try: bool = False


@dataclass(slots=True)
class Unchanged:
    validators: Validators | None  # None if the server's word was taken for it


@dataclass(slots=True)
class Read:
    reading: Reading
    body_hash: int
    validators: Validators


@dataclass(slots=True)
class Moved:
    url: str
    link: str
    found: Read | None  # None if the page there is known, and so has a visit of its own
    stub: Read | None  # the page that forwards there, where the server sends no redirect


Result = Unchanged | Read | Moved | FetchError
