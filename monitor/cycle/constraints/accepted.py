"""Adds and removes the constraints that are kept in the database, not in the config."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from constraints.checks.choose import constraint_between, constraints_of_finding
from constraints.checks.violation import PlaceChange
from constraints.constraint import Comparison, Constraint, Rule
from constraints.findings import Quote
from constraints.kinds import Kind
from monitor.app import Monitor
from monitor.cycle.constraints.check import review_absent, review_places, watches_for
from monitor.cycle.constraints.registry import load_registry, new_entry, removal, unique_name
from monitor.findings.lifecycle import record
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.store.constraints import Origin, Registered, save_constraint
from monitor.store.findings import Happening, add_event, clear_news, findings, get_finding, load_findings
from monitor.system.errors import SamepageError
from monitor.system.i18n import translate
from pages.markup.tree import check_selector
from pages.message import say
from pages.page import Page
from pages.places import Place
from pages.words import words

_DUE = ""  # a digest that matches no settings, so that the next cycle checks the constraint in full


class Addition(NamedTuple):
    """The constraint that is in force after one was asked for."""

    registered: Registered
    is_new: bool  # if False, the same rule was in force already, perhaps under another name


def add_constraint(
    snapshot: Snapshot, constraint: Constraint, changes: Mapping[Place, PlaceChange] | None = None
) -> tuple[Addition, Outcome]:
    """Saves a constraint in the snapshot's write transaction, and returns it with the outcome of its first check."""
    registry = load_registry(snapshot.db, snapshot.config)
    for each in registry.in_force:
        if constraint.signature in (each.constraint.signature, each.current.signature):
            return Addition(each, is_new=False), Outcome()
    name = unique_name(constraint.name, {each.constraint.name for each in registry.in_force})
    keys = {each.key for each in registry.in_force + registry.removed}
    registered, outcome = new_entry(replace(constraint, name=name), Origin.ACCEPTED, keys), Outcome()
    watches = [replace(watch, change=(changes or {}).get(watch.place)) for watch in watches_for(constraint, [])]
    if watches:  # the places are read now, since their pages may change before the next cycle
        review, watches, outcome = review_places(snapshot, registered, watches, _DUE)
        registered = replace(registered, review=review, checked_at=snapshot.now)
    return Addition(replace(registered, id=save_constraint(snapshot.db, registered, watches)), is_new=True), outcome


def constraint_from_places(
    monitor: Monitor, name: str, places: Sequence[Place], compare: Comparison | None = None
) -> Addition:
    """Adds a constraint between places, and reports at once if they disagree.

    Without `compare`, it compares whatever the places agree in now.
    """
    places = list(dict.fromkeys(places))
    if len(places) < 2:
        raise SamepageError(say("A constraint needs at least two places."))
    with monitor.store.lock("check"), monitor.store.write() as db:
        snapshot = Snapshot(db, monitor.config, monitor.now())
        try:
            for place in places:
                check_selector(place.select or "*")
            constraint = constraint_between(name, places, _pages(snapshot, [place.url for place in places]), compare)
        except ValueError as error:
            raise SamepageError(say("No constraint was made: {reason}", reason=error.args[0])) from None
        addition, outcome = add_constraint(snapshot, constraint)
        record(snapshot, outcome)
    monitor.wakeups.put(0)
    return addition


def forbid_text(monitor: Monitor, name: str, text: str) -> Addition:
    """Adds the constraint that no page says a text, and reports at once on the stored pages that do."""
    if not words(text := text.strip()):
        raise SamepageError(say("A text that must be absent needs at least one word or number."))
    name = name.strip() or translate(say("No page says “{text}”", text=text), monitor.config.language)
    with monitor.store.lock("check"):
        with monitor.store.write() as db:
            snapshot = Snapshot(db, monitor.config, monitor.now())
            addition, _ = add_constraint(snapshot, Constraint(name, Rule.ABSENT, text=text))
        if not addition.is_new:
            return addition
        with snapshot_of(monitor) as snapshot:  # this may read many pages, so it keeps no writer waiting
            review, _, outcome = review_absent(snapshot, addition.registered, _DUE)
        with monitor.store.write() as db:
            save_constraint(db, replace(addition.registered, review=review, checked_at=snapshot.now), [])
            record(Snapshot(db, monitor.config, monitor.now()), outcome)
    monitor.wakeups.put(0)
    return addition


def constraint_from_finding(monitor: Monitor, finding_id: int, who: str | None = None) -> Addition:
    """Replaces a drift or suspect with a constraint for each of its facts, and returns the first that is new.

    If the finding has been mailed, the violations that take its place are not mailed again.
    """
    with monitor.store.lock("check"), monitor.store.write() as db:
        snapshot, stored = Snapshot(db, monitor.config, monitor.now()), get_finding(db, finding_id)
        finding = stored.finding
        if finding.kind not in (Kind.DRIFT, Kind.SUSPECT):
            reason = say("Finding {id} is no drift or suspect, so it cannot become a constraint.", id=finding_id)
            raise SamepageError(reason)
        try:
            made, is_complete = constraints_of_finding(finding, _pages(snapshot, finding.urls))
        except ValueError as error:
            reason = say("Finding {id} cannot become a constraint: {reason}", id=finding_id, reason=error.args[0])
            raise SamepageError(reason) from None
        additions, outcome = [], Outcome(closed={finding.key} if is_complete else set())
        for constraint, quotes, part in made:
            changes = {
                place: PlaceChange(stored.opened_at, Quote(said.url, said.was, said.was_marks))
                for place, said in zip(constraint.places, quotes, strict=True)
                if said.was and said in part.current
            }
            addition, first_look = add_constraint(snapshot, constraint, changes)
            additions.append(addition)
            outcome.add(first_look)
        add_event(db, finding_id, snapshot.now, Happening.ACKNOWLEDGED, who)
        record(snapshot, outcome)
        if stored.news_at is None:
            keys = [each.key for each in outcome.found]
            clear_news(db, [each.id for each in load_findings(db, findings.c.key.in_(keys))])
        return max(additions, key=lambda addition: addition.is_new)


def remove_constraint(monitor: Monitor, constraint_id: int) -> str:
    """Removes an accepted constraint and returns its name. Its findings are closed, and their history stays."""
    with monitor.store.lock("check"), monitor.store.write() as db:
        found = next((each for each in load_registry(db, monitor.config).in_force if each.id == constraint_id), None)
        if not found:
            reason = say("There is no constraint {id}. List them with: samepage constraints", id=constraint_id)
            raise SamepageError(reason)
        name = found.constraint.name
        if found.is_in_config:
            reason = say("“{name}” is in the config file. Delete its [[constraint]] table there.", name=name)
            raise SamepageError(reason)
        record(Snapshot(db, monitor.config, monitor.now()), removal(found))
        return name


def _pages(snapshot: Snapshot, urls: Iterable[str]) -> dict[str, Page]:
    return {url: page for url in urls if (page := snapshot.page(url))}
