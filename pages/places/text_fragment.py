"""Chooses the words by which a browser finds a part of a page: the terms of a `#:~:text=` link.

A browser looks for each term within one block, where a picture, a ruby text or a hidden element may interrupt it. So a
term stays within one run, which is the text between two tags.
"""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from pages.page import Element, Passage, Run, Span

TERM_LENGTH = 12  # characters, and then up to the end of the word; mail clients break long links
LONGEST_TERM = 200  # characters; a word this long is cut, and the link may then only open the page
MOST_STEPS = 30  # steps by which a span is widened to tell it from others with the same words around them
# A browser matches whole words only, and where a Japanese word ends is certain only at punctuation.
_WORD_END = re.compile(r"[\s、。「」『』（）！？]")
_NOT_SEARCHED = ("title", "option")
_RUBY = ("ruby", "rb")
_NO_SPACE = "\0"  # stands for a space that the page's text has and the browser's does not, so that positions agree


class TextFragment(NamedTuple):
    """The terms of a text link. A browser highlights from `start` to `end`, between `prefix` and `suffix`."""

    prefix: str
    start: str
    end: str  # empty if `start` is all of it
    suffix: str


def fragments_for(part: Passage | Element, mark: Span | None) -> tuple[TextFragment, ...]:
    """Returns the text fragments for a mark in a part of a page, or for the whole part. Hidden text has none.

    Only a style sheet says whether two touching runs make one word, so there may be terms for either case. An empty
    mark says that something is missing, and leads to the passage that it stands in.
    """
    page = part.page
    start, end = (part.start + mark[0], part.start + mark[1]) if mark else (part.start, part.end)
    if page.passages and not page.text[start:end].strip():
        start, end = page.passage_at(start).start, page.passage_at(start).end
    return tuple(dict.fromkeys(filter(None, (shown.single_out(start, end) for shown in _shown_texts(page.root)))))


class _ShownText:
    """The runs of a page that a browser searches."""

    def __init__(self, text: str, runs: list[Run]) -> None:
        self.text = text
        self.runs = runs
        self.squeezed = self._squeezed_between(0, len(text))

    def single_out(self, start: int, end: int) -> TextFragment | None:
        """Returns the text fragment for a span, which is widened until no other has the same words around it."""
        if not (runs := self._runs_between(start, end)):
            return None
        start, end = span = max(start, runs[0].start), min(end, runs[-1].end)
        for _ in range(MOST_STEPS):
            for fragment in self._fragments(start, end):
                if self._has_one_start(fragment) and self._reaches_end(fragment, start, end):
                    return fragment
            if self._has_one_start(fragment) or start == self.runs[0].start:
                end = self._words_after(end)[1]
            else:
                start = self._words_before(start)[0]
        return self._fragments(*span)[-1]

    def _fragments(self, start: int, end: int) -> list[TextFragment]:
        """Lists the ways to name a span. Those without a neighbouring run, which may be hidden, come first."""
        runs = self._runs_between(start, end)
        head = _first_words(self.text, start, min(end, runs[0].end))
        tail = _last_words(self.text, max(start, runs[-1].start), end)
        if len(runs) == 1 and tail[0] <= head[1]:
            head, tail = (start, end), (end, end)
        before, after = self._words_before(start), self._words_after(end)
        prefixes = [self._term(before)] if start > runs[0].start else ["", self._term(before)]
        suffixes = [self._term(after)] if end < runs[-1].end else ["", self._term(after)]
        # A ruby's text stands between its run and the next, where a browser allows only white space.
        if any(run.element.tag in _RUBY for run in self._runs_between(*before)):
            del prefixes[1:]
        if runs[-1].element.tag in _RUBY:
            del suffixes[1:]
        return [
            TextFragment(left, self._term(head), self._term(tail), right) for right in suffixes for left in prefixes
        ]

    def _has_one_start(self, fragment: TextFragment) -> bool:
        """Says whether there is just one place where a browser could begin its highlight."""
        wanted = _squeeze(fragment.prefix + fragment.start + ("" if fragment.end else fragment.suffix))
        return self.squeezed.find(wanted, self.squeezed.find(wanted) + 1) < 0

    def _reaches_end(self, fragment: TextFragment, start: int, end: int) -> bool:
        """Says whether the highlight covers the span. A browser stops at the first match of the last two terms."""
        rest = self._squeezed_between(start, end).removeprefix(_squeeze(fragment.start)) + _squeeze(fragment.suffix)
        return not fragment.end or _squeeze(fragment.end + fragment.suffix) not in rest[:-1]

    def _words_before(self, position: int) -> Span:
        """Returns the span of the last words before the position that are in one run. It is empty if there are none."""
        number = bisect_left(self.runs, position, key=attrgetter("start")) - 1
        if number < 0:
            return position, position
        return _last_words(self.text, self.runs[number].start, min(position, self.runs[number].end))

    def _words_after(self, position: int) -> Span:
        """Returns the span of the first words after the position that are in one run. It is empty if there are none."""
        number = bisect_right(self.runs, position, key=attrgetter("end"))
        if number == len(self.runs):
            return position, position
        return _first_words(self.text, max(position, self.runs[number].start), self.runs[number].end)

    def _runs_between(self, start: int, end: int) -> list[Run]:
        first = bisect_right(self.runs, start, key=attrgetter("end"))
        return self.runs[first : bisect_left(self.runs, end, key=attrgetter("start"))]

    def _squeezed_between(self, start: int, end: int) -> str:
        runs = self._runs_between(start, end)
        return _squeeze("".join(self.text[max(run.start, start) : min(run.end, end)] for run in runs))

    def _term(self, span: Span) -> str:
        return self.text[span[0] : span[1]].replace(_NO_SPACE, "").strip()


@lru_cache(maxsize=2)  # a page's quotes are made one after another
def _shown_texts(root: Element) -> tuple[_ShownText, _ShownText]:
    """Returns a page's text in two forms: with each run set apart, and with touching runs joined."""
    page = root.page
    runs = [run for run in page.runs if not run.element.hidden and run.element.tag not in _NOT_SEARCHED]
    characters, joined = list(page.text), runs[:1]
    for before, run in pairwise(runs):
        if _may_touch(page.text, before, run):
            characters[before.end : run.start] = _NO_SPACE * (run.start - before.end)
            joined[-1] = Run(joined[-1].start, run.end, run.element)
        else:
            joined.append(run)
    return _ShownText(page.text, runs), _ShownText("".join(characters), joined)


def _may_touch(text: str, before: Run, after: Run) -> bool:
    """Says whether a browser may read one word across two runs, even where the page's text has a space."""
    last, gap, first = text[before.end - 1], text[before.end : after.start], text[after.start]
    if before.element.tag in _RUBY or _WORD_END.search(last + first):
        return False
    are_inline = not before.element.block and not after.element.block
    return not gap or (gap == " " and are_inline and (last + first).isalnum())


def _first_words(text: str, start: int, end: int) -> Span:
    limit = min(end, start + LONGEST_TERM)
    word_end = _WORD_END.search(text, start + TERM_LENGTH, limit)
    return start, word_end.start() if word_end else limit


def _last_words(text: str, start: int, end: int) -> Span:
    limit = max(start, end - LONGEST_TERM)
    word_ends = _WORD_END.finditer(text, limit, max(end - TERM_LENGTH, 0))
    return max((word_end.end() for word_end in word_ends), default=limit), end


def _squeeze(text: str) -> str:
    """Returns the text without case and white space, since the layout decides where a browser sees a space."""
    return text.casefold().replace(" ", "").replace(_NO_SPACE, "")
