"""Tables in which a record runs downwards: a row of titles, then a row of prices, then the next row of titles."""

from itertools import takewhile

from pages.context import position_of
from pages.elements import Element
from segmentation import tuning
from segmentation.pieces import Piece


def cells_beneath(pieces: list[Piece]) -> dict[Element | None, list[Element]]:
    """For each cell that has an anchor, the other cells of its record. Empty for any other layout."""
    cells = [piece.element for piece in pieces if piece.anchor and piece.element and piece.tag == "td"]
    rows = {cell.parent for cell in cells if cell.parent}
    if len(rows) == len(cells):
        return {}
    beneath = {row: _rows_beneath(row, rows) for row in rows}
    depth = min(map(len, beneath.values()))  # the others lead the next row of records
    return {
        cell: [row.children[position_of(cell)] for row in beneath[cell.parent][:depth]] for cell in cells if cell.parent
    }


def _rows_beneath(row: Element, anchored: set[Element]) -> list[Element]:
    first = position_of(row) + 1
    following = row.parent.children[first : first + tuning.LONGEST_TAIL] if row.parent else []
    return list(takewhile(lambda other: other not in anchored and len(other.children) == len(row.children), following))
