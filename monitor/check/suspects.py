"""Looks for suspects among the claims that discovery's pass has just indexed."""

from collections.abc import Collection, Iterator
from functools import cache, partial
from itertools import groupby

from constraints.findings import ALARMS, Finding, Kind, State
from constraints.overlap import Coverage
from discovery.suspects import KEY_PREFIX
from discovery.suspects.contests import Claimant, Contest, contests
from discovery.suspects.judge import judge
from discovery.suspects.keys import Claim, claims_of
from discovery.suspects.tuning import MOST_CONTESTS, MOST_VARIANTS
from monitor import lifecycle
from monitor.app import Monitor
from monitor.check.outcome import Outcome
from monitor.snapshot import Snapshot, snapshot_of
from monitor.store.suspects import claimants, clear_pending, contested_shapes, mark_all_pending, pending_pages


def record(monitor: Monitor) -> None:
    """The caller holds the lock of discovery, so that no page is indexed meanwhile."""
    with snapshot_of(monitor) as snapshot:
        outcome = _check(snapshot)
    with monitor.store.lock("check"), monitor.store.write() as db:
        lifecycle.record(Snapshot(db, monitor.config, monitor.now()), outcome)


def _check(snapshot: Snapshot) -> Outcome:
    if not snapshot.config.discovery.enabled:
        return Outcome(closed=set(_live(snapshot)), writes=[mark_all_pending])  # so that they return with it
    pending = pending_pages(snapshot.db)
    shapes = contested_shapes(snapshot.db, MOST_VARIANTS * len(snapshot.config.sites))
    live = _live(snapshot)
    touched = _live(snapshot, pending.values())
    again = {key: shape for key, shape in live.items() if key in touched or shape in shapes}
    open_shapes = set(again.values())
    ranked = sorted(_contests(snapshot, shapes | open_shapes), key=lambda c: (c.shape not in open_shapes, -c.odds))
    found = _undecided(snapshot, list(_judged(snapshot, ranked[: MOST_CONTESTS + len(again)])))
    return Outcome(found, cleared=set(again), writes=[partial(clear_pending, page_ids=list(pending))])


def _live(snapshot: Snapshot, urls: Collection[str] | None = None) -> dict[str, int]:
    """The shape of each by its key. Weak drifts are suspects too, but not this check's."""
    found = (stored.finding for stored in snapshot.findings(Kind.SUSPECT, urls=urls))
    return {finding.key: finding.memo["shape"] for finding in found if finding.key.startswith(KEY_PREFIX)}


def _contests(snapshot: Snapshot, shapes: set[int]) -> Iterator[Contest]:
    sites = {site.name: site for site in snapshot.config.sites}
    authorities = {name for name, site in sites.items() if site.authority}
    for shape, rows in groupby(claimants(snapshot.db, shapes), lambda row: row[0]):
        current = (
            Claimant(v, url, site) for _, v, url, site in rows if site in sites and not sites[site].archives(url)
        )
        yield from contests(shape, current, authorities)


def _judged(snapshot: Snapshot, ranked: list[Contest]) -> Iterator[Finding]:
    def claim_on(shape: int, url: str) -> Claim | None:
        page = snapshot.page(url)
        return claims_of(page).get(shape) if page else None

    for contest in sorted(ranked, key=lambda contest: contest.usual[0]):
        if finding := judge(contest, cache(partial(claim_on, contest.shape))):
            yield finding


def _undecided(snapshot: Snapshot, found: list[Finding]) -> list[Finding]:
    """Without those whose difference someone has dismissed as a drift or a violation."""
    urls = {url for finding in found for url in finding.urls}
    dismissed = Coverage(stored.finding for stored in snapshot.findings(*ALARMS, urls=urls, states=[State.DISMISSED]))
    return [finding for finding in found if dismissed.uncovered(finding)]
