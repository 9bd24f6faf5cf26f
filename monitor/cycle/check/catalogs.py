"""Checks the catalogs that are new or edited, or that have a page which changed."""

from constraints.kinds import Kind
from monitor.cycle.catalogs.lists import settings_of
from monitor.cycle.catalogs.review import CatalogReview
from monitor.cycle.catalogs.tracked import all_catalogs
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.catalogs import CatalogState, catalog_states, watched_pages


def check(snapshot: Snapshot) -> Outcome:
    outcome, states = Outcome(), catalog_states(snapshot.db)
    for catalog in all_catalogs(snapshot.db, snapshot.config):
        state, settings = states.pop(catalog.name, None), settings_of(snapshot, catalog)
        changed = watched_pages(snapshot.db, catalog.name, changed_only=True)
        if state and state.settings == settings and not changed:
            continue

        review = CatalogReview(snapshot, catalog, outcome)
        if not state or state.settings != settings:
            review.read_lists(CatalogState(settings, complete=False), None)
        elif any(changed.values()):
            review.read_lists(state, changed)
        else:
            review.read_details(changed)
    for name in states:
        outcome.add(_removal(snapshot, name))
    return outcome


def _removal(snapshot: Snapshot, name: str) -> Outcome:
    findings = (stored.finding for stored in snapshot.findings(Kind.MISMATCH, Kind.UNCHECKED))
    closed = {finding.key for finding in findings if finding.memo.get("catalog") == name}
    return Outcome(closed=closed, removed_catalogs={name})
