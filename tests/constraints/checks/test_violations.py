import pytest

from constraints.checks.choose import rehearse
from constraints.checks.violation import MOST_QUOTES
from constraints.constraint import Comparison, Constraint, Rule
from pages.places import Place
from tests.support.pages import page

DIRECTIONS = "Take the number nine bus from the central station to the north gate, which costs {} each way."


def outcome(kind, *markups, compare="text", source=None, select="body", languages=("en", "en", "en")):
    pages = [page(markup, f"/{at}", lang=languages[at]) for at, markup in enumerate(markups)]
    places = tuple(Place(each.url, select) for each in pages)
    source = None if source is None else pages[source].url
    return rehearse(Constraint("Rule", kind, places, Comparison(compare), source), {each.url: each for each in pages})


def corrections(rehearsal):
    assert not rehearsal.problems
    stale = rehearsal.violation.stale if rehearsal.violation else ()
    return [(quote.url[-1], quote.marked, list(quote.instead)) for quote in stale]


def items(*texts):
    return "<ul>" + "".join(f"<li>{text}</li>" for text in texts) + "</ul>"


@pytest.mark.parametrize(
    ("compare", "one", "same", "other"),
    [
        ("phone", "Call +44 20 7946 0101", "Tel. 020 7946 0101", "020 7946 0199"),
        ("phone", "Call 020 7946 0101", "02079460101", "02079460199"),
        ("email", "Write to Info@example.edu", "info@example.edu", "help@example.edu"),
        ("date", "By 1 May 2027", "May 1st", "1 May 2026"),
        ("time", "Until 5.30 pm", "17:30", "17:00"),
        ("money", "It costs $1,200", "1200 USD", "$1,250"),
        ("money", "It costs $1,200", "1,200", "1,250"),
        ("number", "280,000 books", "２８万", "290,000"),
        ("version", "Version 2.4.1", "v2.4.1", "2.4.2"),
        ("text", "Apply by 1 May 2027.", "APPLY  by 2027-05-01", "Apply after 1 May 2027"),
    ],
)
def test_equal_passes_another_spelling_and_fails_another_value(compare, one, same, other):
    assert corrections(outcome(Rule.EQUAL, one, same, compare=compare)) == []
    assert [url for url, _, _ in corrections(outcome(Rule.EQUAL, one, other, compare=compare))] == ["1"]


def test_equal_marks_exactly_what_differs_and_what_to_write():
    right, wrong = "Ask Dr Ames in room 12 before noon today", "Ask Dr Birch in room 14 before noon"
    assert corrections(outcome(Rule.EQUAL, right, wrong)) == [("1", ["Birch", "14", ""], ["Ames", "12", "today"])]


def test_japanese_differences_are_marked_within_the_sentence():
    found = outcome(Rule.EQUAL, "受験料は30,000円です。", "受験料は2万円です。", languages=("ja", "ja"))
    assert corrections(found) == [("1", ["2万円"], ["30,000円"])]


def test_a_place_may_state_further_values():
    assert corrections(outcome(Rule.EQUAL, "£100, or £50 for students", "£100", compare="money")) == []


@pytest.mark.parametrize(
    ("compare", "stated", "current", "former"),
    [
        ("money", "£120 (was £100)", "£120", "£100"),
        ("money", "Kettle £80, formerly £100", "£80", "£100"),
        ("money", "<p>Was:</p><p>£100</p><p>Adults £120</p>", "£120", "£100"),
        ("money", "The fee was £100 and is now £120.", "£120", "£100"),
        ("money", "Regular price £100 £80", "£80", "£100"),
        ("money", "Price: £80 (regular price £100)", "£80", "£100"),
        ("money", "通常価格 10,000円（税込） → 8,000円", "8,000円", "10,000円"),
        ("money", "受講料 12,000円（改定前：10,000円）", "12,000円", "10,000円"),
        ("date", "Apply by 15 May 2027 (previously 1 May 2027)", "15 May 2027", "1 May 2027"),
    ],
)
def test_a_former_value_makes_no_two_places_agree(compare, stated, current, former):
    assert corrections(outcome(Rule.EQUAL, stated, current, compare=compare)) == []
    assert corrections(outcome(Rule.EQUAL, stated, former, compare=compare)) == [("1", [former], [current])]
    assert corrections(outcome(Rule.INCLUSION, former, stated))


