"""Quotes what changed between two versions of a page."""

from dataclasses import replace

from constraints.findings import LONGEST_QUOTE, Quote, cut, quote
from pages.edits.align import Pair, align
from pages.edits.difference import hunks, span_of
from pages.edits.terms import terms_in
from pages.page import Page


def quote_pair(pair: Pair, url: str, longest: int = LONGEST_QUOTE) -> Quote:
    """A passage as it is and as it was, with the differences marked."""
    old, new = pair.old.text if pair.old else "", pair.new.text if pair.new else ""
    old_marks, new_marks = [(0, len(old))], [(0, len(new))]
    if pair.old and pair.new:
        before, after = terms_in(pair.old), terms_in(pair.new)
        changed = hunks(before, after)
        old_marks = [span_of(before, hunk.old) for hunk in changed]
        new_marks = [span_of(after, hunk.new) for hunk in changed]
    was, was_marks = cut(old, old_marks, longest)
    return Quote(url, *cut(new, new_marks, longest), was=was, was_marks=was_marks)


def quote_changes(old: Page, new: Page) -> tuple[Quote, ...]:
    """Each changed passage or, if the text is the same, each link with a new target."""
    if old.text != new.text:
        return tuple(replace(quote_pair(pair, new.url), title=new.title) for pair in align(old, new))
    links = ((was, now) for was, now in zip(old.links, new.links, strict=False) if was.href != now.href)
    pairs = ([quote(link.element, target=link.href) for link in pair] for pair in links)
    return tuple(replace(now, was=was.text, was_marks=was.marks) for was, now in pairs)
