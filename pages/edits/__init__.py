"""What was replaced, added or removed between two versions of a page."""

from pages.edits.align import Pair, align
from pages.edits.difference import Difference, differences
from pages.edits.edit import Change, Edit, Excerpt
from pages.edits.find import find_edits
from pages.edits.setting import Mention, Setting, setting_of

__all__ = [
    "Change",
    "Difference",
    "Edit",
    "Excerpt",
    "Mention",
    "Pair",
    "Setting",
    "align",
    "differences",
    "find_edits",
    "setting_of",
]
