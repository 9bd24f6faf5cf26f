"""A stretch of a passage that says something."""

from typing import NamedTuple, Self

from pages.elements import Link, Passage, Span


class Mention(NamedTuple):
    passage: Passage
    span: Span  # from the start of the passage; empty where something is missing

    @classmethod
    def whole(cls, passage: Passage) -> Self:
        return cls(passage, (0, len(passage.text)))

    @classmethod
    def of_link(cls, link: Link) -> Self:
        """Its words, as far as they are in the passage where it starts."""
        element = link.element
        passage = element.page.passage_at(element.start)
        return cls(passage, (max(element.start - passage.start, 0), min(element.end, passage.end) - passage.start))

    @property
    def text(self) -> str:
        return self.passage.live[slice(*self.span)]
