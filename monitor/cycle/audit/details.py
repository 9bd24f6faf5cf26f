"""Compares the postal addresses and job titles on the changed pages with those that other pages give the same names."""

from collections import defaultdict
from functools import partial

from discovery.audit.details import KEY_PREFIX, Detail, detail_finding, details_of, key_of
from monitor.cycle.audit.pagewise import quote_of, watched
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.audits import live_keys
from monitor.store.findings import findings, load_findings, matching
from monitor.store.schema import among

MOST_READ = 30  # other pages for one name; one that is on more is in a template, and these show what that says


def check(snapshot: Snapshot) -> Outcome:
    by_key: dict[str, list[Detail]] = defaultdict(list)
    read: set[str] = set()

    def take(urls: set[str]) -> None:
        for state in watched(snapshot, urls - read):
            for detail in details_of(page) if (page := snapshot.page(state.url)) else ():
                by_key[key_of(detail.topic)].append(detail)
        read.update(urls)

    take(set(snapshot.changed_urls))
    keys = by_key.keys() | live_keys(snapshot.db, KEY_PREFIX, snapshot.changed_urls)
    live = load_findings(snapshot.db, *matching(), among(findings.c.key, keys))
    take({url for stored in live for url in stored.finding.urls})
    take({url for key in keys for detail in by_key[key][:1] for url in snapshot.search(detail.query, MOST_READ)})
    found = (detail_finding(sorted(by_key[key], key=_place), partial(quote_of, snapshot)) for key in sorted(keys))
    return Outcome(list(filter(None, found)), cleared=keys)


def _place(detail: Detail) -> tuple[str, int]:
    return detail.statement.url, detail.statement.start
