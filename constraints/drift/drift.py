"""One fact that changed: the edits that changed it, and the places that lag behind."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from xxhash import xxh3_64_hexdigest

from constraints.drift.candidate import Candidate
from constraints.drift.judge import Verdict
from constraints.drift.quotes import joined, overlap
from constraints.drift.tuning import MOST_EDITS, SURE
from constraints.findings import Quote
from pages.edits.edit import Change, Edit, Excerpt
from pages.elements import Passage
from pages.message import Message

KEY_PREFIX = "drift:"


@dataclass(eq=False)
class Drift:
    key: str
    edits: list[Edit]  # the first began it; the others are the same change elsewhere, or went along with it
    reason: Message
    points: float = 0  # of its best evidence
    behind: dict[str, dict[tuple[str | None, str], Quote]] = field(default_factory=dict)  # by page, then by passage
    confirmed: bool = False  # the edited page's owner has said that the edit is right

    @classmethod
    def begun_by(cls, edit: Edit, reason: Message) -> Self:
        identity = repr((edit.url, edit.fact, sorted(edit.setting.near)))
        return cls(KEY_PREFIX + xxh3_64_hexdigest(identity.encode(errors="replace")), [edit], reason)

    @property
    def sure(self) -> bool:
        return self.points >= SURE

    def has(self, edit: Edit) -> bool:
        """Whether it is the same change as one of its own."""
        return _is_among(edit, self.edits)

    def is_reverse(self, edit: Edit) -> bool:
        return self.has(replace(edit, was=edit.now, now=edit.was))

    def holds(self, quote: Quote) -> bool:
        own = self.behind.get(quote.url, {}).get((quote.select, quote.text))
        return bool(own and any(overlap(mine, theirs) for mine in own.marks for theirs in quote.marks))

    def hold(self, quote: Quote) -> None:
        places, passage = self.behind.setdefault(quote.url, {}), (quote.select, quote.text)
        (places[passage],) = joined((places.get(passage, quote), quote))

    def add_edit(self, edit: Edit) -> None:
        """Past a few, only edits of further facts are kept. Those of one fact come together."""
        latest = self.edits[-MOST_EDITS:]
        if len(self.edits) >= MOST_EDITS and any(own.fact == edit.fact for own in self.edits[:MOST_EDITS] + latest):
            return
        if not any((own.url, own.was, own.now) == (edit.url, edit.was, edit.now) for own in latest):
            self.edits.append(edit)

    def add_places(self, verdicts: Collection[Verdict]) -> None:
        """Once any place is sure, those that are merely likely are left out."""
        if not verdicts:
            return
        best = max(verdicts, key=lambda verdict: verdict.points)
        if best.sure and not self.sure:
            self.behind.clear()
        if best.points > self.points and not self.sure:
            self.points, self.reason = best.points, best.reason
        for verdict in verdicts:
            if verdict.sure or not self.sure:
                self.hold(verdict.quote)

    def continued_by(self, later: Edit) -> list[Edit]:
        """Its edits whose new text a later edit of the same page replaced in turn."""
        return [own for own in self.edits if own.url == later.url and _continues(own, later)]

    def advance(self, steps: Sequence[tuple[Edit, Edit]]) -> tuple[list[Edit], list[Edit]]:
        """Takes in its edits' later edits. Returns those that changed the fact again, and those that only lapsed.

        If the page that began it goes back, the fact has changed back. If one that had followed does, it lags again.
        """
        undone = [earlier for earlier, later in steps if earlier.was.same(later.now)]
        ended = [earlier for earlier in undone if self._origin(earlier).url == earlier.url]
        going_on = [(earlier, later) for earlier, later in steps if not _is_among(earlier, ended)]
        onward = [(earlier, later) for earlier, later in going_on if not earlier.was.same(later.now)]
        # Pages that had followed the fact to its second value lag behind the third.
        past = ended + [earlier for earlier, _ in onward]
        others = [own for own in self.edits if not _is_among(own, past) and own not in undone]
        self.edits = [replace(earlier, now=later.now) for earlier, later in onward] + others
        again = [later for _, later in onward]
        return again, [later for _, later in going_on if later not in again]

    def _origin(self, edit: Edit) -> Edit:
        """The first of its edits that made this change."""
        return next(own for own in self.edits if _is_among(edit, [own]))


def _is_among(edit: Edit, edits: Iterable[Edit]) -> bool:
    """Whether one of them is the same change, in any spelling, and with or without a year."""
    return any(edit.was.same(each.was) and edit.now.same(each.now) for each in edits)


def _continues(earlier: Edit, later: Edit) -> bool:
    if earlier.listing or later.listing:
        return bool(earlier.listing and later.listing) and (earlier.was.key, earlier.now.key) == later.fact[::-1]
    same_place = earlier.now.text == later.was.text and overlap(earlier.now.span, later.was.span)
    return same_place and earlier.now.same(later.was)


def locate(edit: Edit, source: Candidate) -> tuple[Edit, Passage] | None:
    """The edit as it stands on its page now, unless its new text has gone or its old text is back."""
    edit = replace(edit, url=source.page.url)
    if edit.change is Change.REMOVED:
        return None if _is_back(edit, source) else _beside_removed(edit, source)
    mentions = source.mentions(edit.now)
    if (passage := source.texts.get(edit.now.text)) and (mentions or not edit.now.target):
        return edit, passage
    if not mentions or (edit.was.text in source.texts and not edit.now.target):
        return None
    best = max(mentions, key=lambda mention: len(mention.passage.words.intersection(edit.setting.near)))
    return replace(edit, now=Excerpt.of(best, edit.now.href, edit.now.target)), best.passage


def _is_back(edit: Edit, source: Candidate) -> bool:
    """A heading or another list with the words of a removed item is not that item."""
    mentions = (each for each in source.mentions(edit.was) if each.passage.text == edit.was.text)
    return any(source.setting_of(each).markup == edit.setting.markup for each in mentions)


def _beside_removed(edit: Edit, source: Candidate) -> tuple[Edit, Passage] | None:
    items: Iterable[str] = (*edit.listing.before, *edit.listing.after) if edit.listing else ()
    mentions = (mention for item in items for mention in source.saying(item, edit.was.language))
    return next(((edit, mention.passage) for mention in mentions), None)
