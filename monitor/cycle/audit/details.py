"""Compares the postal addresses and job titles on the changed pages with those that other pages give the same names."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from discovery.audit.contradictions import MOST_PLACES
from discovery.audit.details import KEY_PREFIX, Detail, detail_finding, details_of
from discovery.audit.keys import AuditKey, detail_key, details_key, topic_key
from monitor.cycle.audit.contradictions import page_standing
from monitor.cycle.audit.pagewise import PagesByKey, parsing, quote_of, watched
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.audits import live_keys, search_without
from monitor.store.findings import findings, load_findings, matching
from monitor.store.schema import among

MOST_DISSENTERS = 10  # pages that are read to learn what else is said of a name; a few may be archives


def check(snapshot: Snapshot) -> Outcome:
    """Looks at each topic that the changed pages speak of. Of pages with the same details, it reads only one."""
    details, changed = _Details(snapshot), PagesByKey(snapshot, snapshot.changes)
    alike = set[str]()
    for url in sorted(changed.having(AuditKey.DETAILS)):
        if url not in alike and (own := details.read([url])):
            alike |= changed.having(details_key(own))
    topics = details.by_topic.keys() | live_keys(snapshot.db, KEY_PREFIX, snapshot.changed_urls)
    for stored in load_findings(snapshot.db, *matching(), among(findings.c.key, topics)):
        details.read(stored.finding.urls)
    word = partial(detail_finding, standing_of=partial(page_standing, snapshot), quote=partial(quote_of, snapshot))
    return Outcome(list(filter(None, map(word, map(details.on, sorted(topics))))), cleared=topics)


class _Details:
    """Gathers details by their topics, and reads each page once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.by_topic: dict[str, list[Detail]] = defaultdict(list)
        self._snapshot = snapshot
        self._read = set[str]()

    def read(self, urls: Iterable[str]) -> list[Detail]:
        """Gives the details of those of the pages that were not read before."""
        found = list[Detail]()
        for state in watched(self._snapshot, set(urls) - self._read):
            self._read.add(state.url)
            with parsing(self._snapshot) as parse:
                found += details_of(parse(state))
        for detail in found:
            self.by_topic[detail.topic].append(detail)
        return found

    def on(self, topic: str) -> list[Detail]:
        """Gives what the sites say on a topic. The pages that agree are read only if there are just two sides."""
        while len(sides := {detail_key(each) for each in self.by_topic[topic]}) <= 2:
            if not self.read(search_without(self._snapshot.db, topic_key(topic), sides, MOST_DISSENTERS)):
                break
        for side in sides if len(sides) == 2 else ():
            self.read(self._snapshot.search((frozenset({side}),), MOST_PLACES))
        return sorted(self.by_topic[topic], key=lambda each: (each.statement.url, each.statement.start))
