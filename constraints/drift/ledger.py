"""Decides which drift each new edit belongs to, so that one fact is one finding."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from constraints.drift.case import Case
from constraints.drift.drift import Drift
from constraints.drift.judge import Verdict
from constraints.drift.tuning import MOST_WORDINGS, REVISION
from pages.edits.edit import Edit


class Lead(NamedTuple):
    """One look-up, for an edit that many pages may have made alike."""

    case: Case  # of the first
    edits: list[Edit]  # the same change in the same words
    pages: frozenset[str]  # that made the change, in any words


def leads_of(edits: Iterable[Edit]) -> list[Lead]:
    """The same change on a thousand pages is looked up once for each of its commonest wordings."""
    by_fact: dict[Hashable, dict[Hashable, list[Edit]]] = defaultdict(lambda: defaultdict(list))
    # Which page speaks for the others must not depend on the order in which they were fetched.
    for edit in sorted(edits, key=lambda edit: (len(edit.url), edit.url)):
        by_fact[edit.change, edit.fact][edit.was.live, edit.setting.name, edit.listing].append(edit)
    leads = []
    for wordings in by_fact.values():
        places = {(edit.url, edit.was.live) for alike in wordings.values() for edit in alike}
        pages = frozenset(url for url, _ in places)
        if len(pages) == 1:  # one page's title is its own affair, and is often put right after copying another page
            for alike in wordings.values():
                alike[:] = [edit for edit in alike if not edit.setting.markup.startswith("title head")]
        commonest = sorted(filter(None, wordings.values()), key=len, reverse=True)[:MOST_WORDINGS]
        passages = {text for _, text in places}
        leads += [Lead(Case(alike[0], len(places), len(passages)), alike, pages) for alike in commonest]
    return leads


class Ledger:
    def __init__(self, drifts: Iterable[Drift]) -> None:
        self.drifts = {drift.key: drift for drift in drifts}
        self.touched: set[Drift] = set()
        self._on_page: dict[str, set[Drift]] = defaultdict(set)
        self._owners: dict[Hashable, Drift] = {}
        for drift in self.drifts.values():
            self.note_pages(drift, drift.behind)

    def claim(self, drift: Drift, edit: Edit) -> None:
        """The edit carries this drift on, so whatever it left behind belongs there too."""
        drift.add_edit(edit)
        self._owners[edit.fact] = drift
        self.touched.add(drift)

    def claim_corrections(self, edits: Iterable[Edit]) -> None:
        for edit in edits:
            for drift in self._on_page.get(edit.url, ()):
                if drift.has(edit):
                    self.claim(drift, edit)

    def enter_all(self, found: Sequence[tuple[Lead, Sequence[Verdict]]]) -> None:
        """The best evidence first. Many changes that one page made and the same others missed are one revision."""
        facts: dict[Hashable, set[Hashable]] = defaultdict(set)
        for lead, verdicts in found:
            facts[_sides(lead, verdicts)].add(lead.case.edit.fact)
        for lead, verdicts in sorted(found, key=lambda each: -max(verdict.points for verdict in each[1])):
            sides = _sides(lead, verdicts)
            is_revision = any(verdict.sure for verdict in verdicts) and len(facts[sides]) >= REVISION
            self._enter(lead.edits, verdicts, [sides] if is_revision else [])

    def _enter(self, edits: Sequence[Edit], verdicts: Sequence[Verdict], revision: list[Hashable]) -> None:
        """Gives the places that an edit left behind to the drift that it is part of, or to a new one."""
        edit, ties = edits[0], _ties(edits[0]) + revision
        holders = [self._holder(verdict) for verdict in verdicts]
        free = [verdict for verdict, holder in zip(verdicts, holders, strict=True) if not holder]
        drift = next((holder for holder in dict.fromkeys(holders) if holder and holder.has(edit)), None)
        if not drift and not free:
            return
        drift = drift or next((self._owners[tie] for tie in ties if tie in self._owners), None)
        if not drift:
            begun = Drift.begun_by(edit, free[0].reason)
            drift = self.drifts.setdefault(begun.key, begun)
        if drift.sure and free and not any(verdict.sure for verdict in verdicts):
            return
        for each in edits:
            drift.add_edit(each)
        drift.add_places(free)
        self._owners |= dict.fromkeys(ties, drift)
        self.note_pages(drift, {verdict.quote.url for verdict in free})
        self.touched.add(drift)

    def _holder(self, verdict: Verdict) -> Drift | None:
        drifts = sorted(self._on_page.get(verdict.quote.url, ()), key=lambda drift: drift.key)
        return next((drift for drift in drifts if drift.holds(verdict.quote)), None)

    def note_pages(self, drift: Drift, urls: Iterable[str]) -> None:
        for url in urls:
            self._on_page[url].add(drift)


def _sides(lead: Lead, verdicts: Iterable[Verdict]) -> Hashable:
    """The edited page, and those that surely missed the edit."""
    return lead.case.edit.url, frozenset(verdict.quote.url for verdict in verdicts if verdict.sure)


def _ties(edit: Edit) -> list[Hashable]:
    """Edits of one cycle are one finding if they made the same change, or changed the same passage or list."""
    place = (edit.setting.markup, edit.setting.heading) if edit.listing else edit.now.text
    return [edit.fact, (edit.url, place)]
