import pytest
from hypothesis import given
from hypothesis import strategies as st

from pages.places import Place
from pages.places.naming import place_of
from pages.places.spot import locate
from pages.values import ValueKind
from tests.support.pages import page

CONTACT = '<p class="contact">Admissions Office<br>Tel: 020 7946 0101 Fax: 020 7946 0102<br>Room<br>214</p>'


def said(place, markup, kind=None):
    spot = locate(place, page(markup), kind)
    return spot and spot.live


@pytest.mark.parametrize(
    ("markup", "selector"),
    [
        ('<p>a</p><p id="fee">here</p>', "#fee"),
        ('<p class="note">a</p><p class="note fee">here</p>', ".fee"),
        ('<p class="tel">a</p><footer><p class="tel">here</p></footer>', "footer .tel"),
        ('<p>a</p><p class="css-18x42k7">here</p>', "html > body > p:nth-of-type(2)"),
    ],
)
def test_a_selector_uses_names_that_a_person_chose(markup, selector):
    assert place_of(page(markup).passages[-1]) == Place("https://example.edu/", selector)


def test_the_place_of_a_value_survives_that_value_and_its_neighbour_changing():
    line = page(CONTACT).passages[1]
    place = place_of(line, (line.values[0].start, line.values[0].end))
    assert said(place, CONTACT.replace("7946 01", "7946 09")) == "020 7946 0901"


def test_a_line_goes_by_its_words_wherever_it_moves():
    place = place_of(page(CONTACT).passages[1])
    moved = '<p class="contact">Tel: 020 7946 0999<br>Admissions Office</p>'
    assert said(place, moved) == "Tel: 020 7946 0999"


def test_a_line_that_is_only_a_value_goes_by_the_line_above():
    assert said(place_of(page(CONTACT).passages[3]), CONTACT.replace("214", "305")) == "305"


@pytest.mark.parametrize(
    ("markup", "near", "expected"),
    [
        (CONTACT, "fax", "020 7946 0102"),
        ("<p>020 7946 0101 (days)</p>", "days", "020 7946 0101"),
        ("<p>Phone us:<br>020 7946 0101<br>020 7946 0102</p>", "Phone us", "020 7946 0101"),
        ("<p>Hotel 020 7946 0101, Tel 020 7946 0102</p>", "tel", "020 7946 0102"),
        ("<p>電話：03-1234-5678 ファクス：03-1234-5679</p>", "ファクス", "03-1234-5679"),
    ],
)
def test_words_pick_the_value_beside_them(markup, near, expected):
    assert said(Place("", "p", near), markup, ValueKind.PHONE) == expected


@pytest.mark.parametrize(("near", "expected"), [("Fee", "£120"), ("a year", "£120"), ("was", "£100")])
@pytest.mark.parametrize("markup", ["<p>Fee: was £100, now £120 a year</p>", "<p>Fee: £120 (was £100) a year</p>"])
def test_words_pass_over_a_former_value_unless_they_name_it(markup, near, expected):
    assert said(Place("", "p", near), markup, ValueKind.MONEY) == expected


def test_words_that_stand_at_two_points_pick_nothing():
    assert said(Place("", "p", "Fee"), "<p>Fee: £10<br>Fee: £20</p>") is None


def test_a_selector_that_hits_several_elements_reads_them_together():
    assert said(Place("", ".a"), '<p class="a">one</p><p>two</p><p class="a">three</p>') == "one\nthree"


@given(st.lists(st.sampled_from(["Fee", "£5", "7", "(a)", "*", "<br>", "料金", "1 May", "-", "\\"]), max_size=12))
def test_a_place_leads_back_to_its_line_or_else_to_the_element_around_it(pieces):
    parsed = page(f"<p>{' '.join(pieces)}</p>")
    for passage in parsed.passages:
        place = place_of(passage)
        meant = passage if place.near else passage.element
        assert locate(place, parsed).span == (meant.start, meant.end)
