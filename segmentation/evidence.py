"""What detail pages say of a list's features: the contiguity, uniqueness and position conditions.

From Shiga and Tokuyama, "Design and Evaluation of a Solution for an Automatic List-Page Decomposition Problem by
Using an Optimal Graph Decomposition". Intervals count from 0 and leave out their end.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import comb, log2

from pages.page import Page, Run
from segmentation.tuning import ALPHA


def features_of(page: Page, runs: Iterable[Run]) -> list[str]:
    """The text of each run, without the punctuation that joins it to its neighbours."""
    text = page.text
    return [text[start:end].strip(" -–—:：,.|").lower() for start, end, _ in runs]


def entropy(share: float) -> float:
    return -share * log2(share) - (1 - share) * log2(1 - share) if 0 < share < 1 else 0.0


def contiguity(size: int, ones: int, length: int, inside: int, alpha: float = ALPHA) -> float | None:
    """The weight of an interval of `length` features, which holds `inside` of a column's `ones`.

    Entropy is symmetric, so an interval with no ones would score as well as one with nothing else. One that is no
    richer in them than the column therefore has no weight.
    """
    padded = 2 * size
    if inside * padded <= ones * length:
        return None
    within = length * entropy(inside / length)
    without = (padded - length) * entropy((ones - inside) / (padded - length))
    return (within + alpha * without) / (padded * entropy(ones / padded))


class DetailEvidence:
    """The matrix of which features occur on which detail pages, kept as the ones of each column."""

    def __init__(self, features: Sequence[str], details: Mapping[str, Sequence[str]]) -> None:
        self._features = features
        places: dict[str, list[int]] = defaultdict(list)
        for index, feature in enumerate(features):
            if feature:
                places[feature].append(index)
        self._counts = {url: Counter(filter(places.__contains__, texts)) for url, texts in details.items()}
        self._ones = {url: sorted(i for text in found for i in places[text]) for url, found in self._counts.items()}
        spread = Counter(text for found in self._counts.values() for text in found)
        # The features that stand once in the list and on this page alone. No cut should fall between them.
        self.unique = {
            url: sorted(places[text][0] for text in found if spread[text] == len(places[text]) == 1)
            for url, found in self._counts.items()
        }

    def has_unique(self, start: int, end: int, url: str) -> bool:
        return bisect_left(self.unique[url], start) < bisect_left(self.unique[url], end)

    def weight(self, start: int, end: int, url: str) -> float | None:
        """The weight of an interval as the record of one detail page. None if the page does not match it."""
        ones = self._ones[url]
        inside = ones[bisect_left(ones, start) : bisect_left(ones, end)]
        weight = contiguity(len(self._features), len(ones), end - start, len(inside))
        if weight is None:
            return None
        # Equal features that can only match one position on the page belong to different records.
        single = [text for index in inside if self._counts[url][text := self._features[index]] == 1]
        pairs = sum(comb(count, 2) for count in Counter(single).values()) if len(set(single)) < len(single) else 0
        return weight * 2.0 ** min(pairs, 64)
