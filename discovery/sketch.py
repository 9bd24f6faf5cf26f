"""Makes a page's sketch: the text that other pages might repeat, in arrays, so that it is parsed only once.

Values are in the statement index. The sketch has the rest: passages, lists, blocks, names and link targets.
"""

import json
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache, reduce
from itertools import accumulate
from math import log2
from operator import or_
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from xxhash import xxh3_64_intdigest

from discovery.audit.keys import audit_keys
from discovery.proposal import FEWEST_PART_WORDS, SketchedPage
from discovery.search import Numbers
from discovery.values import has_role, is_replaceable, is_written_once, value_stakes
from pages.force import edition_of, is_post
from pages.page import Element, Mention, Page, Passage, Span
from pages.statements import Statement, statement_at, statements_of
from pages.targets import target_of
from pages.terms import values_of
from pages.vocabulary import is_placeholder, meanings, telling, topic_words
from pages.words import words
from segmentation.lists import list_size

LARGEST_PAGE = 20_000  # elements; a larger page is a generated index or listing
MOST_EXCERPTS = 2000  # excerpts of one page; a page with more is a data dump
MOST_SEARCHED_WORDS = 600  # a longer element is compared by its parts
LONGEST_NAME = 4  # words
LONGEST_PLACEHOLDER = 30  # characters

_LISTS = frozenset({"ul", "ol", "dl", "nav", "table", "tbody", "select"})
_VARIABLE = re.compile(r"\$\d")
_CAPITAL, _REST = "[A-ZÀ-ÖØ-ÞĀ-ſΑ-ΩЀ-Я]", r"[^\W\d_]++(?:['’-][^\W\d_]{2,}+)*+"
_NAME = re.compile(rf"{_CAPITAL}(?<!\w.){_REST}(?: (?:[A-Z]\. )?{_CAPITAL}{_REST})+")  # a leading \b would be slow
# Japanese has no capitals, but writes a name as a long run without hiragana. Shorter runs are common nouns.
_COMPOUND = re.compile(r"[A-Za-z\u30a1-\u30fa\u30fc\u3005\u3400-\u9fff]{5,}")
_COUNTS = struct.Struct("<II")  # the numbers of excerpts and of words


class Form(IntEnum):
    """The shapes that repeated text takes. The numbers are stored."""

    PASSAGE = 0
    LIST = 1
    BLOCK = 2  # any other element with several passages
    WHOLE = 3  # one of those three, where it includes a part of another page
    NAME = 4  # this and the following are within a passage
    LINK = 5
    PLACEHOLDER = 6
    VALUE = 7


class Excerpt(NamedTuple):
    """A stretch of a page's text, under a key that all its copies share."""

    key: int
    form: int
    start: int
    end: int
    wording: int  # the key of the passage or block that it is in
    first_word: int = 0  # its position among the page's words, if it takes part in the search for inclusions
    word_count: int = 0
    value_bits: int = 0  # one bit of 32 for each of its values, likewise


class _PassageText(NamedTuple):
    """What follows from a passage's text alone, so that it is worked out once for all copies."""

    words: bytes
    value_bits: int = 0
    names: tuple[Span, ...] = ()
    may_change: bool = False  # it is no line of code, citation or notice of copyright


# These layouts are part of the database format. Two words in 32,768 look alike to the search, which can only suggest
# an inclusion that the check of its proposal turns down.
EXCERPT = np.dtype(list(zip(Excerpt._fields, ("<i8", "u1", "<i4", "<i4", "<i8", "<i4", "<u2", "<u4"), strict=True)))
WORD = np.dtype("<u2")


