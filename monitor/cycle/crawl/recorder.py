"""Turns the results of visits into versions, moves and failures, and saves them in batches."""

import time
from collections.abc import Iterable
from copy import copy
from datetime import datetime, timedelta

from monitor.app import Monitor
from monitor.config import Site
from monitor.cycle.crawl.digest import PageDigest, hash_of
from monitor.cycle.crawl.http import Validators
from monitor.cycle.crawl.scope import Scope
from monitor.cycle.crawl.visit import Moved, Read, Unchanged, Visit, VisitResult
from monitor.store.entries import Content, Entry, Update, entries_at, save_updates, save_visits
from monitor.store.packing import unpack
from monitor.system.errors import DoubtfulChangeError, FetchError, GoneError
from pages.message import say

# Validators can lie, so a page is fetched whole after this time, or after this many 304s. The count is up to twice
# as large for some pages, so that not all fall due in one crawl.
LONGEST_TRUST = timedelta(days=7)
MOST_TAKEN_ON_TRUST = 8
GONE_AFTER = timedelta(days=1)  # a deployment that loses pages is usually mended sooner
STAND_IN_PAGES = 3  # different pages that come to have one text are showing a notice in their place
EDITS_HELD = 50  # edits wait this many others before they are saved, in case they turn out to be such a notice
LONGEST_STAND_IN = timedelta(days=7)  # after this it is what the pages say now
BATCH_PAGES = 1000  # saved in one transaction
BATCH_BYTES = 4 << 20  # of bodies, saved in one transaction
BATCH_SECONDS = 5

_STAND_IN = say("it shows the same text as other pages now, like a notice in their place")


