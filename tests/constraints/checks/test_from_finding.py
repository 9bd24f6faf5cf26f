from dataclasses import replace

import pytest

from constraints.checks.choose import constraints_of_finding
from constraints.findings import Finding, joined, quote
from constraints.kinds import Kind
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
    [(constraint, _, _)], _ = constraints_of_finding(drift(1), pages)
    assert constraint.compare == "date"
    assert [locate(place, pages[place.url]).live for place in constraint.places] == ["17 March", "3 March"]


def test_a_finding_whose_text_is_gone_is_refused():
    with pytest.raises(ValueError, match="no longer on their pages"):
        constraints_of_finding(drift(1), {NEW.url: NEW, OLD.url: page("<p>Closed</p>", "/old")})


def places(made, pages):
    return [[locate(place, pages[place.url]).live for place in each.constraint.places] for each in made]


def test_a_finding_about_several_facts_makes_a_constraint_for_each():
    pages = {NEW.url: NEW, OLD.url: OLD}
    made, is_complete = constraints_of_finding(drift(2), pages)
    assert (places(made, pages), is_complete) == ([["17 March", "3 March"], ["23 April", "9 April"]], True)


def test_two_facts_in_one_sentence_are_told_apart():
    line = "<p>Entry costs {} and the doors open at {} sharp.</p>".format
    new, old = page(line("£12", "9:30 am"), "/new"), page(line("£10", "9:00 am"), "/old")
    current, stale = (
        [quote(each.passages[-1], [(value.start, value.end)]) for value in each.passages[-1].values]
        for each in (new, old)
    )
    stale = [replace(said, instead=tuple(right.marked)) for said, right in zip(stale, current, strict=True)]
    finding, pages = (
        Finding(Kind.DRIFT, "key", say(""), say(""), joined(stale), joined(current)),
        {new.url: new, old.url: old},
    )
    made, _ = constraints_of_finding(finding, pages)
    assert places(made, pages) == [["£12", "£10"], ["9:30 am", "9:00 am"]]


def test_a_fact_whose_text_is_gone_is_left_to_the_finding_and_the_other_is_taken():
    pages = {NEW.url: NEW, OLD.url: page("<p>Papers are due on 3 March.</p>", "/old")}
    made, is_complete = constraints_of_finding(drift(2), pages)
    assert (places(made, pages), is_complete) == ([["17 March", "3 March"]], False)
