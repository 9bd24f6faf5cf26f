"""Searches word sets for inclusions, exactly.

Each word has a row of bits, one for each whole. Adding a part's rows counts its words in 64 wholes per machine word.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]
Bits = NDArray[np.uint64]

WHOLES_AT_ONCE = 2048  # their rows of bits, for the words in common use, then stay in the processor's cache
BYTES_AT_ONCE = 1 << 20  # bytes of rows that are added in one step, so that they stay in the cache too
SIZE_STEP = 1.2  # parts within this factor in size are padded alike, to be added in one step


@dataclass(frozen=True)
class WordSets:
    """Sets of words, laid end to end. A word is a number that is small enough to be a position in a table."""

    words: Numbers
    sizes: Numbers

    @classmethod
    def from_ranges(cls, words: Numbers, starts: Numbers, ends: Numbers) -> WordSets:
        """Makes a set of the distinct words in each range of a running text."""
        sizes = ends.astype(np.int64) - starts
        tagged = np.repeat(np.arange(len(sizes)) << 32, sizes) | words[ranges(starts, sizes)]
        tagged.sort()
        distinct = tagged[np.diff(tagged, prepend=-1) != 0]
        return cls(distinct.astype(np.uint32), np.bincount(distinct >> 32, minlength=len(sizes)))

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Numbers:
        starts: Numbers = np.cumsum(self.sizes) - self.sizes
        return starts

    def take(self, chosen: Numbers) -> WordSets:
        return WordSets(self.words[ranges(self.starts[chosen], self.sizes[chosen])], self.sizes[chosen])

    def share(self, ones: Numbers, others: Numbers) -> Numbers:
        """Returns, for each pair of positions, the share of one set's words that the other has. Sets must be sorted."""
        wanted = self.take(ones)
        pair = np.repeat(np.arange(len(ones)), wanted.sizes)
        tagged = others[pair] << 32 | wanted.words
        is_there = self._tagged.take(np.searchsorted(self._tagged, tagged), mode="clip") == tagged
        shares: Numbers = np.bincount(pair[is_there], minlength=len(ones)) / np.maximum(wanted.sizes, 1)
        return shares

    def only(self, is_kept: Numbers) -> WordSets:
        """Returns the sets with only the words for which `is_kept` is true."""
        return WordSets(self.words[is_kept], np.bincount(self._tagged[is_kept] >> 32, minlength=len(self)))

    @cached_property
    def _tagged(self) -> Numbers:
        tagged: Numbers = np.repeat(np.arange(len(self)) << 32, self.sizes) | self.words
        return tagged


def ranges(starts: Numbers, sizes: Numbers) -> Numbers:
    """Returns all positions in the ranges, one range after another."""
    positions: Numbers = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    return positions


def words_needed(sizes: Numbers, ratio: float) -> Numbers:
    """Returns the fewest shared words whose share reaches the ratio, without the product's rounding error."""
    needed: Numbers = np.floor(sizes * ratio).astype(np.int64)
    needed += needed / np.maximum(sizes, 1) < ratio
    return needed


def inclusions(parts: WordSets, wholes: WordSets, ratio: float) -> Iterator[tuple[Numbers, Numbers]]:
    """Yields, in batches, the positions of every part and whole such that the whole has `ratio` of the part's words."""
    if not len(parts.words) or not len(wholes.words):
        return
    padding = int(max(parts.words.max(), wholes.words.max())) + 1  # a word that no set has
    padded = list(_pad_by_size(parts, ratio, padding))
    largest_first = np.argsort(-wholes.sizes, kind="stable")
    for start in range(0, len(wholes), WHOLES_AT_ONCE):
        chosen = largest_first[start : start + WHOLES_AT_ONCE]
        block = _Block(wholes.take(chosen), padding)
        for positions, words, needed in padded:
            for part, whole in block.including(words, needed):
                yield positions[part], chosen[whole]


