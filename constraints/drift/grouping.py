"""Decides which drift each new edit belongs to, so that one fact is one finding."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from constraints.drift.drift import Drift
from constraints.drift.judge import Case
from constraints.drift.places import Leftover
from constraints.kinds import PlaceState
from constraints.matcher.wording import VERBATIM
from pages.edits.edit import Edit
from pages.message import Message

MOST_WORDINGS = 20  # of one change that are each looked up
REVISION = 3  # changes from which a page was revised, and they are one finding

Findings = Sequence[tuple[Case, Sequence[Leftover]]]


def cases_of(edits: Iterable[Edit]) -> list[Case]:
    """The same change on a thousand pages is looked up once for each of its commonest wordings."""
    by_fact: dict[Hashable, dict[Hashable, list[Edit]]] = defaultdict(lambda: defaultdict(list))
    # Which page speaks for the others must not depend on the order in which they were fetched.
    for edit in sorted(edits, key=lambda edit: (len(edit.url), edit.url)):
        by_fact[edit.change, edit.fact][edit.was.live, edit.was.label_words, edit.listing].append(edit)
    cases = []
    for wordings in by_fact.values():
        every = [edit for alike in wordings.values() for edit in alike]
        # The words of one page's title are its own affair, and are often put right after copying another page.
        if len({edit.url for edit in every}) == 1 and not every[0].was.value:
            for alike in wordings.values():
                alike[:] = [edit for edit in alike if not edit.was.context.markup.startswith(("title", "meta"))]
        commonest = sorted(filter(None, wordings.values()), key=len, reverse=True)[:MOST_WORDINGS]
        cases += [Case(alike, len({edit.was.live for edit in every})) for alike in commonest]
    return cases


class Drifts:
    """The drifts that are being followed, and which of them this check has touched."""

    def __init__(self, drifts: Iterable[Drift]) -> None:
        self.touched: set[Drift] = set()
        self._by_key = {drift.key: drift for drift in drifts}
        self._on_page: dict[str, set[Drift]] = defaultdict(set)
        self._owners: dict[Hashable, Drift] = {}
        for drift in self._by_key.values():
            self.note_pages(drift)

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

    def enter_all(self, found: Findings) -> None:
        """The best evidence first. Many changes that one page made and the same others missed are one revision."""
        facts: dict[Hashable, set[Hashable]] = defaultdict(set)
        for case, leftovers in found:
            facts[_sides(case, leftovers)].add(case.edit.fact)
        for case, leftovers in sorted(found, key=lambda each: -_best(each[1]).probability):
            sides = _sides(case, leftovers)
            self._enter(case.edits, leftovers, [sides] if sides[1] and len(facts[sides]) >= REVISION else [])

    def note_pages(self, drift: Drift) -> None:
        for url in drift.behind:
            self._on_page[url].add(drift)

    def _enter(self, edits: Sequence[Edit], leftovers: Sequence[Leftover], revision: list[Hashable]) -> None:
        """Gives the places that an edit left behind to the drift that it is part of, or to a new one."""
        edit, ties = edits[0], _ties(edits[0]) + revision
        holders = [self._holder(leftover) for leftover in leftovers]
        drift = next((holder for holder in dict.fromkeys(holders) if holder and holder.has(edit)), None)
        # A place belongs to one drift. One that is only possible there goes to an edit that makes it stale.
        free = [
            leftover
            for leftover, holder in zip(leftovers, holders, strict=True)
            if not holder or holder is drift or _outranks(leftover, holder)
        ]
        if not drift and all(leftover.is_past for leftover in free):
            return
        drift = drift or next((self._owners[tie] for tie in ties if tie in self._owners), None)
        if not drift:
            begun = Drift.begun_by(edit, _reason_for(free))
            drift = self._by_key.setdefault(begun.key, begun)
        for each in edits:
            drift.add_edit(each)
        for leftover in free:
            if (holder := self._holder(leftover)) and holder is not drift:
                holder.release(leftover)
                self.touched.add(holder)
            drift.hold(leftover)
            self._on_page[leftover.quote.url].add(drift)
        self._owners |= dict.fromkeys(ties, drift)
        self.touched.add(drift)

    def _holder(self, leftover: Leftover) -> Drift | None:
        drifts = sorted(self._on_page.get(leftover.quote.url, ()), key=lambda drift: drift.key)
        return next((drift for drift in drifts if drift.held(leftover)), None)


def _outranks(leftover: Leftover, holder: Drift) -> bool:
    held = holder.held(leftover)
    return leftover.state is PlaceState.STALE and bool(held and held.state is not PlaceState.STALE)


def _best(leftovers: Iterable[Leftover]) -> Leftover:
    return max(leftovers, key=lambda leftover: (not leftover.is_past, leftover.probability))


def _reason_for(leftovers: Sequence[Leftover]) -> Message:
    """Returns the reason of the surest place. It says "word for word" only if that is true of every stale place."""
    reworded = [each for each in leftovers if each.state is PlaceState.STALE and each.reason != VERBATIM]
    reason = _best(reworded or leftovers).reason
    assert reason
    return reason


def _sides(case: Case, leftovers: Iterable[Leftover]) -> tuple[str, frozenset[str]]:
    """The edited page, and those that surely missed the edit."""
    return case.edit.url, frozenset(each.quote.url for each in leftovers if each.state is PlaceState.STALE)


def _ties(edit: Edit) -> list[Hashable]:
    """Edits of one cycle are one finding if they made the same change, or changed the same passage or list."""
    context = edit.now.context
    return [
        edit.fact,
        (edit.url, (context.markup, context.heading) if edit.listing else edit.now.start, context.region),
    ]
