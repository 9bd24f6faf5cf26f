"""A sketch: all that discovery keeps of a page, in arrays, so that the page need not be parsed again."""

from __future__ import annotations

import struct
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from discovery.mentions import Mention, read_mentions
from discovery.search import Numbers
from discovery.tuning import MOST_MENTIONS, MOST_REPEATS
from pages.page import Page

# These are part of the database format. The types are those of Mention's fields, but for the topic.
_TYPES = ("<i8", "u1", "<f4", "<i4", "<i4", "<i8", "u1", "<i4", "<u2", "<u8", "<u2", "<u4")
MENTION = np.dtype(list(zip(Mention._fields[:-1], _TYPES, strict=True)))
# Words are most of a sketch, so it keeps half of each one's number. Two words in 32,768 then look alike to the
# search, which can only suggest an inclusion that the check of its proposal turns down.
WORD = np.dtype("<u2")
_COUNTS = struct.Struct("<II")  # of mentions and words


@dataclass(frozen=True)
class Sketch:
    mentions: Numbers = field(default_factory=lambda: np.empty(0, MENTION))
    words: Numbers = field(default_factory=lambda: np.empty(0, WORD))
    topics: bytes = b""  # a line for each mention

    @classmethod
    def of(cls, page: Page) -> Sketch:
        mentions, words = read_mentions(page)
        mentions = _bounded(mentions)
        return cls(
            np.array([mention[:-1] for mention in mentions], MENTION),
            np.frombuffer(words, "<u4").astype(WORD),
            b"\n".join([mention.topic for mention in mentions]),
        )

    def pack(self) -> bytes:
        """So that it compresses well: as differences, and with all first bytes of mentions before all second ones."""
        mentions = self.mentions.copy()
        mentions["wording"] ^= mentions["key"]
        mentions["end"] -= mentions["start"]
        mentions["start"][1:] -= self.mentions["start"][:-1]
        columns = mentions.view(np.uint8).reshape(-1, MENTION.itemsize).T
        return _COUNTS.pack(len(mentions), len(self.words)) + columns.tobytes() + self.words.tobytes() + self.topics

    @classmethod
    def unpack(cls, packed: bytes) -> Sketch:
        mention_count, word_count = _COUNTS.unpack_from(packed)
        columns = np.frombuffer(packed, np.uint8, mention_count * MENTION.itemsize, _COUNTS.size)
        words = np.frombuffer(packed, WORD, word_count, _COUNTS.size + columns.nbytes)
        mentions = columns.reshape(MENTION.itemsize, -1).T.flatten().view(MENTION)
        mentions["start"] = mentions["start"].cumsum()
        mentions["end"] += mentions["start"]
        mentions["wording"] ^= mentions["key"]
        return cls(mentions, words, packed[_COUNTS.size + columns.nbytes + words.nbytes :])

    def under(self, keys: Container[int]) -> Iterator[Mention]:
        """Its mentions with those keys."""
        topics = self.topics.split(b"\n")
        for position, key in enumerate(self.mentions["key"].tolist()):
            if key in keys:
                yield Mention._make((*self.mentions.item(position), topics[position]))

    def following(self, former: Sketch, now: int) -> Sketch:
        """With the time of each mention: that of the former version's same mention, or now."""
        known = dict(former.mentions[["key", "since"]].tolist())
        mentions = self.mentions.copy()
        mentions["since"] = [known.get(key, now) for key in mentions["key"].tolist()]
        return replace(self, mentions=mentions)


EMPTY = Sketch().pack()


def _bounded(mentions: list[Mention]) -> list[Mention]:
    repeats: Counter[int] = Counter()
    kept = []
    for mention in mentions:
        count = repeats[mention.key] = repeats.get(mention.key, 0) + 1
        if count <= MOST_REPEATS:
            kept.append(mention)
    return kept if len(kept) <= MOST_MENTIONS else sorted(kept, key=lambda mention: -mention.stake)[:MOST_MENTIONS]
