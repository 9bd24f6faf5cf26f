"""Checks the constraints that are new or touch a changed page, following each place to its page's present version."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from constraints.checks.absent import absent_violation, mentions
from constraints.checks.content import LocatedPlace, PlaceContent, read_place, unchecked, unreadable
from constraints.checks.dispute import dispute_of
from constraints.checks.violation import (
    PlaceBackground,
    PlaceChange,
    changed_at_issue,
    decide,
    earlier_quote,
    violation,
)
from constraints.constraint import Constraint, Rule
from constraints.findings import Quote, cut
from constraints.kinds import Kind, State
from monitor.cycle.constraints.registry import load_registry, removal
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.constraints import (
    ConstraintStanding,
    Registered,
    Review,
    Watch,
    due_constraints,
    is_kept,
    load_watches,
)
from monitor.store.findings import LIVE, findings, load_findings, matching
from monitor.store.marks import settings_digest
from monitor.store.pages import CYCLES_UNREAD, page_versions
from monitor.store.sites import site_state
from pages.message import say
from pages.phrases import Phrase
from pages.places.search import look_at

VERSIONS_WEIGHED = 10  # of a page, to learn when a place last changed
LONGEST_SAID = 200  # characters kept of a place's text, to say which place is lost


@dataclass
class PlaceTracker:
    """Follows one place of a constraint to its page's present version. It parses the page only when it must."""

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
        """Whether the place's page is still the version that it was last read on. This needs no parsing."""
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
        return self.reading.content is not None

    @property
    def is_overdue(self) -> bool:
        """Whether the place has been unreadable for long enough to report it, or its page is gone for good."""
        if self.is_read:
            return False
        gone = bool(self.state and self.state.gone_since and self.state.version is None and self.before.look)
        # The page's own failures count too, since a constraint is not checked while one of its edits is unconfirmed.
        failures = self.state.failures if self.state else 0
        return gone or max(self.watch.missed, failures) >= CYCLES_UNREAD

    @cached_property
    def reading(self) -> LocatedPlace:
        """What the place says now. If its page failed, the last good version is not used, as it may be outdated."""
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
        """What to remember of the place after this cycle."""
        before, state = self.before, self.state
        watch = replace(before, url=state.url, version=state.version) if state else before
        if not (content := self.reading.content):
            return self._with_miss_counted(watch)
        digest = xxh3_64_hexdigest(content.fingerprint)
        if self.is_untouched and digest == before.digest:
            return watch
        look = look_at(content.spot, before.look.place if before.look else before.place, self.kind)
        said = cut(content.spot.live, (), LONGEST_SAID)[0]
        return replace(watch, look=look, said=said, digest=digest, missed=0, missed_at=None)

    def background(self, change: PlaceChange | None) -> PlaceBackground:
        site = self.site
        return PlaceBackground(
            self.before.place.url, site.name if site else None, bool(site and site.authority), change
        )

    def last_change(self, points: frozenset[str]) -> PlaceChange | None:
        """Returns the place's latest change to the terms at issue. After several, `was` is still the first text."""
        known, present = self.before.change, self.reading.content
        for version, replaced_at in self._earlier_versions():
            old = self._statement_on(version)
            if old and present and (span := changed_at_issue(old, present, points)):
                return replace(known, at=replaced_at) if known else PlaceChange(replaced_at, earlier_quote(old, span))
        return known

    def _statement_on(self, version: int) -> PlaceContent | None:
        page = self.snapshot.version(self.state, version) if self.state else None
        look = self.before.look if version == self.before.version and self.before.look else self.watch.look
        spot = read_place(self.before.place, page, self.kind, look).spot if page else None
        return PlaceContent(spot, self.kind) if spot else None

    def _earlier_versions(self) -> Iterator[tuple[int, datetime]]:
        """Yields the page's versions that are not yet weighed, newest first, each with when it was replaced."""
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

    def _with_miss_counted(self, watch: Watch) -> Watch:
        """Counts that the place could not be read, at most once for each crawl of its own site."""
        fetched_at = self.state.fetched_at if self.state else None
        cycle = self.crawls.finished_at if self.crawls else fetched_at
        is_new = not watch.missed or cycle != watch.missed_at
        return replace(watch, missed=watch.missed + is_new, missed_at=cycle)


