"""Chooses and reads the pages that a check of the audit needs, and joins the findings that span several of them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from constraints.findings import Finding, Quote, joined, quote_statement
from constraints.kinds import State
from discovery.audit.keys import AuditKey
from monitor.cycle.crawl.folder import file_addresses
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.audits import audited_versions, versions_with
from monitor.store.findings import LIVE, findings, load_findings, matching
from monitor.store.pages import PageState
from monitor.store.schema import among
from pages.page import Page
from pages.statements import Statement


class PagesByKey:
    """Picks from some pages those that the index has under a key, at a cost that does not grow with the site."""

    def __init__(self, snapshot: Snapshot, states: Iterable[PageState]) -> None:
        self._db = snapshot.db
        self._urls = {state.version: state.url for state in states if state.version}
        self._range = min(self._urls, default=0), max(self._urls, default=0)

    def having(self, key: str) -> set[str]:
        return set(filter(None, map(self._urls.get, versions_with(self._db, key, *self._range))))


def changed_with(snapshot: Snapshot, trait: AuditKey) -> set[str]:
    """Gives the addresses of the changed pages that have a trait."""
    return PagesByKey(snapshot, snapshot.changes).having(trait)


@contextmanager
def parsing(snapshot: Snapshot) -> Iterator[Callable[[PageState], Page]]:
    """Gives a function that parses pages, each once, and frees them at the end of the block.

    The snapshot leaves its own pages to the garbage collector, which is too late for a check that reads thousands.
    """
    parsed: dict[str, Page] = {}

    def parse(state: PageState) -> Page:
        assert state.version
        if state.url not in parsed:
            parsed[state.url] = Page(snapshot.document(state, state.version))
        return parsed[state.url]

    try:
        yield parse
    finally:
        for page in parsed.values():
            page.discard()


def page_at(snapshot: Snapshot, url: str) -> PageState | None:
    """Finds the page at an address. In a folder, pages are stored under the names of their files."""
    states = map(snapshot.state, dict.fromkeys((url, *file_addresses(url))))
    return next((state for state in states if state and state.version), None)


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
