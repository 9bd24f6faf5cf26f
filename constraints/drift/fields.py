"""Tells a field, which a template fills in for each page, from a fact that pages share."""

from collections.abc import Iterable
from itertools import islice

from constraints.drift.candidate import Candidate
from constraints.drift.keys import wording_query
from constraints.drift.tuning import MOST_MENTIONS
from pages.edits.edit import Change, Edit, Excerpt
from pages.edits.mention import Mention
from pages.edits.setting import Setting
from pages.elements import Passage
from pages.values import ValueKind


def is_field(edit: Edit, peers: Iterable[Candidate]) -> bool:
    """Whether a template fills this place in for each page, as with the price of each product.

    One page with a third date or name is more likely a copy that went stale earlier.
    """
    if edit.setting.framed or edit.change not in (Change.VALUE, Change.WORDS):
        return False
    old = edit.was.value
    enough = 1 if old and old.kind in (ValueKind.MONEY, ValueKind.NUMBER) else 2
    others = (peer for peer in peers if _has_its_own(edit, peer))
    return len(list(islice(others, enough))) == enough


def _has_its_own(edit: Edit, peer: Candidate) -> bool:
    passages = peer.passages_with(wording_query(edit))[:MOST_MENTIONS]
    for mention in (mention for passage in passages for mention in _fillings(edit, passage)):
        found = Excerpt.of(mention)
        is_another = not (found.same(edit.was) or found.same(edit.now))
        if is_another and _shape(peer.setting_of(mention)) == _shape(edit.setting):
            return True
    return False


def _fillings(edit: Edit, passage: Passage) -> list[Mention]:
    """What a passage with the edit's wording, or the line after one with its label, has in place of the old text."""
    lines = passage.page.passages[passage.index : passage.index + 2]
    if old := edit.was.value:
        return [Mention(line, (v.start, v.end)) for line in lines for v in line.values if v.kind is old.kind]
    start = edit.was.span[0]
    fitting = (line for line in (lines[:1] if start else lines[1:]) if line.live[:start] == edit.was.live[:start])
    return [Mention(line, (start, len(line.text))) for line in fitting]


def _shape(setting: Setting) -> list[str]:
    """Its markup and wording, whatever values are in it."""
    return [setting.markup, *(":" if key.startswith(":") else key for key in (*setting.before, "", *setting.after))]
