"""Checks one absent constraint against the stored pages."""

from constraints.checks.absent import mentions, presence
from constraints.findings import Quote
from constraints.kinds import Kind, State
from monitor.check.outcome import Outcome
from monitor.constraints.review import Result
from monitor.snapshot import Snapshot
from monitor.store.constraints import Registered, Review, Standing
from monitor.store.findings import LIVE, findings, load_findings, matching
from pages.phrases import Phrase


def review_absent(snapshot: Snapshot, registered: Registered, settings: str) -> Result:
    """At first it reads every page that the index names, and afterwards only those of them that changed."""
    key, phrase = registered.violation_key, Phrase(registered.constraint.text or "")
    urls = set(snapshot.search(phrase.query))
    stale: list[Quote] = []
    if registered.review.stands_under(settings):
        stale = [place for place in _reported(snapshot, key) if place.url not in snapshot.changed_urls]
        urls &= snapshot.changed_urls
    for url in sorted(urls):
        site = snapshot.site_of(url)
        if site and not site.archives(url) and (page := snapshot.page(url)):
            stale += mentions(phrase, page)
    stale.sort(key=lambda place: place.url)
    outcome = Outcome([presence(key, registered.constraint, stale)]) if stale else Outcome(cleared={key})
    return Result(Review(Standing.VIOLATED if stale else Standing.HOLDS, settings=settings), [], outcome)


def _reported(snapshot: Snapshot, key: str) -> tuple[Quote, ...]:
    conditions = matching([Kind.VIOLATION], (*LIVE, State.DISMISSED))
    stored = load_findings(snapshot.db, findings.c.key == key, *conditions)
    return stored[0].finding.stale if stored else ()
