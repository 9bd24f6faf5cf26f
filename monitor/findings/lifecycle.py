"""Opens, changes and ends the stored findings as the outcome of a check demands."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from constraints.dismissals import Dismissal, same_places, silenced
from constraints.findings import Finding, Quote
from constraints.kinds import Kind, State
from constraints.overlap import ReportedPlaces
from monitor.findings.outcome import Outcome, save_learned
from monitor.findings.snapshot import Snapshot
from monitor.store.findings import (
    LIVE,
    Happening,
    StoredFinding,
    add_event,
    enter_state,
    findings,
    history,
    is_prompt,
    load_findings,
    on_other_sites,
    refile_page,
    save_finding,
    snoozes,
    stale_sites,
)
from monitor.store.history import moves_to
from monitor.store.reported import follow_pages
from monitor.store.schema import among
from monitor.store.verdicts import forget_dismissals, load_dismissals

STABLE_AFTER = timedelta(days=1)  # a finding that stayed resolved this long is no longer unstable when it returns
CERTAIN = 1.0  # the probability of a place that a person has called stale
_OPENINGS = (Happening.OPENED, Happening.RETURNED)
_FOR_OWNERS = (Happening.OPENED, Happening.GREW)


class Step(NamedTuple):
    """What an outcome does to one finding: its stored form, its new form, and the event that this makes."""

    key: str
    stored: StoredFinding | None
    finding: Finding | None  # None if it does not hold
    what: Happening | None


class Plan(NamedTuple):
    """An outcome, with the steps that it makes of the stored findings."""

    outcome: Outcome
    steps: list[Step]
    stored: dict[str, StoredFinding]  # all that it was worked out from, by key


def record(snapshot: Snapshot, outcome: Outcome) -> None:
    """Plans and saves an outcome in the snapshot's write transaction."""
    _follow_config(snapshot)
    _carry_out(snapshot, plan(snapshot, outcome))


def record_plan(snapshot: Snapshot, planned: Plan, unstable: Collection[str]) -> bool:
    """Saves a plan that was made before the snapshot's write transaction, and says whether it could.

    It cannot if one of its findings has changed since, as when a person has dismissed it or its mail has gone out.
    """
    _follow_config(snapshot)
    if is_current := _stored_around(snapshot, planned.outcome) == planned.stored:
        _carry_out(snapshot, planned, unstable)
    return is_current


def plan(snapshot: Snapshot, outcome: Outcome) -> Plan:
    """Works out the steps of an outcome, leaving out what is dismissed or is reported under a stronger kind."""
    found, stored = {finding.key: finding for finding in outcome.found}, _stored_around(snapshot, outcome)
    ended = (outcome.cleared | outcome.closed) - found.keys()
    steps = [
        Step(key, stored[key], None, _ending(stored[key], key not in outcome.closed)) for key in ended & stored.keys()
    ]
    if not found:
        return Plan(outcome, steps, stored)
    holding = {key: each.finding for key, each in stored.items() if key not in ended} | found
    moves = moves_to(snapshot.db, {url for finding in found.values() for url in finding.urls})
    coverage, dismissals = ReportedPlaces(holding.values()), _dismissals_after(snapshot.db, moves)
    for key, finding in holding.items():
        earlier = stored.get(key)
        whole = _with_verdicts(finding, earlier.finding) if earlier else finding
        if kept := narrowed(whole, set(coverage.uncovered(whole)), dismissals):
            steps.append(Step(key, earlier, kept, _happening(earlier, kept, moves)))
        else:
            corrected = bool(
                earlier and key not in outcome.closed and _rest_agrees(snapshot, earlier.finding, whole, dismissals)
            )
            steps.append(Step(key, earlier, None, _ending(earlier, corrected)))
    return Plan(outcome, steps, stored)


def revise(snapshot: Snapshot, stored: StoredFinding, finding: Finding) -> None:
    """Saves a live finding as a person's verdict has left it. A page that is newly stale is news to its owners."""
    if kept := without_dismissed(snapshot, finding):
        what = _happening(stored, kept, {})
        _save(snapshot, Step(kept.key, stored, kept, what if what in _FOR_OWNERS else None), kept, unstable=False)


