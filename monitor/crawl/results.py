"""What a visit to one address comes to."""

from dataclasses import dataclass
from typing import NamedTuple

from monitor.crawl.errors import FetchError
from monitor.crawl.reading import Reading


class Validators(NamedTuple):
    etag: str | None = None
    modified: str | None = None


@dataclass(slots=True)
class Unchanged:
    validators: Validators | None  # None if the server's word was taken for it


@dataclass(slots=True)
class Read:
    reading: Reading
    body_hash: int
    validators: Validators


@dataclass(slots=True)
class NotAPage:
    """An image or the like, or a way out of the registered sites."""

    reason: str


@dataclass(slots=True)
class Moved:
    url: str
    link: str
    found: Read | None  # None if the page there is known, and so has a visit of its own


Result = Unchanged | Read | NotAPage | Moved | FetchError