def _pad_by_size(parts: WordSets, ratio: float, padding: int) -> Iterator[tuple[Numbers, Numbers, Numbers]]:
    """Yields groups of parts of like size: their positions, a column of words for each, and how many each needs."""
    positions = np.argsort(parts.sizes, kind="stable")[np.count_nonzero(parts.sizes == 0) :]
    classes = (np.log(parts.sizes[positions]) / np.log(SIZE_STEP)).astype(np.int64)
    for start, end in pairwise([*np.flatnonzero(np.diff(classes, prepend=-1)), len(positions)]):
        alike = parts.take(positions[start:end])
        words = np.full((alike.sizes[-1], len(alike)), padding, np.int32)
        words.T[np.arange(len(words)) < alike.sizes[:, None]] = alike.words
        yield positions[start:end], words, words_needed(alike.sizes, ratio)


class _Block:
    """Wholes, largest first, as a row of bits for each word that any of them has. Row 0 is for all other words."""

    def __init__(self, wholes: WordSets, last_word: int) -> None:
        self.sizes = wholes.sizes
        present = np.zeros(last_word + 1, np.bool_)
        present[wholes.words] = True
        self.row_of = np.cumsum(present, dtype=np.int32) * present
        self.rows = np.zeros((np.count_nonzero(present) + 1, -(-len(wholes) // 64)), np.uint64)
        whole = np.repeat(np.arange(len(wholes), dtype=np.uint64), wholes.sizes)
        np.bitwise_or.at(self.rows, (self.row_of[wholes.words], whole >> 6), 1 << (whole & 63))

    def including(self, words: Numbers, needed: Numbers) -> Iterator[tuple[Numbers, Numbers]]:
        """Yields, in batches, the positions of parts (columns of `words`) and of wholes that have enough of them."""
        width = -(-int(np.count_nonzero(self.sizes >= needed[0])) // 64)
        if not width:
            return
        rows = self.row_of.take(words)
        possible = np.flatnonzero(np.count_nonzero(rows, axis=0) >= needed)
        bits = np.ascontiguousarray(self.rows[:, :width]) if len(possible) else self.rows
        step = max(BYTES_AT_ONCE // (8 * width * len(words)), 1)
        for start in range(0, len(possible), step):
            parts = possible[start : start + step]
            enough = _at_least(_add(bits.take(rows[:, parts], axis=0)), needed[parts])
            part, whole = _set_bits(enough)
            if len(part):
                yield parts[part], whole


def _add(rows: Bits) -> list[Bits]:
    """Counts the ones at each position along the first axis, and gives the count's binary digits, lowest first."""
    digits = []
    while len(rows):
        carries, made = np.empty((len(rows) // 2, *rows.shape[1:]), np.uint64), 0
        while len(rows) > 2:
            # Full adders on three thirds of the rows at once. Their sums take the last third's place.
            count = len(rows) // 3
            a, b, c, carry = rows[:count], rows[count : 2 * count], rows[2 * count : 3 * count], carries[made:][:count]
            np.bitwise_and(a, b, out=carry)
            a ^= b
            carry |= np.bitwise_and(a, c, out=b)
            c ^= a
            rows, made = rows[2 * count :], made + count
        if len(rows) == 2:
            np.bitwise_and(rows[0], rows[1], out=carries[made])
            rows[0] ^= rows[1]
        digits.append(rows[0])
        rows = carries
    return digits


def _at_least(digits: list[Bits], needed: Numbers) -> Bits:
    """Marks where a count reaches its part's need: adding the need's complement then carries out of the top digit."""
    complement = ((1 << len(digits)) - needed)[:, None]
    carry = np.zeros_like(digits[0])
    for place, digit in enumerate(digits):
        added = (-(complement >> place & 1)).view(np.uint64)
        carry = (digit & carry) | ((digit | carry) & added)
    return carry


def _set_bits(matrix: Bits) -> tuple[Numbers, Numbers]:
    """Returns the row and the position within it of each bit that is set."""
    cells = np.flatnonzero(matrix != 0)
    ones = np.flatnonzero(np.unpackbits(matrix.ravel()[cells].view(np.uint8), bitorder="little").view(np.bool_))
    row, column = np.divmod(cells, matrix.shape[1])
    return row[ones >> 6], (column << 6)[ones >> 6] + (ones & 63)
