"""Changes words, attributes, link targets and metadata in a page's source, and leaves the rest of its markup."""

import html
import json
import posixpath
import re
from collections.abc import Iterator
from itertools import accumulate
from urllib.parse import urlsplit

from rapidfuzz import distance

from constraints.repair.correction import Correction, Splice, Unrepairable, spliced
from pages.markup.source import Source
from pages.message import say
from pages.page import Element, Passage
from pages.spans import upwards
from pages.urls import origin_of, resolve
from pages.values import Value, ValueKind, find_values, link_value
from pages.values.spelling import respell
from pages.words import LETTERS

_TOKEN = re.compile(rf"\d+|{LETTERS}|.", re.DOTALL)

_SAFE_TARGET = re.compile(r"(?:https?|mailto|tel):|[^:]*(?:[/?#]|\Z)", re.IGNORECASE)

_ATTRIBUTES = {"meta": "content", "img": "alt"}


def change_text(source: Source, splice: Splice) -> Correction:
    markup = []
    for span, text in _smallest(source.page.text, splice):
        if not (stretches := source.stretches(span)):
            raise Unrepairable(say("The text cannot be traced to its place in the file."))
        markup += [Splice(stretches[0], html.escape(text, quote=False)), *(Splice(s, "") for s in stretches[1:])]
    return Correction(markup, [splice])


def change_attribute(source: Source, element: Element, name: str, value: str) -> Correction:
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


def change_target(source: Source, element: Element, target: str) -> Correction:
    if not _SAFE_TARGET.match(target) or not target.isprintable():
        raise Unrepairable(say("“{target}” is not a web address, e-mail address or phone number.", target=target))
    return change_attribute(source, element, "href", in_style_of(element.attr("href"), target, source.page.url))


def changes_behind(source: Source, passage: Passage, old: Value, new: Value) -> Iterator[Correction]:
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


def change_metadata(source: Source, passage: Passage, splices: list[Splice]) -> Iterator[Correction]:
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


def _change_property(source: Source, passage: Passage, new: str) -> list[Correction]:
    """Corrects a JSON-LD property, if the source has it just once with this value and the new one needs no escape."""
    name, old = re.escape(json.dumps(passage.element.attr("itemprop"))), re.escape(passage.text)
    found = list(re.finditer(rf'{name}\s*:\s*("?)({old})\1\s*[,}}]', source.text))
    if len(found) != 1 or re.search(r'["\\<]', new) or not (found[0][1] or re.fullmatch(r"\d+(?:\.\d+)?", new)):
        return []
    return [Correction(markup=[Splice(found[0].span(2), new)])]
