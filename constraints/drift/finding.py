"""Turns a drift into a finding with its summary and reason, and a finding back into a drift."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from constraints.drift.drift import Drift
from constraints.drift.places import THIRD_VALUE, Leftover, written
from constraints.findings import Finding, Quote, joined
from constraints.kinds import Kind, PlaceState
from constraints.matcher.wording import described, lasting_reason, named, reason_for_all
from pages.edits.edit import Change, Edit
from pages.message import Message, say, say_count

SEVERAL_SITES = 2  # sites that must agree for a page that departs from them to be the likelier mistake


class PageSite(NamedTuple):
    """The site that a page belongs to."""

    name: str
    authority: bool


@dataclass(frozen=True, slots=True)
class Memo:
    """What a finding keeps, so that its drift can be taken up again."""

    edits: list[Edit]
    reason: Message
    confirmed: bool
    behind: list[Quote]  # set only if the edited pages are the stale side; otherwise the finding has these places


def as_finding(drift: Drift, edited: Sequence[Quote], site_of: Callable[[str], PageSite]) -> tuple[Finding, Memo]:
    """Makes a drift's finding. `edited` quotes its edits, which are right unless they depart from leading sites."""
    stale, possible, past = (
        joined(each.quote for each in drift.leftovers(state))
        for state in (PlaceState.STALE, PlaceState.POSSIBLE, PlaceState.PAST)
    )
    flagged = stale or possible
    leaders = _leaders(drift, flagged, site_of)
    first, *others = _unfollowed(drift, flagged)
    current = joined(edited)
    places = (*(quote for quote in current if quote.text), *flagged)
    reason = reason_for_all(places, drift.reason) if places != flagged else drift.reason
    memo = Memo(
        drift.edits, lasting_reason(places, drift.reason), drift.confirmed, [*stale, *possible] if leaders else []
    )
    finding = Finding(
        kind=Kind.DRIFT if stale else Kind.SUSPECT,
        key=drift.key,
        summary=_summary(first, len(others), flagged, bool(stale)),
        reason=reason,
        stale=stale,
        current=current,
        possible=tuple(sorted(possible, key=lambda quote: -(quote.probability or 0))),
        past=past,
        weight=max(quote.probability or 0 for quote in flagged) * (1 if first.was.value else 0.8),
    )
    if not leaders:
        return finding, memo
    site, sites = site_of(leaders[0].url), len({site_of(quote.url).name for quote in leaders})
    departed = joined(replace(q, instead=(written(edit.was),)) for q, edit in zip(edited, drift.edits, strict=True))
    return replace(
        finding,
        summary=_departure_summary(first, site.name if site.authority else None, sites),
        reason=_departure_reason(reason, site.authority),
        stale=departed if stale else (),
        possible=() if stale else departed,
        current=tuple(replace(quote, instead=()) for quote in leaders),
    ), memo


def as_drift(finding: Finding, memo: Memo, acknowledged: bool = False) -> Drift:
    """Rebuilds a drift from its finding. Places that a person called right are kept, in case that is taken back."""
    drift = Drift(
        finding.key, memo.edits, memo.reason, confirmed=memo.confirmed or (bool(memo.behind) and acknowledged)
    )
    present = memo.behind or (*finding.stale, *finding.possible, *finding.right)
    for is_past, quotes in ((False, present), (True, finding.past)):
        for quote in quotes:
            for mark, text in zip(quote.marks[-len(quote.instead) :], quote.instead, strict=False):
                drift.hold(Leftover(replace(quote, marks=(mark,), instead=(text,)), is_past))
    return drift


def _leaders(drift: Drift, behind: Sequence[Quote], site_of: Callable[[str], PageSite]) -> list[Quote]:
    """Returns the places with the old text that outrank the edit: an authority's, or those of several other sites."""
    edited = {site_of(edit.url) for edit in drift.edits}
    if any(site.authority for site in edited):
        return []
    if authoritative := [quote for quote in behind if site_of(quote.url).authority]:
        return authoritative
    elsewhere = [quote for quote in behind if site_of(quote.url) not in edited]
    alone = len({edit.url for edit in drift.edits}) == 1 and not drift.confirmed
    return elsewhere if alone and len({site_of(quote.url) for quote in elsewhere}) >= SEVERAL_SITES else []


def _unfollowed(drift: Drift, behind: Sequence[Quote]) -> list[Edit]:
    """Returns one edit for each new text that a page has yet to take on."""
    wanted = {text for quote in behind for text in quote.instead}
    lacked = {edit.now.key: edit for text, edit in drift.edits_by_correction().items() if text in wanted}
    return sorted(lacked.values(), key=drift.edits.index) or drift.edits[:1]


def _summary(edit: Edit, others: int, flagged: Sequence[Quote], sure: bool) -> Message:
    """Words a drift's summary. `others` counts the further changes that the same pages missed."""
    what, old, new = _topic(edit), named(edit.was), named(edit.now)
    pages = len({quote.url for quote in flagged})
    if not sure:
        return say_count(
            "{change}, and {count} page may need the same change",
            "{change}, and {count} pages may need the same change",
            pages,
            change=_change(edit),
        )
    if any(quote.remark == THIRD_VALUE for quote in flagged):
        return say_count(
            "{change}, and {count} page still differs",
            "{change}, and {count} pages still differ",
            pages,
            change=_change(edit),
        )
    if others:
        return say_count(
            "{change}, {others}, and {count} page still shows the old text",
            "{change}, {others}, and {count} pages still show the old text",
            pages,
            change=_change(edit),
            others=say_count("with {count} other change", "with {count} other changes", others),
        )
    if edit.change is Change.LINK:
        return say_count(
            "{what} changed from {old} to {new}, and {count} page still has the old one",
            "{what} changed from {old} to {new}, and {count} pages still have the old one",
            pages,
            what=what,
            old=old,
            new=new,
        )
    if not old:
        return say_count(
            "“{new}” was added, and {count} page still lacks it",
            "“{new}” was added, and {count} pages still lack it",
            pages,
            new=new,
        )
    if not new:
        return say_count(
            "“{old}” was removed, and {count} page still shows it",
            "“{old}” was removed, and {count} pages still show it",
            pages,
            old=old,
        )
    return say_count(
        "{what} changed from “{old}” to “{new}”, and {count} page still shows the old one",
        "{what} changed from “{old}” to “{new}”, and {count} pages still show the old one",
        pages,
        what=what,
        old=old,
        new=new,
    )


def _departure_summary(edit: Edit, authority: str | None, sites: int) -> Message:
    if authority:
        return say("{change}, unlike the site {site}", change=_change(edit), site=authority)
    return say("{change}, unlike {sites} other sites", change=_change(edit), sites=sites)


def _departure_reason(reason: Message, authority: bool) -> Message:
    if authority:
        return say("{reason} The site that still has the old text is an authority.", reason=reason)
    return say(
        "{reason} One page departs from several sites, so its owner is asked first. If the edit is right, "
        "acknowledge this finding, and the other sites’ owners will be told.",
        reason=reason,
    )


def _change(edit: Edit) -> Message:
    old, new = named(edit.was), named(edit.now)
    if not old:
        return say("“{new}” was added", new=new)
    if not new:
        return say("“{old}” was removed", old=old)
    return say("{what} changed from “{old}” to “{new}”", what=_topic(edit), old=old, new=new)


def _topic(edit: Edit) -> Message:
    return described(edit.now if edit.now.value else edit.was, say("A link") if edit.change is Change.LINK else None)
