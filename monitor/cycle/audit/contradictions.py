"""Looks for statements that contradict those of the changed pages."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from functools import partial

from constraints.findings import Finding
from constraints.kinds import ALARMS, Kind, State
from constraints.overlap import ReportedPlaces
from discovery.audit.contradictions import KEY_PREFIX, Contradictions, PageStanding, as_finding
from discovery.audit.rivals import can_contradict
from monitor.cycle.audit.pagewise import quote_of
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.index import statements_placed_on
from monitor.store.pages import last_modified


def check(snapshot: Snapshot) -> Outcome:
    search, seen = Contradictions(snapshot, snapshot.is_exempt, snapshot.opinions.on_pair), set[int]()
    for state in snapshot.changes:
        if state.version and not snapshot.stopping.is_set():
            _examine(snapshot, search, state.url, seen)
    # A finding is made anew from all its places, and not only from those on the pages that changed.
    touched = _live(snapshot, snapshot.changed_urls)
    again = touched | {key: finding for key, finding in _live(snapshot).items() if key in search.found}
    for finding in again.values():
        for _, quote in finding.places:
            _examine(snapshot, search, quote.url, seen, quote.marked)
    standing_of, quoted = partial(page_standing, snapshot), partial(quote_of, snapshot)
    found = [as_finding(key, each, standing_of, quoted) for key, each in sorted(search.found.items())]
    return Outcome(_undecided(snapshot, _continued(snapshot, found)), cleared=set(again))


def _examine(
    snapshot: Snapshot, search: Contradictions, url: str, seen: set[int], only: list[str] | None = None
) -> None:
    """Examines all the statements of a page that have not been `seen`, or `only` those of some values."""
    if not (state := snapshot.state(url)) or state.version != state.indexed_version or snapshot.is_exempt(state.url):
        return
    for position, number, value, keys in statements_placed_on(snapshot.db, state.id):
        if number in seen or not (rival_ids := search.rivals.ids(value, keys.split())):
            continue
        statement = snapshot.statements_on(state.url).rows[position].statement
        if only is None or statement.part in only or statement.href in only:
            seen.add(number)
            if can_contradict(statement):
                search.examine(number, statement, rival_ids)


def _live(snapshot: Snapshot, urls: Iterable[str] | None = None) -> dict[str, Finding]:
    """By their keys. Weak drifts are suspects too, but not this audit's."""
    found = (stored.finding for stored in snapshot.findings(Kind.SUSPECT, urls=None if urls is None else set(urls)))
    return {finding.key: finding for finding in found if finding.key.startswith(KEY_PREFIX)}


def _continued(snapshot: Snapshot, found: list[Finding]) -> list[Finding]:
    """A place that is still at odds, though now with another value, keeps its finding and what people did about it."""
    earlier, keys = _live(snapshot, {url for finding in found for url in finding.urls}), {each.key for each in found}
    by_place = {place: key for key, finding in earlier.items() if key not in keys for place in _at_issue(finding)}
    continued = []
    for finding in found:
        former = {by_place.get(place, finding.key) for place in _at_issue(finding) if finding.key not in earlier}
        keys.add(key := min(former - keys, default=finding.key))
        continued.append(replace(finding, key=key))
    return continued


def _at_issue(finding: Finding) -> set[tuple[str, str, str]]:
    return {(quote.url, quote.text, text) for quote in finding.stale for text in quote.marked}


def page_standing(snapshot: Snapshot, url: str) -> PageStanding:
    site, modified = snapshot.site_of(url), None
    with suppress(ValueError):
        modified = parsedate_to_datetime(last_modified(snapshot.db, url) or "")
    return PageStanding(bool(site and site.authority), modified)


def _undecided(snapshot: Snapshot, found: list[Finding]) -> list[Finding]:
    """Without those whose difference someone has dismissed as a drift or a violation."""
    urls = {url for finding in found for url in finding.urls}
    dismissed = ReportedPlaces(
        stored.finding for stored in snapshot.findings(*ALARMS, urls=urls, states=[State.DISMISSED])
    )
    return [finding for finding in found if dismissed.uncovered(finding)]
