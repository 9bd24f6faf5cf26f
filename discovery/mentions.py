"""What a page states that another page might state too, each under a key that all its copies share."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property, reduce
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from discovery import tuning
from discovery.lines import WORD_BYTES, Line, key_of, read_code, read_line
from discovery.topics import topic_of
from pages.elements import HEADINGS, Element, Passage, Span
from pages.page import Page
from pages.values import ValueKind, link_value

KINDS = (None, *ValueKind)

_LISTS = frozenset({"ul", "ol", "dl", "nav", "table", "tbody", "select"})
_CODE = frozenset({"code", "pre", "kbd", "samp", "tt", "var"})
_VARIABLE = re.compile(r"\$\d")
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|zip|ics)(?:$|[?#])", re.I)


class Form(IntEnum):
    """The numbers are stored."""

    PASSAGE = 0
    LIST = 1
    BLOCK = 2  # any other element with several passages
    NAME = 3  # within a passage
    VALUE = 4
    WHOLE = 5  # a passage, list or block that includes the part that has the key


class Mention(NamedTuple):
    key: int
    form: int
    stake: float
    start: int  # in the page's text
    end: int
    wording: int  # the key of the passage or block that it is in
    kind: int  # in KINDS: of the value, or of the text's value with most at stake
    first_word: int = 0  # among the page's words, if it takes part in the search for inclusions
    word_count: int = 0
    value_bits: int = 0  # one bit of 64 for each of its values, likewise
    detail: int = 0  # of a value: what its key leaves out and its copies must not contradict, such as a year
    since: int = 0  # when an edit put it there, in seconds since 1970; 0 if it came with the page
    topic: bytes = b""  # of a value: the meanings of the words around it


def read_mentions(page: Page) -> tuple[list[Mention], bytes]:
    """The mentions, and the page's words as 32-bit numbers."""
    reader = _Reader(page)
    return [*reader.passages(), *reader.blocks(), *reader.links()], reader.words


class _Reader:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.lines = [
            read_code(text) if passage.element.tag == "pre" else read_line(text, page.language)
            for passage, text in zip(page.passages, page.live.split("\n"), strict=False)
        ]
        self.words = b"".join(line.words for line in self.lines)
        self.offsets = list(accumulate((len(line.words) // WORD_BYTES for line in self.lines), initial=0))
        self.anchors = [element for element in page.elements if element.tag == "a" and element.start < element.end]

    def passages(self) -> Iterator[Mention]:
        link_spans = {(anchor.start, anchor.end) for anchor in self.anchors}
        for passage, line in zip(self.page.passages, self.lines, strict=True):
            start, end, tag = passage.start, passage.end, passage.element.tag
            is_link = (start, end) in link_spans
            stake = tuning.LABEL_STAKE if is_link and not line.kind else line.stake
            for name in () if is_link else line.names:
                if name.lowered and name.lowered <= self._written:  # then it is a title in capitals, not a name
                    continue
                if name.key == line.key:
                    stake = max(stake, tuning.NAME_STAKE)
                else:
                    left, right = name.span
                    yield Mention(name.key, Form.NAME, tuning.NAME_STAKE, start + left, start + right, line.key, 0)
            if line.has_words and (stake > tuning.LABEL_STAKE or is_link or tag in HEADINGS):
                # A title is mostly the site's name, so it would include every other.
                words = self._searched(passage.index, passage.index + (tag != "title"))
                yield Mention(line.key, Form.PASSAGE, stake, start, end, line.key, KINDS.index(line.kind), *words)
            if line.values:
                yield from self._values(passage, line)

    def blocks(self) -> Iterator[Mention]:
        page = self.page
        innermost: dict[Span, Element] = {}
        for element in page.elements:
            if element.block and page.text.find("\n", element.start, element.end) >= 0:
                innermost[element.start, element.end] = element
        stakes = [line.stake for line in self.lines]
        for (start, end), element in innermost.items():
            first, after = page.passage_at(start).index, page.passage_at(end - 1).index + 1
            best = self.lines[stakes.index(max(stakes[first:after]), first)]
            is_list = element.tag in _LISTS or sum(child.tag == "a" for child in element.children) > 2
            if is_list or best.kind or self.offsets[after] - self.offsets[first] >= tuning.FEWEST_PART_WORDS:
                words = self.words[self.offsets[first] * WORD_BYTES : self.offsets[after] * WORD_BYTES]
                key = key_of(words) ^ is_list  # the search treats lists differently
                form, plain = (Form.LIST, tuning.LIST_STAKE) if is_list else (Form.BLOCK, tuning.PROSE_STAKE)
                stake = max(best.stake, plain) * tuning.BLOCK_BONUS
                yield Mention(key, form, stake, start, end, key, KINDS.index(best.kind), *self._searched(first, after))

    def links(self) -> Iterator[Mention]:
        """Those with words that lead to another host or to a document: a form, a profile, a programme."""
        kind, stake = KINDS.index(ValueKind.LINK), tuning.VALUE_STAKES[ValueKind.LINK]
        home = "/".join(self.page.url.split("/")[:3]) + "/"
        for anchor in self.anchors:
            href = anchor.attr("href")
            leaves = (href.startswith(("http", "//")) and not href.startswith(home)) or _DOCUMENT.search(href)
            if leaves and (target := link_value(href, self.page.url)):
                wording = self.lines[self.page.passage_at(anchor.start).index].key
                yield Mention(key_of(f"link {target.key}"), Form.VALUE, stake, anchor.start, anchor.end, wording, kind)

    def _values(self, passage: Passage, line: Line) -> Iterator[Mention]:
        for keys, span, kind, stake, detail in line.values:
            start, end = passage.start + span[0], passage.start + span[1]
            if kind in tuning.IDENTIFYING or not self._is_code(start, end):
                topic, number = topic_of(passage, span), KINDS.index(kind)
                for key in keys:
                    yield Mention(key, Form.VALUE, stake, start, end, line.key, number, topic=topic, detail=detail)

    def _searched(self, first: int, after: int) -> tuple[int, int, int]:
        """The first word, word count and value bits of a run of passages, if the search has a use for it."""
        count = self.offsets[after] - self.offsets[first]
        if not tuning.FEWEST_PART_WORDS <= count <= tuning.MOST_SEARCHED_WORDS:
            return 0, 0, 0
        return self.offsets[first], count, reduce(or_, [line.value_bits for line in self.lines[first:after]])

    @cached_property
    def _written(self) -> frozenset[str]:
        return frozenset(self.page.text.split())

    def _is_code(self, start: int, end: int) -> bool:
        """On a page that shows code, a `$1` in the prose is a variable too."""
        is_variable = _VARIABLE.fullmatch(self.page.text, start, end) and self._code
        return bool(is_variable or self._code[start:end].strip())

    @cached_property
    def _code(self) -> str:
        """The page's text with spaces in place of all but code."""
        parts: list[str] = []
        at = 0
        for element in self.page.elements:
            if element.tag in _CODE and element.start >= at:
                parts += (" " * (element.start - at), element.text)
                at = element.end
        return "".join(parts)
