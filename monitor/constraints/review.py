"""Checks one inclusion or equal constraint against the stored pages."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from constraints.checks.dispute import dispute_of
from constraints.checks.reading import unchecked
from constraints.checks.verdict import decide
from constraints.checks.violation import violation
from constraints.constraint import Constraint
from monitor.check.outcome import Outcome
from monitor.constraints.follow import Follower
from monitor.snapshot import Snapshot
from monitor.store.constraints import Registered, Review, Standing, Watch


class Result(NamedTuple):
    review: Review
    watches: list[Watch]
    outcome: Outcome


def watches_for(constraint: Constraint, known: Sequence[Watch]) -> list[Watch]:
    """A place that an edit of the constraint left alone keeps what is known of it."""
    kind = constraint.value_kind
    usable = (watch for watch in known if watch.kind is kind or not watch.place.near)  # `near` picks by the kind
    by_place = {place: watch for watch in usable for place in (watch.look and watch.look.place, watch.place)}
    return [replace(by_place.get(each) or Watch(each, each.url), place=each, kind=kind) for each in constraint.places]


def review_places(snapshot: Snapshot, registered: Registered, watches: Sequence[Watch], settings: str) -> Result:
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
        standing = Standing.VIOLATED
    elif unread or len(followers) < 2:
        standing = Standing.UNCHECKED
    else:
        standing = Standing.HOLDS
        merged = [replace(watch, change=None, judged=watch.version) for watch in merged]
    problems = tuple(each.reading.located(each.watch.url) for each in unread)
    review = Review(standing, _followed(registered.constraint, merged), problems, points, settings)
    return Result(review, merged, outcome)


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
