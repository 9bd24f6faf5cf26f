import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from discovery import search
from discovery.search import WordSets, inclusions

word_sets = st.lists(st.frozensets(st.integers(0, 24), max_size=25), max_size=12)
ratios = st.sampled_from([0.1, 0.3, 0.5, 0.7, 0.9, 1.0]) | st.floats(0.01, 1)


def word_sets_of(sets):
    return WordSets(np.array([word for own in sets for word in own], np.uint16), np.array([*map(len, sets)], int))


def found(parts, wholes, ratio):
    batches = inclusions(word_sets_of(parts), word_sets_of(wholes), ratio)
    return sorted(pair for part, whole in batches for pair in zip(part.tolist(), whole.tolist(), strict=True))


def by_brute_force(parts, wholes, ratio):
    return [(i, j) for i, x in enumerate(parts) for j, y in enumerate(wholes) if x and len(x & y) / len(x) >= ratio]


@given(word_sets, word_sets, ratios)
def test_the_search_agrees_with_brute_force(parts, wholes, ratio):
    assert found(parts, wholes, ratio) == by_brute_force(parts, wholes, ratio)


@pytest.mark.parametrize("ratio", [0.4, 0.7, 1.0])
def test_the_search_agrees_with_brute_force_across_blocks_and_on_long_sets(ratio, monkeypatch):
    monkeypatch.setattr(search, "WHOLES_AT_ONCE", 128)
    monkeypatch.setattr(search, "BYTES_AT_ONCE", 2048)
    chance = random.Random(1)
    sets = [
        frozenset(int(chance.paretovariate(0.3)) % 2**16 for _ in range(int(2 ** chance.uniform(0, 10))))
        for _ in range(300)
    ]
    assert found(sets, sets, ratio) == by_brute_force(sets, sets, ratio)


def test_a_share_of_exactly_the_ratio_is_enough():
    assert 0.28 * 25 > 7  # which a plain ceiling would round up to 8
    assert found([range(25)], [range(7), range(6)], 0.28) == [(0, 0)]


def test_a_range_of_running_text_counts_each_word_once():
    sets = WordSets.from_ranges(np.array([5, 9, 5, 2**32 - 1], np.uint32), np.array([0, 2, 1]), np.array([3, 2, 4]))
    assert (sets.words.tolist(), sets.sizes.tolist()) == ([5, 9, 5, 9, 2**32 - 1], [2, 0, 3])
