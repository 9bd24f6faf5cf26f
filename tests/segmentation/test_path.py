from itertools import combinations, pairwise
from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentation.graph import CutGraph, DetailEvidence, Edge, RecordPattern, contiguity, shortest_path
from segmentation.lists import find_lists
from segmentation.pieces import cut_pieces
from tests.support.pages import page


def lightest(size, edges):
    """The weight of the best of all segmentations."""
    weights = {}
    for start, end, weight, _ in edges:
        weights[start, end] = min(weight, weights.get((start, end), weight))
    every = (list(pairwise((0, *cuts, size))) for count in range(size) for cuts in combinations(range(1, size), count))
    return min(sum(map(weights.get, path)) for path in every if all(step in weights for step in path))


def assert_is_shortest(size, edges):
    path = shortest_path(size, edges)
    assert [0, *(edge.end for edge in path)] == [*(edge.start for edge in path), size]
    assert sum(edge.weight for edge in path) == pytest.approx(lightest(size, edges))


def test_the_worked_example_of_the_paper():
    def entropy(p):
        return -(p * log2(p) + (1 - p) * log2(1 - p))

    features = [f"f{n}" for n in range(15)]
    column = [feature for feature, one in zip(features, "000011101100010", strict=True) if one == "1"]
    expected = (6 * entropy(4 / 6) + 0.04 * (30 - 6) * entropy(2 / 24)) / (30 * entropy(6 / 30))
    assert DetailEvidence(features, {"detail": column}).weight(3, 9, "detail") == pytest.approx(expected)


def test_an_interval_that_a_page_does_not_mention_has_no_weight():
    assert contiguity(size=15, ones=6, length=4, inside=0) is None


def test_each_pair_of_features_for_one_position_doubles_the_weight():
    features = ["mug", "$5", "$5", "$5", "tray", "jar"]
    once, thrice = (DetailEvidence(features, {"mug": ["mug", *["$5"] * times]}) for times in (1, 3))
    assert once.weight(0, 3, "mug") == 2 * thrice.weight(0, 3, "mug")
    assert once.weight(0, 4, "mug") == 8 * thrice.weight(0, 4, "mug")


def test_features_on_one_page_alone_form_its_block():
    evidence = DetailEvidence(["mug", "new", "blue", "tray"], {"a": ["mug", "new", "blue"], "b": ["new", "tray"]})
    assert evidence.unique == {"a": [0, 2], "b": [3]}


words = st.sampled_from("abcdef")


@given(st.lists(words, min_size=1, max_size=9), st.lists(st.lists(words, max_size=4), min_size=1, max_size=3))
def test_the_path_by_the_papers_weights_is_the_best_of_all_segmentations(features, details):
    evidence = DetailEvidence(features, {str(number): texts for number, texts in enumerate(details)})
    edges = []
    for start, end in combinations(range(len(features) + 1), 2):
        weights = [evidence.weight(start, end, url) for url in evidence.unique]
        edges += [Edge(start, end, weight) for weight in weights if weight is not None]
        edges += [Edge(start, end, 0.5, is_record=False)] * (end == start + 1)
    assert_is_shortest(len(features), edges)


fillers = st.sampled_from(["<p>{}</p>", "<div>{}</div>", "<h2>{}</h2>", "<hr>", "<h3>{}</h3>", "{}<br>"])


@given(st.lists(st.lists(fillers, max_size=2), min_size=3, max_size=3), st.sets(st.integers(0, 2)))
def test_the_path_by_the_full_weights_is_the_best_of_all_segmentations(gaps, read):
    parts = [
        "".join(filler.format(f"text {n} {m}") for m, filler in enumerate(gap))
        + f'<h3><a href="/{n}">item {n}</a></h3>'
        for n, gap in enumerate(gaps)
    ]
    linked = next(found for found in find_lists(page("".join(parts))) if found.pages)
    pattern = RecordPattern(cut_pieces(linked.series))
    graph = CutGraph(pattern, {f"https://example.edu/{n}": page(parts[n], f"/{n}") for n in read})
    for split in pattern.splits:
        assert_is_shortest(len(pattern.pieces), list(graph.edges(split)))
