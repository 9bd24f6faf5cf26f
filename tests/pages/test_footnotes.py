import pytest

from pages.document import Document
from pages.page import Page
from pages.statements import statements_of


def page_of(markup):
    return Page(Document("https://www.example.edu/", markup.encode(), "text/html"))


@pytest.mark.parametrize("mark", ["<sup>1</sup>", '<sup><a href="#note">12</a></sup>', '<a href="#n"><sup>1</sup></a>'])
def test_a_footnote_mark_does_not_join_a_year(mark):
    assert statements_of(page_of(f"<p>Apply by 1 May 2027{mark}</p>"))[0].part == "1 May 2027"


def test_other_raised_text_stays_with_what_it_follows():
    assert page_of("<p>12 m<sup>2</sup> on the 1<sup>st</sup> floor</p>").text == "12 m2 on the 1st floor"
