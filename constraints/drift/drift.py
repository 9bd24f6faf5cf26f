"""Defines a drift, which is one fact that changed, and gives each new edit to its drift."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import Self

from xxhash import xxh3_64_hexdigest

from constraints.drift.candidate import Candidate
from constraints.drift.judge import EditCase
from constraints.drift.places import Leftover, correction, corrections
from constraints.drift.sorts import is_language_switch
from constraints.findings import spans_meet
from constraints.kinds import PlaceState
from constraints.matcher.wording import VERBATIM
from pages.edits.edit import Change, Edit
from pages.message import Message
from pages.page import Mention
from pages.statements import statement_at

KEY_PREFIX = "drift:"
MOST_EDITS = 20  # edits kept with a finding; more pages that made the same edit say nothing new

MOST_WORDINGS = 20  # wordings of one change that are each looked up
REVISION = 3  # changes from which a page counts as revised, and they make one finding

Findings = Sequence[tuple[EditCase, Sequence[Leftover]]]


@dataclass(eq=False)
class Drift:
    key: str
    edits: list[Edit]  # the first began it; the others are the same change elsewhere, or went along with it
    reason: Message
    behind: dict[str, list[Leftover]] = field(default_factory=lambda: defaultdict(list))  # by page
    confirmed: bool = False  # the edited page's owner has said that the edit is right

    @classmethod
    def begun_by(cls, edit: Edit, reason: Message) -> Self:
        identity = repr((edit.url, edit.fact, sorted(edit.now.label_words)))
        return cls(KEY_PREFIX + xxh3_64_hexdigest(identity.encode(errors="replace")), [edit], reason)

    def leftovers(self, *states: PlaceState) -> Iterator[Leftover]:
        return (each for url in sorted(self.behind) for each in self.behind[url] if each.state in states)

    def has(self, edit: Edit) -> bool:
        """Says whether an edit is the same change as one of the drift's own."""
        return _is_among(edit, self.edits)

    def is_reverse(self, edit: Edit) -> bool:
        return self.has(replace(edit, was=edit.now, now=edit.was))

    def held(self, leftover: Leftover) -> Leftover | None:
        return next((own for own in self.behind.get(leftover.quote.url, ()) if own.coincides(leftover)), None)

    def hold(self, leftover: Leftover) -> None:
        """Adds a place to the drift. One that it has already stays as it is, unless the new evidence is better."""
        if (own := self.held(leftover)) and own.probability >= leftover.probability:
            return
        self.release(leftover)
        self.behind[leftover.quote.url].append(leftover)

    def release(self, leftover: Leftover) -> None:
        url = leftover.quote.url
        self.behind[url] = [own for own in self.behind[url] if not own.coincides(leftover)]

    def add_edit(self, edit: Edit) -> None:
        """Adds an edit to the drift. Past `MOST_EDITS`, only edits of further facts are kept."""
        latest = self.edits[-MOST_EDITS:]
        if len(self.edits) >= MOST_EDITS and any(own.fact == edit.fact for own in self.edits[:MOST_EDITS] + latest):
            return
        if not any((own.was, own.now) == (edit.was, edit.now) for own in latest):
            self.edits.append(edit)

    def edits_by_correction(self) -> dict[str, Edit]:
        """Maps each text that a stale place may lack to the edit that introduced it."""
        return {text: edit for edit in reversed(self.edits) for text in corrections(edit)}

    def keep_edits(self, edits: list[Edit]) -> None:
        """Goes on with these edits only. Each place takes the spelling of the first that still makes its change."""
        former, self.edits = self.edits_by_correction(), edits
        self._correct({text: self._origin(edit) for text, edit in former.items() if self.has(edit)})

    def continued_by(self, later: Edit) -> list[Edit]:
        """Returns the drift's edits whose new text a later edit of the same page replaced in turn."""
        return [own for own in self.edits if own.url == later.url and _continues(own, later)]

    def advance(self, steps: Sequence[tuple[Edit, Edit]]) -> tuple[list[Edit], list[Edit]]:
        """Applies later edits to the drift's own. Returns those that changed the fact again, and those that lag again.

        If the page that began it goes back, the fact has changed back. If one that had followed does, it lags again.
        """
        undone = [earlier for earlier, later in steps if earlier.was.same(later.now)]
        ended = [earlier for earlier in undone if self._origin(earlier).url == earlier.url]
        going_on = [(earlier, later) for earlier, later in steps if not _is_among(earlier, ended)]
        onward = [(earlier, later) for earlier, later in going_on if not earlier.was.same(later.now)]
        # Pages that had followed the fact to its second value lag behind the third.
        past = ended + [earlier for earlier, _ in onward]
        others = [own for own in self.edits if not _is_among(own, past) and own not in undone]
        moved = [replace(earlier, now=later.now) for earlier, later in onward]
        self._correct({text: new for (old, _), new in zip(onward, moved, strict=True) for text in corrections(old)})
        self.edits = moved + others
        again = [later for _, later in onward]
        return again, [later for _, later in going_on if later not in again]

    def _correct(self, moved: dict[str, Edit]) -> None:
        """Gives the places that lacked one text the text that has replaced it."""
        for leftovers in self.behind.values():
            for at, each in enumerate(leftovers):
                if edit := moved.get(each.quote.instead[0]):
                    text = correction(edit, replace(edit.was, href=each.quote.target))
                    leftovers[at] = replace(each, quote=replace(each.quote, instead=(text,)))

    def _origin(self, edit: Edit) -> Edit:
        """Returns the first of the drift's edits that made this change."""
        return next(own for own in self.edits if _is_among(edit, [own]))


