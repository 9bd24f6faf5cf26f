"""Reads labelled sheets, and plants wrong values in their sites' pages and new values in their cells.

A folder of sheets has `SITE.csv` and `SITE.json` for some sites in a folder of edit histories. The JSON has:

    language   the source's `language`
    places     each place that states a cell: its `page`, the `cell`, its `right` text, a `wrong` one, the `patch`
               that plants that (an offset in bytes, the old text and the new), and the pages that have `copies` of it
    changes    a new text for each of those cells
    faults     the page and text of each value that was wrong on the site as it stood
    abandoned  pages that are forgotten copies from another year, where a report is neither true nor false
"""

import csv
import json
import subprocess
import tarfile
from collections.abc import Collection, Iterable, Iterator
from io import BytesIO, StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pages.sheets.formats import SheetSettings, read_grids
from pages.sheets.workbook import reference

ROUNDS = 8  # one place or cell in so many is made wrong at a time


class LabelledPlace(NamedTuple):
    page: str
    cell: str
    right: str
    wrong: str
    patch: tuple[int, str, str]
    copies: list[str]


class LabelledSheet(NamedTuple):
    name: str
    pages: dict[str, bytes]
    body: bytes
    language: str
    places: list[LabelledPlace]
    changes: dict[str, str]
    faults: list[list[str]]

    def planted(self, places: Iterable[LabelledPlace]) -> dict[str, bytes]:
        """Returns the pages of these places, with their wrong values."""
        found = {}
        for place in sorted(places, key=lambda place: -place.patch[0]):
            (at, was, now), body = place.patch, found.get(place.page, self.pages[place.page])
            found[place.page] = body[:at] + now.encode() + body[at + len(was.encode()) :]
        return found

    def changed(self, cells: Collection[str]) -> bytes:
        """Returns the sheet with the new texts of these cells."""
        (grid,), written = read_grids(self.body, SheetSettings()), StringIO()
        for number, row in enumerate(grid.rows, 1):
            named = ((reference("", number, column), text) for column, text in enumerate(row))
            csv.writer(written).writerow(self.changes[cell] if cell in cells else text for cell, text in named)
        return written.getvalue().encode()


def in_rounds(items: list) -> list[list]:
    return [items[first::ROUNDS] for first in range(min(ROUNDS, len(items)))]


def labelled_sheets(folder: Path, histories: Path) -> Iterator[LabelledSheet]:
    for file in sorted(folder.glob("*.csv")):
        labels = json.loads(file.with_suffix(".json").read_text("utf-8"))
        labels["places"] = [LabelledPlace(**place) for place in labels["places"]]
        abandoned = labels.pop("abandoned", ())
        pages = {path: body for path, body in _last_build(histories / file.stem).items() if path not in abandoned}
        yield LabelledSheet(file.stem, pages, file.read_bytes(), **labels)


def _last_build(history: Path) -> dict[str, bytes]:
    with TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "--quiet", "--bare", history / "history.bundle", clone], check=True)
        packed = subprocess.check_output(["git", "-C", clone, "archive", "HEAD"])
    with tarfile.open(fileobj=BytesIO(packed)) as archive:
        return {
            each.name: archive.extractfile(each).read() for each in archive if each.isfile() and ".htm" in each.name
        }
