"""Finds the lines of one page that match a query, as the index finds pages."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from constraints.drift.tuning import BLOCK
from pages.keys import Query, index_keys

_keys = lru_cache(maxsize=1 << 13)(index_keys)  # a template's lines are on every page


class Lines:
    """They are indexed once, so that a thousand edits do not each read the whole page."""

    def __init__(self, texts: Sequence[str], language: str) -> None:
        self.texts, self._language = texts, language
        self._blocks: dict[str, list[int]] = defaultdict(list)  # by key, where each block that has it starts
        for start in range(0, len(texts), BLOCK):
            for key in index_keys("\n".join(texts[start : start + BLOCK]), language):
                self._blocks[key].append(start)

    def matching(self, query: Query) -> list[int]:
        """Their positions, in order."""
        groups = ([self._blocks.get(key, []) for key in group] for group in query)
        rarest = min(groups, key=lambda group: sum(map(len, group)), default=[])
        starts = sorted({start for blocks in rarest for start in blocks})
        positions = (at for start in starts for at in range(start, min(start + BLOCK, len(self.texts))))
        return [at for at in positions if not any(map(_keys(self.texts[at], self._language).isdisjoint, query))]
