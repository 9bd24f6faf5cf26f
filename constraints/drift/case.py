"""An edit, with what else is known that bears on whether other pages should follow it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from constraints.drift.candidate import Candidate
from constraints.drift.likeness import affinity, contrast, telling_words
from constraints.drift.nature import Nature, nature_of, rarity
from constraints.drift.tuning import ALIKE, LIKELY, MOST_RIVALS, RARE, UNIQUE
from constraints.findings import Quote
from pages.edits.edit import Change, Edit, Excerpt
from pages.edits.mention import Mention
from pages.edits.setting import SENTENCE_END, Setting, setting_of
from pages.edits.terms import terms_of, words_in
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
            ours = {*setting.before[:1], *setting.after[:1]} - {SENTENCE_END}
            return ours <= {term.key for term in (*before, *after)}
        return not setting.topics.isdisjoint(_meanings_in(passage.live, passage.page.language))

    @property
    def is_common_value(self) -> bool:
        """Whether it is of a value that a page can have by chance, so that the words beside it decide."""
        return bool(self.edit.was.value) and self.nature is Nature.VALUE and self.rarity < UNIQUE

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
    """A mention that says no more than the edited one did, or much the same, was forgotten too, and is no rival."""
    if edit.listing:
        return ()
    mentions = [mention for mention in source.mentions(edit.was) if mention.passage.text != edit.now.text]
    settings = (setting_of(mention, edit.change is Change.LINK) for mention in mentions[:MOST_RIVALS])
    labelled = (setting for setting in settings if setting.label or not setting.framed)
    return tuple(setting for setting in labelled if _says_something_else(setting, edit.setting))


def _says_something_else(other: Setting, edited: Setting) -> bool:
    is_alike = affinity(edited, other) >= ALIKE and not contrast(edited.name, other.name, edited, other)
    return not is_alike and bool(telling_words(other.near) - edited.topics)
