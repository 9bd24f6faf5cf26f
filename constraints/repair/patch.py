"""Makes the bytes of a page with its stale quotes corrected, and reads them again to see that nothing else changed."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from w3lib.encoding import to_unicode

from constraints.findings import Quote, find_quote, quoted_links
from constraints.repair.correction import (
    Correction,
    Current,
    CurrentText,
    Splice,
    Unrepairable,
    model_of,
    reword,
    spliced,
)
from constraints.repair.markup import (
    add_item,
    change_metadata,
    change_target,
    change_text,
    changes_behind,
    remove_item,
    shown_like,
)
from pages.document import Format, PageError
from pages.markup.source import PageMarkup
from pages.message import say
from pages.page import Element, Page, Passage, Span

_LONGEST_CHARACTER = 4  # bytes
_SHIFTING = "iso2022"  # the meaning of a byte depends on those before it, so a stretch cannot be encoded alone

_WATCHED = ("href", "src", "id", "datetime")


def encoded(source: PageMarkup, splices: list[Splice]) -> bytes:
    body, encoding = source.page.document.body, source.encoding
    if encoding.startswith(_SHIFTING):
        return spliced(source.text, splices).encode(encoding, "xmlcharrefreplace")
    bom = len(to_unicode(body, encoding)) - len(source.text)
    # A file in plain ASCII may be served under any encoding, so it stays in ASCII.
    alphabet = "ascii" if body.isascii() else encoding

    parts, at, position = [], 0, -bom
    for (start, end), text in sorted(splices, key=lambda splice: splice.span):
        first = _after(body, at, start - position, encoding)
        parts += [body[at:first], "".join(_writable(character, alphabet) for character in text).encode(encoding)]
        at, position = _after(body, first, end - start, encoding), end
    return b"".join(parts) + body[at:]


def _after(body: bytes, start: int, count: int, encoding: str) -> int:
    """Returns the byte after `count` characters. It asks the decoder, since no encoder gives invalid bytes back."""
    ends = range(start, min(start + _LONGEST_CHARACTER * count, len(body)) + 1)
    return ends[bisect_right(ends, count, key=lambda end: len(to_unicode(body[start:end], encoding))) - 1]


def _writable(character: str, encoding: str) -> str:
    """Returns a character as it is, or as a character reference if the encoding cannot hold it."""
    survives = to_unicode(character.encode(encoding, "ignore"), encoding) == character
    return character if survives and (character.isascii() or encoding != "ascii") else f"&#{ord(character)};"


def went_as_planned(old: Page, new: Page, changes: list[Correction]) -> bool:
    expected = spliced(old.text, [splice for change in changes for splice in change.visible])
    removed = {element for change in changes for element in change.removed}
    kept = [element for element in old.elements if element not in removed]
    added = Counter(tag for change in changes for tag in change.added)
    attributes = {key: value for change in changes for key, value in change.attributes.items()}
    return (
        _lines(new.text) == _lines(expected)
        and Counter(element.tag for element in new.elements) == Counter(element.tag for element in kept) + added
        and _outline(kept, attributes) <= _outline(new.elements, {})
    )


def _lines(text: str) -> list[list[str]]:
    return [words for line in text.split("\n") if (words := line.split())]


def _outline(elements: Iterable[Element], changed: dict[tuple[Element, str], str]) -> Counter[tuple[object, ...]]:
    """Counts elements by their tag, their parent, what they point to and, for a link, whether it has words."""
    return Counter(
        (
            e.tag,
            e.parent and e.parent.tag,
            e.tag == "a" and e.start < e.end,
            *(changed.get((e, n), e.attr(n)) for n in _WATCHED),
        )
        for e in elements
    )


def patch(page: Page, stale: Sequence[Quote], current: Sequence[Current] = ()) -> bytes:
    """Returns a page's bytes with all the stale quotes corrected, or raises Unrepairable with the reason."""
    if page.document.format is Format.PDF:
        raise Unrepairable(say("A PDF has to be made again from its original."))
    if page.document.format in (Format.DOCX, Format.WORKBOOK):
        raise Unrepairable(say("A document or spreadsheet has to be corrected in the program that made it."))
    source = PageMarkup(page)
    try:
        # Two quotes of one line may ask for the same change.
        found = {tuple(change.markup): change for quote in stale for change in _changes(source, quote, current)}
        changes = list(found.values())
        body = encoded(source, _in_order(changes))
        is_sound = went_as_planned(page, Page(replace(page.document, body=body)), changes)
    except PageError:
        is_sound = False
    if not is_sound:
        raise Unrepairable(say("The change would also alter the markup or text around it."))
    if body == page.document.body:
        raise Unrepairable(say("Its spelling has no room for what changed."))
    return body


