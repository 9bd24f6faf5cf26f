"""A page that may be stale, and where on it something is said."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property, lru_cache

from constraints.drift.tuning import ANCHOR_TERMS
from pages.edits.edit import Edit, Excerpt
from pages.edits.mention import Mention
from pages.edits.setting import setting_of
from pages.edits.targets import spells_out, target_at, target_of
from pages.edits.terms import terms_in
from pages.elements import Link, Passage
from pages.keys import Query, index_keys, value_query
from pages.page import Page
from pages.phrases import Phrase
from pages.values import Value


class Candidate:
    """It indexes its passages once, so that a thousand edits do not each read the whole page."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.setting_of = cache(setting_of)

    def passages_with(self, query: Query) -> list[Passage]:
        groups = sorted(([self._positions.get(key, _NONE) for key in group] for group in query), key=_size)
        if not groups:
            return []
        found = (at for at in set().union(*groups[0]) if all(any(at in held for held in group) for group in groups[1:]))
        return [self.page.passages[at] for at in sorted(found)]

    def mentions(self, excerpt: Excerpt) -> list[Mention]:
        """Where it says what the excerpt does, in any spelling. Struck-out text says nothing."""
        if excerpt.target:
            return list(map(Mention.of_link, self.links_to(excerpt.target)))
        if value := excerpt.value:
            return self._stating(value)
        if excerpt.part:
            return self.saying(excerpt.part, excerpt.language)
        return list(self._joints(excerpt))

    def old_mentions(self, edit: Edit) -> list[Mention]:
        """Where it has the old text. A date that leaves out what changed has not; one with the new year may."""
        old, new = edit.was.value, edit.now.value
        if spells_out(edit.was.part, edit.was.target):  # links that show the address are left to the edit of the value
            return [each for each in self.mentions(edit.was) if not spells_out(each.text, edit.was.target)]
        if (address := edit.was.mailbox) and edit.now.mailbox:
            return self._mailbox_mentions(address)
        if edit.was.target or not (old and new):
            return self.mentions(edit.was)
        halfway = replace(old, year=new.year, weekday=None)
        return [
            Mention(passage, (value.start, value.end))
            for passage in self.passages_with(value_query(old))
            for value in passage.values
            if (value.same(old) or (old.day and value.same(halfway))) and not value.same(new)
        ]

    def saying(self, text: str, language: str) -> list[Mention]:
        phrase = _phrase(text, language)
        passages = self.passages_with(phrase.query)
        return [Mention(each, span) for each in passages for span in phrase.spans(each.live, self.page.language)]

    def links_to(self, target: str) -> list[Link]:
        return self._links.get(target, [])

    @cached_property
    def texts(self) -> dict[str, Passage]:
        """The first passage with each text."""
        return {passage.text: passage for passage in reversed(self.page.passages)}

    @cached_property
    def _positions(self) -> dict[str, set[int]]:
        positions: dict[str, set[int]] = defaultdict(set)
        for passage in self.page.passages:
            for key in _keys(passage.live, self.page.language):
                positions[key].add(passage.index)
        return positions

    @cached_property
    def _links(self) -> dict[str | None, list[Link]]:
        links: dict[str | None, list[Link]] = defaultdict(list)
        for link in self.page.links if self.page.passages else ():
            if not link.element.text or Mention.of_link(link).text.strip():
                links[target_of(link)].append(link)
        return links

    def _mailbox_mentions(self, address: Value) -> list[Mention]:
        """One page may write an e-mail address out, and another only link to it."""
        target = target_at(f"mailto:{address.key}") or ""
        links = (each for each in map(Mention.of_link, self.links_to(target)) if not spells_out(each.text, target))
        return [*self._stating(address), *links]

    def _stating(self, value: Value) -> list[Mention]:
        passages = self.passages_with(value_query(value))
        return [Mention(each, (v.start, v.end)) for each in passages for v in each.values if v.same(value)]

    def _joints(self, excerpt: Excerpt) -> Iterator[Mention]:
        """Where the words meet between which something was put in."""
        before, after = excerpt.beside(ANCHOR_TERMS)
        if not (anchor := [*before, *after]):
            return
        lead = _phrase(excerpt.live[anchor[0].start : excerpt.span[0]], excerpt.language)
        for passage, (start, end) in self.saying(excerpt.live[anchor[0].start : anchor[-1].end], excerpt.language):
            terms = terms_in(passage)
            if (before or start == terms[0].start) and (after or end == terms[-1].end):
                joint = dict(lead.spans(passage.live, self.page.language)).get(start, start)
                yield Mention(passage, (joint, joint))


_NONE: set[int] = set()
_keys = lru_cache(maxsize=1 << 13)(index_keys)  # a template's passages are on every page
_phrase = lru_cache(maxsize=1 << 10)(Phrase)


def _size(group: list[set[int]]) -> int:
    return sum(map(len, group))