class Recorder:
    """Keeps the entries of one crawl up to date. Only one thread may use it.

    An entry is what is known of one address. Where several addresses show one document, one of them is the page, and
    the others are its second addresses. `loaded` are the prefixes under which `entries` has all that is stored.
    """

    def __init__(self, monitor: Monitor, scope: Scope, entries: dict[str, Entry], loaded: tuple[str, ...] = ()) -> None:
        self.entries = entries
        self.changed: set[str] = set()  # new, moved or gone, or with other text or links
        self.renewed: set[str] = set()  # pages with a new version, even if only the markup differs
        self.failed: set[str] = set()
        self._store, self._now = monitor.store, monitor.now
        self._scope = scope
        self._loaded = loaded
        self._settings = {site.name: hash_of(repr((site.ignore, site.render))) for site in monitor.config.sites}
        self._page_of = {entry.twin_key: url for url, entry in entries.items() if entry.version}  # by document
        self._new: set[str] = set()  # pages that had no version when the crawl began
        self._held: dict[str, Entry] = {}  # the latest edited pages, as they were before
        self._stand_ins: set[int] = set()  # hashes of the texts that have replaced several pages at once
        self._updates: dict[str, Update] = {}
        self._visited: list[Entry] = []  # unchanged pages, of which only the time of the visit is saved
        self._bytes, self._saved_at = 0, time.monotonic()

    @property
    def has_new_pages(self) -> bool:
        return bool(self._new)

    def entry(self, url: str) -> Entry:
        """Gives the entry of an address, which is a new one if none is stored."""
        if url not in self.entries:
            if not url.startswith(self._loaded):
                with self._store.read() as db:
                    self.entries |= entries_at(db, [url])
            self.entries.setdefault(url, Entry(url))
        return self.entries[url]

    def plan(self, entry: Entry, link: str, fresh: bool = False) -> Visit:
        """Plans the visit of an address. It may be cheap if a page is stored that was read with today's settings."""
        is_stored = entry.version or (entry.twin_key in self._page_of if entry.twin_key else entry.same_as)
        comparable = bool(is_stored) and entry.settings_hash == self._settings_of(entry.url)
        return Visit(entry, link, comparable and not fresh and _is_trusted(entry, self._now()), comparable, fresh)

    def record(self, entry: Entry, link: str, result: VisitResult, counts: bool = True) -> list[str]:
        """Notes a visit's result, and gives the links to go on with. A failure adds to the tally if it `counts`."""
        now, site = self._now(), self._scope.crawler_of(entry.url)
        name = site.name if site else None
        if isinstance(result, Unchanged) and self._only_visited(entry, result, name, now):
            return links_from(entry)
        before = copy(entry)
        self._update(entry)
        entry.site, entry.fetched_at, entry.link = name, now, link if link != entry.url else None
        if isinstance(result, Read) and self._is_stand_in(before, result.digest, now):
            entry.refused_hash, result = result.digest.text_hash, FetchError(_STAND_IN)
        if isinstance(result, FetchError):
            self._fail(entry, result, now, counts)
            return unpack(entry.links) if entry.version else []
        entry.failures, entry.error, entry.gone_since, entry.doubted_since = 0, None, None, None
        self.failed.discard(entry.url)
        match result:
            case Read():
                self._read(entry, before, result, now)
            case Moved():
                self._move(entry, result, now)
                return [result.link]
            case Unchanged() if entry.twin_key:
                self._place(entry)
        return links_from(entry)

    def retire(self, entry: Entry) -> None:
        """Stops watching a page. Its history stays."""
        self._withdraw(entry)
        entry.site = entry.same_as = entry.error = entry.twin_key = None

    def hand_over(self, entry: Entry, site: Site | None) -> None:
        """Files a page under the site that has it now, or retires it if none has."""
        if site:
            self._update(entry).entry.site = site.name
        else:
            self.retire(entry)

    def make_single(self, entry: Entry) -> None:
        """Takes a page out of its site. It then lasts for as long as a constraint or catalog names it."""
        self._update(entry).entry.site = None

    def save_if_due(self) -> None:
        is_full = len(self._updates) + len(self._visited) >= BATCH_PAGES or self._bytes > BATCH_BYTES
        if is_full or time.monotonic() - self._saved_at > BATCH_SECONDS:
            self.save(but=self._held)

    def save(self, but: Iterable[str] = ()) -> None:
        """Saves all that is waiting in one transaction, except the pages in `but`."""
        kept = {url: self._updates.pop(url) for url in but if url in self._updates}
        if self._updates or self._visited:
            with self._store.write() as db:
                save_visits(db, self._visited)
                save_updates(db, self._updates.values())
        self._held = {url: self._held[url] for url in kept}
        self._updates, self._visited, self._bytes, self._saved_at = kept, [], 0, time.monotonic()

    def _settings_of(self, url: str) -> int | None:
        site = self._scope.owner(url)
        return self._settings.get(site.name) if site else None

    def _update(self, entry: Entry) -> Update:
        """Marks an entry for saving. It must be called before the entry is changed."""
        return self._updates.get(entry.url) or self._updates.setdefault(entry.url, Update(entry, entry.version))

    def _only_visited(self, entry: Entry, result: Unchanged, site: str | None, now: datetime) -> bool:
        """Notes the visit of an unchanged page, and says whether its time is all that needs saving."""
        entry.fetched_at = now
        entry.taken_on_trust += 1
        if result.validators:
            entry.read_at, entry.taken_on_trust = now, 0
            if result.validators != (entry.etag, entry.modified):
                entry.etag, entry.modified = result.validators
                return False
        is_placed = not entry.twin_key or self._page_of.get(entry.twin_key) == (entry.same_as or entry.url)
        if entry.error or entry.site != site or not is_placed:
            return False
        self._visited.append(entry)
        return True

    def _fail(self, entry: Entry, error: FetchError, now: datetime, counts: bool) -> None:
        """Notes a failure. A page that has been missing for long enough stops being one."""
        entry.error, entry.failures = error.reason, entry.failures + counts
        entry.gone_since = min(entry.gone_since or now, now) if isinstance(error, GoneError) else None
        entry.doubted_since = min(entry.doubted_since or now, now) if isinstance(error, DoubtfulChangeError) else None
        if entry.gone_since and (not entry.version or now - entry.gone_since >= GONE_AFTER):
            self._withdraw(entry)
            entry.same_as = entry.twin_key = None
        else:
            self.failed.add(entry.url)

    def _read(self, entry: Entry, before: Entry, result: Read, now: datetime) -> None:
        """Stores a page that came with new bytes. `before` is a copy of its entry from before the visit."""
        digest = result.digest
        self._release(entry)
        self._note_body(entry, result, now)
        entry.title, entry.is_shell, entry.links = digest.title, digest.is_shell, digest.links
        entry.text_hash, entry.markup_hash, entry.twin_key = digest.text_hash, digest.markup_hash, digest.twin_key
        if not self._place(entry, digest.canonical):
            return
        if not entry.version:
            entry.edited_at = now
            self._new.add(entry.url)
            self.changed.add(entry.url)
            self._update(entry).follows = before.same_as if before.twin_key else None
            self._store_body(entry, digest, now)
        elif entry.settings_hash != before.settings_hash:
            self._store_body(entry, digest, now)
        elif entry.text_hash != before.text_hash:
            entry.edited_at = now
            self._hold_edit(entry, before)
            self._store_body(entry, digest, now)
        elif entry.body_hash != before.body_hash:
            if entry.links != before.links:
                self.changed.add(entry.url)
            self._store_body(entry, digest, now, in_place=entry.markup_hash == before.markup_hash)

    def _note_body(self, entry: Entry, result: Read | None, now: datetime) -> None:
        entry.etag, entry.modified = result.validators if result else Validators()
        entry.body_hash, entry.settings_hash = result.body_hash if result else None, self._settings_of(entry.url)
        entry.read_at, entry.taken_on_trust, entry.refused_hash = now, 0, None

    def _store_body(self, entry: Entry, digest: PageDigest, now: datetime, in_place: bool = False) -> None:
        """Queues a body for saving. `in_place` gives the present version the new bytes, with nothing to check."""
        self._update(entry).content = Content(now, digest.content_type, digest.body, in_place)
        self._bytes += len(digest.body)
        if not in_place:
            self.renewed.add(entry.url)

    def _hold_edit(self, entry: Entry, before: Entry) -> None:
        """Notes an edit, and keeps it unsaved for a while in case other pages get the same text."""
        if (entry.etag or entry.modified) and (entry.etag, entry.modified) == (before.etag, before.modified):
            entry.validators_lie = True
        self.changed.add(entry.url)
        self._held[entry.url] = before
        if len(self._held) > EDITS_HELD:
            del self._held[next(iter(self._held))]

    def _release(self, entry: Entry) -> None:
        """Notes that an address no longer stands for the content that it had."""
        if self._page_of.get(entry.twin_key) == entry.url:
            del self._page_of[entry.twin_key]

    def _place(self, entry: Entry, canonical: str | None = None) -> bool:
        """Makes the address a page, or a second address of the page with its content. Says whether it is a page."""
        page = self._page_of.setdefault(entry.twin_key, entry.url)
        has_history = bool(entry.version) and entry.url not in self._new
        if page in self._new and (has_history or _preference(entry.url, canonical) < _preference(page, canonical)):
            self._withdraw(self.entries[page])
            self.entries[page].same_as = page = self._page_of[entry.twin_key] = entry.url
        if page != entry.url:
            self._withdraw(entry)
        entry.same_as = page if page != entry.url else None
        return not entry.same_as

    def _move(self, entry: Entry, result: Moved, now: datetime) -> None:
        """Notes a redirect. A new page at its end takes over the history of the old one."""
        target, was_page = self.entry(result.url), bool(entry.version)
        self._withdraw(entry)
        self._note_body(entry, result.stub, now)
        entry.same_as, entry.twin_key = result.url, None
        if result.found:
            self.record(target, result.link, result.found)
        if was_page and target.url in self._new:
            self._update(target).follows = entry.url

    def _withdraw(self, entry: Entry) -> None:
        """Notes that an address has stopped being a page."""
        self._update(entry).content = None
        self._held.pop(entry.url, None)
        self._release(entry)
        if entry.url in self._new:
            self._new.discard(entry.url)
            self.changed.discard(entry.url)
        elif entry.version:
            self.changed.add(entry.url)
        entry.version = None

    def _is_stand_in(self, entry: Entry, digest: PageDigest, now: datetime) -> bool:
        """Says whether several different pages now have this one text, and if so undoes the others' edits."""
        text = digest.text_hash
        if not (entry.version and entry.read_at) or text == entry.text_hash:
            return False
        if now - entry.read_at > LONGEST_STAND_IN:
            return False
        if text == entry.refused_hash or text in self._stand_ins:
            return True
        others = [before for url, before in self._held.items() if self.entries[url].text_hash == text]
        if len({entry.text_hash, *(before.text_hash for before in others)}) < STAND_IN_PAGES:
            return False
        self._stand_ins.add(text)
        for before in others:
            self._withdraw(self.entries[before.url])
            self.changed.discard(before.url)
            self.renewed.discard(before.url)
            self.entries[before.url], self._page_of[before.twin_key] = before, before.url
            self._updates[before.url] = Update(before, before.version)
            before.fetched_at, before.refused_hash = now, text
            self._fail(before, FetchError(_STAND_IN), now, counts=True)
        return True


def links_from(entry: Entry) -> list[str]:
    """Gives the links to follow from an address. Those of a second address with a session id would never end."""
    if entry.same_as and (not entry.twin_key or "?" in entry.url):
        return [entry.same_as]
    return unpack(entry.links)


def _is_trusted(entry: Entry, now: datetime) -> bool:
    """Says whether an answer of 304 would be believed for a page."""
    if entry.validators_lie or not (entry.read_at and (entry.etag or entry.modified)):
        return False
    most = MOST_TAKEN_ON_TRUST + (entry.body_hash or 0) % MOST_TAKEN_ON_TRUST
    return entry.taken_on_trust < most and now - entry.read_at < LONGEST_TRUST


def _preference(url: str, canonical: str | None) -> tuple[bool, int, str]:
    """Ranks the addresses of one document. The document goes by the address that ranks lowest."""
    return url != canonical, len(url), url
