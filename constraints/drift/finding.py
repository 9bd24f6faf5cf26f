"""A drift as a finding, and back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from constraints.drift.drift import Drift
from constraints.drift.quotes import joined, written
from constraints.drift.summary import departure_reason, departure_summary, summary
from constraints.drift.tuning import MOST_POINTS, SEVERAL_SITES
from constraints.findings import Finding, Kind, Quote
from pages.edits.edit import Edit
from pages.message import Message


class Standing(NamedTuple):
    """Of the site that a page belongs to."""

    site: str
    authority: bool


@dataclass(frozen=True, slots=True)
class Memo:
    """What a finding keeps, so that its drift can be taken up again."""

    edits: list[Edit]
    reason: Message
    points: float
    confirmed: bool
    behind: list[Quote]  # only where the edited pages are the stale side; otherwise they are the finding's


def as_finding(drift: Drift, edited: Sequence[Quote], standing_of: Callable[[str], Standing]) -> tuple[Finding, Memo]:
    """`edited` quotes each of its edits. The newer text is taken as right, unless it departs from those that lead."""
    behind = [quote for url in sorted(drift.behind) for quote in drift.behind[url].values()]
    leaders = _leaders(drift, behind, standing_of)
    lead, *others = _unfollowed(drift.edits, behind)
    memo = Memo(drift.edits, drift.reason, drift.points, drift.confirmed, behind if leaders else [])
    finding = Finding(
        kind=Kind.DRIFT if drift.sure else Kind.SUSPECT,
        key=drift.key,
        summary=summary(lead, len(others), len(drift.behind), drift.sure),
        reason=drift.reason,
        stale=tuple(behind),
        current=joined(edited),
        weight=min(drift.points / MOST_POINTS, 1) * (1 if lead.was.value else 0.8),
    )
    if not leaders:
        return finding, memo
    authority = standing_of(leaders[0].url)
    sites = len({standing_of(quote.url).site for quote in leaders})
    old_texts = (written(edit.was, edit.url) for edit in drift.edits)
    stale = (replace(quote, instead=(old,)) for quote, old in zip(edited, old_texts, strict=True))
    return replace(
        finding,
        summary=departure_summary(lead, authority.site if authority.authority else None, sites),
        reason=departure_reason(drift.reason, authority.authority),
        stale=joined(stale),
        current=tuple(replace(quote, instead=()) for quote in leaders),
    ), memo


def as_drift(finding: Finding, memo: Memo, acknowledged: bool = False) -> Drift:
    confirmed = memo.confirmed or (bool(memo.behind) and acknowledged)
    drift = Drift(finding.key, memo.edits, memo.reason, memo.points, confirmed=confirmed)
    for quote in memo.behind or finding.stale:
        drift.hold(quote)
    return drift


def _leaders(drift: Drift, behind: list[Quote], standing_of: Callable[[str], Standing]) -> list[Quote]:
    """The places with the old text that the edit should not have departed from."""
    edited = {standing_of(edit.url) for edit in drift.edits}
    if any(standing.authority for standing in edited):
        return []
    if authoritative := [quote for quote in behind if standing_of(quote.url).authority]:
        return authoritative
    elsewhere = [quote for quote in behind if standing_of(quote.url) not in edited]
    alone = len({edit.url for edit in drift.edits}) == 1 and not drift.confirmed
    return elsewhere if alone and len({standing_of(quote.url) for quote in elsewhere}) >= SEVERAL_SITES else []


def _unfollowed(edits: list[Edit], behind: list[Quote]) -> list[Edit]:
    """One edit for each new text that a page has yet to take on."""
    wanted = {text.strip(" ,") for quote in behind for text in quote.instead}
    by_text: dict[str, Edit] = {}
    for edit in edits:
        if written(edit.now, edit.url) in wanted:
            by_text.setdefault(edit.now.key, edit)
    return list(by_text.values()) or edits[:1]
