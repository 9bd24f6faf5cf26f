"""The life of a finding: what an outcome does to the stored ones."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import Connection

from constraints.dismissals import undismissed
from constraints.findings import ALARMS, Finding, Kind, Quote, State
from constraints.overlap import Coverage
from monitor.check.outcome import Outcome
from monitor.snapshot import Snapshot
from monitor.store.dismissals import forget_dismissals, load_dismissals
from monitor.store.findings import (
    LIVE,
    Happening,
    StoredFinding,
    add_event,
    findings,
    load_findings,
    on_other_sites,
    refile_page,
    save_finding,
    snoozes,
    stale_sites,
    update_finding,
)
from monitor.store.schema import among
from monitor.store.told import forget_pages

STABLE_AFTER = timedelta(days=1)  # a finding that stayed resolved this long is no longer unstable when it returns
_OPENINGS = (Happening.OPENED, Happening.RETURNED)


@dataclass(frozen=True, slots=True)
class Step:
    """One finding, before and after a check."""

    key: str
    stored: StoredFinding | None
    finding: Finding | None  # None if it does not hold
    what: Happening | None


def happening(stored: StoredFinding | None, finding: Finding | None) -> Happening | None:
    """What it means for the stored finding that a check now finds this."""
    if finding is None:
        return Happening.RESOLVED if stored and stored.state in LIVE else None
    if stored is None:
        return Happening.OPENED
    if stored.state not in LIVE:
        return Happening.RETURNED
    if finding.kind in ALARMS and stored.finding.kind not in ALARMS:
        return Happening.OPENED
    if finding.stale_urls - stored.finding.stale_urls:
        return Happening.GREW
    if stored.finding.stale_urls - finding.stale_urls:
        return Happening.SHRANK
    said, says = ({text for quote in each.current for text in quote.marked} for each in (stored.finding, finding))
    return Happening.CHANGED if says - said else None


def plan(snapshot: Snapshot, outcome: Outcome) -> list[Step]:
    """The steps that an outcome calls for, without what is dismissed or reported under a stronger kind."""
    found = {finding.key: finding for finding in outcome.found}
    ended = (outcome.cleared | outcome.closed) - found.keys()
    if not found and not ended:
        return []
    known = load_findings(snapshot.db, among(findings.c.key, [*found, *ended]))
    urls = {url for finding in found.values() for url in finding.urls}
    nearby = [each for each in snapshot.findings(urls=urls) if each.finding.key not in ended]
    stored = {each.finding.key: each for each in known + nearby}
    holding = {each.finding.key: each.finding for each in nearby} | found
    coverage, dismissals = Coverage(holding.values()), load_dismissals(snapshot.db)

    steps = []
    for key, finding in holding.items():
        kept = _narrowed(finding, coverage.uncovered(finding))
        kept = kept and _narrowed(kept, undismissed(kept, dismissals))
        steps.append(_step(key, stored.get(key), kept, corrected=False))
    steps += [_step(key, stored[key], None, corrected=key not in outcome.closed) for key in ended & stored.keys()]
    return steps


def record(snapshot: Snapshot, db: Connection, outcome: Outcome, unstable: Collection[str] = ()) -> None:
    """Saves an outcome. It is planned again in this transaction, as someone may have just handled a finding."""
    snapshot = Snapshot(db, snapshot.config, snapshot.now)
    _follow_config(snapshot)
    for step in plan(snapshot, outcome):
        if step.finding:
            _save(snapshot, step, step.finding, step.key in unstable)
        elif step.stored and step.what:
            _end(db, step.stored.id, snapshot.now, step.what)
        elif step.stored and step.stored.finding.kind is Kind.UNCHECKED and step.key in outcome.cleared:
            # Dismissing one outage says nothing about the next.
            forget_dismissals(db, step.stored.id)
    for write in outcome.writes:
        write(db)


def _end(db: Connection, finding_id: int, now: datetime, what: Happening) -> None:
    news_at = now if what is Happening.RESOLVED else None
    update_finding(db, finding_id, state=State.RESOLVED, closed_at=now, snoozed_until=None, news_at=news_at)
    add_event(db, finding_id, now, what)


def wake_snoozed(db: Connection, now: datetime) -> None:
    for finding_id, until in snoozes(db).items():
        if until <= now:
            update_finding(db, finding_id, state=State.OPEN, snoozed_until=None, news_at=now)
            add_event(db, finding_id, now, Happening.WOKE)


def _step(key: str, stored: StoredFinding | None, finding: Finding | None, corrected: bool) -> Step:
    what = happening(stored, finding)
    return Step(key, stored, finding, Happening.CLOSED if what is Happening.RESOLVED and not corrected else what)


def _narrowed(finding: Finding, stale: tuple[Quote, ...]) -> Finding | None:
    if len(stale) == len(finding.stale):
        return finding if stale else None
    summary = finding.summary
    if summary.values.get("count") == len(finding.stale_urls):
        summary = replace(summary, values={**summary.values, "count": len({quote.url for quote in stale})})
    return replace(finding, stale=stale, summary=summary) if stale else None


def _save(snapshot: Snapshot, step: Step, finding: Finding, unstable: bool) -> None:
    stored, now = step.stored, snapshot.now
    columns: dict[str, object] = {}
    if step.what in _OPENINGS:
        columns = {"state": State.OPEN, "opened_at": now, "closed_at": None, "snoozed_until": None, "news_at": now}
        if stored and stored.closed_at and now - stored.closed_at > STABLE_AFTER:
            columns["unstable"] = False
    elif stored and step.what is Happening.GREW and stored.state is not State.SNOOZED:
        columns = {"state": State.OPEN, "news_at": stored.news_at or now}
    if unstable:
        columns["unstable"] = True
    if stored and stored.finding == finding and not columns:
        return
    if stored and not (unstable or stored.unstable) and (corrected := stored.finding.stale_urls - finding.stale_urls):
        forget_pages(snapshot.db, stored.id, corrected)
    sites = {url: site.name if (site := snapshot.site_of(url)) else None for url in finding.urls}
    finding_id = save_finding(snapshot.db, stored.id if stored else None, finding, sites, **columns)
    if step.what:
        add_event(snapshot.db, finding_id, now, step.what)


def _follow_config(snapshot: Snapshot) -> None:
    """A finding closes when all its sites have left the config. A site that was only renamed keeps its findings."""
    db = snapshot.db
    if not (ids := on_other_sites(db, [site.name for site in snapshot.config.sites])):
        return
    for finding_id, sites in stale_sites(db, ids).items():
        kept = {url: site for url in sites if (site := snapshot.site_of(url))}
        for url, site in kept.items():
            refile_page(db, url, site.name)
        if not kept and None not in sites.values():  # a page outside all sites is still watched
            _end(db, finding_id, snapshot.now, Happening.CLOSED)
