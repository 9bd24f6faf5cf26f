"""What a visit to one address comes to."""

from dataclasses import dataclass

from monitor.crawl.errors import FetchError
from monitor.crawl.reading import Reading
from monitor.crawl.replies import Validators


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
