"""Drafts facts as proposals, and parses only the pages that have changed since a fact was last drafted."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from constraints.constraint import Constraint
from discovery.drafting import draft, is_watched
from discovery.facts import Fact
from discovery.proposal import Proposal
from monitor.constraints.in_force import all_constraints
from monitor.discover.job import digest
from monitor.snapshot import Snapshot
from monitor.store import sketches
from monitor.store.proposals import Draft, load_drafts
from pages.page import Page

MOST_ELEMENTS = 60_000  # on the pages of one proposal, which every check of its constraint would have to parse


class Drafter:
    def __init__(self, snapshot: Snapshot, pages: Iterable[int]) -> None:
        self._snapshot = snapshot
        self._addresses = sketches.sketched_addresses(snapshot.db, pages)
        self._constraints = [(c, {p.url for p in c.places}) for c in all_constraints(snapshot.db, snapshot.config)]
        self.unused = load_drafts(snapshot.db)
        self.changed: dict[str, Draft] = {}

    def proposal(self, fact: Fact) -> Proposal | None:
        fact = self._affordable(fact)
        versions = {copy.url: self._addresses[copy.page][0].version for copy in fact.copies}
        rivals = [constraint for constraint, urls in self._constraints if urls.issuperset(versions)]
        stated = [(c.url, c.site, c.mention.form, c.mention.wording, c.mention.since) for c in fact.copies]
        basis = digest(stated, fact.confidence, [rival.signature for rival in rivals], self._snapshot.config.discovery)
        former = self.unused.pop(fact.key, None)
        if not former or former.basis != basis:
            former = Draft(basis, 0, None)
        if not (edited := {url for url, version in versions.items() if version > former.version}):
            return former.proposal
        proposal = self._draft(fact, rivals, former.proposal, edited)
        self.changed[fact.key] = Draft(basis, max(versions.values()), proposal)
        return proposal

    def _draft(
        self, fact: Fact, rivals: list[Constraint], former: Proposal | None, edited: set[str]
    ) -> Proposal | None:
        if any(is_watched(fact, rival, self._page) for rival in rivals):
            return None
        return draft(fact, self._page, self._snapshot.config.discovery.min_ratio, former, edited)

    def _affordable(self, fact: Fact) -> Fact:
        """On as many of its pages as make up MOST_ELEMENTS: the first, then the smallest."""
        first, sizes = fact.copies[0].page, {page: self._addresses[page][1] for page in fact.pages}
        pages = sorted(sizes, key=lambda page: (page != first, sizes[page], page))
        kept = pages[: bisect_right(list(accumulate(map(sizes.__getitem__, pages))), MOST_ELEMENTS)]
        return replace(fact, copies=tuple(copy for copy in fact.copies if copy.page in kept))

    def _page(self, url: str) -> Page:
        page = self._snapshot.page(url)
        assert page  # its sketch is of its present version
        return page
