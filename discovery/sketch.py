"""A sketch: all that discovery keeps of a page, in arrays, so that the page need not be parsed again."""

from __future__ import annotations

import io
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import zstandard

from discovery.mentions import Mention, read_mentions
from discovery.search import Numbers
from discovery.tuning import MOST_MENTIONS, MOST_REPEATS
from pages.archive import is_archive
from pages.page import Page

# The types of Mention's fields. They are part of the database format.
_TYPES = ("<i8", "u1", "<f4", "<i4", "<i4", "<i8", "u1", "<i4", "<u2", "<u8", "S96", "<u2", "<u4")
MENTION = np.dtype(list(zip(Mention._fields, _TYPES, strict=True)))
WORD = np.dtype("<u4")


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
        data = io.BytesIO(zstandard.decompress(packed))
        mention_count, distinct_count, word_count = np.frombuffer(data.read(3 * WORD.itemsize), WORD).tolist()
        mentions = np.empty(mention_count, MENTION)
        for name in Mention._fields:
            mentions[name] = _read_column(data, MENTION[name], mention_count)
        mentions["wording"] ^= mentions["key"]
        mentions["end"] += mentions["start"]
        distinct = np.cumsum(_read_column(data, WORD, distinct_count), dtype=WORD)
        return cls(mentions, distinct[_read_column(data, WORD, word_count)])

    def pack(self) -> bytes:
        """By columns, and as differences where those are small, which halves the size after compression."""
        mentions = self.mentions.copy()
        mentions["wording"] ^= mentions["key"]
        mentions["end"] -= mentions["start"]
        distinct, positions = np.unique(self.words, return_inverse=True)
        counts = np.array((len(mentions), len(distinct), len(positions)), WORD)
        steps = np.diff(distinct, prepend=0).astype(WORD)
        columns = (*(mentions[name] for name in Mention._fields), steps, positions.astype(WORD))
        return zstandard.compress(counts.tobytes() + b"".join(map(_column_bytes, columns)))

    def following(self, former: Sketch, now: int) -> Sketch:
        """With the time of each mention: that of the former version's same mention, or now."""
        known = dict(former.mentions[["key", "since"]].tolist())
        mentions = self.mentions.copy()
        mentions["since"] = [known.get(key, now) for key in mentions["key"].tolist()]
        return Sketch(mentions, self.words)


def _column_bytes(column: Numbers) -> bytes:
    """Numbers go as all their first bytes, then all their second ones."""
    if column.dtype.kind == "S":
        return column.tobytes()
    return np.ascontiguousarray(column).view(np.uint8).reshape(-1, column.itemsize).T.tobytes()


def _read_column(data: io.BytesIO, dtype: np.dtype[Any], count: int) -> Numbers:
    raw = np.frombuffer(data.read(count * dtype.itemsize), np.uint8)
    return (raw if dtype.kind == "S" else raw.reshape(dtype.itemsize, -1).T.ravel()).view(dtype)


def _bounded(mentions: list[Mention]) -> list[Mention]:
    repeats: Counter[int] = Counter()
    kept = []
    for mention in mentions:
        repeats[mention.key] += 1
        if repeats[mention.key] <= MOST_REPEATS:
            kept.append(mention)
    return kept if len(kept) <= MOST_MENTIONS else sorted(kept, key=lambda mention: -mention.stake)[:MOST_MENTIONS]
