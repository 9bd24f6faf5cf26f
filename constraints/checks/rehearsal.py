"""Tries a constraint as it is written, on the pages as they are and with no history."""

from collections.abc import Mapping
from typing import NamedTuple

from constraints.checks.content import quote_spot, read_place, unreadable
from constraints.checks.dispute import dispute_of
from constraints.checks.violation import PlaceBackground, decide, violation
from constraints.constraint import Constraint
from constraints.findings import Finding, Quote
from pages.message import Message
from pages.page import Page


class Rehearsal(NamedTuple):
    """The result of trying a constraint once."""

    quotes: list[Quote]  # one for each place that was found
    problems: list[Message]
    violation: Finding | None


def rehearse(constraint: Constraint, pages: Mapping[str, Page | str]) -> Rehearsal:
    """Checks a constraint against `pages`. For a page that could not be fetched, `pages` holds the reason."""
    contents, problems = {}, []
    for at, place in enumerate(constraint.places):
        page = pages[place.url]
        result = unreadable(page) if isinstance(page, str) else read_place(place, page, constraint.value_kind)
        if result.content:
            contents[at] = result.content
        else:
            problems.append(result.problem_at(place.url))
    backgrounds = {at: PlaceBackground(place.url) for at, place in enumerate(constraint.places)}
    dispute = dispute_of(constraint, contents)
    found = violation(constraint.signature, dispute, decide(dispute, backgrounds), backgrounds) if dispute else None
    return Rehearsal([quote_spot(content.spot) for content in contents.values()], problems, found)
