"""Visits one address: requests it, follows its redirects, and has a worker process parse the page."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TypeVar

from monitor.app import READING_MEMORY, READING_SECONDS, Monitor
from monitor.config import Site
from monitor.config.site import SiteSettings
from monitor.cycle.crawl.digest import PageDigest, digest_of, hash_of
from monitor.cycle.crawl.fetcher import Fetcher
from monitor.cycle.crawl.http import Chain, Reply, Validators, page_cap
from monitor.cycle.crawl.notices import vet_change, vet_first
from monitor.cycle.crawl.scope import Scope, is_same_host
from monitor.store.database import Store
from monitor.store.entries import Entry
from monitor.store.pages import load_document, page_state
from monitor.system.errors import AskAgainError, FetchError, GoneError, StoppedError
from monitor.system.workers import WorkerError, Workers
from pages.actions import acts
from pages.document import Document, Format, PageError
from pages.message import say
from pages.urls import origin_of

log = logging.getLogger(__name__)

DOUBTED_FOR = timedelta(days=1)  # a server that shows an error in a page's place is usually mended sooner
FAILURES_BEFORE_PROBE = 8  # failed pages in a row, after which the start page shows if the site is down
VISITS_AHEAD = 200  # handed to the fetching threads, so that they stay busy while a batch is saved

T = TypeVar("T")

_NO_CACHE = {"Cache-Control": "no-cache", "Pragma": "no-cache"}


@dataclass(slots=True)
class Visit:
    """An address to request, and which of the shortcuts for an unchanged page are allowed."""

    entry: Entry
    link: str  # the address as it is spelled in the request
    conditional: bool  # the server may answer 304
    comparable: bool  # if the bytes are the same as last time, they need no parsing
    fresh: bool = False  # no cache on the way may answer
    starts: Site | None = None  # the site whose start URL this is
    is_second_try: bool = False


@dataclass(slots=True)
class Unchanged:
    """The page is as it was stored."""

    validators: Validators | None  # None if the server answered 304


@dataclass(slots=True)
class Read:
    """The page came with new bytes, and was parsed."""

    digest: PageDigest
    body_hash: int
    validators: Validators


@dataclass(slots=True)
class Moved:
    """The address leads to another."""

    url: str
    link: str
    found: Read | None  # None if the page there is known, and so has a visit of its own
    stub: Read | None  # the page that forwards there, where the server sends no redirect


VisitResult = Unchanged | Read | Moved | FetchError


class Visitor:
    """Makes visits, for any number of threads. It writes nothing."""

    def __init__(self, store: Store, fetcher: Fetcher, workers: Workers) -> None:
        self.fetcher = fetcher
        self._store = store
        self._scope = fetcher.scope
        self._workers = workers

    def visit(self, visit: Visit) -> VisitResult:
        """Makes a visit and returns its result, which is an error if it failed. It raises only StoppedError."""
        try:
            try:
                return self._follow(visit)
            except AskAgainError:
                return self._follow(replace(visit, conditional=False, fresh=True, is_second_try=True))
        except StoppedError:
            raise
        except FetchError as error:
            self.fetcher.raise_if_stopped()  # the stop may be what made it fail
            return type(error)(error.reason)  # without its traceback, which would keep the body in memory
        except Exception as error:
            self.fetcher.raise_if_stopped()
            log.exception("%s could not be read", visit.entry.url)
            return FetchError(say("reading it failed ({detail})", detail=type(error).__name__))

    def _follow(self, visit: Visit) -> VisitResult:
        """Requests the address, and follows its redirects and `meta refresh` tags to a page."""
        entry, chain = visit.entry, Chain(visit.link)
        found: Read | None = None
        stub: Read | None = None
        while not (found or self._ends_here(visit, chain)):
            is_conditional = visit.conditional and chain.url == entry.url
            headers = Validators(entry.etag, entry.modified).conditions if is_conditional else {}
            reply = self.fetcher.get(chain, _NO_CACHE if visit.fresh else headers, page_cap)
            if chain.follow(reply):
                continue
            if reply.status == 304 and is_conditional:
                return Unchanged(None)
            if chain.cookies and chain.url != entry.url:
                reply = self._own_reply(visit, chain.link) or reply
            result = self._receive(visit, chain, reply)
            if isinstance(result, Read) and result.digest.forwards_to:
                stub = stub if chain.hops else result
                chain.move(result.digest.forwards_to, permanently=True)
            elif isinstance(result, Unchanged) or chain.url == entry.url:
                return result
            else:
                found = result
        if entry.version and not chain.is_permanent and self._is_known(chain.url):
            raise GoneError(say("it redirects to {url} for now", url=chain.url))
        return Moved(chain.url, chain.link, found, stub)

    def _own_reply(self, visit: Visit, link: str) -> Reply | None:
        """Requests a redirect's target without the cookies that were set on the way, as they may choose a language.

        Gives None if the target cannot be had without them.
        """
        chain = Chain(link)
        url = chain.url
        while chain.follow(reply := self.fetcher.get(chain, _NO_CACHE if visit.fresh else {}, page_cap)):
            if not self._may_follow(visit.entry, chain):
                return None
        is_refused = 400 <= reply.status < 500 and reply.status != 429
        return reply if chain.url == url and not is_refused else None

    def _ends_here(self, visit: Visit, chain: Chain) -> bool:
        """Says whether a redirect has led to a page that gets its own visit. Raises FetchError if it is barred."""
        entry, scope = visit.entry, self._scope
        if chain.url == entry.url:
            return False
        if visit.starts:
            scope.follow(visit.starts, chain.url)
        if not self._may_follow(entry, chain):
            error = FetchError if entry.version and not chain.is_permanent else GoneError
            raise error(say("it redirects to {url}, which is not crawled", url=chain.url.partition("?")[0]))
        is_single = not scope.crawler_of(entry.url)
        return not (chain.cookies or visit.starts or is_single) and self._is_known(chain.url)

    def _may_follow(self, entry: Entry, chain: Chain) -> bool:
        """Says whether a redirect stays within the sites or, from a page outside them, on its host."""
        is_single = not self._scope.crawler_of(entry.url)
        stays_on_host = is_single and is_same_host(origin_of(entry.url), origin_of(chain.url))
        return not acts(chain.link) and bool(stays_on_host or self._scope.crawler_of(chain.url))

    def _is_known(self, url: str) -> bool:
        with self._store.read() as db:
            state = page_state(db, url)
        return bool(state and state.url == url and state.version)

    def _receive(self, visit: Visit, chain: Chain, reply: Reply) -> Read | Unchanged:
        """Parses and checks the page in a reply, unless its bytes are the stored ones."""
        if reply.status == 304:
            raise AskAgainError(say("the server answers “not modified” without being asked"))
        entry, document = visit.entry, self.fetcher.document(reply, chain.url)
        is_drawn = document.body is not reply.body  # validators know nothing of what scripts draw
        validators = Validators() if is_drawn else reply.validators()
        body_hash = hash_of(document.body) ^ hash_of(document.content_type)
        if chain.url == entry.url and visit.comparable and body_hash == entry.body_hash:
            return Unchanged(validators)
        digest = parse_in(self._workers, digest_of, document, entry.version is not None)
        if not digest.forwards_to:
            self._vet(visit, chain, reply, document, digest)
        return Read(digest, body_hash, validators)

    def _vet(self, visit: Visit, chain: Chain, reply: Reply, document: Document, digest: PageDigest) -> None:
        """Raises FetchError if the reply is not the page that was asked for."""
        entry, was_diverted = visit.entry, not chain.is_permanent
        if entry.version and digest.text_hash == entry.text_hash and chain.url == entry.url:
            return
        if old := self._last_version(entry, chain.url, document.ignore):
            has_length = "Content-Length" in reply.headers or "Transfer-Encoding" in reply.headers
            has_lasted = bool(entry.doubted_since and self.fetcher.now() - entry.doubted_since >= DOUBTED_FOR)
            parse_in(self._workers, vet_change, document, old, visit.is_second_try and has_length, has_lasted)
        elif (digest.may_be_notice or was_diverted) and document.format is Format.HTML:
            parse_in(self._workers, vet_first, document, bool(visit.starts), was_diverted)

    def _last_version(self, entry: Entry, url: str, ignore: tuple[str, ...]) -> Document | None:
        """Loads the version that a reply from `url` would replace: that page's, or else the requested page's."""
        stands_for_another = url != entry.url or bool(entry.same_as and entry.twin_key)
        if not (entry.version or stands_for_another):
            return None
        with self._store.read() as db:
            other = page_state(db, url) if stands_for_another else None
            version = (other and other.version) or entry.version
            return load_document(db, version, ignore) if version else None


@contextmanager
def open_visitor(monitor: Monitor) -> Iterator[Visitor]:
    """Opens a visitor. When its `with` block ends, visits that are still under way raise StoppedError."""
    with monitor.store.read() as db:
        scope = Scope.load(db, monitor.config.sites)
    defaults = monitor.config.defaults or SiteSettings()
    with Fetcher(scope, monitor.hosts, monitor.now, defaults, monitor.stopping) as fetcher:
        yield Visitor(monitor.store, fetcher, monitor.workers)


def parse_in(workers: Workers, function: Callable[..., T], *arguments: object) -> T:
    """Has a worker call a function that parses a page. Raises FetchError if the page cannot be read, or not in time."""
    try:
        return workers.run(function, *arguments)
    except PageError as error:
        raise FetchError(error.reason) from None
    except (WorkerError, MemoryError):
        seconds, size = READING_SECONDS, READING_MEMORY >> 20
        raise FetchError(
            say("it cannot be read within {seconds} seconds and {size} MB", seconds=seconds, size=size)
        ) from None
