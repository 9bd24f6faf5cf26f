"""Checks the constraints that are new or edited, or that touch a page which changed."""

from dataclasses import replace

from constraints.constraint import Rule
from constraints.kinds import Kind, State
from monitor.cycle.constraints.registry import load_registry, removal
from monitor.cycle.constraints.review import review_absent, review_places, watches_for
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.constraints import ConstraintStanding, Registered, due_constraints, load_watches
from monitor.store.marks import settings_digest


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
