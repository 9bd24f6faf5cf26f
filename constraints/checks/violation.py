"""Makes the finding for a constraint that does not hold."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from constraints.checks.dispute import PART, Dispute
from constraints.checks.statement import LISTS, Contrast, PlaceTerms
from constraints.checks.verdict import Ground, RightSide, Witness
from constraints.constraint import Constraint, Rule
from constraints.findings import Finding, Quote, quote
from constraints.kinds import Kind
from pages.message import Message, say, say_count
from pages.page import Element, Passage, Span
from pages.spans import passages_within, upwards
from pages.urls import resolve

MOST_QUOTES = 20  # quotes of one place; a place that differs in more passages is rewritten, not corrected
LONGEST_IN_SUMMARY = 40  # characters of a correction that still fits a mail's subject
_GROUNDS = {
    Ground.SOURCE: say("Its source is taken as right."),
    Ground.AUTHORITY: say("The authority site is taken as right."),
    Ground.ALONE: say("One page has departed from several other sites, so it is put to its own owner first."),
    Ground.HISTORY: say("The newer text is taken as right."),
    Ground.MAJORITY: say("No history says which is newer, so the majority is taken as right."),
}


def violation(key: str, dispute: Dispute, verdict: RightSide, witnesses: Mapping[int, Witness]) -> Finding:
    constraint, statements = dispute.constraint, dispute.statements
    right = sorted(verdict.right, key=lambda at: (witnesses[at].url != constraint.source, not witnesses[at].change))
    wrong = sorted(set(statements).difference(right))
    stale: list[Quote] = []
    for position in wrong:
        contrasts, model = _first_contrasts(dispute, position, right)
        stale += _with_past(quotes_of(statements[position], contrasts, statements[model]), witnesses[position])
    current: list[Quote] = []
    for position in right:
        contrasts, _ = _first_contrasts(dispute, position, wrong)
        current += _with_past(quotes_of(statements[position], contrasts), witnesses[position])
    summary = _summary(constraint.name, stale)
    auto_repair = constraint.auto_repair and verdict.ground is Ground.SOURCE
    memo: dict[str, object] = {"constraint": constraint.name, "auto_repair": auto_repair}
    if verdict.ground is Ground.ALONE:
        memo["asked"] = wrong  # the positions of the places whose owner is asked first
    stale, current = list(dict.fromkeys(stale)), list(dict.fromkeys(current))
    return Finding(Kind.VIOLATION, key, summary, _reason(constraint, verdict), (*stale,), (*current,), 0.9, memo=memo)


def quotes_of(
    statement: PlaceTerms, contrasts: Iterable[Contrast] = (), model: PlaceTerms | None = None
) -> list[Quote]:
    """Quotes each passage of a place that has a contrast, or else its first. `model` supplies what to write instead."""
    page = statement.spot.page
    marks: dict[Passage | Element, list[tuple[Span, str | None]]] = defaultdict(list)
    for ours, theirs in contrasts:
        if ours:
            instead = _written(model, theirs) if model and theirs else None
            is_line = bool(model and theirs and _is_whole_line(model, theirs))
            for part, span in _parts(statement, ours, is_line):
                marks[part].append((span, instead if span[1] - span[0] == ours[1] - ours[0] else None))
    if not marks:
        first = statement.terms[0].start if statement.terms else statement.spot.span[0]
        return [quote(page.passage_at(first))]
    return [_quote(statement, part, found) for part, found in list(marks.items())[:MOST_QUOTES]]


def past_quote(statement: PlaceTerms, span: Span) -> Quote:
    """Quotes what a place said at a span before it changed there."""
    return quotes_of(statement, [Contrast(span, None)])[0]


def _summary(name: str, stale: list[Quote]) -> Message:
    """Words a violation's summary, which gives the correction if one short text mends every place."""
    pages = len({place.url for place in stale})
    corrections = {text for place in stale for text in place.instead or ("",)}
    if len(corrections) == 1 and 0 < len(text := corrections.pop()) <= LONGEST_IN_SUMMARY:
        return say_count(
            "“{name}”: {count} page should say “{text}”",
            "“{name}”: {count} pages should say “{text}”",
            pages,
            name=name,
            text=text,
        )
    return say_count(
        "“{name}” does not hold on {count} page", "“{name}” does not hold on {count} pages", pages, name=name
    )


def _first_contrasts(dispute: Dispute, position: int, others: list[int]) -> tuple[list[Contrast], int]:
    """Returns a place's contrasts with the first of `others` that it disagrees with, and that one's position."""
    if dispute.constraint.kind is Rule.INCLUSION and position != PART:
        return dispute.contrasts(position, PART), PART
    for other in others:
        if contrasts := dispute.contrasts(position, other):
            return contrasts, other
    return [], others[0]


def _parts(statement: PlaceTerms, span: Span, is_line: bool) -> list[tuple[Passage | Element, Span]]:
    """Returns the passages that a span is in or, where a whole line is missing, the list that it belongs in."""
    start, end = span
    passages = passages_within(statement.spot.page, start, end)
    if start == end and is_line:
        line, outer = passages[0], statement.spot.element
        holder = next((e for e in upwards(line.element) if e.tag in LISTS or e is outer), line.element)
        at = start if start - line.start < line.end - start else line.end
        return [(holder, (at - holder.start, at - holder.start))]
    return [(each, (max(start - each.start, 0), min(end, each.end) - each.start)) for each in passages]


def _quote(statement: PlaceTerms, part: Passage | Element, marks: list[tuple[Span, str | None]]) -> Quote:
    marks = sorted(marks, key=lambda mark: mark[0])
    if statement.is_of_links:
        (start, _), instead = marks[0]
        links = (link for link in part.page.links if link.element.start == part.start + start)
        found = quote(part, target=next((link.href for link in links), None))
        return replace(found, instead=(instead,) if instead else ())
    found = quote(part, (span for span, _ in marks))
    known = tuple(instead for _, instead in marks[: len(found.marks)] if instead is not None)
    return replace(found, instead=known if len(known) == len(found.marks) else ())


def _written(statement: PlaceTerms, span: Span) -> str:
    terms = statement.terms_in(span)
    if len(terms) == 1 and (value := terms[0].value):
        if statement.is_of_links:
            return resolve(statement.spot.page.url, value.text) or value.text
        return value.written_out
    return " ".join(statement.spot.page.live[span[0] : span[1]].split())


def _is_whole_line(statement: PlaceTerms, span: Span) -> bool:
    first, last = (statement.spot.page.passage_at(at) for at in (span[0], span[1] - 1))
    return span[0] < span[1] and statement.terms_in(span) == statement.terms_in((first.start, last.end))


def _with_past(quotes: list[Quote], witness: Witness) -> list[Quote]:
    if not witness.change:
        return quotes
    return [replace(quotes[0], was=witness.change.was.text, was_marks=witness.change.was.marks), *quotes[1:]]


def _reason(constraint: Constraint, verdict: RightSide) -> Message:
    if constraint.kind is Rule.INCLUSION:
        rule = say("The constraint “{name}” says that all of the part is in the whole.", name=constraint.name)
        otherwise = say("No history says which is newer, so the whole is taken as right.")
    else:
        rule = say("The constraint “{name}” says that these places agree.", name=constraint.name)
        otherwise = say("No history says which is newer, so its first place is taken as right.")
    return say("{rule} {ground}", rule=rule, ground=_GROUNDS.get(verdict.ground, otherwise))
