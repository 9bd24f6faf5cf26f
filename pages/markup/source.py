"""Maps the text and elements of a page back to their positions in its source."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import turbohtml

from pages.document import Format
from pages.markup.tree import Tree, as_html, parse_html
from pages.page import Element, Page, Span

# The parser gives no positions for text. So each text of the source is given a label, in characters that no page
# uses, and the labelled source is laid out again: whatever the parser moves or drops, its label goes with it.
_LABEL = "\U0010fffc{}\U0010fffd"
_LABELLED = re.compile("\U0010fffc(\\d+)\U0010fffd|\\S")
_VISIBLE = re.compile(r"[^\s\0]")
_LINE_END = re.compile(r"\r\n?|\n")
_BLANK = r"(?:\s|&(?:nbsp|ensp|emsp|thinsp|#160|#32|#x[aA]0);)"
_BLANKS = re.compile(f"{_BLANK}+")
_BLANKS_BEFORE = re.compile(rf"{_BLANK}{{1,400}}+\Z")
_LONGEST_BLANKS = 400  # characters of indentation
_ATTRIBUTE_VALUE = re.compile(r"""[^=]*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")


class Tags(NamedTuple):
    start: Span
    end: Span | None  # None where the source leaves the end tag out
    attributes: dict[str, Span]  # each with its name and quotes


class PageMarkup:
    """The source of a page. Positions count the characters of `text`, the decoded document with its own line ends."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.encoding, self.text = page.document.decode()
        self._markup = as_html(page.document, self.text)
        self._line_starts = [0, *(match.end() for match in _LINE_END.finditer(self.text))]

    def stretches(self, span: Span) -> list[Span] | None:
        """Returns where the source writes a span of the page's text, as stretches between tags. None if unknown."""
        start, end = span
        if start == end:
            after_text = start > 0 and not self.page.text[start - 1].isspace()
            beside = self._characters.get(start - after_text)
            return beside and [(beside[after_text], beside[after_text])]
        found: list[Span] = []
        for position in range(start, end):
            if self.page.text[position].isspace():
                pieces = self._blanks_at(position)
            elif character := self._characters.get(position):
                pieces = [character]
            else:
                return None
            for left, right in pieces:
                found.append((found.pop()[0] if found and left <= found[-1][1] else left, right))
        return found or None

    def tags(self, element: Element) -> Tags | None:
        """Returns where an element's tags are written, or None if the parser supplied it, as it may a `tbody`."""
        node = self._nodes.get(element)
        if not (location := node and node.source_location):
            return None
        attributes = {name: self._span(span) for name, span in location.attrs.items()}
        return Tags(self._span(location.start_tag), location.end_tag and self._span(location.end_tag), attributes)

    def attribute_value(self, element: Element, name: str) -> Span | None:
        """Returns where the value of an element's attribute is written, without its quotes."""
        tags = self.tags(element)
        match = tags and name in tags.attributes and _ATTRIBUTE_VALUE.match(self.text, *tags.attributes[name])
        return match.span(match.lastindex or 0) if match else None

    def blanks_before(self, position: int) -> int:
        """Returns the start of the white space that ends at a position of the source."""
        match = _BLANKS_BEFORE.search(self.text, max(0, position - _LONGEST_BLANKS), position)
        return match.start() if match else position

    def _blanks_at(self, position: int) -> list[Span]:
        before, after = self._characters.get(position - 1), self._characters.get(position + 1)
        trailing = before and _BLANKS.match(self.text, before[1])
        spans = [trailing.span()] if trailing else []
        if after and (start := self.blanks_before(after[0])) < after[0]:
            spans.append((start, after[0]))
        return spans

    @cached_property
    def _nodes(self) -> dict[Element, turbohtml.Element]:
        if self.page.document.format is not Format.HTML:
            return {}
        nodes = Tree(self.page.document, parse_html(self._markup, with_locations=True)).select("*")
        return dict(zip(self.page.elements, nodes, strict=True))

    @cached_property
    def _characters(self) -> dict[int, Span]:
        """The span in the source of each character other than a space, by its position in the page's text."""
        texts = list(self._texts())
        starts = [characters[0][1][0] for characters in texts]
        pieces = (self.text[start:end] for start, end in pairwise([*starts, len(self.text)]))
        labelled = self.text[: starts[0] if starts else 0] + "".join(_LABEL.format(n) + p for n, p in enumerate(pieces))
        copy = Page(replace(self.page.document, body=labelled.encode("utf-8-sig")))
        positions = (match.start() for match in re.finditer(r"\S", self.page.text))
        found: dict[int, Span] = {}
        written: Iterator[tuple[str, Span]] = iter(())
        for match in _LABELLED.finditer(copy.text):
            if match[1]:
                written = iter(texts[int(match[1])] if int(match[1]) < len(texts) else ())
                continue
            position, (character, span) = next(positions, None), next(written, ("", (0, 0)))
            if position is not None and character == self.page.text[position]:
                found[position] = span
        return found

    def _texts(self) -> Iterator[list[tuple[str, Span]]]:
        """Yields, for each text between two tags, its characters other than spaces with their spans in the source."""
        tokens = list(turbohtml.tokenize(self._markup, resolve_references=False, capture_attributes=False))
        starts = [*(self._line_starts[token.line - 1] + token.col for token in tokens), len(self.text)]
        characters: list[tuple[str, Span]] = []
        for token, (start, end) in zip(tokens, pairwise(starts), strict=True):
            if token.type is turbohtml.TokenType.TEXT:
                for character in _VISIBLE.findall(token.data or ""):
                    if (at := self.text.find(character, start, end)) >= 0:
                        characters.append((character, (at, start := at + 1)))
            elif token.type is turbohtml.TokenType.CHARACTER_REFERENCE:
                characters += [(character, (start, end)) for character in token.data or "" if not character.isspace()]
            elif characters:
                yield characters
                characters = []
        if characters:
            yield characters

    def _span(self, span: turbohtml.SourceSpan) -> Span:
        starts = self._line_starts
        return starts[span.start_line - 1] + span.start_col, starts[span.end_line - 1] + span.end_col