def _changes(source: PageMarkup, quote: Quote, current: Sequence[Current]) -> Iterator[Correction]:
    if not quote.instead or (not quote.target and len(quote.instead) != len(quote.marks)):
        raise Unrepairable(say("Nothing says what it should read instead."))
    if not (places := find_quote(quote, source.page)):
        raise Unrepairable(say("The page no longer has the text that was quoted."))
    for part, shift in places:
        if quote.target:
            yield from _new_targets(source, part, quote)
        else:
            yield from _new_text(source, part, shift, quote, current)


def _new_text(
    source: PageMarkup, part: Passage | Element, shift: int, quote: Quote, current: Sequence[Current]
) -> Iterator[Correction]:
    marks: dict[Passage, list[tuple[Span, CurrentText]]] = defaultdict(list)
    is_cut = quote.text.endswith("…") and shift + len(quote.text) != part.end
    for mark, text in zip(quote.marks, quote.instead, strict=True):
        start, end = mark[0] + shift, mark[1] + shift
        passage, model = part.page.passage_at(start), model_of(text, current, source.page.language)
        # The quote of a list with one item is found as that item's passage.
        is_item = any(each.quote.text == text for each in current)
        holder = part if isinstance(part, Element) else part.element.parent if is_item else None
        if holder and start == end and start in (passage.start, passage.end):
            yield add_item(source, holder, start, model)
        elif not text and (start, end) == (passage.start, passage.end):
            yield remove_item(source, passage)
        elif end > passage.end or "\n" in text or (is_cut and mark[1] == len(quote.text) - 1):
            raise Unrepairable(say("More differs than a value, a phrase, a link or an item of a list."))
        else:
            marks[passage].append(((start - passage.start, end - passage.start), model))
    for passage, found in marks.items():
        yield from _new_words(source, passage, found)


def _new_words(source: PageMarkup, passage: Passage, marks: list[tuple[Span, CurrentText]]) -> Iterator[Correction]:
    if passage.page.is_metadata:
        yield from change_metadata(source, passage, [each.splice for each in reword(passage, marks)])
        return
    for ((start, end), text), old, new in reword(passage, marks):
        yield change_text(source, Splice((passage.start + start, passage.start + end), text))
        if old and new:
            yield from changes_behind(source, passage, old, new)


def _new_targets(source: PageMarkup, part: Passage | Element, quote: Quote) -> Iterator[Correction]:
    old, new = quote.target or "", quote.instead[-1]
    if not (anchors := quoted_links(quote, part)):
        raise Unrepairable(say("The page no longer has the text that was quoted."))
    for anchor in anchors:
        yield change_target(source, anchor, new)
        if anchor.text and (text := shown_like(anchor.text, old, new)):
            yield change_text(source, Splice((anchor.start, anchor.end), text))


def _in_order(changes: list[Correction]) -> list[Splice]:
    splices = sorted((splice for change in changes for splice in change.markup), key=lambda splice: splice.span)
    if any(first.span[1] > second.span[0] for first, second in pairwise(splices)):
        raise Unrepairable(say("Two corrections of the same words contradict each other."))
    return splices
