"""Tries a constraint as it is written, on the pages as they are and with no history."""

from collections.abc import Mapping
from typing import NamedTuple

from constraints.checks.dispute import dispute_of
from constraints.checks.reading import quote_spot, read_place, unreadable
from constraints.checks.verdict import Witness, decide
from constraints.checks.violation import violation
from constraints.constraint import Constraint
from constraints.findings import Finding, Quote
from pages.message import Message
from pages.page import Page


class Rehearsal(NamedTuple):
    quotes: list[Quote]  # one for each place that was found
    problems: list[Message]
    violation: Finding | None


def rehearse(constraint: Constraint, pages: Mapping[str, Page | str]) -> Rehearsal:
    """Checks a constraint against `pages`, in which a page that could not be fetched is given as the reason."""
    statements, problems = {}, []
    for at, place in enumerate(constraint.places):
        page = pages[place.url]
        result = unreadable(page) if isinstance(page, str) else read_place(place, page, constraint.value_kind)
        if result.statement:
            statements[at] = result.statement
        else:
            problems.append(result.located(place.url))
    witnesses = {at: Witness(place.url) for at, place in enumerate(constraint.places)}
    dispute = dispute_of(constraint, statements)
    found = violation(constraint.signature, dispute, decide(dispute, witnesses), witnesses) if dispute else None
    return Rehearsal([quote_spot(statement.spot) for statement in statements.values()], problems, found)
