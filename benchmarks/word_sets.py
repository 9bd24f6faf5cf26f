"""Debian's manuals as distinct word sets, for the benchmarks of discovery."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate, count
from pathlib import Path

import numpy as np

from discovery.search import WordSets
from pages.document import Document
from pages.page import Page
from pages.words import words

MANUALS = {
    "apache2-doc": Path("/usr/share/doc/apache2-doc/manual/en"),
    "python3.11-doc": Path("/usr/share/doc/python3.11/html"),
}


def read_pages(root: Path):
    for path in sorted(root.rglob("*.html")):
        yield Page(Document(f"http://manual.test/{path.relative_to(root)}", path.read_bytes()))


@dataclass
class Collector:
    """Numbers the distinct word sets of the block elements that it is shown."""

    fewest_words: int = 1
    numbers: dict[bytes, int] = field(default_factory=dict)
    vocabulary: dict[str, int] = field(default_factory=lambda: defaultdict(count().__next__))

    def add(self, page: Page) -> list[tuple[int, range]]:
        """Each element's set, and the positions of its passages. Wrappers with the same text count once."""
        lines = [[self.vocabulary[word] for word in words(passage.live)] for passage in page.passages]
        offsets = np.array(list(accumulate(map(len, lines), initial=0)))
        blocks = (element.passages for element in page.elements if element.block)
        spans = np.array(sorted({(own[0].index, own[-1].index + 1) for own in blocks if own}), int).reshape(-1, 2)
        running = np.array([word for line in lines for word in line], np.uint32)
        sets = WordSets.from_ranges(running, offsets[spans[:, 0]], offsets[spans[:, 1]])
        return [
            (self.numbers.setdefault(own.tobytes(), len(self.numbers)), range(*span))
            for own, span in zip(np.split(sets.words, sets.starts[1:]), spans.tolist(), strict=False)
            if len(own) >= self.fewest_words
        ]

    def word_sets(self) -> WordSets:
        sizes = np.array([len(packed) // 4 for packed in self.numbers])
        return WordSets(np.frombuffer(b"".join(self.numbers), np.uint32), sizes)
