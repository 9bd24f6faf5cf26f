"""Follows one place of a constraint to the present version of its page, and back through its past."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from xxhash import xxh3_64_hexdigest

from constraints.checks.reading import LocatedPlace, read_place, unreadable
from constraints.checks.statement import PlaceTerms
from constraints.checks.verdict import changed_at_issue
from constraints.checks.violation import past_quote
from constraints.checks.witness import Change, Witness
from constraints.findings import cut
from monitor.snapshot import Snapshot
from monitor.store.constraints import Watch, is_kept
from monitor.store.pages import CYCLES_UNREAD, page_versions
from monitor.store.sites import site_state
from pages.message import say
from pages.places.search import look_at

VERSIONS_WEIGHED = 10  # of a page, to learn when a place last changed
LONGEST_SAID = 200  # characters kept of a place's text, to say which place is lost


@dataclass
class Follower:
    """Reads the page only when asked what the place says."""

    snapshot: Snapshot
    before: Watch

    def __post_init__(self) -> None:
        self.kind = self.before.kind
        self.state = self.snapshot.state(self.before.place.url) or self.snapshot.state(self.before.url)
        self.site = self.snapshot.site_of(self.state.url if self.state else self.before.url)
        self.crawls = site_state(self.snapshot.db, self.site.name) if self.site else None

    @property
    def site_is_down(self) -> bool:
        return bool(self.crawls and self.crawls.failures)

    @property
    def is_untouched(self) -> bool:
        """Whether its page is the one that it was last read on, which is known without parsing it."""
        state, before = self.state, self.before
        was_read = bool(before.digest) and not before.missed
        return was_read and state is not None and state.version == before.version and not state.failures

    @property
    def says_the_same(self) -> bool:
        return self.is_read and not self.before.missed and self.watch.digest == self.before.digest

    @property
    def is_still_lost(self) -> bool:
        return self.before.missed >= CYCLES_UNREAD and not self.is_read

    @property
    def is_read(self) -> bool:
        return self.reading.statement is not None

    @property
    def is_overdue(self) -> bool:
        """Whether it has gone unchecked for long enough to say so. A page that is gone has been for a day."""
        if self.is_read:
            return False
        gone = bool(self.state and self.state.gone_since and self.state.version is None and self.before.look)
        # No crawl ends for a page outside all sites, so its failures are what counts its cycles.
        failures = self.state.failures if self.state and not self.site else 0
        return gone or max(self.watch.missed, failures) >= CYCLES_UNREAD

    @cached_property
    def reading(self) -> LocatedPlace:
        """A page that failed is not judged by its last good version, which may be out of date."""
        state = self.state
        if state and state.failures:
            return unreadable(state.error or "")
        if self.crawls and self.crawls.error:
            return unreadable(self.crawls.error)
        if state and (page := self.snapshot.version(state, state.version)):
            return read_place(self.before.place, page, self.kind, self.before.look)
        return LocatedPlace(problem=say("The page is not among those that were fetched."))

    @cached_property
    def watch(self) -> Watch:
        """What to keep of it after this cycle."""
        before, state = self.before, self.state
        watch = replace(before, url=state.url, version=state.version) if state else before
        if not (statement := self.reading.statement):
            return self._counted(watch)
        digest = xxh3_64_hexdigest(statement.fingerprint)
        if self.is_untouched and digest == before.digest:
            return watch
        look = look_at(statement.spot, before.look.place if before.look else before.place, self.kind)
        said = cut(statement.spot.live, (), LONGEST_SAID)[0]
        return replace(watch, look=look, said=said, digest=digest, missed=0, missed_at=None)

    def witness(self, change: Change | None) -> Witness:
        site = self.site
        return Witness(self.before.place.url, site.name if site else None, bool(site and site.authority), change)

    def last_change(self, points: frozenset[str]) -> Change | None:
        """Its latest change at those points. After A, B and C, what it was is still A."""
        known, present = self.before.change, self.reading.statement
        for version, replaced_at in self._earlier_versions():
            old = self._statement_on(version)
            if old and present and (span := changed_at_issue(old, present, points)):
                return replace(known, at=replaced_at) if known else Change(replaced_at, past_quote(old, span))
        return known

    def _statement_on(self, version: int) -> PlaceTerms | None:
        page = self.snapshot.version(self.state, version) if self.state else None
        look = self.before.look if version == self.before.version and self.before.look else self.watch.look
        spot = read_place(self.before.place, page, self.kind, look).spot if page else None
        return PlaceTerms(spot, self.kind) if spot else None

    def _earlier_versions(self) -> Iterator[tuple[int, datetime]]:
        """Those not weighed yet, newest first, each with the time when the next took its place."""
        state, judged = self.state, self.before.judged
        if not state or state.version == judged:
            return
        # Changes that one cycle finds count as simultaneous, whichever page it fetched first.
        replaced_at = self.snapshot.now
        for version, fetched_at in page_versions(self.snapshot.db, state.id, VERSIONS_WEIGHED):
            if judged and version <= judged:
                break
            if version != state.version:
                yield version, replaced_at
            if version <= (state.checked_version or 0):
                replaced_at = fetched_at
        if judged and is_kept(self.snapshot.db, judged):
            yield judged, replaced_at

    def _counted(self, watch: Watch) -> Watch:
        """A cycle counts once, and only if it was one of the place's own site."""
        fetched_at = self.state.fetched_at if self.state else None
        cycle = self.crawls.finished_at if self.crawls else fetched_at
        is_new = not watch.missed or cycle != watch.missed_at
        return replace(watch, missed=watch.missed + is_new, missed_at=cycle)