def without_dismissed(snapshot: Snapshot, finding: Finding) -> Finding | None:
    """Returns the finding less the places that people have called right, or None if nothing is left of it."""
    dismissals = _dismissals_after(snapshot.db, moves_to(snapshot.db, finding.urls))
    return narrowed(finding, {*finding.stale, *finding.possible}, dismissals)


def called_stale(finding: Finding, places: Collection[Quote]) -> Finding:
    """Returns the finding with these of its places among the stale ones, and certain."""
    stale, possible, past, right = (
        tuple(quote for quote in side if quote not in places)
        for side in (finding.stale, finding.possible, finding.past, finding.right)
    )
    stale += tuple(replace(quote, probability=CERTAIN) for quote in places)
    return _recounted(finding, replace(finding, stale=stale, possible=possible, past=past, right=right))


def wake_snoozed(db: Connection, now: datetime) -> None:
    """Opens the findings whose snooze has run out."""
    for finding_id, until in snoozes(db).items():
        if until <= now:
            enter_state(db, finding_id, State.OPEN, Happening.WOKE, now, news_at=now)


def _stored_around(snapshot: Snapshot, outcome: Outcome) -> dict[str, StoredFinding]:
    """Loads the findings that an outcome names, and the live ones on the pages of those that it found."""
    if not (keys := {finding.key for finding in outcome.found} | outcome.cleared | outcome.closed):
        return {}
    nearby = snapshot.findings(urls={url for finding in outcome.found for url in finding.urls})
    return {each.finding.key: each for each in nearby + load_findings(snapshot.db, among(findings.c.key, keys))}


def _carry_out(snapshot: Snapshot, planned: Plan, unstable: Collection[str] = ()) -> None:
    """Saves a plan. A finding that may be worth a mail gets a `news_at`, from which `reports.queue` takes it up."""
    for step in planned.steps:
        if step.finding:
            _save(snapshot, step, step.finding, step.key in unstable)
        elif step.stored and step.what:
            _end(snapshot, step.stored.id, step.what)
        elif step.stored and step.stored.finding.kind is Kind.UNCHECKED and step.key in planned.outcome.cleared:
            # Dismissing one outage says nothing about the next.
            forget_dismissals(snapshot.db, step.stored.id)
    save_learned(snapshot.db, planned.outcome, snapshot.now)


def _dismissals_after(db: Connection, moves: Mapping[str, str]) -> list[Dismissal]:
    """Loads the dismissals, with the addresses that their pages have now."""
    return [dismissal.after(moves) for dismissal in load_dismissals(db)]


def _happening(stored: StoredFinding | None, finding: Finding, moves: Mapping[str, str]) -> Happening | None:
    """Returns the event that leads from the stored finding to the one that a check has now found, if any."""
    if stored is None:
        return Happening.OPENED
    if stored.state not in LIVE:
        return Happening.RETURNED
    if is_prompt(finding) and not is_prompt(stored.finding):
        return Happening.OPENED
    before, after = ({moves.get(url, url) for url in each.stale_urls} for each in (stored.finding, finding))
    if after - before:
        return Happening.GREW
    if before - after:
        return Happening.SHRANK
    said, says = ({text for quote in each.current for text in quote.marked} for each in (stored.finding, finding))
    return Happening.CHANGED if says - said else None


def _with_verdicts(finding: Finding, earlier: Finding) -> Finding:
    """Keeps stale the places that a person called stale, although the check still finds them only possible."""
    certain = [quote for quote in earlier.stale if quote.probability == CERTAIN]
    places = dict.fromkeys(same_places(finding.possible, certain))
    return called_stale(finding, places) if places else finding


def _rest_agrees(snapshot: Snapshot, earlier: Finding, finding: Finding, dismissals: list[Dismissal]) -> bool:
    """Says whether the places that were still stale were corrected, so that only those called right remain."""
    if not silenced(finding, dismissals).issuperset(finding.flagged) or silenced(earlier, dismissals):
        return False
    states = (snapshot.state(url) for url in earlier.stale_urls if not snapshot.is_exempt(url))
    return any(not state or state.version for state in states)  # a page that has gone was not corrected


