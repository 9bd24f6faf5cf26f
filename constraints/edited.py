"""Quotes what changed between two versions of a page."""

from dataclasses import replace

from constraints.findings import LONGEST_QUOTE, Quote, cut, quote
from pages.edits import Pair, align, differences
from pages.page import Page


def quote_pair(pair: Pair, url: str, longest: int = LONGEST_QUOTE) -> Quote:
    """A passage as it is and as it was, with the differences marked."""
    old, new = pair.old.text if pair.old else "", pair.new.text if pair.new else ""
    old_marks, new_marks = [(0, len(old))], [(0, len(new))]
    if pair.old and pair.new:
        changed = differences(pair.old.live, pair.new.live, pair.new.page.language)
        old_marks, new_marks = [each.old for each in changed], [each.new for each in changed]
    was, was_marks = cut(old, old_marks, longest)
    return Quote(url, *cut(new, new_marks, longest), was=was, was_marks=was_marks)


def quote_changes(old: Page, new: Page) -> tuple[Quote, ...]:
    """Each changed passage or, if the text is the same, each link with a new target."""
    if old.text != new.text:
        return tuple(replace(quote_pair(pair, new.url), title=new.title) for pair in align(old, new))
    links = ((was, now) for was, now in zip(old.links, new.links, strict=False) if was.href != now.href)
    pairs = ([quote(link.element, target=link.href) for link in pair] for pair in links)
    return tuple(replace(now, was=was.text, was_marks=was.marks) for was, now in pairs)
