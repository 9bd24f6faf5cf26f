"""What was replaced, added or removed between two versions of a page."""

from pages.edits.align import Pair, align
from pages.edits.difference import Difference, differences

__all__ = ["Difference", "Pair", "align", "differences"]
