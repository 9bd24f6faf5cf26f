"""Defines one correction of a page, and decides what it writes: the current text in the page's own spelling."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from constraints.findings import Quote, find_quote
from pages.message import Explained, say
from pages.page import Element, Page, Passage, Span
from pages.terms import values_of
from pages.values import Value, ValueKind, find_values
from pages.values.spelling import respell
from pages.words import fold, words

_RANGE_GAP = 12  # characters between the ends of a range, at most


class Unrepairable(Explained):
    """A place cannot be repaired safely, for the reason given."""


class Splice(NamedTuple):
    """Text in place of a span."""

    span: Span
    text: str


@dataclass(slots=True)
class Correction:
    markup: list[Splice] = field(default_factory=list)  # in the source
    visible: list[Splice] = field(default_factory=list)  # in the page's text
    attributes: dict[tuple[Element, str], str] = field(default_factory=dict)  # the value that each must then have
    removed: list[Element] = field(default_factory=list)
    added: list[str] = field(default_factory=list)  # the tags of new elements


def spliced(text: str, splices: list[Splice], offset: int = 0) -> str:
    """Applies splices to a text. Their spans count from a point `offset` characters before the text's start."""
    parts, at = [], 0
    for (start, end), new in sorted(splices, key=lambda splice: splice.span):
        parts += [text[at : start - offset], new]
        at = end - offset
    return "".join(parts) + text[at:]


class Current(NamedTuple):
    """A place that is right, with its page if that can still be read."""

    quote: Quote
    page: Page | None


@dataclass(frozen=True, slots=True)
class CurrentText:
    """A text as a current place writes it."""

    text: str
    language: str
    values: tuple[Value, ...]  # as they are read there, so the end of a range has its month
    replaced: tuple[str, ...]  # what the current places said before
    links: tuple[str, ...] = ()


class Rewording(NamedTuple):
    splice: Splice  # its span counts from the start of the passage
    old: Value | None = None
    new: Value | None = None


def model_of(text: str, current: Sequence[Current], language: str) -> CurrentText:
    """Reads a text as the current places write it. `language` is assumed if none of their pages can be read."""
    replaced = tuple(quote.was[start:end] for quote, _ in current if quote.was for start, end in quote.was_marks)
    for quote, page in current:
        for start, end in quote.marks:
            if page and text and quote.text[start:end] == text and (found := find_quote(quote, page)):
                shift = found[0][1]
                return _model_at(found[0][0].page, (shift + start, shift + end), text, replaced)
    language = next((page.language for _, page in current if page), language)
    return CurrentText(text, language, find_values(text, language), replaced)


def reword(passage: Passage, marks: Sequence[tuple[Span, CurrentText]]) -> list[Rewording]:
    """Returns the rewordings for a passage's marks, whose spans count from its start. Raises Unrepairable if unsafe."""
    found = [each for span, model in marks for each in _rewordings(passage, span, model)]
    if _reads_right(passage, found):
        return found
    if _reads_right(passage, found := _with_ranges_written_out(passage, found)):
        return found
    raise Unrepairable(say("The new value cannot be written here without changing the meaning of what is beside it."))


def _model_at(page: Page, span: Span, text: str, replaced: tuple[str, ...]) -> CurrentText:
    start, end = span
    passage = page.passage_at(start)
    shift = passage.start - start
    shifted = (replace(v, start=v.start + shift, end=v.end + shift) for v in values_of(passage.live, page.language))
    values = tuple(value for value in shifted if value.start >= 0 and value.end <= end - start)
    links = (link for link in page.links if link.element.start < end and start < link.element.end)
    return CurrentText(text, page.language, values, replaced, tuple(link.url or link.href for link in links))


def _rewordings(passage: Passage, span: Span, model: CurrentText) -> list[Rewording]:
    start, end = span
    text = passage.text[start:end]
    if text in model.replaced and _is_misread(text, passage.page.language, model.language):
        return [Rewording(Splice(span, model.text))]
    olds = [v for v in values_of(passage.live, passage.page.language) if start <= v.start and v.end <= end]
    news = model.values or values_of(model.text, model.language)
    if olds and len(olds) == len(news) and _other_words(text, olds, start) == _other_words(model.text, news, 0):
        pairs = [(old, new) for old, new in zip(olds, news, strict=True) if not old.same(new)]
        return [_respelt(passage, old, new) for old, new in pairs]
    return [Rewording(_phrase(passage.text, span, model))]


def _is_misread(text: str, language: str, original: str) -> bool:
    """Says whether a page's language misreads a copied amount, as German does an untranslated `$1,200`."""
    pairs = zip(find_values(text, language), find_values(text, original), strict=False)
    return any(here.text == there.text and here.amount != there.amount for here, there in pairs)


def _other_words(text: str, values: Sequence[Value], offset: int) -> list[str]:
    return words(spliced(text, [Splice((value.start, value.end), " ") for value in values], offset))


def _respelt(passage: Passage, old: Value, new: Value) -> Rewording:
    if (text := respell(old, new, passage.page.language)) is None:
        raise Unrepairable(
            say("Writing “{new}” in the form of “{old}” would take a guess.", new=new.text, old=old.text)
        )
    return Rewording(Splice((old.start, old.end), text), old, new)


def _phrase(text: str, span: Span, model: CurrentText) -> Splice:
    (start, end), new = span, model.text
    old = text[start:end]
    if not new:  # the space or comma that set it apart goes with it
        kept = text[:start].rstrip(" ").removesuffix(",")
        return Splice((len(kept), end) if kept else (0, len(text) - len(text[end:].lstrip(" ,"))), "")
    if not old:
        return Splice(span, _space(text[:start], new) + new + _space(new, text[end:]))
    before = [said for said in model.replaced if fold(said) == fold(old)]
    if before and old not in before:
        new = new.upper() if old.isupper() else new.lower() if old.islower() and not new.isupper() else new
    return Splice(span, new)


def _space(left: str, right: str) -> str:
    """Returns the space that two texts need between them, which is none in a script without spaces."""
    touching = left[-1:] + right[:1]
    return " " * (len(touching) == 2 and touching[1].isalnum() and touching[0] not in " (" and max(touching) < "\u0e00")


def _reads_right(passage: Passage, rewordings: list[Rewording]) -> bool:
    """Says whether the ends of ranges, which borrow a month or a unit from each other, still read as meant."""
    after = find_values(spliced(passage.live, [each.splice for each in rewordings]), passage.page.language)
    phrases = [each.splice.span for each in rewordings if not each.old]
    meant = {each.old: each.new for each in rewordings}
    ends = (v for v in passage.values if v.alone and not any(start < v.end and v.start < end for start, end in phrases))
    wanted = (meant.get(end) or end for end in ends)
    return all(any(value.key == each.key and not value.differs(each) for value in after) for each in wanted)


def _with_ranges_written_out(passage: Passage, rewordings: list[Rewording]) -> list[Rewording]:
    """Gives each changed range's bare end its own month, so that `3-5 May` can become `30 April-5 May`."""
    found = {each.old: each for each in rewordings}
    dates = [value for value in passage.values if value.kind is ValueKind.DATE]
    for end in dates:
        near = (date for date in dates if max(date.start - end.end, end.start - date.end) <= _RANGE_GAP)
        partner = next((date for date in near if date.written("month")), None)
        if partner and not end.written("month") and (end in found or partner in found):
            new = (found[end].new if end in found else None) or end
            text = _respelt(passage, partner, new).splice.text
            found[end] = Rewording(Splice((end.start, end.end), text), end, new)
    return list(found.values())