class ReviewResult(NamedTuple):
    """What one check of a constraint concluded, what to remember of its places, and its findings."""

    review: Review
    watches: list[Watch]
    outcome: Outcome


def watches_for(constraint: Constraint, known: Sequence[Watch]) -> list[Watch]:
    """Returns a watch for each place of a constraint. A place that is among the `known` ones keeps its history."""
    kind = constraint.value_kind
    usable = (watch for watch in known if watch.kind is kind or not watch.place.near)  # `near` picks by the kind
    by_place = {place: watch for watch in usable for place in (watch.look and watch.look.place, watch.place)}
    return [replace(by_place.get(each) or Watch(each, each.url), place=each, kind=kind) for each in constraint.places]


def review_places(snapshot: Snapshot, registered: Registered, watches: Sequence[Watch], settings: str) -> ReviewResult:
    """Checks an `equal` or `inclusion` constraint. If no place says anything new, the last result stands."""
    trackers = {at: PlaceTracker(snapshot, watch) for at, watch in enumerate(watches)}
    # The sites that an accepted constraint was made on may have left the config since.
    trackers = {at: each for at, each in trackers.items() if each.site or registered.is_in_config}
    last = registered.review
    touched = {at: each for at, each in trackers.items() if not each.is_untouched}
    is_steady = all(each.is_still_lost or (not last.points and each.says_the_same) for each in touched.values())
    if is_steady and last.stands_under(settings):
        unread = [each for each in touched.values() if not each.is_read]
        outcome, points, kept = Outcome(), last.points, {at: each.watch for at, each in touched.items()}
    else:
        unread = [each for each in trackers.values() if not each.is_read]
        outcome, points, kept = _compare(registered, trackers, unread)
    _report_unread(registered, unread, outcome)

    merged = [kept.get(at, watch) for at, watch in enumerate(watches)]
    if points:
        standing = ConstraintStanding.VIOLATED
    elif unread or len(trackers) < 2:
        standing = ConstraintStanding.UNCHECKED
    else:
        standing = ConstraintStanding.HOLDS
        merged = [replace(watch, change=None, judged=watch.version) for watch in merged]
    problems = tuple(each.reading.problem_at(each.watch.url) for each in unread)
    review = Review(standing, _followed(registered.constraint, merged), problems, points, settings)
    return ReviewResult(review, merged, outcome)


def _compare(
    registered: Registered, trackers: dict[int, PlaceTracker], unread: list[PlaceTracker]
) -> tuple[Outcome, frozenset[str], dict[int, Watch]]:
    """Compares the places, and returns the outcome, the terms at issue, and what to remember of each place."""
    constraint, earlier, key = registered.constraint, registered.review.points, registered.violation_key
    kept = {at: each.watch for at, each in trackers.items()}
    if earlier and not all(each.is_overdue for each in unread):
        return Outcome(), earlier, kept  # a violation neither resolves nor changes while a page is briefly away
    contents = {at: content for at, each in trackers.items() if (content := each.reading.content)}
    lacks_source = any(each.before.place.url == constraint.source for each in unread)
    if lacks_source or not (dispute := dispute_of(constraint, contents)):
        if earlier and any(each.site_is_down for each in unread):
            return Outcome(), earlier, kept  # if it were closed, the end of the outage would mail it anew
        is_corrected = not unread and len(contents) > 1
        return Outcome(cleared={key}) if is_corrected else Outcome(closed={key}), frozenset(), kept

    # While a difference lasts, only a change at its own points can change which side is right.
    points = earlier if earlier & dispute.points else dispute.points
    for at in contents:
        kept[at] = replace(kept[at], change=trackers[at].last_change(points), judged=kept[at].version)
    backgrounds = {at: trackers[at].background(kept[at].change) for at in contents}
    return Outcome([violation(key, dispute, decide(dispute, backgrounds), backgrounds)]), dispute.points, kept


