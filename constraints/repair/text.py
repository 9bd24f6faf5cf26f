"""Changes words and attributes in the source, and leaves the markup between them alone."""

import html
import re
from collections.abc import Iterator
from itertools import accumulate

from rapidfuzz import distance

from constraints.repair.correction import Correction, Splice, Unrepairable
from pages.markup.source import Source
from pages.message import say
from pages.page import Element
from pages.words import LETTERS

_TOKEN = re.compile(rf"\d+|{LETTERS}|.", re.DOTALL)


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
    """Only the words that differ, so that `1<sup>st</sup>` keeps its markup and `&nbsp;` its spelling."""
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
