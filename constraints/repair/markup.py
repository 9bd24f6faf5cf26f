"""Changes words, attributes, link targets and list items in a page's source, and leaves the rest of its markup."""

import html
import json
import posixpath
import re
from collections.abc import Iterator
from itertools import accumulate
from urllib.parse import urlsplit

from rapidfuzz import distance

from constraints.repair.correction import Correction, CurrentText, Splice, Unrepairable, spliced
from pages.markup.source import PageMarkup, Tags
from pages.message import say
from pages.page import Element, Passage, Span, upwards
from pages.urls import origin_of, resolve
from pages.values import Value, ValueKind, find_values, link_value
from pages.values.spelling import respell
from pages.words import LETTERS

_TOKEN = re.compile(rf"\d+|{LETTERS}|.", re.DOTALL)

_SAFE_TARGET = re.compile(r"(?:https?|mailto|tel):|[^:]*(?:[/?#]|\Z)", re.IGNORECASE)

_ATTRIBUTES = {"meta": "content", "img": "alt"}


_ITEMS = frozenset({"li", "tr"})
_MEDIA = frozenset({"img", "picture", "video", "iframe", "input", "button"})
# What is true of one item only, and must not be copied with its markup.
_OWN_ATTRIBUTES = ("id", "name", "title", "aria-current", "aria-label", "value")
_OWN_CLASS = re.compile(r"\s?(?<![\w-])(?:is-)?(?:active|current|selected)[\w-]*")


def change_text(source: PageMarkup, splice: Splice) -> Correction:
    markup = []
    for span, text in _smallest(source.page.text, splice):
        if not (stretches := source.stretches(span)):
            raise Unrepairable(say("The text cannot be traced to its place in the file."))
        markup += [Splice(stretches[0], html.escape(text, quote=False)), *(Splice(s, "") for s in stretches[1:])]
    return Correction(markup, [splice])


def change_attribute(source: PageMarkup, element: Element, name: str, value: str) -> Correction:
    if not (span := source.attribute_value(element, name)):
        raise Unrepairable(say("The link cannot be traced to its place in the file."))
    written, is_quoted = html.escape(value), source.text[span[0] - 1] in "\"'"
    if not is_quoted and re.search(r"[\s`=]", written):
        written = f'"{written}"'
    return Correction([Splice(span, written)], attributes={(element, name): value})


def _smallest(text: str, splice: Splice) -> Iterator[Splice]:
    """Narrows a splice to the words that differ, so that `1<sup>st</sup>` keeps its markup and `&nbsp;` stays."""
    old, new = _TOKEN.findall(text, *splice.span), _TOKEN.findall(splice.text)
    starts = list(accumulate(map(len, old), initial=splice.span[0]))
    for first, last, words in _hunks(old, new):
        yield Splice((starts[first], starts[last]), "".join(words))


