from constraints.checks.absent import mentions
from pages.phrases import Phrase
from tests.support.pages import page


def marked(text, markup):
    return [quote.marked for quote in mentions(Phrase(text), page(markup))]


def test_a_text_is_found_across_the_line_breaks_of_one_element_only():
    markup = "<p>Registry<br>12 Mill Road<br>Northtown</p><p>12 Mill Road</p><p>Northtown</p>"
    assert marked("12 Mill Road, Northtown", markup) == [["12 Mill Road Northtown"]]


def test_a_longer_number_or_struck_out_text_is_no_mention():
    assert marked("12 Mill Road", "<p>112 Mill Road</p><p><del>12 Mill Road</del></p><p>12 MILL ROAD</p>") == [
        ["12 MILL ROAD"]
    ]
