"""Adds and removes the constraints that are kept in the database, not in the config."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from constraints.checks.choose import constraint_between
from constraints.checks.from_finding import constraint_of_finding
from constraints.checks.witness import Change
from constraints.constraint import Comparison, Constraint, Rule
from constraints.findings import Kind, Quote
from monitor.app import Monitor
from monitor.check.outcome import Outcome
from monitor.constraints.registry import load_registry, new_entry, removal, unique_name
from monitor.constraints.review import review_places, watches_for
from monitor.errors import SamepageError
from monitor.lifecycle import record
from monitor.snapshot import Snapshot
from monitor.store.constraints import Origin, save_constraint
from monitor.store.findings import Happening, add_event, clear_news, findings, get_finding, load_findings
from pages.markup.tree import check_selector
from pages.page import Page
from pages.places import Place
from pages.words import words


def add_constraint(snapshot: Snapshot, constraint: Constraint) -> int:
    """In a write transaction. Gives its id, or that of the same rule if there is one. The next cycle reports on it."""
    return _add(snapshot, constraint)[0]


def constraint_from_places(
    monitor: Monitor, name: str, places: Sequence[Place], compare: Comparison | None = None
) -> int:
    """Without a comparison, it is the one that the places agree in."""
    places = list(dict.fromkeys(places))
    if len(places) < 2:
        raise SamepageError("A constraint needs at least two places.")
    with monitor.store.write() as db:
        snapshot = Snapshot(db, monitor.config, monitor.now())
        try:
            for place in places:
                check_selector(place.select or "*")
            constraint = constraint_between(name, places, _pages(snapshot, [place.url for place in places]), compare)
        except ValueError as error:
            raise SamepageError(f"No constraint was made: {error}.") from None
        return add_constraint(snapshot, constraint)


def forbid_text(monitor: Monitor, name: str, text: str) -> int:
    if not words(text):
        raise SamepageError("A text that must be absent needs at least one word or number.")
    constraint = Constraint(name.strip() or f"No page says “{text.strip()}”", Rule.ABSENT, text=text.strip())
    with monitor.store.write() as db:
        return add_constraint(Snapshot(db, monitor.config, monitor.now()), constraint)


def constraint_from_finding(monitor: Monitor, finding_id: int, who: str | None = None) -> int:
    """The drift or suspect gives way to the constraint's violation, which is not mailed as if it were another."""
    with monitor.store.lock("check"), monitor.store.write() as db:
        snapshot, stored = Snapshot(db, monitor.config, monitor.now()), get_finding(db, finding_id)
        finding = stored.finding
        if finding.kind not in (Kind.DRIFT, Kind.SUSPECT):
            raise SamepageError(f"Finding {finding_id} is no drift or suspect, so it cannot become a constraint.")
        try:
            constraint, quotes = constraint_of_finding(finding, _pages(snapshot, finding.urls))
        except ValueError as error:
            raise SamepageError(f"Finding {finding_id} cannot become a constraint: {error}.") from None
        changes = {
            place: Change(stored.opened_at, Quote(said.url, said.was, said.was_marks))
            for place, said in zip(constraint.places, quotes, strict=True)
            if said.was and said in finding.current
        }
        constraint_id, outcome = _add(snapshot, constraint, changes)
        if set(finding.stale) <= set(quotes):
            outcome.closed.add(finding.key)
        add_event(db, finding_id, snapshot.now, Happening.ACKNOWLEDGED, who)
        record(snapshot, outcome)
        if stored.news_at is None:
            keys = [each.key for each in outcome.found]
            clear_news(db, [each.id for each in load_findings(db, findings.c.key.in_(keys))])
        return constraint_id


def remove_constraint(monitor: Monitor, constraint_id: int) -> str:
    """Gives its name. Its findings are closed, and their history stays."""
    with monitor.store.lock("check"), monitor.store.write() as db:
        found = next((each for each in load_registry(db, monitor.config).in_force if each.id == constraint_id), None)
        if not found:
            raise SamepageError(f"There is no constraint {constraint_id}. List them with: samepage constraints")
        name = found.constraint.name
        if found.is_in_config:
            raise SamepageError(f"“{name}” is in the config file. Delete its [[constraint]] table there.")
        record(Snapshot(db, monitor.config, monitor.now()), removal(found))
        return name


def _add(snapshot: Snapshot, constraint: Constraint, changes: dict[Place, Change] | None = None) -> tuple[int, Outcome]:
    registry = load_registry(snapshot.db, snapshot.config)
    for each in registry.in_force:
        if each.id and constraint.signature in (each.constraint.signature, each.current.signature):
            return each.id, Outcome()
    name = unique_name(constraint.name, {each.constraint.name for each in registry.in_force})
    keys = {each.key for each in registry.in_force + registry.removed}
    registered = new_entry(replace(constraint, name=name), Origin.ACCEPTED, keys)
    if constraint.kind is Rule.ABSENT:
        return save_constraint(snapshot.db, registered, []), Outcome()
    # The looks are taken now, since the pages may change before the next cycle. No settings match "", so it is due.
    watches = [replace(watch, change=(changes or {}).get(watch.place)) for watch in watches_for(constraint, [])]
    review, watches, outcome = review_places(snapshot, registered, watches, settings="")
    return save_constraint(snapshot.db, replace(registered, review=review, checked_at=snapshot.now), watches), outcome


def _pages(snapshot: Snapshot, urls: Iterable[str]) -> dict[str, Page]:
    return {url: page for url in urls if (page := snapshot.page(url))}
