"""Pairs of statements for the matcher, from pages that are written in one line.

A page is markup, perhaps after its path. A statement stands in brackets, as `[£5]`, and an edit as `[£5→£6]`.
"""

import re

from benchmarks.fit.builds import Build, PageVersion
from constraints.matcher.pair import Pair
from pages.edits.find import find_edits
from pages.page import Mention
from pages.statements import statement_at

_MARK = re.compile(r"\[([^]→]*)→?([^]]*)]")


def pair_of(*pages):
    """The two statements that are marked on a site of these pages. Of several edits, the first page's last counts."""
    paths = [f"p{number}" for number in range(len(pages))]
    site = Build(map(_as_it_is, pages, paths))
    if "→" in pages[0]:
        edit = _last_edit(pages[0], paths[0])
        return Pair(edit.was, marked(pages[1], paths[1])[0], site, edit)
    one, other = (each for written, path in zip(pages, paths, strict=True) for each in marked(written, path))
    return Pair(one, other, site)


def marked(written, path="p0"):
    """The statements in brackets, as they were before any edit."""
    bracketed = _version(_MARK.sub(r"[\1]", written), path).page
    found = []
    for part, plain in zip(bracketed.parts, _as_it_was(written, path).page.parts, strict=True):
        for passage in part.passages:
            for earlier, mark in enumerate(_MARK.finditer(passage.text)):
                start = mark.start() - 2 * earlier
                found.append(statement_at(Mention(plain.passages[passage.index], (start, start + len(mark[1])))))
    return found


def _last_edit(written, path):
    old, _ = _MARK.findall(written)[-1]
    edits = find_edits(_as_it_was(written, path).page, _as_it_is(written, path).page)
    return [edit for edit in edits if edit.was.part in old or old in edit.was.part][-1]


def _as_it_was(written, path):
    return _version(_MARK.sub(r"\1", written), path)


def _as_it_is(written, path):
    return _version(_MARK.sub(lambda mark: mark[2] if "→" in mark[0] else mark[1], written), path)


def _version(written, path):
    if written.startswith("/"):
        path, written = written[1:].split(" ", 1)
    return PageVersion(path, f'<!doctype html><html lang="en"><meta charset="utf-8">{written}'.encode())