def _hunks(old: list[str], new: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    if list(map(_sort, old)) == list(map(_sort, new)):
        yield from ((at, at + 1, [word]) for at, word in enumerate(new) if word != old[at])
        return
    # Spaces would pair off words that have nothing to do with each other, so those of the two sides never match.
    blocks = distance.LCSseq.editops(old, ["" if word == " " else word for word in new]).as_matching_blocks()
    i = j = 0
    for block in blocks:
        first, last, words = i, block.a, new[j : block.b]
        while first < last and words and old[first] == words[0]:
            first, words = first + 1, words[1:]
        while first < last and words and old[last - 1] == words[-1]:
            last, words = last - 1, words[:-1]
        if first < last or words:
            yield first, last, words
        i, j = block.a + block.size, block.b + block.size


def _sort(token: str) -> str:
    return "0" if token.isdecimal() else "a" if token[0].isalpha() else token


def change_target(source: PageMarkup, element: Element, target: str) -> Correction:
    if not _SAFE_TARGET.match(target) or not target.isprintable():
        raise Unrepairable(say("“{target}” is not a web address, e-mail address or phone number.", target=target))
    return change_attribute(source, element, "href", in_style_of(element.attr("href"), target, source.page.url))


def changes_behind(source: PageMarkup, passage: Passage, old: Value, new: Value) -> Iterator[Correction]:
    """Corrects a `mailto:` or `tel:` link or a `<time>` around a value, which would otherwise keep the old one."""
    start, end = passage.start + old.start, passage.start + old.end
    for element in (*upwards(passage.element), *passage.element.descendants()):
        name = {"a": "href", "time": "datetime"}.get(element.tag)
        if name and element.start < end and start < element.end and (text := _restated(element, name, old, new)):
            yield change_attribute(source, element, name, text)


def shown_like(words: str, old: str, new: str) -> str | None:
    """Writes the new address as a link's words show the old one. Returns None if the words are not its address."""
    prefix, shown, suffix = old.partition(words)
    lacks_only_scheme = not prefix or prefix.endswith((":", "//", "//www."))
    if not (shown and lacks_only_scheme and suffix in ("", "/")):
        return None
    text = new.removeprefix(prefix) if new.startswith(prefix) else new.partition(":")[2].lstrip("/") or new
    return text.removesuffix(suffix)


def _restated(element: Element, name: str, old: Value, new: Value) -> str | None:
    written = element.attr(name)
    if name == "href" and (old.kind not in (ValueKind.EMAIL, ValueKind.PHONE) or not link_value(written)):
        return None
    stated = next((value for value in find_values(written) if value.same(old)), None)
    text = stated and respell(stated, new)
    return written[: stated.start] + text + written[stated.end :] if stated and text else None


def in_style_of(old: str, target: str, page_url: str) -> str:
    """Writes an address on the page's own host as a relative one, if the old link was."""
    origin = origin_of(page_url)
    if not target.startswith(f"{origin}/") or urlsplit(old).netloc:
        return target
    from_root = target.removeprefix(origin)
    if old.startswith("/"):
        return from_root
    path = urlsplit(target).path
    relative = posixpath.relpath(path, posixpath.dirname(urlsplit(page_url).path)) + "/" * path.endswith("/")
    relative = "./" * (old.startswith("./") and not relative.startswith(".")) + relative + from_root.removeprefix(path)
    return relative if resolve(page_url, relative) == resolve(page_url, target) else from_root


def change_metadata(source: PageMarkup, passage: Passage, splices: list[Splice]) -> Iterator[Correction]:
    """Corrects a passage of the page's metadata. The splices count from the start of that passage."""
    new = spliced(passage.text, splices)
    if name := _ATTRIBUTES.get(passage.element.tag):
        elements = (
            each for each in source.page.select(passage.element.tag) if each.attr(name).split() == passage.text.split()
        )
        changes = [change_attribute(source, element, name, new) for element in elements]
    else:
        changes = _change_property(source, passage, new)
    if not changes:
        raise Unrepairable(say("The change would also alter the markup or text around it."))
    yield from changes


def _change_property(source: PageMarkup, passage: Passage, new: str) -> list[Correction]:
    """Corrects a JSON-LD property, if the source has it just once with this value and the new one needs no escape."""
    name, old = re.escape(json.dumps(passage.element.attr("itemprop"))), re.escape(passage.text)
    found = list(re.finditer(rf'{name}\s*:\s*("?)({old})\1\s*[,}}]', source.text))
    if len(found) != 1 or re.search(r'["\\<]', new) or not (found[0][1] or re.fullmatch(r"\d+(?:\.\d+)?", new)):
        return []
    return [Correction(markup=[Splice(found[0].span(2), new)])]


def add_item(source: PageMarkup, holder: Element, position: int, model: CurrentText) -> Correction:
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


def remove_item(source: PageMarkup, passage: Passage) -> Correction:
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


def _copy(source: PageMarkup, item: Element, model: CurrentText) -> tuple[str, list[str]]:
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


def _without_own_attributes(source: PageMarkup, tags: Tags) -> list[Splice]:
    spans = (tags.attributes[name] for name in _OWN_ATTRIBUTES if name in tags.attributes)
    splices = [Splice((source.blanks_before(start), end), "") for start, end in spans]
    if span := tags.attributes.get("class"):
        splices += [Splice(match.span(), "") for match in _OWN_CLASS.finditer(source.text, *span)]
    return splices


def _add_line(source: PageMarkup, neighbour: Passage, follows: bool, model: CurrentText) -> Correction:
    breaks = [child for child in neighbour.element.children if child.tag == "br"]
    if not breaks or "\n" in model.text:
        raise Unrepairable(say("The list has no markup that a new item could follow."))
    line_break = source.text[slice(*_tags(source, breaks[0]).start)]
    text, tags = html.escape(model.text, quote=False), ["br"]
    if model.links and neighbour.links and _SAFE_TARGET.match(model.links[0]):
        text, tags = f'<a href="{html.escape(model.links[0])}">{text}</a>', ["br", "a"]
    start, end = _line_extent(source, neighbour)
    at, shown = (end, neighbour.end) if follows else (start, neighbour.start)
    markup = Splice((at, at), line_break + text if follows else text + line_break)
    return Correction([markup], [Splice((shown, shown), f"\n{model.text}\n")], added=tags)


def _remove_line(source: PageMarkup, passage: Passage) -> Correction:
    breaks = [e for e in passage.element.children if e.tag == "br" and e.start in (passage.end, passage.start - 1)]
    if not breaks:
        raise Unrepairable(say("The item cannot be told apart from the markup around it."))
    inner = [element for child in _inline_parts(passage) for element in (child, *child.descendants())]
    markup = [Splice(_line_extent(source, passage), ""), Splice(_tags(source, breaks[-1]).start, "")]
    return Correction(markup, [Splice((passage.start, passage.end), "")], removed=[*inner, breaks[-1]])


def _inline_parts(passage: Passage) -> list[Element]:
    return [child for child in passage.element.children if passage.start <= child.start < child.end <= passage.end]


def _line_extent(source: PageMarkup, passage: Passage) -> Span:
    spans = _spans_of(source, passage, _inline_parts(passage))
    if not spans:
        raise Unrepairable(say("The text cannot be traced to its place in the file."))
    return min(start for start, _ in spans), max(end for _, end in spans)


def _extent(source: PageMarkup, element: Element) -> Span:
    """Returns an element's span in the source, up to its end tag or, if that is left out, the end of its content."""
    tags = _tags(source, element)
    if tags.end:
        return tags.start[0], tags.end[1]
    return tags.start[0], max(end for _, end in (tags.start, *_spans_of(source, element, element.children)))


def _spans_of(source: PageMarkup, part: Passage | Element, inner: list[Element]) -> list[Span]:
    """Returns the spans at which the source has a part's text and the elements within it."""
    return [*(source.stretches((part.start, part.end)) or ()), *(_extent(source, element) for element in inner)]


def _tags(source: PageMarkup, element: Element) -> Tags:
    if not (tags := source.tags(element)):
        raise Unrepairable(say("The item cannot be told apart from the markup around it."))
    return tags