def _is_among(edit: Edit, edits: Iterable[Edit]) -> bool:
    """Says whether one of the edits is the same change, in any spelling, and with or without a year."""
    return any(edit.was.same(each.was) and edit.now.same(each.now) for each in edits)


def _continues(earlier: Edit, later: Edit) -> bool:
    if earlier.listing or later.listing:
        return bool(earlier.listing and later.listing) and earlier.fact == later.fact[::-1]
    same_place = earlier.now.text == later.was.text and spans_meet(earlier.now.span, later.was.span)
    return same_place and earlier.now.same(later.was) and earlier.now.context.label == later.was.context.label


def relocated(edit: Edit, source: Candidate) -> Edit | None:
    """Returns an edit as it stands on its page now, or None if its new text has gone or its old text is back."""
    was = replace(edit.was, url=source.page.url)
    if edit.change is Change.REMOVED:
        return _beside_removed(replace(edit, was=was), source)
    now = edit.now
    if now.target:
        found = source.repeating(now)
    elif same := source.texts.get(now.text):
        found = [statement_at(Mention(passage, now.span)) for passage in same if passage.live == now.live]
    else:
        found = source.repeating(now) if was.text not in source.texts else []
    best = max(found, key=lambda each: (each.label == now.label, len(each.near_words & now.near_words)), default=None)
    return replace(edit, was=was, now=best) if best else None


def _beside_removed(edit: Edit, source: Candidate) -> Edit | None:
    """Places a removal beside a remaining item, unless the item is back. Its words in other markup do not count."""
    was = edit.was
    if any((each.text, each.context.markup) == (was.text, was.context.markup) for each in source.repeating(was)):
        return None
    items = (*edit.listing.before, *edit.listing.after) if edit.listing else ()
    beside = next((mention for item in items for mention in source.saying(item, was.language)), None)
    return beside and replace(edit, now=replace(statement_at(beside), text="", unstruck=None, span=(0, 0)))


def cases_of(edits: Iterable[Edit]) -> list[EditCase]:
    """Groups edits into cases, so that a change on many pages is looked up once for each of its commonest wordings."""
    by_fact: dict[Hashable, dict[Hashable, list[Edit]]] = defaultdict(lambda: defaultdict(list))
    # Which page speaks for the others must not depend on the order in which they were fetched.
    for edit in sorted(filterfalse(is_language_switch, edits), key=lambda edit: (len(edit.url), edit.url)):
        by_fact[edit.change, edit.fact][edit.was.live, edit.was.label_words, edit.listing].append(edit)
    cases = []
    for wordings in by_fact.values():
        every = [edit for alike in wordings.values() for edit in alike]
        # The words of one page's title are its own affair, and are often put right after copying another page.
        if len({edit.url for edit in every}) == 1 and not every[0].was.value:
            for alike in wordings.values():
                alike[:] = [edit for edit in alike if not edit.was.context.markup.startswith(("title", "meta"))]
        commonest = sorted(filter(None, wordings.values()), key=len, reverse=True)[:MOST_WORDINGS]
        cases += [EditCase(alike, len({edit.was.live for edit in every})) for alike in commonest]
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
        """Gives an edit to a drift that it carries on, so that whatever the edit left behind goes there too."""
        drift.add_edit(edit)
        self._owners[edit.fact] = drift
        self.touched.add(drift)

    def claim_corrections(self, edits: Iterable[Edit]) -> None:
        for edit in edits:
            for drift in self._on_page.get(edit.url, ()):
                if drift.has(edit):
                    self.claim(drift, edit)

    def enter_all(self, found: Findings) -> None:
        """Files each case's places, best evidence first. Many changes that the same pages missed are one revision."""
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


def _sides(case: EditCase, leftovers: Iterable[Leftover]) -> tuple[str, frozenset[str]]:
    """Returns the edited page, and those that surely missed the edit."""
    return case.edit.url, frozenset(each.quote.url for each in leftovers if each.state is PlaceState.STALE)


def _ties(edit: Edit) -> list[Hashable]:
    """Returns the keys that join edits of one cycle into one finding: the same change, or the same passage or list."""
    context = edit.now.context
    return [
        edit.fact,
        (edit.url, (context.markup, context.heading) if edit.listing else edit.now.start, context.region),
    ]
