"""Chooses, from the index alone, the pages to read for an edit: few, however many have its old text."""

from collections.abc import Iterable

from constraints.drift.judge import Verdict
from constraints.drift.keys import keys
from constraints.drift.ledger import Lead
from constraints.drift.tuning import RARE
from monitor.check.drift.tuning import MOST_NARROWED, SAMPLE, WORTH_READING
from monitor.snapshot import Snapshot
from pages.edits.edit import Edit
from pages.keys import Query


class Sample:
    """The pages that have a lead's old text or, where those are too many, the ones that have more of its keys."""

    def __init__(self, snapshot: Snapshot, lead: Lead) -> None:
        self._snapshot, self._editors, self.case = snapshot, lead.pages, lead.case
        self._is_rare = lead.case.rarity >= RARE
        self._full: dict[Query, list[str]] = {}  # the first pages of the queries that have more
        self.is_narrowed = False
        self.urls: set[str] = set()
        old, narrowings = keys(lead.case.edit)
        for query in old:
            self._look_up(query, narrowings)

    def rest(self, verdicts: Iterable[Verdict]) -> set[str]:
        """All pages of the queries whose first ones proved stale, without those that made the edit."""
        stale = {verdict.quote.url for verdict in verdicts if verdict.sure}
        worth = (query for query, urls in self._full.items() if len(stale.intersection(urls)) >= WORTH_READING)
        return {url for query in worth for url in self._snapshot.search(query)} - self._editors

    def _look_up(self, query: Query, narrowings: tuple[Query, ...]) -> None:
        urls = self._first_pages(query)
        if len(urls) < SAMPLE or not narrowings:
            self._take(query, urls)
            return
        self.is_narrowed = True
        self._narrow([query + narrowing for narrowing in narrowings])
        if self._is_rare:
            self._full[query] = urls
            if not self.case.is_common_value:  # a name, number or file may be stale with no other word in common
                self.urls.update(urls)

    def _narrow(self, queries: list[Query]) -> None:
        """Takes the copies, and then the other queries from the narrowest, while there is room."""
        copies, *topics = ((query, self._first_pages(query)) for query in queries)
        telling = [(query, urls) for query, urls in topics if self._is_rare or len(urls) < SAMPLE]
        taken: set[str] = set()
        for query, urls in (copies, *sorted(telling, key=lambda each: len(each[1]))):
            if len(taken) < MOST_NARROWED:
                self._take(query, urls)
                taken.update(urls)

    def _take(self, query: Query, urls: list[str]) -> None:
        self.urls.update(urls)
        if len(urls) >= SAMPLE:
            self._full[query] = urls

    def _first_pages(self, query: Query) -> list[str]:
        """Many pages that made the same edit must not hide the one that did not."""
        skipped = self._editors if len(self._editors) >= SAMPLE // 2 else ()
        urls = self._snapshot.search(query, SAMPLE + len(skipped))
        return [url for url in urls if url not in skipped][:SAMPLE]


def changed_pages_with(snapshot: Snapshot, edit: Edit, since: int) -> set[str]:
    """The changed pages that may state what an earlier edit replaced. `since` is their earliest version, if any."""
    old, narrowings = keys(edit)
    found: set[str] = set()
    for query in old if since else ():
        urls = snapshot.search(query, since=since)
        if len(urls) >= SAMPLE and narrowings:
            urls = [url for narrowing in narrowings for url in snapshot.search(query + narrowing, since=since)]
        found.update(urls)
    return found & snapshot.changed_urls
