"""What the audits share that read page by page: which pages count, what they were, and findings that span them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from constraints.findings import Finding, Quote, joined, quote_statement
from constraints.kinds import State
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.audits import audited_versions
from monitor.store.findings import LIVE, findings, load_findings, matching
from monitor.store.pages import PageState
from monitor.store.schema import among
from pages.statements import Statement


def watched(snapshot: Snapshot, urls: Iterable[str]) -> Iterator[PageState]:
    """Yields those of the pages that may be reported: they are still at these addresses, and are no archive."""
    for url in sorted(set(urls)):
        state = snapshot.state(url)
        if snapshot.stopping.is_set():
            return
        if state and state.url == url and state.version and not snapshot.is_exempt(url):
            yield state


def quote_of(snapshot: Snapshot, statement: Statement) -> Quote:
    page = snapshot.page(statement.url)
    assert page  # its statements are only given while its present version is the indexed one
    return quote_statement(statement, page)


def former_versions(snapshot: Snapshot) -> dict[str, int]:
    """Gives the version that was last audited of each changed page that has one."""
    versions = audited_versions(snapshot.db, (state.id for state in snapshot.changes))
    return {state.url: versions[state.id] for state in snapshot.changes if state.id in versions}


def merged(snapshot: Snapshot, prefix: str, read: Collection[str], found: Iterable[Finding]) -> Outcome:
    """Joins what was found on the pages that were `read` with the places that the same findings have elsewhere.

    A fault in a template is then one finding, and an edit of one page does not make the others be read again.
    """
    parts: dict[str, list[Finding]] = defaultdict(list)
    for finding in found:
        parts[finding.key].append(finding)
    states = (*LIVE, State.DISMISSED)
    known = load_findings(snapshot.db, *matching(states=states), among(findings.c.key, parts))
    known += load_findings(snapshot.db, *matching(urls=read), findings.c.key.startswith(prefix))
    stored = {each.finding.key: each.finding for each in known}
    outcome = Outcome(cleared=set(stored))
    for key in sorted(parts.keys() | stored.keys()):
        old = stored.get(key)
        places = [quote for quote in (old.stale + old.right if old else ()) if quote.url not in read]
        if places := places + [quote for part in parts[key] for quote in part.stale]:
            model = max(parts[key], key=lambda part: (bool(part.memo), part.weight), default=None) or stored[key]
            outcome.found.append(_with_places(replace(model, memo=old.memo) if old else model, places))
    return outcome


def _with_places(finding: Finding, places: list[Quote]) -> Finding:
    summary = finding.summary
    if summary.plural:
        summary = replace(summary, values={**summary.values, "count": len({quote.url for quote in places})})
    return replace(finding, summary=summary, stale=joined(sorted(places, key=lambda quote: quote.url)), right=())