@dataclass(frozen=True)
class Sketch:
    excerpts: Numbers = field(default_factory=lambda: np.empty(0, EXCERPT))
    words: Numbers = field(default_factory=lambda: np.empty(0, WORD))
    values: bytes = b"{}"  # JSON: the kind and stake of each value that could be proposed, by its lookup key

    @classmethod
    def of(cls, page: Page) -> Self:
        reader, values = _ExcerptReader(page), value_stakes(_outside_code(page))
        excerpts = [*reader.blocks(), *reader.passages(), *reader.links()][:MOST_EXCERPTS]
        return cls(np.array(excerpts, EXCERPT), np.frombuffer(reader.words, WORD), json.dumps(values).encode())

    def pack(self) -> bytes:
        counts = _COUNTS.pack(len(self.excerpts), len(self.words))
        return counts + self.excerpts.tobytes() + self.words.tobytes() + self.values

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        """Reads a packed sketch. No bytes at all stand for that of a page which is gone."""
        if not packed:
            return cls()
        excerpt_count, word_count = _COUNTS.unpack_from(packed)
        excerpts = np.frombuffer(packed, EXCERPT, excerpt_count, _COUNTS.size)
        numbers = np.frombuffer(packed, WORD, word_count, _COUNTS.size + excerpts.nbytes)
        return cls(excerpts, numbers, packed[_COUNTS.size + excerpts.nbytes + numbers.nbytes :])

    def under(self, key: int) -> list[Excerpt]:
        return list(map(Excerpt._make, self.excerpts[self.excerpts["key"] == key].tolist()))

    def states(self, key: str) -> bool:
        """Says whether the page has a value under that lookup key which could be proposed."""
        return json.dumps(key).encode() in self.values

    def promises(self) -> dict[str, tuple[str, float]]:
        """Maps each of the page's look-up keys to its form or kind, and a guess at its worth among those."""
        rows = self.excerpts[["key", "form", "start", "end"]].tolist()
        found = {excerpt_key(key): (Form(form).name, log2(2 + end - start)) for key, form, start, end in rows}
        return found | {key: (kind, stake) for key, (kind, stake) in json.loads(self.values).items()}


def sketch_page(page: Page) -> tuple[SketchedPage, set[str]]:
    """Takes all that discovery needs from a parsed page, and its keys for the index: of its excerpts and the audit."""
    is_left_out = is_post(page)  # a post rightly keeps old facts
    sketch = Sketch() if is_left_out or len(page.elements) > LARGEST_PAGE else Sketch.of(page)
    sketched = SketchedPage(len(page.elements), edition_of(page), 0 if is_left_out else list_size(page), sketch.pack())
    names = sketch.excerpts[sketch.excerpts["form"] == Form.NAME][["key", "start", "end"]].tolist()
    roles = {role_key(excerpt_key(key)) for key, start, end in names if _has_role(page, start, end)}
    return sketched, roles | audit_keys(page).union(map(excerpt_key, sketch.excerpts["key"].tolist()))


def excerpt_key(key: int) -> str:
    """Spells an excerpt's key for the index of pages, where no word can be the same."""
    return f"0x{key:x}"


def role_key(name_key: str) -> str:
    """Gives the key of the pages on which a name has a role. A name that has none anywhere is not proposed."""
    return f"{name_key}role"


def wording_of(text: str) -> int:
    """Gives the key of a passage's text, which its copies share in any case, width or punctuation."""
    return _key_of(_word_numbers(text))


