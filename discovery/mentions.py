"""What a page states that another page might state too, each under a key that all its copies share."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache, reduce
from itertools import accumulate
from operator import or_
from typing import NamedTuple
from zlib import crc32

from xxhash import xxh3_64_intdigest

from discovery import tuning
from discovery.topics import topic_of, words_beside
from pages.edits.vocabulary import topic_words
from pages.elements import Element, Passage, Span
from pages.page import Page
from pages.values import Value, ValueKind, find_values, link_value
from pages.words import words

WORD_BYTES = 4
LISTS = frozenset({"ul", "ol", "dl", "nav", "table", "tbody", "select"})
KINDS = tuple(ValueKind)

_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|zip|ics)(?:$|[?#])", re.I)
_CAPITALISED = r"[A-ZÀ-ÖØ-ÞĀ-ſΑ-ΩЀ-Я][^\W\d_]+(?:['’-][^\W\d_]+)*"
_NAME = re.compile(rf"\b{_CAPITALISED}(?: (?:[A-Z]\. )?{_CAPITALISED})+")


class Form(IntEnum):
    """The numbers are stored."""

    PASSAGE = 0
    LIST = 1
    BLOCK = 2  # any other element with several passages
    NAME = 3
    VALUE = 4
    WHOLE = 5  # an element that includes the part that has the key


class Mention(NamedTuple):
    key: int
    form: int
    stake: float
    start: int  # in the page's text
    end: int
    wording: int  # the key of the passage or block that it is in
    kind: int = -1  # in KINDS: of the value, or of the text's value with most at stake
    topic: bytes = b""  # of a value: the meanings of the words around it
    detail: int = 0  # of a value: what its key leaves out and its copies must not contradict, such as a year
    first_word: int = 0  # of a passage, list or block, among the page's words
    last_word: int = 0
    values: int = 0  # of a passage, list or block: one bit of 64 for each of its values
    since: int = 0  # when an edit put it there, in seconds since 1970; 0 if it came with the page


class _Line(NamedTuple):
    """What follows from a passage's text alone, so that it is worked out once for all copies."""

    words: bytes
    key: int
    values: tuple[tuple[Value, tuple[int, ...]], ...]  # each with its keys
    value_bits: int
    kind: int
    stake: float
    has_words: bool  # beside its values
    names: tuple[tuple[int, Span, frozenset[str]], ...]  # key, place, and words in lower case


def read_mentions(page: Page) -> tuple[list[Mention], bytes]:
    """The mentions, and the page's words as 32-bit numbers."""
    reader = _Reader(page)
    return [*reader.passages(), *reader.blocks(), *reader.links()], reader.words


def key_of(text: str) -> int:
    """Of 63 bits, as SQLite's integers are signed."""
    return _key(text.encode(errors="replace"))


