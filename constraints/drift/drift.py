"""One fact that changed: the edits that changed it, and the places that lag behind."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from xxhash import xxh3_64_hexdigest

from constraints.drift.candidate import Candidate
from constraints.drift.places import Leftover, correction, corrections
from constraints.findings import overlap
from constraints.kinds import PlaceState
from pages.edits.edit import Change, Edit
from pages.message import Message
from pages.page import Mention
from pages.statements import statement_at

KEY_PREFIX = "drift:"
MOST_EDITS = 20  # kept with a finding; more pages that made the same edit say nothing new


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
        """Whether an edit is the same change as one of its own."""
        return _is_among(edit, self.edits)

    def is_reverse(self, edit: Edit) -> bool:
        return self.has(replace(edit, was=edit.now, now=edit.was))

    def held(self, leftover: Leftover) -> Leftover | None:
        return next((own for own in self.behind.get(leftover.quote.url, ()) if own.coincides(leftover)), None)

    def hold(self, leftover: Leftover) -> None:
        """Takes in a place. One that it has already stays as it is, unless the new evidence is better."""
        if (own := self.held(leftover)) and own.probability >= leftover.probability:
            return
        self.release(leftover)
        self.behind[leftover.quote.url].append(leftover)

    def release(self, leftover: Leftover) -> None:
        url = leftover.quote.url
        self.behind[url] = [own for own in self.behind[url] if not own.coincides(leftover)]

    def add_edit(self, edit: Edit) -> None:
        """Past a few, only edits of further facts are kept. Those of one fact come together."""
        latest = self.edits[-MOST_EDITS:]
        if len(self.edits) >= MOST_EDITS and any(own.fact == edit.fact for own in self.edits[:MOST_EDITS] + latest):
            return
        if not any((own.was, own.now) == (edit.was, edit.now) for own in latest):
            self.edits.append(edit)

    def edits_by_correction(self) -> dict[str, Edit]:
        """A place belongs to the edit whose new text it lacks."""
        return {text: edit for edit in reversed(self.edits) for text in corrections(edit)}

    def keep_edits(self, edits: list[Edit]) -> None:
        """Goes on with these edits only. Each place takes the spelling of the first that still makes its change."""
        former, self.edits = self.edits_by_correction(), edits
        self._correct({text: self._origin(edit) for text, edit in former.items() if self.has(edit)})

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
        """The first of its edits that made this change."""
        return next(own for own in self.edits if _is_among(edit, [own]))


def _is_among(edit: Edit, edits: Iterable[Edit]) -> bool:
    """Whether one of the edits is the same change, in any spelling, and with or without a year."""
    return any(edit.was.same(each.was) and edit.now.same(each.now) for each in edits)


def _continues(earlier: Edit, later: Edit) -> bool:
    if earlier.listing or later.listing:
        return bool(earlier.listing and later.listing) and earlier.fact == later.fact[::-1]
    same_place = earlier.now.text == later.was.text and overlap(earlier.now.span, later.was.span)
    return same_place and earlier.now.same(later.was) and earlier.now.context.label == later.was.context.label


def locate(edit: Edit, source: Candidate) -> Edit | None:
    """The edit as it stands on its page now, unless its new text has gone or its old text is back."""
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
    """A heading or another list with the words of a removed item is not that item."""
    was = edit.was
    if any((each.text, each.context.markup) == (was.text, was.context.markup) for each in source.repeating(was)):
        return None
    items = (*edit.listing.before, *edit.listing.after) if edit.listing else ()
    beside = next((mention for item in items for mention in source.saying(item, was.language)), None)
    return beside and replace(edit, now=replace(statement_at(beside), text="", unstruck=None, span=(0, 0)))
