"""An edit, with what else is known that bears on whether other pages should follow it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from constraints.drift.candidate import Candidate
from constraints.drift.keys import wording_query
from constraints.drift.likeness import telling_words
from constraints.drift.nature import Nature, nature_of, rarity
from constraints.drift.tuning import LIKELY, MOST_MENTIONS, MOST_RIVALS, RARE
from constraints.findings import Quote
from pages.edits import Change, Edit, Excerpt, Mention, Setting, setting_of
from pages.edits.setting import SENTENCE_END, terms_in, words_in
from pages.edits.terms import terms_of
from pages.edits.tuning import LONGEST_BARE
from pages.edits.vocabulary import meanings


@dataclass(frozen=True)
class Case:
    edit: Edit
    repeats: int = 1  # places where the same edit was made
    wordings: int = 1  # different passages among them
    rivals: tuple[Setting, ...] = ()  # where the edited page still has the old value, for something else
    is_field: bool = False  # other pages have the same words with values of their own
    year: int = 0  # that the edited page is about
    accused: Mapping[str, Sequence[Quote]] = field(default_factory=dict)  # the places already found stale, by page

    def accuses(self, mention: Mention, points: float) -> bool:
        """A stale place stays so while its page changes around it: only a correction lets go of it."""
        quotes = self.accused.get(mention.passage.page.url, ())
        text = mention.passage.text
        return any(
            mention.text in each.marked and (points >= LIKELY or each.text.strip("…") in text) for each in quotes
        )

    def is_worth_weighing(self, mention: Mention) -> bool:
        """Common text in a sentence that has no word of the edit's is turned down without reading around it."""
        passage, setting = mention.passage, self.edit.setting
        if self.rarity >= RARE or len(passage.text) <= LONGEST_BARE or passage.page.url in self.accused:
            return True
        if self.nature.needs_copy:
            before, after = Excerpt.of(mention).beside(1)
            return {term.key for term in (*before, *after)} >= {*setting.before[:1], *setting.after[:1]} - {
                SENTENCE_END
            }
        topics = meanings(setting.near | setting.name | setting.heading | setting.subject)
        return not topics.isdisjoint(_meanings_in(passage.live, passage.page.language))

    @cached_property
    def rarity(self) -> float:
        return rarity(self.edit, self.nature)

    @cached_property
    def nature(self) -> Nature:
        return nature_of(self.edit)


@lru_cache(maxsize=1 << 12)
def _meanings_in(text: str, language: str) -> set[str]:
    return meanings(words_in(terms_of(text, language)))


def rivals_of(edit: Edit, source: Candidate) -> tuple[Setting, ...]:
    """A mention that says no more than the edited one did was forgotten too, and is no rival."""
    if edit.listing:
        return ()
    mentions = [mention for mention in source.mentions(edit.was) if mention.passage.text != edit.now.text]
    settings = (setting_of(mention, edit.change is Change.LINK) for mention in mentions[:MOST_RIVALS])
    labelled = (setting for setting in settings if setting.label or not setting.framed)
    return tuple(setting for setting in labelled if telling_words(setting.near) - edit.setting.meanings)


def is_field(edit: Edit, peers: Iterable[Candidate]) -> bool:
    """Whether a template fills this place in for each page, as with the price of each product."""
    return not edit.setting.framed and any(_has_its_own(edit, peer) for peer in peers)


def _has_its_own(edit: Edit, peer: Candidate) -> bool:
    old, new = edit.was.value, edit.now.value
    if edit.change is not Change.VALUE or not (old and new):
        return False
    for passage in peer.passages_with(wording_query(edit))[:MOST_MENTIONS]:
        for term in terms_in(passage):
            if term.value and term.value.kind is old.kind and not (term.value.same(old) or term.value.same(new)):
                there = setting_of(Mention(passage, (term.start, term.end)))
                if there.markup == edit.setting.markup and _shape(there) == _shape(edit.setting):
                    return True
    return False


def _shape(setting: Setting) -> list[str]:
    return [":" if key.startswith(":") else key for key in (*setting.before, "", *setting.after)]