class _Reader:
    def __init__(self, page: Page) -> None:
        self.page = page
        # Lines of code share numbers and words by chance, so only a whole listing counts.
        self.lines = [_read_line(p.live, None if p.element.tag == "pre" else page.language) for p in page.passages]
        self.words = b"".join(line.words for line in self.lines)
        self.offsets = list(accumulate((len(line.words) // WORD_BYTES for line in self.lines), initial=0))
        self.anchors = page.select("a[href]")

    def passages(self) -> Iterator[Mention]:
        link_spans = {(anchor.start, anchor.end) for anchor in self.anchors}
        written = set(self.page.text.split())
        for passage, line in zip(self.page.passages, self.lines, strict=True):
            start, end = passage.start, passage.end
            is_link = (start, end) in link_spans
            # A word that the page also writes in lower case is in a title, not in a name.
            names = [(key, span) for key, span, lower in line.names if not is_link and not lower <= written]
            if line.has_words:
                stake = max(line.stake, tuning.NAME_STAKE * any(key == line.key for key, _ in names))
                stake = tuning.LABEL_STAKE if is_link and line.kind < 0 else stake
                span = self.offsets[passage.index : passage.index + 2]
                yield Mention(
                    line.key, Form.PASSAGE, stake, start, end, line.key, line.kind, b"", 0, *span, line.value_bits
                )
            for key, (left, right) in names:
                if key != line.key:
                    yield Mention(key, Form.NAME, tuning.NAME_STAKE, start + left, start + right, line.key)
            if line.values:
                yield from self._values(passage, line)

    def _values(self, passage: Passage, line: _Line) -> Iterator[Mention]:
        for value, keys in line.values:
            start, end, topic = passage.start + value.start, passage.start + value.end, topic_of(passage, value)
            stake, kind = tuning.VALUE_STAKES[value.kind], KINDS.index(value.kind)
            detail = value.year or (value.hour if value.hour and (value.unit or value.hour > 12) else 0)
            yield from (Mention(key, Form.VALUE, stake, start, end, line.key, kind, topic, detail) for key in keys)

    def blocks(self) -> Iterator[Mention]:
        text = self.page.text
        innermost: dict[Span, Element] = {}
        for element in self.page.elements:
            if element.block and text.find("\n", element.start, element.end) >= 0:
                innermost[element.start, element.end] = element
        for (start, end), element in innermost.items():
            first, after = self.page.passage_at(start).index, self.page.passage_at(end - 1).index + 1
            lines, span = self.lines[first:after], (self.offsets[first], self.offsets[after])
            if span[1] - span[0] < 2:
                continue
            key = _key(self.words[span[0] * WORD_BYTES : span[1] * WORD_BYTES])
            best = max(lines, key=lambda line: line.stake)
            is_list = element.tag in LISTS or sum(child.tag == "a" for child in element.children) > 2
            stake = max(best.stake, tuning.LIST_STAKE if is_list else tuning.PROSE_STAKE) * tuning.BLOCK_BONUS
            bits = reduce(or_, (line.value_bits for line in lines))
            yield Mention(
                key, Form.LIST if is_list else Form.BLOCK, stake, start, end, key, best.kind, b"", 0, *span, bits
            )

    def links(self) -> Iterator[Mention]:
        """Those with words that lead to another host or to a document: a form, a profile, a programme."""
        kind, stake = KINDS.index(ValueKind.LINK), tuning.VALUE_STAKES[ValueKind.LINK]
        home = "/".join(self.page.url.split("/")[:3]) + "/"
        for anchor in self.anchors:
            href = anchor.attr("href")
            leaves = (href.startswith(("http", "//")) and not href.startswith(home)) or _DOCUMENT.search(href)
            if leaves and anchor.start < anchor.end and (target := link_value(href, self.page.url)):
                wording = self.lines[self.page.passage_at(anchor.start).index].key
                yield Mention(key_of(f"link {target.key}"), Form.VALUE, stake, anchor.start, anchor.end, wording, kind)


@lru_cache(maxsize=1 << 16)
def _read_line(text: str, language: str | None) -> _Line:
    """Without a language, it is code."""
    own = words(text)
    numbers = b"".join(map(_number, own))
    if language is None:
        return _Line(numbers, _key(numbers), (), 0, -1, tuning.LABEL_STAKE, False, ())
    values = find_values(text, language)
    keyed = tuple((value, keys) for value in values if not value.ambiguous and (keys := _value_keys(value, text)))
    best = max((value.kind for value, _ in keyed), key=tuning.VALUE_STAKES.__getitem__, default=None)
    plain = tuning.PROSE_STAKE if len(own) >= tuning.FEWEST_PART_WORDS else tuning.LABEL_STAKE
    return _Line(
        numbers,
        _key(numbers),
        keyed,
        reduce(or_, (1 << key_of(value.key) % 64 for value in values), 0),
        KINDS.index(best) if best else -1,
        tuning.VALUE_STAKES[best] if best else plain,
        len(own) > 1 and len(own) > sum(len(words(value.text)) for value in values),
        tuple(_names(text)),
    )


def _value_keys(value: Value, text: str) -> tuple[int, ...]:
    """A number alone is everywhere, so it goes with the word before it, and with the word after it."""
    if tuning.VALUE_STAKES[value.kind] >= tuning.HIGH_STAKE:
        return (key_of(f"{value.kind} {value.key}"),)
    return tuple(key_of(f"{value.key} {word}") for word in words_beside(text, value))


def _names(text: str) -> Iterator[tuple[int, Span, frozenset[str]]]:
    """Runs of capitalised words. One that opens a sentence may owe its first capital to that."""
    for match in _NAME.finditer(text):
        parts, start = match.group().split(), match.start()
        opens = not text[max(start - 2, 0) : start].strip(" .!?")
        for skipped in range(1 + (opens and len(parts) > 2)):
            name = parts[skipped:]
            if len(name) <= tuning.LONGEST_NAME and topic_words(name[0]) and topic_words(name[-1]):
                key = _key(b"".join(map(_number, words(" ".join(name)))))
                yield key, (match.end() - len(" ".join(name)), match.end()), frozenset(map(str.lower, name))


@lru_cache(maxsize=1 << 17)
def _number(word: str) -> bytes:
    return crc32(word.encode(errors="replace")).to_bytes(WORD_BYTES, "little")


def _key(data: bytes) -> int:
    return xxh3_64_intdigest(data) >> 1