def _ending(stored: StoredFinding | None, corrected: bool) -> Happening | None:
    """Returns the event by which a live finding ends: resolved if its places were corrected, and else closed."""
    if not stored or stored.state not in LIVE:
        return None
    return Happening.RESOLVED if corrected else Happening.CLOSED


def narrowed(finding: Finding, uncovered: Collection[Quote], dismissals: Iterable[Dismissal]) -> Finding | None:
    """Keeps a finding's `uncovered` places, less those that people have called right. Returns None if none is left."""
    right = silenced(finding, dismissals)
    stale, possible = (
        tuple(q for q in side if q in uncovered and q not in right) for side in (finding.stale, finding.possible)
    )
    if not (stale or possible) or (finding.stale and not stale):
        return None
    set_aside = tuple(dict.fromkeys([*finding.right, *(q for q in finding.stale + finding.possible if q in right)]))
    return _recounted(finding, replace(finding, stale=stale, possible=possible, right=set_aside))


def _recounted(before: Finding, after: Finding) -> Finding:
    """Corrects the number of pages that a summary gives, after places have joined or left."""
    summary, listed = before.summary, len(before.stale_urls)
    count = summary.values.get("count")
    if not isinstance(count, int) or not (count == listed or before.unlisted.get(before.flagged_state)):
        return after
    values = {**summary.values, "count": count - listed + len(after.stale_urls)}
    return replace(after, summary=replace(summary, values=values))


def _save(snapshot: Snapshot, step: Step, finding: Finding, unstable: bool) -> None:
    """Stores a finding that holds, with the state, the mark as news and the event that its step calls for."""
    db, stored, now = snapshot.db, step.stored, snapshot.now
    columns: dict[str, object] = {}
    if step.what in _OPENINGS:
        columns = {"state": State.OPEN, "opened_at": now, "closed_at": None, "snoozed_until": None, "news_at": now}
        if stored and stored.closed_at and now - stored.closed_at > STABLE_AFTER:
            columns["unstable"] = False
        elif stored and _keeps_returning(db, stored.id, now):
            unstable = True
    elif stored and step.what is Happening.GREW:
        # A snooze goes on, but it may not cover the new pages.
        state = State.SNOOZED if stored.state is State.SNOOZED else State.OPEN
        columns = {"state": state, "news_at": stored.news_at or now}
    if unstable:
        columns["unstable"] = True
    if stored and stored.finding == finding and not columns:
        return
    if stored and (left := stored.finding.stale_urls - finding.stale_urls):
        # A page that keeps alternating has not been corrected.
        corrected = set() if unstable or stored.unstable else left
        follow_pages(db, stored.id, moves_to(db, finding.stale_urls), corrected)
    sites = {url: site.name if (site := snapshot.site_of(url)) else None for url in finding.urls}
    finding_id = save_finding(db, stored.id if stored else None, finding, sites, **columns)
    if step.what:
        add_event(db, finding_id, now, step.what)


def _keeps_returning(db: Connection, finding_id: int, now: datetime) -> bool:
    """Says whether a finding returns for the second time in two days, as when a page alternates."""
    return any(
        event.what is Happening.RETURNED and now - event.at < 2 * STABLE_AFTER for event in history(db, finding_id)
    )


def _end(snapshot: Snapshot, finding_id: int, what: Happening) -> None:
    news_at = snapshot.now if what is Happening.RESOLVED else None
    enter_state(snapshot.db, finding_id, State.RESOLVED, what, snapshot.now, news_at=news_at)


def _follow_config(snapshot: Snapshot) -> None:
    """Closes the findings whose sites have all left the config. A site that was renamed keeps its findings."""
    db = snapshot.db
    if not (ids := on_other_sites(db, [site.name for site in snapshot.config.sites])):
        return
    for finding_id, sites in stale_sites(db, ids).items():
        kept = {url: site for url in sites if (site := snapshot.site_of(url))}
        for url, site in kept.items():
            refile_page(db, url, site.name)
        if not kept and None not in sites.values():  # a page outside all sites is still watched
            _end(snapshot, finding_id, Happening.CLOSED)