def _report_unread(registered: Registered, unread: list[PlaceTracker], outcome: Outcome) -> None:
    """Adds or clears the finding that a constraint cannot be checked. A site that is down has its own finding."""
    if overdue := [each for each in unread if each.is_overdue and not each.site_is_down]:
        lost = [(each.watch.url, each.watch.said or each.watch.place.select or "", each.reading) for each in overdue]
        outcome.found.append(unchecked(registered.unchecked_key, registered.constraint, lost))
    elif not any(each.is_overdue for each in unread):
        outcome.cleared.add(registered.unchecked_key)


def _followed(constraint: Constraint, watches: Sequence[Watch]) -> Constraint | None:
    """Returns the constraint with its places as they are now, or None if none has moved."""
    places = tuple(replace(watch.look.place if watch.look else watch.place, url=watch.url) for watch in watches)
    source = next((watch.url for watch in watches if watch.place.url == constraint.source), None)
    return replace(constraint, places=places, source=source) if places != constraint.places else None


def review_absent(snapshot: Snapshot, registered: Registered, settings: str) -> ReviewResult:
    """Checks an `absent` constraint: at first on every page that the index names, and then on those that changed."""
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
    outcome = Outcome([absent_violation(key, registered.constraint, stale)]) if stale else Outcome(cleared={key})
    standing = ConstraintStanding.VIOLATED if stale else ConstraintStanding.HOLDS
    return ReviewResult(Review(standing, settings=settings), [], outcome)


def _reported(snapshot: Snapshot, key: str) -> tuple[Quote, ...]:
    conditions = matching([Kind.VIOLATION], (*LIVE, State.DISMISSED))
    stored = load_findings(snapshot.db, findings.c.key == key, *conditions)
    return stored[0].finding.stale if stored else ()


def check(snapshot: Snapshot) -> Outcome:
    registry, outcome = load_registry(snapshot.db, snapshot.config), Outcome()
    touched, settings, vouched = due_constraints(snapshot.db), settings_digest(snapshot.config), _vouched(snapshot)
    for registered in registry.removed:
        outcome.add(removal(registered))
    for registered in registry.in_force:
        constraint = registered.constraint
        if asked := vouched.get(registered.violation_key, []):
            registered = replace(registered, review=replace(registered.review, standing=ConstraintStanding.NEW))
        is_touched = bool(snapshot.changes) if constraint.kind is Rule.ABSENT else registered.id in touched
        is_due = is_touched or not registered.review.stands_under(settings)
        # Half a crawl looks like half an update.
        if is_due and not any(snapshot.is_held_back(place.url) for place in constraint.places):
            outcome.add(_review(snapshot, registered, settings, asked))
    return outcome


def _review(snapshot: Snapshot, registered: Registered, settings: str, vouched: list[int]) -> Outcome:
    if registered.constraint.kind is Rule.ABSENT:
        review, watches, outcome = review_absent(snapshot, registered, settings)
        outcome.closed.add(registered.unchecked_key)  # it may have had places before an edit
    else:
        watches = watches_for(registered.constraint, load_watches(snapshot.db, registered.id))
        for at, watch in enumerate(watches):
            if at in vouched and watch.change:
                watches[at] = replace(watch, change=replace(watch.change, vouched=True))
        review, watches, outcome = review_places(snapshot, registered, watches, settings)
    checked = replace(registered, review=review, checked_at=snapshot.now)
    outcome.constraints.append((checked, watches))
    return outcome


def _vouched(snapshot: Snapshot) -> dict[str, list[int]]:
    """By a finding's key, the places that departed from several other sites and whose owner stands by the change."""
    found = (stored.finding for stored in snapshot.findings(Kind.VIOLATION, states=[State.ACKNOWLEDGED]))
    return {finding.key: finding.memo.get("asked", []) for finding in found}
