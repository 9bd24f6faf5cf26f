"""Decides which disagreements between a catalog's records and their detail pages are findings, and words them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from constraints.findings import Finding
from constraints.kinds import Kind
from pages.message import Message, say
from segmentation import tuning
from segmentation.reading import Aspect, ClaimVerdict
from segmentation.vocabulary import SOLD_OUT

_WEIGHTS = {Aspect.PRICE: 0.9, Aspect.LINK: 0.8, Aspect.DATE: 0.7, Aspect.AVAILABILITY: 0.6, Aspect.TITLE: 0.4}


class Disagreement(NamedTuple):
    """One claim of a record that its detail page contradicts."""

    record: str  # the record's key
    title: str
    verdict: ClaimVerdict


def record_mismatch_key(catalog: str, record: str, aspect: Aspect) -> str:
    return f"mismatch:{aspect}:{record}:{catalog}"


def find_mismatches(catalog: str, disagreements: list[Disagreement], agreed: Mapping[str, int]) -> Iterator[Finding]:
    """Makes the findings for a catalog's disagreements. `agreed` counts the agreeing records by aspect and label."""
    by_aspect: dict[Aspect, dict[str, Disagreement]] = defaultdict(dict)
    for disagreement in disagreements:
        verdict = disagreement.verdict
        # An amount under an unknown label is the price only if it, or another record's, has agreed with the list.
        if not verdict.label or verdict.once_agreed or agreed.get(verdict.labelled_aspect):
            by_aspect[verdict.aspect].setdefault(disagreement.record, disagreement)
    for aspect, by_record in by_aspect.items():
        alike = list(by_record.values())
        never = [disagreement.verdict for disagreement in alike if not disagreement.verdict.once_agreed]
        credible = _is_credible(aspect, never, agreed.get(aspect, 0) + len(alike) - len(never))
        causes = _causes(catalog, aspect, alike)
        for disagreement in alike:
            if credible or disagreement.verdict.once_agreed:
                yield _finding(catalog, disagreement, causes.get(disagreement.record))


def _is_credible(aspect: Aspect, verdicts: list[ClaimVerdict], agreed: int) -> bool:
    """Says whether disagreements that never agreed are faults, by how often the other records agree."""
    few = len(verdicts) < tuning.COMMON_CAUSE
    if aspect is Aspect.LINK:
        return True
    if aspect is Aspect.PRICE:
        # An amount that every detail page has, and no record, is a delivery charge or a minimum order.
        return few or agreed > 0 or len({tuple(verdict.detailed.marked) for verdict in verdicts}) > 1
    if aspect is Aspect.AVAILABILITY and few:
        # Templates keep a “sold out” on every detail page for a script to show.
        return agreed > 0 or not any(SOLD_OUT.search(verdict.detailed.text) for verdict in verdicts)
    return agreed >= tuning.USUAL_AGREEMENT * (agreed + len(verdicts)) or agreed > len(verdicts) == 1


def _causes(catalog: str, aspect: Aspect, disagreements: list[Disagreement]) -> dict[str, Message]:
    """Maps records to a cause that several share, such as one discount, so that a mail reports them together."""
    if aspect is Aspect.LINK and len(disagreements) >= tuning.COMMON_CAUSE:
        return dict.fromkeys(
            (d.record for d in disagreements), say("{catalog} lists pages that are gone", catalog=catalog)
        )
    # The lower price as a share off the higher, in percent; negative where the detail page has the lower.
    off = {
        disagreement.record: round(100 * (1 - ratio) if ratio < 1 else -100 * (1 - 1 / ratio))
        for disagreement in disagreements
        if (ratio := disagreement.verdict.ratio)
    }
    causes: dict[str, Message] = {}
    for percent, _ in Counter(off.values()).most_common():
        records = [key for key, share in off.items() if abs(share - percent) <= tuning.ROUNDING and key not in causes]
        if len(records) >= tuning.COMMON_CAUSE and percent:
            causes |= dict.fromkeys(records, _sale(catalog, percent))
    return causes


def _sale(catalog: str, percent: int) -> Message:
    if percent > 0:
        return say(
            "{catalog}: prices are {percent}% lower in the list than on their pages", catalog=catalog, percent=percent
        )
    return say(
        "{catalog}: prices are {percent}% lower on their pages than in the list", catalog=catalog, percent=-percent
    )


def _finding(catalog: str, disagreement: Disagreement, cause: Message | None) -> Finding:
    verdict = disagreement.verdict
    stale, current = verdict.listed, verdict.detailed
    reason = say("This record of the catalog {catalog} links to that page.", catalog=catalog)
    if stale.was and not current.was:
        stale, current = current, stale
        reason = say(
            "This record of the catalog {catalog} changed, and the page that it links to did not.", catalog=catalog
        )
    return Finding(
        Kind.MISMATCH,
        record_mismatch_key(catalog, disagreement.record, verdict.aspect),
        _summary(disagreement),
        reason,
        (replace(stale, was=None, was_marks=(), instead=tuple(current.marked)),),
        (current,),
        _WEIGHTS[verdict.aspect],
        cause,
        {"catalog": catalog},
    )


def _summary(disagreement: Disagreement) -> Message:
    verdict, title = disagreement.verdict, disagreement.title
    if verdict.aspect is Aspect.LINK:
        return say("{title} is listed, but its page is gone", title=title)
    listed, shown = verdict.listed.marked[0], verdict.detailed.marked[0]
    if verdict.aspect is Aspect.TITLE:
        return say("“{listed}” in the list is “{shown}” on its page", listed=listed, shown=shown)
    if verdict.aspect is Aspect.PRICE:
        return say(
            "{title} costs {listed} in the list and {shown} on its page", title=title, listed=listed, shown=shown
        )
    return say("{title}: the list says “{listed}” and its page says “{shown}”", title=title, listed=listed, shown=shown)
