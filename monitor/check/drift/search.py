"""Finds, through the index, the pages that still state what edits replaced."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from constraints.drift.candidate import Candidate
from constraints.drift.case import Case, is_field, rivals_of
from constraints.drift.judge import Verdict, judge
from constraints.drift.keys import keys, peer_queries
from constraints.drift.ledger import Lead
from constraints.drift.past import year_of
from constraints.drift.tuning import RARE
from monitor.check.drift.tuning import MOST_NARROWED, PEERS, SAMPLE, WORTH_READING
from monitor.snapshot import Snapshot
from pages.edits.edit import Change, Edit
from pages.keys import Query

Samples = dict[Query, list[str]]


class Search:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._recent: dict[str, Candidate] = {}

    def candidate(self, url: str) -> Candidate | None:
        if not (page := self._snapshot.page(url)):
            return None
        known = self._recent.pop(url, None)
        self._recent[url] = known if known and known.page is page else Candidate(page)
        if len(self._recent) > 2 * SAMPLE:
            del self._recent[next(iter(self._recent))]
        return self._recent[url]

    def stale_places(self, leads: Sequence[Lead]) -> list[list[Verdict]]:
        """For each lead. A first reading, of a sample, leaves out what can only count against; most edits end there."""
        samples = [self._samples(lead) for lead in leads]
        cases = [lead.case for lead in leads]
        first = self.read([(case, _pages_in(sample)) for case, sample in zip(cases, samples, strict=True)])
        hits = [{verdict.quote.url for verdict in verdicts} for verdicts in first]
        cases = [self.full_case(case) if urls else case for case, urls in zip(cases, hits, strict=True)]
        second = self.read(list(zip(cases, hits, strict=True)))
        rest = [self._rest(*each) for each in zip(leads, samples, second, strict=True)]
        third = self.read(list(zip(cases, rest, strict=True)))
        return [found + more for found, more in zip(second, third, strict=True)]

    def among(self, edit: Edit, urls: Collection[str]) -> set[str]:
        """Those of these pages that may state what the edit replaced."""
        if not urls:
            return set()
        old, narrowings = keys(edit)
        queries = [
            narrowed
            for query in old
            for narrowed in (
                [query + each for each in narrowings] if narrowings and self._is_common(query) else [query]
            )
        ]
        return {url for query in queries for url in self._snapshot.search(query) if url in urls}

    def full_case(self, case: Case) -> Case:
        edit = case.edit
        if not (source := self.candidate(edit.url)):
            return case
        queries = peer_queries(edit) if edit.change in (Change.VALUE, Change.WORDS) else []
        urls = dict.fromkeys(url for query in queries for url in self._snapshot.search(query, PEERS))
        peers = filter(None, (self.candidate(url) for url in urls if url != edit.url))
        return replace(
            case,
            rivals=rivals_of(edit, source),
            is_field=is_field(edit, peers),
            year=year_of(edit, source.page, self._snapshot.now.year),
        )

    def read(self, tasks: Sequence[tuple[Case, Collection[str]]]) -> list[list[Verdict]]:
        """Judges each case on its pages. Each page is parsed once, however many cases ask for it."""
        asked = defaultdict(list)
        for number, (_, urls) in enumerate(tasks):
            for url in urls:
                asked[url].append(number)
        found: list[list[Verdict]] = [[] for _ in tasks]
        for url in sorted(asked):
            if not self.is_exempt(url) and (candidate := self.candidate(url)):
                # A page that answers 404 keeps its place in a finding for a day, but is given no new one.
                is_gone = (state := self._snapshot.state(url)) and state.gone_since
                for number in asked[url]:
                    if not is_gone or url in tasks[number][0].accused:
                        found[number] += judge(tasks[number][0], candidate)
        return found

    def is_exempt(self, url: str) -> bool:
        """Whether the config says that the page is never stale."""
        site = self._snapshot.site_of(url)
        return not site or site.archives(url) or (url != site.url and site.matches(site.exclude, url))

    def _samples(self, lead: Lead) -> Samples:
        """Pages for each query: the edit's own and, where that matches too many, the narrowest with more keys."""
        old, narrowings = keys(lead.edits[0])
        samples = {query: self._sample(query, lead) for query in old}
        is_rare = lead.case.rarity >= RARE
        for query in [query for query, urls in samples.items() if len(urls) >= SAMPLE and narrowings]:
            copies, *topics = ((query + each, self._sample(query + each, lead)) for each in narrowings)
            if not is_rare:  # a sample of the pages that have a common value would find nothing but by chance
                del samples[query]
                topics = [(narrower, urls) for narrower, urls in topics if len(urls) < SAMPLE]
            room = MOST_NARROWED
            for narrower, urls in (copies, *sorted(topics, key=lambda each: len(each[1]))):
                if room > 0:
                    samples[narrower] = urls
                    room -= len(urls)
        return samples

    def _sample(self, query: Query, lead: Lead) -> list[str]:
        """Many pages that made the same edit must not hide the one that did not."""
        skipped = lead.pages if len(lead.pages) >= SAMPLE // 2 else ()
        urls = self._snapshot.search(query, SAMPLE + len(skipped))
        return [url for url in urls if url not in skipped][:SAMPLE]

    def _is_common(self, query: Query) -> bool:
        return len(self._snapshot.search(query, SAMPLE)) >= SAMPLE

    def _rest(self, lead: Lead, samples: Samples, verdicts: Iterable[Verdict]) -> set[str]:
        """All further pages of the queries whose samples were full and had stale pages in them."""
        stale = {verdict.quote.url for verdict in verdicts if verdict.sure}
        full = {query: urls for query, urls in samples.items() if len(urls) >= SAMPLE}
        worth = (query for query, urls in full.items() if len(stale.intersection(urls)) >= WORTH_READING)
        return {url for query in worth for url in self._snapshot.search(query)} - _pages_in(samples) - lead.pages


def _pages_in(samples: Samples) -> set[str]:
    return {url for urls in samples.values() for url in urls}
