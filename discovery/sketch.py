"""A sketch: all that discovery keeps of a page, in arrays, so that the page need not be parsed again."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import zstandard

from discovery.mentions import Mention, read_mentions
from discovery.search import Numbers
from discovery.tuning import MOST_MENTIONS, MOST_REPEATS
from pages.archive import is_archive
from pages.page import Page

# In the order of Mention's fields. It is part of the database format.
MENTION = np.dtype(
    list(zip(Mention._fields, "<i8 u1 <f4 <i4 <i4 <i8 i1 S96 <u2 <i4 <i4 <u8 <u4".split(), strict=True))  # noqa: SIM905
)
WORD = np.dtype("<u4")
_COUNT_BYTES = 4


@dataclass(frozen=True)
class Sketch:
    mentions: Numbers = field(default_factory=lambda: np.empty(0, MENTION))
    words: Numbers = field(default_factory=lambda: np.empty(0, WORD))

    @classmethod
    def of(cls, page: Page) -> Sketch:
        """A page that records the past rightly keeps old facts, so its sketch is empty."""
        if is_archive(page):
            return cls()
        mentions, words = read_mentions(page)
        return cls(np.array(_bounded(mentions), MENTION), np.frombuffer(words, WORD))

    @classmethod
    def unpack(cls, packed: bytes | None) -> Sketch:
        if not packed:
            return cls()
        data = zstandard.decompress(packed)
        mentions = np.frombuffer(data, MENTION, int.from_bytes(data[:_COUNT_BYTES], "little"), _COUNT_BYTES)
        return cls(mentions, np.frombuffer(data, WORD, offset=_COUNT_BYTES + mentions.nbytes))

    def pack(self) -> bytes:
        count = len(self.mentions).to_bytes(_COUNT_BYTES, "little")
        return zstandard.compress(count + self.mentions.tobytes() + self.words.tobytes())

    def following(self, former: Sketch, now: int) -> Sketch:
        """With the time of each mention: that of the former version's same mention, or now."""
        known = dict(former.mentions[["key", "since"]].tolist())
        mentions = self.mentions.copy()
        mentions["since"] = [known.get(key, now) for key in mentions["key"].tolist()]
        return Sketch(mentions, self.words)


def _bounded(mentions: list[Mention]) -> list[Mention]:
    repeats: Counter[int] = Counter()
    kept = []
    for mention in mentions:
        repeats[mention.key] += 1
        if repeats[mention.key] <= MOST_REPEATS:
            kept.append(mention)
    return kept if len(kept) <= MOST_MENTIONS else sorted(kept, key=lambda mention: -mention.stake)[:MOST_MENTIONS]
