"""Looks for links that lead to no page or anchor: on the changed pages, and on those that link to what changed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache, lru_cache

from constraints.findings import Finding, Quote
from discovery.audit.keys import AuditKey
from discovery.audit.links import (
    KEY_PREFIX,
    FragmentNames,
    asks_for_anchor,
    can_be_followed,
    dead_anchor,
    dead_page,
    link_ends,
)
from monitor.config import Site
from monitor.cycle.audit.pagewise import changed_with, former_versions, merged, page_at, parsing, watched
from monitor.cycle.crawl.folder import NO_SUCH_FILE, file_addresses
from monitor.cycle.crawl.scope import Scope
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.audits import Reminder, audited_among, audits_start, load_notes
from monitor.store.history import moves_to
from monitor.store.links import GoneAddress, gone_addresses, second_addresses
from monitor.store.pages import LONGEST_MOVE, PageState, page_versions
from monitor.store.sites import site_state
from pages.document import Format
from pages.keys import anchor_key, target_key
from pages.page import Link
from pages.targets import anchor_of, target_at
from pages.urls import normalised

KEPT_ANCHOR_SETS = 1000  # each holds the bytes of a document

# The reasons for which a visitor finds no page either. The crawler also gives up addresses that work in a browser.
_DEAD = ("the server answers {status}", "a “not found” page stands in its place", NO_SUCH_FILE.template)


def check(snapshot: Snapshot) -> Outcome:
    """Finds the broken links, and notes which addresses are dead, so that the next pass sees what has changed."""
    links = _Links(snapshot)
    noted, standing = load_notes(snapshot.db, KEY_PREFIX), {url: links.moved_to(url) or "" for url in links.dead}
    turned = {url for url in noted.keys() | standing.keys() if noted.get(url) != standing.get(url)}
    # A page that still waits for its audit is read in its own turn.
    affected = audited_among(snapshot.db, turned | links.affected_by(turned))
    linking = (changed_with(snapshot, AuditKey.LINKS) | affected) - links.dead.keys()
    found = [each for state in watched(snapshot, linking) for each in links.broken_on(state)]
    outcome = merged(snapshot, KEY_PREFIX, snapshot.changed_urls | affected, found)
    if notes := {url: Reminder(note=standing[url]) if url in standing else None for url in turned}:
        outcome.reminders[KEY_PREFIX] = notes
    return outcome


def newly_dead_pages(snapshot: Snapshot) -> list[str]:
    """Gives the known pages that have just answered 404, which deserve a second request before anyone is told."""
    pages = {url for url, gone in _dead_addresses(snapshot).items() if gone.has_version}
    return sorted(pages - load_notes(snapshot.db, KEY_PREFIX, pages).keys())


def _dead_addresses(snapshot: Snapshot) -> dict[str, GoneAddress]:
    """Gives the dead addresses, but none that died in an unfinished crawl, which may find the links gone too."""
    ended = {site.name: site_state(snapshot.db, site.name).finished_at for site in snapshot.config.sites}
    return {
        gone.url: gone
        for gone in gone_addresses(snapshot.db)
        if gone.error.template in _DEAD and (at := ended.get(gone.site or "")) and gone.since <= at
    }


class _Links:
    """Says where links lead, by what the crawls have stored. It asks no server."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.dead = _dead_addresses(snapshot)
        self._snapshot, self._db = snapshot, snapshot.db
        self._scope = Scope.load(snapshot.db, snapshot.config.sites)
        self._onward = second_addresses(snapshot.db) if snapshot.changes or self.dead else {}
        self._start = audits_start(snapshot.db) or snapshot.now
        self._anchors = lru_cache(KEPT_ANCHOR_SETS)(self._read_anchors)
        self._destinations: dict[tuple[str, str], str | None] = {}
        self._page_at, self._replaced = cache(self._find_page), cache(self._find_replaced)
        self._is_news = cache(self._came_later)
        self._first_read = cache(lambda site: site_state(self._db, site).first_read_at)

    def moved_to(self, url: str) -> str | None:
        """Gives the address at which a dead page's text has turned up."""
        state = self._page_at(url)
        return state.url if state and state.url != url and state.url not in self.dead else None

    def affected_by(self, turned: Iterable[str]) -> set[str]:
        """Gives the pages that link to an address that died or came back, or to an anchor that did."""
        former, keys = former_versions(self._snapshot), set[str]()
        new = [state for state in self._snapshot.changes if state.version]
        for url in (*turned, *(state.url for state in new if state.url not in former and self._is_news(state))):
            keys.update(map(target_key, self._targets(url)))
        for state in new:
            if state.url in former:
                sets = (self._anchors(state, version) for version in (former[state.url], state.version))
                before, after = (each.names if each else frozenset() for each in sets)
                keys.update(anchor_key(target, name) for target in self._targets(state.url) for name in before ^ after)
        return {url for key in keys for url in self._snapshot.search((frozenset({key}),))}

    def broken_on(self, state: PageState) -> Iterator[Finding]:
        """Yields a finding for each broken link of a page. Few pages have one, and only those are laid out."""
        site = self._snapshot.site_of(state.url)
        assert site  # a page outside all sites is not watched
        assert state.version
        document = self._snapshot.document(state, state.version)
        if document.format is Format.HTML and not any(self._is_dead_end(site, *end) for end in link_ends(document)):
            return
        with parsing(self._snapshot) as parse:
            for link in parse(state).links:
                if not (url := link.url and self._destination(site, link.url)):
                    continue
                fault, is_news = (
                    self._page_fault(link, url) if url in self.dead else self._anchor_fault(link, url, site)
                )
                if fault and can_be_followed(link):
                    yield replace(fault, memo={"prompt": True}) if is_news or self._was_added(link, state) else fault

    def _is_dead_end(self, site: Site, address: str, anchor: str) -> bool:
        url = self._destination(site, address)
        return url is not None and (url in self.dead or self._page_lacking(url, anchor) is not None)

    def _destination(self, site: Site, address: str) -> str | None:
        """Gives the address at the end of a link's redirects."""
        if (site.name, address) not in self._destinations:
            url = normalised(self._scope.respell(site, address))
            for _ in range(LONGEST_MOVE):
                url = self._onward.get(url or "", url)
            self._destinations[site.name, address] = url
        return self._destinations[site.name, address]

    def _page_lacking(self, url: str, anchor: str) -> tuple[PageState, FragmentNames] | None:
        """Gives the page at an address with its anchors, if this one is surely not among them."""
        target = self._page_at(url) if anchor else None
        anchors = self._anchors(target, target.version) if target else None
        return (target, anchors) if target and anchors and not anchors.may_have(anchor) else None

    def _page_fault(self, link: Link, url: str) -> tuple[Finding, bool]:
        """Gives the finding for a link to a dead address, and whether a page was seen to go from there."""
        gone, new = self.dead[url], self.moved_to(url)
        moved = Quote(new, "", title=state.title) if new and (state := self._snapshot.state(new)) else None
        was_page = gone.was_page or (gone.error == NO_SUCH_FILE and self._had_file(url))
        return dead_page(link, url, gone.error, moved), was_page and gone.since > self._start

    def _anchor_fault(self, link: Link, url: str, site: Site) -> tuple[Finding | None, bool]:
        """Gives the finding for a link to a missing anchor, if it is one, and whether an edit took the anchor away."""
        name = anchor_of(link)
        if not ((lacking := self._page_lacking(url, name)) and asks_for_anchor(link)):
            return None, False
        target, anchors = lacking
        old = self._anchors(target, self._replaced(target))
        was_there = old is not None and name in old.names
        successor = anchors.successor_of(name, old) if old and was_there else None
        is_own = link.href.lstrip().startswith("#") and not was_there
        return dead_anchor(link, None if is_own else target.url, site.prefix, successor), was_there

    def _was_added(self, link: Link, state: PageState) -> bool:
        if not self._is_news(state):
            return False
        old = self._snapshot.version(state, self._replaced(state))
        return not old or all(each.href != link.href for each in old.links)

    def _came_later(self, state: PageState) -> bool:
        """Says whether a page's present version came after both the first crawl of its site and the first audit."""
        first_read: datetime | None = self._first_read(state.site or "")
        return first_read is not None and page_versions(self._db, state.id, 1)[0][1] > max(first_read, self._start)

    def _find_replaced(self, state: PageState) -> int | None:
        """Gives the version that a page had before its present one, if that is news."""
        versions = page_versions(self._db, state.id, 2)
        return versions[1][0] if len(versions) > 1 and self._is_news(state) else None

    def _find_page(self, url: str) -> PageState | None:
        """Finds the page at an address, or in the file that stands for it unless a server has said that it is gone."""
        is_asked = url in self.dead and self.dead[url].error != NO_SUCH_FILE
        if is_asked or not self._scope.owner(url):
            return state if (state := self._snapshot.state(url)) and state.version else None
        return page_at(self._snapshot, url)

    def _had_file(self, url: str) -> bool:
        return any(self._snapshot.state(each) for each in file_addresses(url) if each != url)

    def _targets(self, url: str) -> set[str]:
        """Gives the index's spellings of an address, and of those that lead to it."""
        return set(filter(None, map(target_at, (url, *moves_to(self._db, [url])))))

    def _read_anchors(self, state: PageState, version: int | None) -> FragmentNames | None:
        document = self._snapshot.document(state, version) if version else None
        return FragmentNames(document) if document and document.format is Format.HTML else None
