"""Checks one constraint against the stored pages, following each of its places to its page's present version."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from constraints.checks.absent import mentions, presence
from constraints.checks.dispute import dispute_of
from constraints.checks.reading import LocatedPlace, read_place, unchecked, unreadable
from constraints.checks.statement import PlaceTerms
from constraints.checks.verdict import PlaceChange, Witness, changed_at_issue, decide
from constraints.checks.violation import past_quote, violation
from constraints.constraint import Constraint
from constraints.findings import Quote, cut
from constraints.kinds import Kind, State
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.constraints import ConstraintStanding, Registered, Review, Watch, is_kept
from monitor.store.findings import LIVE, findings, load_findings, matching
from monitor.store.pages import CYCLES_UNREAD, page_versions
from monitor.store.sites import site_state
from pages.message import say
from pages.phrases import Phrase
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

    def witness(self, change: PlaceChange | None) -> Witness:
        site = self.site
        return Witness(self.before.place.url, site.name if site else None, bool(site and site.authority), change)

    def last_change(self, points: frozenset[str]) -> PlaceChange | None:
        """Its latest change at those points. After A, B and C, what it was is still A."""
        known, present = self.before.change, self.reading.statement
        for version, replaced_at in self._earlier_versions():
            old = self._statement_on(version)
            if old and present and (span := changed_at_issue(old, present, points)):
                return replace(known, at=replaced_at) if known else PlaceChange(replaced_at, past_quote(old, span))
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


class ReviewResult(NamedTuple):
    review: Review
    watches: list[Watch]
    outcome: Outcome


def watches_for(constraint: Constraint, known: Sequence[Watch]) -> list[Watch]:
    """A place that an edit of the constraint left alone keeps what is known of it."""
    kind = constraint.value_kind
    usable = (watch for watch in known if watch.kind is kind or not watch.place.near)  # `near` picks by the kind
    by_place = {place: watch for watch in usable for place in (watch.look and watch.look.place, watch.place)}
    return [replace(by_place.get(each) or Watch(each, each.url), place=each, kind=kind) for each in constraint.places]


def review_places(snapshot: Snapshot, registered: Registered, watches: Sequence[Watch], settings: str) -> ReviewResult:
    followers = {at: Follower(snapshot, watch) for at, watch in enumerate(watches)}
    # The sites that an accepted constraint was made on may have left the config since.
    followers = {at: each for at, each in followers.items() if each.site or registered.is_in_config}
    last = registered.review
    touched = {at: each for at, each in followers.items() if not each.is_untouched}
    is_steady = all(each.is_still_lost or (not last.points and each.says_the_same) for each in touched.values())
    if is_steady and last.stands_under(settings):
        unread = [each for each in touched.values() if not each.is_read]
        outcome, points, kept = Outcome(), last.points, {at: each.watch for at, each in touched.items()}
    else:
        unread = [each for each in followers.values() if not each.is_read]
        outcome, points, kept = _compare(registered, followers, unread)
    _report_unread(registered, unread, outcome)

    merged = [kept.get(at, watch) for at, watch in enumerate(watches)]
    if points:
        standing = ConstraintStanding.VIOLATED
    elif unread or len(followers) < 2:
        standing = ConstraintStanding.UNCHECKED
    else:
        standing = ConstraintStanding.HOLDS
        merged = [replace(watch, change=None, judged=watch.version) for watch in merged]
    problems = tuple(each.reading.located(each.watch.url) for each in unread)
    review = Review(standing, _followed(registered.constraint, merged), problems, points, settings)
    return ReviewResult(review, merged, outcome)


def _compare(
    registered: Registered, followers: dict[int, Follower], unread: list[Follower]
) -> tuple[Outcome, frozenset[str], dict[int, Watch]]:
    """Also gives the points at issue, and what to keep of each place."""
    constraint, earlier, key = registered.constraint, registered.review.points, registered.violation_key
    kept = {at: each.watch for at, each in followers.items()}
    if earlier and not all(each.is_overdue for each in unread):
        return Outcome(), earlier, kept  # a violation neither resolves nor changes while a page is briefly away
    statements = {at: statement for at, each in followers.items() if (statement := each.reading.statement)}
    lacks_source = any(each.before.place.url == constraint.source for each in unread)
    if lacks_source or not (dispute := dispute_of(constraint, statements)):
        if earlier and any(each.site_is_down for each in unread):
            return Outcome(), earlier, kept  # or the end of an outage would mail every violation anew
        is_corrected = not unread and len(statements) > 1
        return Outcome(cleared={key}) if is_corrected else Outcome(closed={key}), frozenset(), kept

    # While a difference lasts, only a change at its own points can turn the verdict.
    points = earlier if earlier & dispute.points else dispute.points
    for at in statements:
        kept[at] = replace(kept[at], change=followers[at].last_change(points), judged=kept[at].version)
    witnesses = {at: followers[at].witness(kept[at].change) for at in statements}
    return Outcome([violation(key, dispute, decide(dispute, witnesses), witnesses)]), dispute.points, kept


def _report_unread(registered: Registered, unread: list[Follower], outcome: Outcome) -> None:
    """A site that is down has a finding of its own."""
    if overdue := [each for each in unread if each.is_overdue and not each.site_is_down]:
        lost = [(each.watch.url, each.watch.said or each.watch.place.select or "", each.reading) for each in overdue]
        outcome.found.append(unchecked(registered.unchecked_key, registered.constraint, lost))
    elif not any(each.is_overdue for each in unread):
        outcome.cleared.add(registered.unchecked_key)


def _followed(constraint: Constraint, watches: Sequence[Watch]) -> Constraint | None:
    places = tuple(replace(watch.look.place if watch.look else watch.place, url=watch.url) for watch in watches)
    source = next((watch.url for watch in watches if watch.place.url == constraint.source), None)
    return replace(constraint, places=places, source=source) if places != constraint.places else None


def review_absent(snapshot: Snapshot, registered: Registered, settings: str) -> ReviewResult:
    """At first it reads every page that the index names, and afterwards only those of them that changed."""
    key, phrase = registered.violation_key, Phrase(registered.constraint.text or "")
    urls = set(snapshot.search(phrase.query))
    stale: list[Quote] = []
    if registered.review.stands_under(settings):
        stale = [place for place in _reported(snapshot, key) if place.url not in snapshot.changed_urls]
        urls &= snapshot.changed_urls
    for url in sorted(urls):
        site = snapshot.site_of(url)
        if site and not site.archives(url) and (page := snapshot.page(url)):
            stale += mentions(phrase, page)
    stale.sort(key=lambda place: place.url)
    outcome = Outcome([presence(key, registered.constraint, stale)]) if stale else Outcome(cleared={key})
    return ReviewResult(
        Review(ConstraintStanding.VIOLATED if stale else ConstraintStanding.HOLDS, settings=settings), [], outcome
    )


def _reported(snapshot: Snapshot, key: str) -> tuple[Quote, ...]:
    conditions = matching([Kind.VIOLATION], (*LIVE, State.DISMISSED))
    stored = load_findings(snapshot.db, findings.c.key == key, *conditions)
    return stored[0].finding.stale if stored else ()