@pytest.mark.parametrize(
    ("compare", "stated", "value"),
    [
        ("money", "Regular price £100", "£100"),
        ("money", "Regular price £100, students £50", "£100"),
        ("money", f"Regular price £100. {DIRECTIONS.format('little')} Maps are on sale: £5", "£100"),
        ("money", "Adults £120 (was £100), students £100", "£100"),
        ("money", "Early bird £50 (regular price £100)", "£100"),
        ("money", "希望小売価格 1,000円 (1,100円)", "1,000円"),
        ("date", "The deadline was 1 May 2027, and results follow on 3 June 2027.", "1 May 2027"),
    ],
)
def test_a_regular_price_the_past_tense_or_a_former_twin_leaves_a_value_current(compare, stated, value):
    assert corrections(outcome(Rule.EQUAL, stated, value, compare=compare)) == []
    assert corrections(outcome(Rule.INCLUSION, value, stated)) == []


def test_a_former_value_is_included_where_both_places_call_it_so():
    assert corrections(outcome(Rule.INCLUSION, "£120 (was £100)", "Kettle: £120, was £100")) == []


def test_a_value_with_two_readings_supports_no_violation_by_guesswork():
    assert corrections(outcome(Rule.EQUAL, "03/04/2027", "3 April 2027", compare="date")) == []
    assert corrections(outcome(Rule.EQUAL, "03/04/2027", "4 March 2027", compare="date")) == []
    assert corrections(outcome(Rule.EQUAL, "03/04/2027", "9 June 2027", compare="date"))


def test_links_are_compared_by_their_targets():
    link = '<a href="{}">Form</a>'.format
    assert corrections(outcome(Rule.EQUAL, link("/a.pdf?v=2"), link("https://example.edu/a.pdf"), compare="link")) == []
    (stale,) = outcome(Rule.EQUAL, link("/b.pdf"), link("a.pdf"), compare="link").violation.stale
    assert (stale.text, stale.instead) == ("Form a.pdf", ("https://example.edu/b.pdf",))


def test_an_address_may_stand_in_a_link_alone():
    found = outcome(Rule.EQUAL, "a@example.edu", '<a href="mailto:b@example.edu">Write</a>', compare="email")
    assert corrections(found) == [("1", ["mailto:b@example.edu"], ["a@example.edu"])]


def test_the_order_of_an_unordered_list_is_no_difference():
    assert corrections(outcome(Rule.EQUAL, items("Art", "Law"), items("Law", "Art"))) == []
    assert corrections(outcome(Rule.EQUAL, items("Art £1", "Law £2"), items("Art £2", "Law £1")))


def test_the_order_of_a_numbered_list_is_a_difference():
    steps = (items(*texts).replace("ul>", "ol>") for texts in (("Pay", "Enrol"), ("Enrol", "Pay")))
    assert corrections(outcome(Rule.EQUAL, *steps))


def test_a_date_without_a_year_does_not_reconcile_two_years():
    found = outcome(Rule.EQUAL, "1 May", "1 May 2027", "1 May 2026", compare="date")
    assert corrections(found) == [("2", ["1 May 2026"], ["1 May 2027"])]


def test_without_history_the_minority_is_stale_unless_it_is_the_source():
    fees = ("£90", "£100", "£100")
    assert corrections(outcome(Rule.EQUAL, *fees)) == [("0", ["£90"], ["£100"])]
    assert [url for url, _, _ in corrections(outcome(Rule.EQUAL, *fees, source=0))] == ["1", "2"]


def test_one_changed_value_in_twenty_words_breaks_an_inclusion():
    whole = f"<p>Parking is £9.</p><p>{DIRECTIONS.format('£3.20')}</p>"
    assert corrections(outcome(Rule.INCLUSION, DIRECTIONS.format("£2.80"), whole)) == [("0", ["£2.80"], ["£3.20"])]


def test_an_inclusion_allows_a_few_other_words_and_any_spelling():
    part = DIRECTIONS.format("3.20 GBP").replace("Take", "Catch")
    assert corrections(outcome(Rule.INCLUSION, part, f"<h1>Access</h1>{DIRECTIONS.format('£3.20')}")) == []


