"""Keeps one problem from being reported under two kinds."""

from collections import defaultdict
from collections.abc import Iterable

from constraints.findings import Finding, Quote
from constraints.kinds import Kind
from pages.words import words

# Where two findings report one place, the stronger keeps it. A kind that rests on what users registered is stronger.
_STRENGTH = {Kind.SUSPECT: 0, Kind.DRIFT: 1, Kind.MISMATCH: 2, Kind.VIOLATION: 3}


class ReportedPlaces:
    """Knows which places a set of findings reports, so that a finding of a weaker kind can leave them out."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._by_url: dict[str, list[tuple[Finding, Quote]]] = defaultdict(list)
        for finding in findings:
            if _strength(finding):
                for quote in finding.stale + finding.possible + finding.right + finding.current:
                    self._by_url[quote.url].append((finding, quote))

    def uncovered(self, finding: Finding) -> tuple[Quote, ...]:
        """Returns a finding's stale and possible places that no finding of a stronger kind reports."""
        places = finding.stale + finding.possible
        if finding.kind not in _STRENGTH:
            return places
        same_edit = {
            other.key
            for quote in finding.current
            for other, at_issue in self._stronger_on_page(finding, quote)
            if at_issue
        }
        return tuple(
            quote
            for quote in places
            if not any(at_issue or other.key in same_edit for other, at_issue in self._stronger_on_page(finding, quote))
        )

    def _stronger_on_page(self, finding: Finding, quote: Quote) -> list[tuple[Finding, bool]]:
        """Lists the stronger findings on the quote's page, and whether each has the same words at issue there."""
        others = self._by_url.get(quote.url, ())
        return [(other, _mark_same_words(quote, its)) for other, its in others if _strength(other) > _strength(finding)]


def _strength(finding: Finding) -> float:
    """Ranks a finding by its kind. A suspect that comes of an edit outranks one that comes of an audit."""
    is_aligned = "aligned" in finding.memo  # a translation is better evidence than a match of labels
    return _STRENGTH.get(finding.kind, 0) or 0.5 * bool(finding.possible) or 0.25 * is_aligned


def _mark_same_words(one: Quote, other: Quote) -> bool:
    if not (one.select == other.select or _either_contains(one.text, other.text)):
        return False
    marked, other_marked = ([text for text in quote.marked if text] for quote in (one, other))
    return not (marked and other_marked) or any(_either_contains(a, b) for a in marked for b in other_marked)


def _either_contains(one: str, other: str) -> bool:
    a, b = (f" {' '.join(words(text))} " for text in (one, other))
    return a in b or b in a
