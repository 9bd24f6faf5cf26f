"""Adds an item to a list in the markup of its neighbour, or takes one out."""

import html
import re

from constraints.repair.correction import Correction, Splice, Unrepairable, spliced
from constraints.repair.markup import change_target, change_text
from constraints.repair.wording import Model
from pages.markup.source import Source, Tags
from pages.message import say
from pages.page import Element, Passage, Span
from pages.spans import upwards

_ITEMS = frozenset({"li", "tr"})
_MEDIA = frozenset({"img", "picture", "video", "iframe", "input", "button"})
# What is true of one item only, and must not be copied with its markup.
_OWN_ATTRIBUTES = ("id", "name", "title", "aria-current", "aria-label", "value")
_OWN_CLASS = re.compile(r"\s?(?<![\w-])(?:is-)?(?:active|current|selected)[\w-]*")


def add_item(source: Source, holder: Element, position: int, model: Model) -> Correction:
    """Adds an item to a list at `position` of the page's text: the end of the item before it, or the list's start."""
    neighbour = source.page.passage_at(position)
    follows = position > neighbour.start
    item = _item_of(neighbour, holder)
    if item is None:
        return _add_line(source, neighbour, follows, model)
    if len(item.passages) != len(model.text.split("\n")) or any(e.tag in _MEDIA for e in item.descendants()):
        raise Unrepairable(say("The items of this list have parts that the new one does not give."))
    start, end = _extent(source, item)
    copy, tags = _copy(source, item, model)
    gap = source.text[source.blanks_before(start) : start]
    at, shown = (end, item.end) if follows else (start, item.start)
    markup = Splice((at, at), gap + copy if follows else copy + gap)
    return Correction([markup], [Splice((shown, shown), f"\n{model.text}\n")], added=tags)


def remove_item(source: Source, passage: Passage) -> Correction:
    item = next((e for e in upwards(passage.element) if e.tag in _ITEMS and e.start == passage.start), passage.element)
    if item.tag not in _ITEMS and len(item.passages) > 1:
        return _remove_line(source, passage)
    start, end = _extent(source, item)
    markup = Splice((source.blanks_before(start), end), "")
    return Correction([markup], [Splice((item.start, item.end), "")], removed=[item, *item.descendants()])


def _item_of(passage: Passage, holder: Element) -> Element | None:
    """Returns the list item that holds a passage, or None where the items are lines of one block."""
    item = None
    for element in upwards(passage.element):
        if element is holder:
            break
        item = element
        if element.tag in _ITEMS:
            break
    return item


def _copy(source: Source, item: Element, model: Model) -> tuple[str, list[str]]:
    """Returns the item's markup with the new text and links, and the tags of its elements."""
    splices: list[Splice] = []
    for passage, line in zip(item.passages, model.text.split("\n"), strict=True):
        splices += change_text(source, Splice((passage.start, passage.end), line)).markup
    elements = [item, *item.descendants()]
    anchors = [element for element in elements if element.tag == "a" and element.attr("href")]
    for anchor, target in zip(anchors, model.links, strict=False):
        splices += change_target(source, anchor, target).markup
    for anchor in anchors[len(model.links) :]:
        tags = _tags(source, anchor)
        splices += [Splice(span, "") for span in (tags.start, tags.end) if span]
        elements.remove(anchor)
    for element in elements:
        splices += _without_own_attributes(source, _tags(source, element))
    start, end = _extent(source, item)
    return spliced(source.text[start:end], splices, start), [element.tag for element in elements]


def _without_own_attributes(source: Source, tags: Tags) -> list[Splice]:
    spans = (tags.attributes[name] for name in _OWN_ATTRIBUTES if name in tags.attributes)
    splices = [Splice((source.blanks_before(start), end), "") for start, end in spans]
    if span := tags.attributes.get("class"):
        splices += [Splice(match.span(), "") for match in _OWN_CLASS.finditer(source.text, *span)]
    return splices


def _add_line(source: Source, neighbour: Passage, follows: bool, model: Model) -> Correction:
    breaks = [child for child in neighbour.element.children if child.tag == "br"]
    if not breaks or "\n" in model.text:
        raise Unrepairable(say("The list has no markup that a new item could follow."))
    line_break = source.text[slice(*_tags(source, breaks[0]).start)]
    text, tags = html.escape(model.text, quote=False), ["br"]
    if model.links and neighbour.links:
        text, tags = f'<a href="{html.escape(model.links[0])}">{text}</a>', ["br", "a"]
    start, end = _line_extent(source, neighbour)
    at, shown = (end, neighbour.end) if follows else (start, neighbour.start)
    markup = Splice((at, at), line_break + text if follows else text + line_break)
    return Correction([markup], [Splice((shown, shown), f"\n{model.text}\n")], added=tags)


def _remove_line(source: Source, passage: Passage) -> Correction:
    breaks = [e for e in passage.element.children if e.tag == "br" and e.start in (passage.end, passage.start - 1)]
    if not breaks:
        raise Unrepairable(say("The item cannot be told apart from the markup around it."))
    inner = [element for child in _inline_parts(passage) for element in (child, *child.descendants())]
    markup = [Splice(_line_extent(source, passage), ""), Splice(_tags(source, breaks[-1]).start, "")]
    return Correction(markup, [Splice((passage.start, passage.end), "")], removed=[*inner, breaks[-1]])


def _inline_parts(passage: Passage) -> list[Element]:
    return [child for child in passage.element.children if passage.start <= child.start < child.end <= passage.end]


def _line_extent(source: Source, passage: Passage) -> Span:
    spans = _spans_of(source, passage, _inline_parts(passage))
    if not spans:
        raise Unrepairable(say("The text cannot be traced to its place in the file."))
    return min(start for start, _ in spans), max(end for _, end in spans)


def _extent(source: Source, element: Element) -> Span:
    """Returns an element's span in the source, up to its end tag or, if that is left out, the end of its content."""
    tags = _tags(source, element)
    if tags.end:
        return tags.start[0], tags.end[1]
    return tags.start[0], max(end for _, end in (tags.start, *_spans_of(source, element, element.children)))


def _spans_of(source: Source, part: Passage | Element, inner: list[Element]) -> list[Span]:
    """Returns the spans at which the source has a part's text and the elements within it."""
    return [*(source.stretches((part.start, part.end)) or ()), *(_extent(source, element) for element in inner)]


def _tags(source: Source, element: Element) -> Tags:
    if not (tags := source.tags(element)):
        raise Unrepairable(say("The item cannot be told apart from the markup around it."))
    return tags
