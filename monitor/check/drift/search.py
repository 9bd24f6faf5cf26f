"""Reads the pages that may still state what edits replaced, each once and no more closely than it must."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from constraints.drift.candidate import Candidate
from constraints.drift.case import Case, rivals_of
from constraints.drift.fields import is_field
from constraints.drift.judge import Verdict, judge
from constraints.drift.keys import peer_queries
from constraints.drift.ledger import Lead
from constraints.drift.past import year_of
from constraints.drift.skimming import Skimmed
from monitor.check.drift.sampling import Sample
from monitor.check.drift.tuning import KEPT_CANDIDATES, PEERS
from monitor.snapshot import Snapshot
from pages.edits.edit import Edit
from pages.markup.skim import skim_blocks
from pages.urls import normalised


class Search:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._recent: dict[str, Candidate] = {}

    def candidate(self, url: str) -> Candidate | None:
        if not (page := self._snapshot.page(url)):
            return None
        known = self._recent.pop(url, None)
        self._recent[url] = known if known and known.page is page else Candidate(page)
        if len(self._recent) > KEPT_CANDIDATES:
            del self._recent[next(iter(self._recent))]
        return self._recent[url]

    def stale_places(self, leads: Sequence[Lead]) -> list[list[Verdict]]:
        """For each lead. A first reading, of a sample, leaves out what can only count against; most edits end there."""
        cases, samples = [lead.case for lead in leads], [Sample(self._snapshot, lead) for lead in leads]
        chosen = self._worth_parsing(samples)
        hits = [{verdict.quote.url for verdict in verdicts} for verdicts in self.read(cases, chosen)]
        cases = [self.full_case(case) if urls else case for case, urls in zip(cases, hits, strict=True)]
        found = self.read(cases, hits)
        rest = [sample.rest(verdicts) - read for sample, verdicts, read in zip(samples, found, chosen, strict=True)]
        return [first + more for first, more in zip(found, self.read(cases, rest), strict=True)]

    def full_case(self, case: Case) -> Case:
        edit = case.edit
        if not (source := self.candidate(edit.url)):
            return case
        return replace(
            case,
            rivals=rivals_of(edit, source),
            is_field=is_field(edit, self._peers(edit)),
            year=year_of(edit, source.page, self._snapshot.now.year),
        )

    def read(self, cases: Sequence[Case], pages: Iterable[Collection[str]]) -> list[list[Verdict]]:
        """Judges each case on its pages. Each page is parsed once, however many cases ask for it."""
        found: list[list[Verdict]] = [[] for _ in cases]
        for url, numbers in _askers(pages):
            if not self.is_exempt(url) and (candidate := self.candidate(url)):
                # A page that answers 404 keeps its place in a finding for a day, but is given no new one.
                is_gone = (state := self._snapshot.state(url)) and state.gone_since
                for number in numbers:
                    if not is_gone or url in cases[number].accused:
                        found[number] += judge(cases[number], candidate)
        return found

    def is_exempt(self, url: str) -> bool:
        """Whether the config says that the page is never stale."""
        site = self._snapshot.site_of(url)
        return not site or site.archives(url) or (url != site.url and site.matches(site.exclude, url))

    def _worth_parsing(self, samples: Sequence[Sample]) -> list[set[str]]:
        """For each sample, the pages that a skim does not rule out."""
        askers = _askers(sample.urls for sample in samples)
        kept = {url for url, numbers in askers if self._passes_skim(url, [samples[number] for number in numbers])}
        return [(sample.urls & kept) | self._related(sample) for sample in samples]

    def _passes_skim(self, url: str, samples: Sequence[Sample]) -> bool:
        if not all(sample.case.is_common_value for sample in samples) or not (skimmed := self._skim(url)):
            return True
        return any(skimmed.may_be_stale(sample.case.edit, sample.is_narrowed) for sample in samples)

    def _related(self, sample: Sample) -> set[str]:
        """A translation or a card's own page needs no word in common, so a narrowed sample may lack it."""
        edit = sample.case.edit
        if not (sample.is_narrowed and sample.case.is_common_value and (source := self.candidate(edit.url))):
            return set()
        states = map(self._snapshot.state, filter(None, map(normalised, source.related(edit))))
        return {state.url for state in states if state}

    def _peers(self, edit: Edit) -> Iterator[Candidate]:
        """Pages that may be made from the same template, each looked for and read only when it is asked for."""
        seen = {edit.url}
        for url in (url for query in peer_queries(edit) for url in self._snapshot.search(query, PEERS)):
            if url not in seen:
                seen.add(url)
                skimmed = self._skim(url)
                if (not skimmed or skimmed.may_be_peer(edit)) and (peer := self.candidate(url)):
                    yield peer

    def _skim(self, url: str) -> Skimmed | None:
        """None for a page that is parsed anyway."""
        state = self._snapshot.state(url)
        if not (state and state.version) or url in self._recent or url in self._snapshot.changed_urls:
            return None
        return Skimmed(*skim_blocks(self._snapshot.document(state, state.version)))


def _askers(pages: Iterable[Collection[str]]) -> list[tuple[str, list[int]]]:
    """Each page, with the numbers of the collections that hold it."""
    askers = defaultdict(list)
    for number, urls in enumerate(pages):
        for url in urls:
            askers[url].append(number)
    return sorted(askers.items())
