"""Why a recipient hears of a finding, decided from its history and from what they were told."""

from dataclasses import replace

import pytest

from constraints.kinds import Kind, State
from monitor.cycle.reports.queue import news_for
from monitor.store.findings import FindingEvent, Happening, StoredFinding
from monitor.store.reported import Reported
from tests.support.reports import finding


def news(state, story, pages="a", told="a", awake="", kind=Kind.DRIFT, repaired=False, who=None):
    """Each letter is a page. In the `story`, a bar stands where the recipient was last `told` of those pages."""
    before, bar, _ = story.partition("|")
    whats = story.replace("|", "").split()
    history = [FindingEvent(number, None, Happening(what), who) for number, what in enumerate(whats, 1)]
    known = Reported(frozenset(told), len(before.split())) if bar else None
    stored = StoredFinding(1, replace(finding(), kind=kind), State(state), None, None, None, False, None)
    return news_for(stored, history, frozenset(pages), known, repaired, frozenset(awake))


@pytest.mark.parametrize(
    ("state", "story", "more", "expected"),
    [
        ("open", "opened", {}, "opened"),
        ("open", "opened", {"pages": ""}, None),
        ("open", "opened", {"kind": Kind.SUSPECT}, None),
        ("open", "opened resolved returned", {}, "returned"),
        ("open", "opened | resolved returned", {}, None),
        ("open", "opened | resolved returned", {"pages": "ab"}, "grew"),
        ("open", "opened | closed returned", {}, "returned"),
        ("open", "opened | dismissed returned", {}, "returned"),
        ("open", "opened | dismissed reopened", {}, None),
        ("open", "opened | grew", {"pages": "ab"}, "grew"),
        ("open", "opened | opened", {"pages": "ab"}, "grew"),
        ("open", "opened | grew", {}, None),
        ("open", "opened | grew", {"pages": "ab", "kind": Kind.UNCHECKED}, None),
        ("open", "opened | changed", {"pages": "ab"}, None),
        ("open", "opened | snoozed woke", {}, "woke"),
        ("open", "opened | snoozed woke", {"awake": "a"}, None),
        ("open", "opened snoozed woke | changed", {}, None),
        ("acknowledged", "opened acknowledged", {}, None),
        ("open", "opened acknowledged grew", {}, "opened"),
        ("snoozed", "opened snoozed", {}, None),
        ("snoozed", "opened snoozed", {"awake": "a"}, "opened"),
        ("snoozed", "opened | snoozed grew", {"pages": "ab", "awake": "a"}, None),
        ("snoozed", "opened | snoozed grew", {"pages": "ab", "awake": "b"}, "grew"),
        ("dismissed", "opened dismissed", {}, None),
        ("resolved", "opened | resolved", {}, "resolved"),
        ("resolved", "opened resolved", {}, None),
        ("resolved", "opened | resolved", {"kind": Kind.UNCHECKED}, None),
        ("resolved", "opened | resolved returned closed", {}, None),
        ("resolved", "opened repaired resolved", {"repaired": True}, "repaired"),
        ("resolved", "opened repaired resolved", {}, None),
        ("resolved", "opened | repaired resolved", {"repaired": True, "who": "ada"}, "resolved"),
        ("open", "opened repaired resolved returned", {"repaired": True}, "returned"),
    ],
)
def test_news_is_what_has_happened_since_the_recipient_was_told(state, story, more, expected):
    assert news(state, story, **more) == expected
