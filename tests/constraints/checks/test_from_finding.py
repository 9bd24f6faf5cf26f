from dataclasses import replace

import pytest

from constraints.checks.from_finding import constraint_of_finding
from constraints.findings import Finding, Kind, quote
from pages.message import say
from pages.places.spot import locate
from tests.support.pages import page

DATES = "<p>Papers are due on {}.</p><p>Authors hear from us on {}.</p>".format
NEW, OLD = page(DATES("17 March", "23 April"), "/new"), page(DATES("3 March", "9 April"), "/old")


def drift(lines):
    """The dates in so many lines changed on one page and not on the other."""
    current, stale = (
        [quote(line, [(line.values[0].start, line.values[0].end)]) for line in each.passages if line.values][:lines]
        for each in (NEW, OLD)
    )
    stale = [replace(said, instead=tuple(right.marked)) for said, right in zip(stale, current, strict=True)]
    return Finding(Kind.DRIFT, "key", say(""), say(""), tuple(stale), tuple(current))


def test_a_quote_is_found_though_its_page_has_gained_a_paragraph_above_it():
    pages = {NEW.url: NEW, OLD.url: page("<p>Welcome</p>" + DATES("3 March", "9 April"), "/old")}
    constraint, _ = constraint_of_finding(drift(1), pages)
    assert constraint.compare == "date"
    assert [locate(place, pages[place.url]).live for place in constraint.places] == ["17 March", "3 March"]


def test_a_finding_whose_text_is_gone_is_refused():
    with pytest.raises(ValueError, match="no longer on their pages"):
        constraint_of_finding(drift(1), {NEW.url: NEW, OLD.url: page("<p>Closed</p>", "/old")})


def test_a_finding_about_several_facts_is_refused_with_that_reason():
    with pytest.raises(ValueError, match="several facts"):
        constraint_of_finding(drift(2), {NEW.url: NEW, OLD.url: OLD})
