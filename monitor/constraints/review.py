"""Checks one inclusion or equal constraint against the stored pages."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from constraints.checks.dispute import Dispute, dispute_of
from constraints.checks.reading import unchecked
from constraints.checks.verdict import decide
from constraints.checks.violation import violation
from constraints.constraint import Constraint
from constraints.findings import Finding
from monitor.check.outcome import Outcome
from monitor.constraints.follow import Follower
from monitor.snapshot import Snapshot
from monitor.store.constraints import Origin, Registered, Review, Standing, Watch


class Result(NamedTuple):
    review: Review
    watches: list[Watch]
    outcome: Outcome


def violation_key(registered: Registered) -> str:
    return f"constraint:{registered.key}"


def unchecked_key(registered: Registered) -> str:
    return f"constraint:{registered.key}:unchecked"


def watches_for(constraint: Constraint, known: Sequence[Watch]) -> list[Watch]:
    """A place that an edit of the constraint left alone keeps what is known of it."""
    by_place = {place: watch for watch in known for place in (watch.look and watch.look.place, watch.place)}
    return [replace(by_place.get(place) or Watch(place, place.url), place=place) for place in constraint.places]


def review_places(snapshot: Snapshot, registered: Registered, watches: Sequence[Watch], settings: str) -> Result:
    constraint, last = registered.constraint, registered.review
    followers = [Follower(snapshot, watch, constraint.value_kind) for watch in watches]
    if last.standing is Standing.HOLDS and last.settings == settings and all(each.is_unchanged for each in followers):
        kept = [replace(each.watch, judged=each.watch.version) for each in followers]
        return Result(replace(last, followed=_followed(constraint, kept)), kept, Outcome())

    # The sites that an accepted constraint was made on may have left the config since.
    watched = {at: each for at, each in enumerate(followers) if each.site or registered.origin is Origin.CONFIG}
    unread = [each for each in watched.values() if not each.is_read]
    statements = {at: statement for at, each in watched.items() if (statement := each.reading.statement)}
    source_unread = any(each.before.place.url == constraint.source for each in unread)
    dispute = None if source_unread else dispute_of(constraint, statements)
    outcome, kept, points = Outcome(), [each.watch for each in followers], last.points
    complete = not unread and len(statements) > 1

    if last.points and not all(each.is_overdue for each in unread):
        pass  # an open violation neither resolves nor changes while one of its pages is briefly away
    elif dispute:
        finding, kept = _judge(registered, dispute, followers)
        outcome.found.append(finding)
        points = dispute.points
    else:
        (outcome.cleared if complete else outcome.closed).add(violation_key(registered))
        kept = [replace(watch, change=None, judged=watch.version) for watch in kept] if complete else kept
        points = frozenset()

    _report_unread(registered, unread, outcome)
    standing = Standing.VIOLATED if points else Standing.HOLDS if complete else Standing.UNCHECKED
    problems = tuple(each.reading.located(each.watch.url) for each in unread)
    return Result(Review(standing, _followed(constraint, kept), problems, points, settings), kept, outcome)


def _judge(registered: Registered, dispute: Dispute, followers: list[Follower]) -> tuple[Finding, list[Watch]]:
    """While a difference lasts, only a change at its own points can turn the verdict."""
    earlier = registered.review.points
    points = earlier if earlier & dispute.points else dispute.points
    changes = {at: followers[at].last_change(points) for at in dispute.statements}
    witnesses = {at: followers[at].witness(change) for at, change in changes.items()}
    kept = [
        replace(each.watch, change=changes[at], judged=each.watch.version) if at in changes else each.watch
        for at, each in enumerate(followers)
    ]
    return violation(violation_key(registered), dispute, decide(dispute, witnesses), witnesses), kept


def _report_unread(registered: Registered, unread: list[Follower], outcome: Outcome) -> None:
    """A site that is down has a finding of its own."""
    if overdue := [each for each in unread if each.is_overdue and not each.site_is_down]:
        lost = [(each.watch.url, each.watch.said or each.watch.place.select or "", each.reading) for each in overdue]
        outcome.found.append(unchecked(unchecked_key(registered), registered.constraint, lost))
    elif not any(each.is_overdue for each in unread):
        outcome.cleared.add(unchecked_key(registered))


def _followed(constraint: Constraint, watches: Sequence[Watch]) -> Constraint | None:
    places = tuple(replace(watch.look.place if watch.look else watch.place, url=watch.url) for watch in watches)
    source = next((watch.url for watch in watches if watch.place.url == constraint.source), None)
    return replace(constraint, places=places, source=source) if places != constraint.places else None
