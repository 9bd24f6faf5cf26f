"""Quotes the two sides of an edit, with marks exact enough to repair by."""

from collections.abc import Iterable
from dataclasses import replace

from constraints.findings import LONGEST_QUOTE, Quote, cut, quote
from pages.edits.edit import Edit, Excerpt
from pages.edits.mention import Mention
from pages.edits.targets import spells_out, target_at, target_of
from pages.elements import Link, Passage
from pages.urls import resolve


def stale_quote(edit: Edit, mention: Mention) -> Quote:
    """An e-mail address may have been edited in a text and be stale in a link, or the other way round."""
    passage, mailbox = mention.passage, edit.now.mailbox
    if link := _stale_link(edit, mention):
        new = f"mailto:{mailbox.key}" if mailbox and not edit.now.href else written(edit.now, edit.url)
        return replace(quote(passage if link.element.text else link.element, target=link.href), instead=(new,))
    return replace(quote(passage, [mention.span]), instead=(mailbox.written_out if mailbox else _new_text(edit),))


def current_quote(edit: Edit, passage: Passage) -> Quote:
    """`passage` is where the edit stands on its page now."""
    if edit.now.href and edit.was.href:
        words, _ = cut(edit.was.text, [edit.was.span], LONGEST_QUOTE // 2)
        was = f"{words} {edit.was.href}"
        return replace(quote(passage, target=edit.now.href), was=was, was_marks=((len(words) + 1, len(was)),))
    was, was_marks = cut(edit.was.text, [edit.was.span])
    marks = [edit.now.span] if edit.now.text else [(len(passage.text), len(passage.text))]
    return replace(quote(passage, marks), was=was, was_marks=was_marks)


def joined(quotes: Iterable[Quote]) -> tuple[Quote, ...]:
    """One quote for each passage, with the marks of all. Where marks overlap, the first stands."""
    found: dict[tuple[str, str | None, str], Quote] = {}
    for each in quotes:
        first = found.setdefault(key := (each.url, each.select, each.text), each)
        if first is not each and not any(overlap(mine, theirs) for mine in each.marks for theirs in first.marks):
            marks, instead = (*first.marks, *each.marks), (*first.instead, *each.instead)
            order = sorted(range(len(marks)), key=marks.__getitem__)
            was_marks = {*first.was_marks, *(each.was_marks if each.was == first.was else ())}
            found[key] = replace(
                first,
                marks=tuple(marks[at] for at in order),
                instead=tuple(instead[at] for at in order) if len(instead) == len(marks) else (),
                was_marks=tuple(sorted(was_marks)),
            )
    return tuple(found.values())


def overlap(first: tuple[int, int], second: tuple[int, int]) -> bool:
    return first == second or (first[0] < second[1] and second[0] < first[1])


def written(excerpt: Excerpt, url: str) -> str:
    """Its part, in a form that is right on any page. `url` is that of its own."""
    if excerpt.href:
        return resolve(url, excerpt.href) or excerpt.href
    return excerpt.value.written_out if excerpt.value else excerpt.part


def _stale_link(edit: Edit, mention: Mention) -> Link | None:
    """If what is stale is the target of a link, and not the words that a visitor reads."""
    old = edit.now.mailbox and edit.was.mailbox
    target = target_at(f"mailto:{old.key}") if old else edit.was.target
    if not target or (old and spells_out(mention.text, target)):
        return None
    links = mention.passage.page.links
    return next((link for link in links if Mention.of_link(link) == mention and target_of(link) == target), None)


def _new_text(edit: Edit) -> str:
    """Words that were put in come with the space or comma before them."""
    start, end = edit.now.span
    if edit.was.part or not start:
        return written(edit.now, edit.url)
    while start and not edit.now.live[start - 1].isalnum():
        start -= 1
    return edit.now.live[start:end]
