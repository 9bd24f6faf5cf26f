"""What a reply's status and headers say, by RFC 9110."""

import math
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache
from http.client import responses
from typing import NamedTuple

from monitor.crawl.errors import FetchError, GoneError
from monitor.crawl.http import Reply
from monitor.crawl.tuning import WAIT_AFTER_429
from pages.document import Document, format_of
from pages.limits import LARGEST_BODY
from pages.message import say

_WHOLE_PAGE = (200, 203)


class Validators(NamedTuple):
    etag: str | None = None
    modified: str | None = None

    @property
    def conditions(self) -> dict[str, str]:
        # Given both, some servers go by the date, which is the weaker of the two.
        return {"If-None-Match": self.etag} if self.etag else {"If-Modified-Since": self.modified or ""}


def page_cap(reply: Reply) -> int:
    """Only the body of a page is read."""
    return LARGEST_BODY if reply.status in _WHOLE_PAGE and format_of(reply.url, reply.content_type) else 0


def document_in(reply: Reply, ignore: tuple[str, ...]) -> Document:
    """Raises FetchError if the reply, which is no redirect, holds no page."""
    if reply.status not in _WHOLE_PAGE:
        error = GoneError if reply.status in (404, 410) else FetchError
        status = f"{reply.status} {responses.get(reply.status, '')}".strip()
        raise error(say("the server answers {status}", status=status))
    document = Document(reply.url, reply.body, reply.content_type, ignore)
    if not document.format:
        raise GoneError(say("its type is {type}, not HTML, XML or PDF", type=reply.content_type[:80] or "unknown"))
    if len(reply.body) > LARGEST_BODY:
        raise FetchError(say("it is larger than {size} MB", size=LARGEST_BODY >> 20))
    if not reply.body:
        raise FetchError(say("it is empty"))
    return document


def validators_of(reply: Reply) -> Validators:
    """None from a page whose date is not yet past: it can change again, and keep the date and an ETag made from it."""
    etag, modified = reply.headers.get("ETag"), reply.headers.get("Last-Modified")
    changed, sent = (_date(modified), _date(reply.headers.get("Date"))) if modified else (None, None)
    if changed and (sent or datetime.now(UTC)) - changed < timedelta(seconds=1):
        return Validators()
    return Validators(etag if etag and etag.isprintable() else None, modified if changed else None)


def time_to_wait(reply: Reply, attempt: int) -> float | None:
    """In seconds, if the server asks for a pause. A date counts from the server's own clock, which may be wrong."""
    if reply.status not in (429, 503):
        return None
    value = reply.headers.get("Retry-After", "")
    with suppress(ValueError):
        if not math.isnan(seconds := float(value)):
            return max(seconds, 0)
    if until := _date(value):
        return max((until - (_date(reply.headers.get("Date")) or datetime.now(UTC))).total_seconds(), 0)
    return WAIT_AFTER_429 * 2.0 ** (attempt - 1) if reply.status == 429 else None


@lru_cache(maxsize=256)  # a site's pages share a few dates
def _date(value: str | None) -> datetime | None:
    try:
        moment = parsedate_to_datetime(value or "")
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
