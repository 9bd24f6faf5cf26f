"""A page that may be stale, and where on it something is said."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property, lru_cache

from constraints.drift.likeness import in_any_language
from constraints.drift.lines import Lines
from constraints.drift.tuning import ANCHOR_TERMS
from pages.edits.edit import Edit, Excerpt
from pages.edits.mention import Mention
from pages.edits.setting import setting_of
from pages.edits.targets import spells_out, target_at, target_of
from pages.edits.terms import terms_in
from pages.elements import Link, Passage
from pages.keys import Query, value_query
from pages.page import Page
from pages.phrases import Phrase
from pages.values import Value

_phrase = lru_cache(maxsize=1 << 10)(Phrase)


class Candidate:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.setting_of = cache(setting_of)

    def passages_with(self, query: Query) -> list[Passage]:
        return [self.page.passages[at] for at in self._lines.matching(query)]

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
            if (states(value, old) or (old.day and value.same(halfway))) and not states(value, new)
        ]

    def saying(self, text: str, language: str) -> list[Mention]:
        phrase = _phrase(text, language)
        passages = self.passages_with(phrase.query)
        return [Mention(each, span) for each in passages for span in phrase.spans(each.live, self.page.language)]

    def links_to(self, target: str) -> list[Link]:
        return self._links.get(target, [])

    def related(self, edit: Edit) -> set[str]:
        """Of an edit on this page, the addresses that its card links to, and those of the page's translations."""
        linked = (link.url for target in edit.setting.leads_to for link in self.links_to(target)[:1] if link.url)
        return {*linked, *self._translations}

    @cached_property
    def _translations(self) -> set[str]:
        own = in_any_language(self.page.url)
        return {url for url in {link.url for link in self.page.links} if url and in_any_language(url) == own}

    @cached_property
    def texts(self) -> dict[str, Passage]:
        """The first passage with each text."""
        return {passage.text: passage for passage in reversed(self.page.passages)}

    @cached_property
    def _lines(self) -> Lines:
        return Lines([passage.live for passage in self.page.passages], self.page.language)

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
        return [Mention(each, (v.start, v.end)) for each in passages for v in each.values if states(v, value)]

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


def states(found: Value, wanted: Value) -> bool:
    """A translator leaves `$1,200` as it is, although the page's language reads it as a little over one."""
    return found.same(wanted) or (wanted.amount is not None and found.text == wanted.text)
