"""Shows a repair as excerpts of a page's source, however long its lines are."""

import re
from dataclasses import replace
from typing import NamedTuple

from constraints.edited import differing_spans, differing_units
from monitor.cycle.repair.plan import Patch
from pages.page import Span

AROUND = 80  # characters of the same line that are shown on each side of a change
_WORD_OR_SIGN = re.compile(r"[A-Za-z0-9]+|.", re.DOTALL)


class SourceChange(NamedTuple):
    """A stretch of the source before and after the repair, with what differs in each."""

    line: int  # where it starts before the repair, counted from 1
    old: str
    old_marks: list[Span]
    new: str
    new_marks: list[Span]


def source_changes(patch: Patch) -> list[SourceChange]:
    """Every change of the patch. Those whose surroundings would overlap share one excerpt."""
    old, new = patch.old.decode()[1], replace(patch.old, body=patch.new).decode()[1]
    changes = []
    stretches = differing_units(_WORD_OR_SIGN.findall(old), _WORD_OR_SIGN.findall(new), joined_within=2 * AROUND)
    for (start, end), (new_start, new_end) in stretches:
        before, after = _line_before(old, start), _line_after(old, end)
        was, now = before + old[start:end] + after, before + new[new_start:new_end] + after
        marks = differing_spans(was, now)
        line = old.count("\n", 0, start) + 1
        changes.append(SourceChange(line, was, [span for span, _ in marks], now, [span for _, span in marks]))
    return changes


def _line_before(text: str, position: int) -> str:
    start = text.rfind("\n", 0, position) + 1
    return text[start:position] if position - start <= AROUND else "…" + text[position - AROUND : position]


def _line_after(text: str, position: int) -> str:
    rest = text[position : position + AROUND + 1].partition("\n")[0].removesuffix("\r")
    return rest if len(rest) <= AROUND else rest[:AROUND] + "…"
