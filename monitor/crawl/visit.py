"""One visit: requests an address, follows its redirects, and judges whether what came is the page."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from http.client import responses
from weakref import WeakKeyDictionary

from monitor.app import Monitor
from monitor.config import Site
from monitor.config.site import SiteSettings
from monitor.crawl.errors import FetchError, GoneError, StoppedError
from monitor.crawl.fetcher import Fetcher, http_date
from monitor.crawl.hosts import Hosts
from monitor.crawl.http import Reply
from monitor.crawl.notices import Notice, has_text, is_closed, is_only_notice, is_start_of, stands_in
from monitor.crawl.reader import Reader
from monitor.crawl.reading import Reading, hash_of
from monitor.crawl.redirects import Chain
from monitor.crawl.render import Browser, renders
from monitor.crawl.results import Moved, NotAPage, Read, Result, Unchanged, Validators
from monitor.crawl.scope import Scope, is_same_host
from monitor.errors import SamepageError
from monitor.store.entries import Entry
from monitor.store.pages import load_document, page_state
from pages.actions import acts
from pages.document import Document, Format, PageError, format_of
from pages.limits import LARGEST_BODY
from pages.markup.skim import skim
from pages.urls import origin_of

log = logging.getLogger(__name__)

_NO_CACHE = {"Cache-Control": "no-cache", "Pragma": "no-cache"}


@dataclass(slots=True)
class Visit:
    entry: Entry
    link: str
    conditional: bool  # the server may answer 304
    comparable: bool  # the same bytes as last time need no reading
    fresh: bool = False  # no cache on the way may answer
    starts: Site | None = None  # the site whose start URL this is


class Visitor:
    """Safe to share between threads. It writes nothing."""

    def __init__(self, monitor: Monitor, fetcher: Fetcher, reader: Reader, browser: Browser) -> None:
        self.fetcher = fetcher
        self._store = monitor.store
        self._scope = fetcher.scope
        self._reader = reader
        self._browser = browser

    def visit(self, visit: Visit) -> Result:
        try:
            try:
                return self._follow(visit, last_try=False)
            except _DoubtError:
                return self._follow(replace(visit, conditional=False, fresh=True), last_try=True)
        except FetchError as error:
            return error
        except (PageError, SamepageError) as error:
            return FetchError(str(error))
        except StoppedError:
            raise
        except Exception as error:
            log.exception("%s could not be read", visit.entry.url)
            return FetchError(f"reading it failed ({type(error).__name__})")

    def _follow(self, visit: Visit, last_try: bool) -> Result:
        entry, chain = visit.entry, Chain(visit.link)
        while True:
            is_here = chain.url == entry.url
            headers = _headers(visit) if is_here else {}
            reply = self.fetcher.get(chain, headers, page_cap)
            if not chain.follow(reply):
                result = self._receive(visit, chain, reply, last_try)
                if not (isinstance(result, Read) and result.reading.forwards_to not in (None, chain.link, chain.url)):
                    return result if is_here or not isinstance(result, Read) else Moved(chain.url, chain.link, result)
                chain.move(result.reading.forwards_to, permanently=True)
            if ending := self._ending(visit, chain):
                return ending

    def _ending(self, visit: Visit, chain: Chain) -> Result | None:
        """What a redirect comes to, if it is not to be followed further."""
        entry, scope = visit.entry, self._scope
        if chain.url == entry.url:
            return None
        if visit.starts:
            scope.follow(visit.starts, chain.url)
        on_its_host = not scope.crawler_of(entry.url) and is_same_host(origin_of(entry.url), origin_of(chain.url))
        if acts(chain.link) or not (on_its_host or scope.crawler_of(chain.url)):
            reason = f"it redirects to {chain.url.partition('?')[0]}, which is not crawled"
            return FetchError(reason) if entry.version and not chain.is_permanent else NotAPage(reason)
        if chain.cookies or visit.starts or not entry.site:
            return None
        with self._store.read() as db:
            target = page_state(db, chain.url)
        if not (target and target.url == chain.url and target.version):
            return None
        if entry.version and not chain.is_permanent:
            return GoneError(f"it redirects to {chain.url} for now")
        return Moved(chain.url, chain.link, None)

    def _receive(self, visit: Visit, chain: Chain, reply: Reply, last_try: bool) -> Result:
        entry, is_here = visit.entry, chain.url == visit.entry.url
        if reply.status == 304:
            if visit.conditional and is_here:
                return Unchanged(None)
            raise _DoubtError("the server answers “not modified” without being asked")
        if problem := problem_with(reply):
            return problem
        site = self._scope.owner(chain.url)
        document = Document(chain.link, reply.body, reply.content_type, site.ignore if site else ())
        validators = _validators(reply)
        if site and renders(site, chain.url) and document.format is Format.HTML:
            document, validators = self._browser.render(document, site), Validators()
        body_hash = hash_of(document.body) ^ hash_of(document.content_type)
        if is_here and visit.comparable and body_hash == entry.body_hash:
            return Unchanged(validators)
        reading = self._reader.read(document, entry.version is not None)
        if not reading.forwards_to:
            self._vet(visit, chain, reply, document, reading, last_try)
        return Read(reading, body_hash, validators)

    def _vet(self, visit: Visit, chain: Chain, reply: Reply, new: Document, reading: Reading, last_try: bool) -> None:
        """Raises FetchError if the document is not the page that was asked for."""
        version, notice = visit.entry.version, reading.notice
        if not version:
            if notice and (visit.starts or not chain.is_permanent) and is_only_notice(skim(new), chain.hops > 0):
                raise FetchError(f"{notice} stands in its place")
            return
        is_open = new.format is Format.HTML and not is_closed(new.body)
        if reading.text_hash == visit.entry.text_hash or not (
            notice or reading.is_empty or reading.is_shell or is_open
        ):
            return
        with self._store.read() as db:
            old = load_document(db, version, new.ignore)
        before = skim(old)
        if notice and stands_in(skim(new), before):
            raise (GoneError if notice is Notice.NOT_FOUND else FetchError)(f"{notice} stands in its place")
        if (reading.is_empty and has_text(before)) or (
            reading.is_shell and not visit.entry.is_shell and stands_in(skim(new), before)
        ):
            raise _DoubtError("it is empty")
        if is_open and is_closed(old.body) and len(new.body) < len(old.body):
            is_framed = "Content-Length" in reply.headers or "Transfer-Encoding" in reply.headers
            if not (last_try and is_framed) or is_start_of(new.body, old.body):
                raise _DoubtError("it broke off part-way")


class _DoubtError(FetchError):
    """The reply is not believed, so the page is asked for once more, past all caches."""


def page_cap(reply: Reply) -> int:
    """Only the body of a page is read."""
    return LARGEST_BODY if reply.status in (200, 203) and format_of(reply.url, reply.content_type) else 0


def problem_with(reply: Reply) -> FetchError | NotAPage | None:
    """Why a reply that is no redirect holds no page."""
    if reply.status not in (200, 203):
        error = GoneError if reply.status in (404, 410) else FetchError
        return error(f"the server answers {reply.status} {responses.get(reply.status, '')}".strip())
    if not format_of(reply.url, reply.content_type):
        return NotAPage(f"its type is {reply.content_type[:80] or 'unknown'}, not HTML, XML or PDF")
    if len(reply.body) > LARGEST_BODY:
        return FetchError(f"it is larger than {LARGEST_BODY >> 20} MB")
    return None if reply.body else FetchError("it is empty")


def _headers(visit: Visit) -> dict[str, str]:
    entry = visit.entry
    if visit.fresh:
        return _NO_CACHE
    if not visit.conditional:
        return {}
    # Given both, some servers go by the date, which is the weaker of the two.
    return {"If-None-Match": entry.etag} if entry.etag else {"If-Modified-Since": entry.modified or ""}


def _validators(reply: Reply) -> Validators:
    """None from a page whose date is not yet past: it can change again, and keep the date and an ETag made from it."""
    etag, modified = reply.headers.get("ETag"), reply.headers.get("Last-Modified")
    if modified:
        changed, sent = http_date(modified), http_date(reply.headers.get("Date"))
        if changed and sent and sent - changed < timedelta(seconds=1):
            return Validators()
        modified = modified if changed and sent else None
    return Validators(etag if etag and etag.isprintable() else None, modified)


_HOSTS: "WeakKeyDictionary[object, Hosts]" = WeakKeyDictionary()


@contextmanager
def open_visitor(monitor: Monitor) -> Iterator[Visitor]:
    with monitor.store.read() as db:
        scope = Scope.load(db, monitor.config.sites)
    hosts = _HOSTS.setdefault(monitor.store, Hosts())
    defaults = monitor.config.defaults or SiteSettings()
    with Fetcher(scope, hosts, monitor.now, defaults) as fetcher, Reader() as reader, Browser(fetcher) as browser:
        yield Visitor(monitor, fetcher, reader, browser)
