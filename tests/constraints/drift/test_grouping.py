from itertools import permutations

from constraints.drift.drift import cases_of
from pages.document import Document
from pages.edits.find import find_edits
from pages.page import Page


def edit_on(path):
    bodies = (f"<p>The fee is {fee}.</p>".encode() for fee in ("$1,200", "$1,350"))
    (edit,) = find_edits(*(Page(Document(f"https://example.edu{path}", body)) for body in bodies))
    return edit


def test_the_same_page_speaks_for_an_edit_in_whatever_order_the_pages_came():
    orders = permutations(map(edit_on, ("/about/fees", "/faq", "/fee")))
    assert {case.edit.url for edits in orders for case in cases_of(edits)} == {"https://example.edu/faq"}