class _ExcerptReader:
    def __init__(self, page: Page) -> None:
        self.page = page
        # Lines of code share numbers and words by chance, so only a whole listing counts.
        self.texts = [
            _PassageText(_word_numbers(each.live)) if each.element.tag == "pre" else _read(each.live, page.language)
            for each in page.passages
        ]
        self.words = b"".join(text.words for text in self.texts)
        self.offsets = list(accumulate((len(text.words) // WORD.itemsize for text in self.texts), initial=0))

    def blocks(self) -> Iterator[Excerpt]:
        page = self.page
        innermost: dict[Span, Element] = {}
        for element in page.elements:
            if element.block and element.parent and page.text.find("\n", element.start, element.end) >= 0:
                innermost[element.start, element.end] = element
        for (start, end), element in innermost.items():
            first, after = page.passage_at(start).index, page.passage_at(end - 1).index + 1
            is_list = element.tag in _LISTS or sum(child.tag == "a" for child in element.children) > 2
            if is_list or self.offsets[after] - self.offsets[first] >= FEWEST_PART_WORDS:
                key = _key_of(b"".join(text.words for text in self.texts[first:after]) + bytes(is_list))
                yield Excerpt(key, Form.LIST if is_list else Form.BLOCK, start, end, key, *self._searched(first, after))

    def passages(self) -> Iterator[Excerpt]:
        link_spans = {(link.element.start, link.element.end) for link in self.page.links}
        written = frozenset(self.page.text.split())
        for passage, text in zip(self.page.passages, self.texts, strict=True):
            key, start, at = _key_of(text.words), passage.start, passage.index
            if len(text.words) >= FEWEST_PART_WORDS * WORD.itemsize and text.may_change:
                # A title is mostly the site's name, so it would include every other.
                searched = self._searched(at, at + (passage.element.tag != "title"))
                yield Excerpt(key, Form.PASSAGE, start, passage.end, key, *searched)
            for left, right in () if (start, passage.end) in link_spans else text.names:
                name = passage.live[left:right]
                if name.lower() == name or not written.issuperset(name.lower().split()):  # else it is in title case
                    yield Excerpt(_key_of(b"name" + _word_numbers(name)), Form.NAME, start + left, start + right, key)
            yield from _placeholders(passage, key)

    def links(self) -> Iterator[Excerpt]:
        """Yields the links with words that lead to a file or a form."""
        for link in self.page.links:
            start, end = link.element.start, link.element.end
            target = target_of(link) if start < end and link.url else None
            if target and is_replaceable(link, target):
                wording = _key_of(self.texts[self.page.passage_at(start).index].words)
                yield Excerpt(_key_of(f"link {target}".encode(errors="replace")), Form.LINK, start, end, wording)

    def _searched(self, first: int, after: int) -> tuple[int, int, int]:
        """Gives the first word, word count and value bits of a run of passages, if the search has a use for it."""
        count = self.offsets[after] - self.offsets[first]
        if not FEWEST_PART_WORDS <= count <= MOST_SEARCHED_WORDS:
            return 0, 0, 0
        return self.offsets[first], count, reduce(or_, [text.value_bits for text in self.texts[first:after]])


def _has_role(page: Page, start: int, end: int) -> bool:
    passage = page.passage_at(start)
    return has_role(passage, (start - passage.start, end - passage.start))


def _outside_code(page: Page) -> list[Statement]:
    """Gives a page's statements that are not in code. On a page that shows code, a `$1` in the prose is a variable."""
    code = {at for element in page.select("code, kbd, samp, tt, var") for at in range(element.start, element.end)}
    outside = (each for each in statements_of(page) if each.start + each.span[0] not in code)
    return [each for each in outside if not (code and _VARIABLE.fullmatch(each.part))]


def _placeholders(passage: Passage, wording: int) -> Iterator[Excerpt]:
    """Yields an excerpt for each label word of a passage that is, or ends in, a text like "to be announced"."""
    text = passage.live
    rest = text[max(text.rfind(":"), text.rfind("：")) + 1 :].lstrip()
    if len(rest) <= LONGEST_PLACEHOLDER and is_placeholder(rest):
        start, end = span = len(text) - len(rest), len(text.rstrip(" ."))
        for word in sorted(telling(statement_at(Mention(passage, span)).label_words))[:LONGEST_NAME]:
            key = _key_of(word.encode(errors="replace") + _word_numbers(rest))
            yield Excerpt(key, Form.PLACEHOLDER, passage.start + start, passage.start + end, wording)


@lru_cache(maxsize=1 << 14)
def _read(text: str, language: str) -> _PassageText:
    values = (value for value in values_of(text, language) if any(map(str.isdigit, value.text)))
    bits = {1 << crc32(value.key.encode(errors="replace")) % 32 for value in values}
    return _PassageText(_word_numbers(text), sum(bits), tuple(_names(text)), not is_written_once(text))


def _names(text: str) -> Iterator[Span]:
    """Yields the runs of capitalised words. One that opens a sentence may owe its first capital to that."""
    for match in _NAME.finditer(text):
        parts, (start, end) = match.group().split(), match.span()
        opens = not text[max(start - 2, 0) : start].strip(" .!?")
        for name in (parts, parts[1:]) if opens and len(parts) > 2 else (parts,):
            if len(name) <= LONGEST_NAME and all(telling(meanings(word.lower())) for word in (name[0], name[-1])):
                yield end - len(" ".join(name)), end
    if not text.isascii():
        yield from (match.span() for match in _COMPOUND.finditer(text) if not match.group().isascii())


def _key_of(data: bytes) -> int:
    """Hashes to 48 bits, which keeps the index small. The check of a proposal turns down a chance match."""
    return xxh3_64_intdigest(data) >> 16


def _word_numbers(text: str) -> bytes:
    return b"".join(map(_numbers_between_spaces, text.split()))


@lru_cache(maxsize=1 << 16)
def _numbers_between_spaces(text: str) -> bytes:
    """Gives a number for each word, which is odd if the word can say what something is about."""
    numbers = (crc32(word.encode(errors="replace")) & 0xFFFE | bool(topic_words(word)) for word in words(text))
    return b"".join(number.to_bytes(WORD.itemsize, "little") for number in numbers)
