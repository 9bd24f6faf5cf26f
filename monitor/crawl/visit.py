"""One visit: requests an address, follows its redirects, and reads what came."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from monitor.app import Monitor
from monitor.config.site import SiteSettings
from monitor.crawl.errors import DoubtError, FetchError, GoneError, StoppedError
from monitor.crawl.fetcher import Fetcher
from monitor.crawl.http import Reply
from monitor.crawl.parsing import Parser, Reads
from monitor.crawl.reader import Reader
from monitor.crawl.reading import Reading, Unread, hash_of
from monitor.crawl.redirects import Chain
from monitor.crawl.replies import Validators, page_cap, validators_of
from monitor.crawl.results import Moved, Read, Result, Unchanged, Visit
from monitor.crawl.scope import Scope, is_same_host
from monitor.store.database import Store
from monitor.store.pages import load_document, page_state
from pages.actions import acts
from pages.document import Document, Format, PageError
from pages.message import say
from pages.urls import origin_of

log = logging.getLogger(__name__)

_NO_CACHE = {"Cache-Control": "no-cache", "Pragma": "no-cache"}


class Visitor:
    """Safe to share between threads. It writes nothing."""

    def __init__(self, store: Store, fetcher: Fetcher, reader: Reader, parser: Parser) -> None:
        self.fetcher = fetcher
        self._store = store
        self._scope = fetcher.scope
        self._reader = reader
        self._parser = parser

    def visit_all(self, visits: Iterable[Visit]) -> list[Result]:
        """Fetches one after the other, and then has what came read together."""
        return self._parser.drive(map(self._visit, visits))

    def _visit(self, visit: Visit) -> Reads[Result]:
        try:
            try:
                return (yield from self._follow(visit))
            except DoubtError:
                return (yield from self._follow(replace(visit, conditional=False, fresh=True, is_second_try=True)))
        except FetchError as error:
            return error.with_traceback(None)  # which would keep the body in memory
        except PageError as error:
            return FetchError(error.reason)
        except StoppedError:
            raise
        except Exception as error:
            log.exception("%s could not be read", visit.entry.url)
            return FetchError(say("reading it failed ({detail})", detail=type(error).__name__))

    def _follow(self, visit: Visit) -> Reads[Result]:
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
            result = yield from self._receive(visit, chain, reply)
            if isinstance(result, Read) and result.reading.forwards_to:
                stub = stub if chain.hops else result
                chain.move(result.reading.forwards_to, permanently=True)
            elif isinstance(result, Unchanged) or chain.url == entry.url:
                return result
            else:
                found = result
        if entry.version and not chain.is_permanent and self._is_known(chain.url):
            raise GoneError(say("it redirects to {url} for now", url=chain.url))
        return Moved(chain.url, chain.link, found, stub)

    def _ends_here(self, visit: Visit, chain: Chain) -> bool:
        """Whether a redirect has led to a page that has its own visit. Raises FetchError if it may not be followed."""
        entry, scope = visit.entry, self._scope
        if chain.url == entry.url:
            return False
        if visit.starts:
            scope.follow(visit.starts, chain.url)
        is_single = not scope.crawler_of(entry.url)
        stays_on_host = is_single and is_same_host(origin_of(entry.url), origin_of(chain.url))
        if acts(chain.link) or not (stays_on_host or scope.crawler_of(chain.url)):
            error = FetchError if entry.version and not chain.is_permanent else GoneError
            raise error(say("it redirects to {url}, which is not crawled", url=chain.url.partition("?")[0]))
        return not (chain.cookies or visit.starts or is_single) and self._is_known(chain.url)

    def _is_known(self, url: str) -> bool:
        with self._store.read() as db:
            state = page_state(db, url)
        return bool(state and state.url == url and state.version)

    def _receive(self, visit: Visit, chain: Chain, reply: Reply) -> Reads[Read | Unchanged]:
        if reply.status == 304:
            raise DoubtError(say("the server answers “not modified” without being asked"))
        entry, document = visit.entry, self._reader.document(reply, chain.url)
        is_drawn = document.body is not reply.body  # by scripts, of which the validators know nothing
        validators = Validators() if is_drawn else validators_of(reply)
        body_hash = hash_of(document.body) ^ hash_of(document.content_type)
        if chain.url == entry.url and visit.comparable and body_hash == entry.body_hash:
            return Unchanged(validators)
        reading = yield Unread(document, is_known=entry.version is not None)
        if not reading.forwards_to:
            self._vet(visit, chain, reply, document, reading)
        return Read(reading, body_hash, validators)

    def _vet(self, visit: Visit, chain: Chain, reply: Reply, document: Document, reading: Reading) -> None:
        """Most pages need no vetting, and then this process needs no parser."""
        entry, was_diverted = visit.entry, not chain.is_permanent
        if not entry.version and (reading.notice or was_diverted) and document.format is Format.HTML:
            from monitor.crawl.vetting import vet_first

            vet_first(document, bool(visit.starts), was_diverted)
        elif entry.version and reading.text_hash != entry.text_hash:
            from monitor.crawl.vetting import looks_odd, vet_change

            if not looks_odd(document, reading):
                return
            with self._store.read() as db:
                old = load_document(db, entry.version, document.ignore)
            has_length = "Content-Length" in reply.headers or "Transfer-Encoding" in reply.headers
            vet_change(document, old, visit.is_second_try and has_length)


@contextmanager
def open_visitor(monitor: Monitor) -> Iterator[Visitor]:
    with monitor.store.read() as db:
        scope = Scope.load(db, monitor.config.sites)
    fetcher = Fetcher(scope, monitor.hosts, monitor.now, monitor.config.defaults or SiteSettings())
    with monitor.parser, closing(Reader(fetcher)) as reader, fetcher:
        yield Visitor(monitor.store, fetcher, reader, monitor.parser)