def test_an_inclusion_below_its_ratio_marks_the_missing_words():
    found = outcome(Rule.INCLUSION, "The office is in Alder House upstairs", "The office is in Birch Hall downstairs")
    assert corrections(found) == [("0", ["Alder House upstairs"], ["Birch Hall downstairs"])]


def test_a_year_is_included_in_a_date_but_digits_not_in_a_longer_number():
    assert corrections(outcome(Rule.INCLUSION, "Intake of 2027", "Intake of 1 May 2027")) == []
    assert corrections(outcome(Rule.INCLUSION, "We have room for 100 guests", "We have room for 1,100 guests"))


def test_words_from_other_items_do_not_make_a_missing_item():
    others = ("Data Science", "Computer Engineering")
    found = outcome(Rule.INCLUSION, items("Computer Science", *others), items(*others))
    assert corrections(found) == [("0", ["Computer Science"], [""])]


def test_items_may_be_included_in_a_sentence():
    assert corrections(outcome(Rule.INCLUSION, items("Art", "Civil Law"), "We teach civil law and art.")) == []


def test_a_whole_that_lacks_an_item_of_its_source_is_quoted_where_the_item_belongs():
    (stale,) = outcome(Rule.INCLUSION, items("Art", "Law", "Music"), items("Art", "Music"), source=0).violation.stale
    assert (stale.text, stale.marks, stale.instead) == ("Art Music", ((3, 3),), ("Law",))


def test_each_of_several_wholes_must_include_the_part():
    found = outcome(Rule.INCLUSION, "Room 12", "Come to room 12.", "We meet in room 14.")
    assert corrections(found) == [("2", ["14"], ["12"])]


def test_a_list_that_differs_throughout_is_quoted_only_at_its_start():
    part, whole = (
        items(*(f"Course {number} costs £{number + rise}" for number in range(300))) for rise in (1000, 2000)
    )
    found = corrections(outcome(Rule.INCLUSION, part, whole))
    assert (len(found), found[7]) == (MOST_QUOTES, ("0", ["£1007"], ["£2007"]))


def test_struck_out_text_violates_nothing():
    assert corrections(outcome(Rule.EQUAL, "£120", "<s>£100</s> £120", compare="money")) == []
    assert corrections(outcome(Rule.INCLUSION, items("Art", "<del>Law</del>"), items("Art"))) == []


def test_struck_out_text_satisfies_nothing():
    assert corrections(outcome(Rule.EQUAL, "£100", "<s>£100</s> £120", compare="money")) == [("1", ["£120"], ["£100"])]
    assert corrections(outcome(Rule.INCLUSION, items("Art", "Law"), items("Art", "<del>Law</del>")))


@pytest.mark.parametrize(
    ("markup", "problem"),
    [("<p>[email protected]</p>", "states no e-mail address"), ("<div>a@example.edu</div>", "matches “p”")],
)
def test_a_place_that_cannot_be_compared_is_a_problem_and_no_violation(markup, problem):
    found = outcome(Rule.EQUAL, "<p>b@example.edu</p>", markup, compare="email", select="p")
    assert found.violation is None
    assert problem in str(*found.problems)
    assert [quote.text for quote in found.quotes] == ["b@example.edu"]


def test_the_summary_gives_the_correction_where_there_is_just_one():
    one = outcome(Rule.EQUAL, "Fee: £75", "£60", "60 GBP", compare="money", source=0)
    several = outcome(Rule.EQUAL, "Ask Dr Ames in room 12", "Ask Dr Birch in room 14")
    assert str(one.violation.summary) == "“Rule”: 2 pages should say “£75”"
    assert str(several.violation.summary) == "“Rule” does not hold on 1 page"


@pytest.mark.parametrize(("second", "repairs"), [("£100", True), ("£110", False)])
def test_a_source_that_contradicts_itself_repairs_nothing_automatically(second, repairs):
    source, copy = page(f'<p id="a">£100</p><p id="b">{second}</p>', "/source"), page("£90", "/copy")
    places = (Place(source.url, "#a"), Place(source.url, "#b"), Place(copy.url, "body"))
    constraint = Constraint("Fee", Rule.EQUAL, places, source=source.url, auto_repair=True)
    assert rehearse(constraint, {source.url: source, copy.url: copy}).violation.memo["auto_repair"] is repairs
