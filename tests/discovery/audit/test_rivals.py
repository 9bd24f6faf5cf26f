from discovery.audit.rivals import may_contradict
from pages.document import Document
from pages.page import Page
from pages.statements import statements_of

HOURS = "<p>Childcare is open until 11:30 am. Childcare is open until 12:30 pm when there is a class.</p>"


def stated(path, body):
    return statements_of(Page(Document(f"http://example.edu/{path}", body.encode())))


def test_two_values_of_one_passage_are_no_rivals_even_across_its_copies():
    (early, _), (_, late) = stated("gym", HOURS), stated("pool", HOURS)
    (alone,) = stated("hall", "<p>Childcare is open until 12:30 pm.</p>")
    assert may_contradict(early, alone)
    assert not may_contradict(early, late)
