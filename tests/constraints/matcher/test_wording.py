import pytest

from constraints.findings import Quote
from constraints.matcher.wording import described, reason_for_all
from pages.document import Document
from pages.edits.find import find_edits
from pages.message import say
from pages.page import Page
from pages.statements import statements_of
from tests.support.site import html

PROSE = "This paragraph runs on for so long that nobody could take it for the label of the line below it."
LINKED = say("One of these places links to the other’s page.")


@pytest.mark.parametrize(
    ("body", "topic"),
    [
        ("<p>Application fee: £75", "“Application fee”"),
        ("<p>The application fee is £75.", "An amount (“application fee”)"),
        ("<p>The application deadline is 1 May.", "A deadline (“application deadline”)"),
        ("<p>Our halls have 260 beds.", "A number (“beds”)"),
        ("<p>新入生の出願締切は5月1日です。", "A deadline (“新入生の出願締切”)"),
        (f"<h2>Annual review</h2>{f'<p>{PROSE}' * 9}<p>It is now 2023.", "A number under “Annual review”"),
        ("<p>2023", "A number on “Our college”"),
        ("<p>Price: £5", "“Price” on “Our college”"),
        ("<footer>2023</footer>", "A number in a menu or footer"),
    ],
)
def test_a_value_is_described_by_the_nearest_words_that_tell_its_topic(body, topic):
    (statement,) = statements_of(Page(Document("https://example.edu/", html(body, "Our college").encode())))
    assert str(described(statement)) == topic


@pytest.mark.parametrize("neighbour", ["Fees", "Library"])
def test_an_entry_of_a_menu_is_not_described_by_its_neighbour(neighbour):
    menu = f"<nav><ul><li><a href=/a>{neighbour}</a><li><a href=/b>{{}}</a></ul></nav><p>{PROSE}"
    bodies = (html(menu.format(entry), "Our college") for entry in ("Accomodation", "Accommodation"))
    (edit,) = find_edits(*(Page(Document("https://example.edu/", body.encode())) for body in bodies))
    assert str(described(edit.was)) == "A name in a menu or footer"


def place(text, label="", url="a"):
    start = text.index("£")
    return Quote(f"https://example.edu/{url}", text, ((start, start + 3),), label=label)


@pytest.mark.parametrize(
    ("others", "reason"),
    [
        ([place("Our locker fee is £75.")] * 2, "word for word"),
        ([place("Our locker fee is £75."), place("Note that our locker fee is £75.")], "the same words around"),
        ([place("£75", "Locker fee"), place("£75", "LOCKER FEE")], "Each of these places is labelled “Locker fee”"),
        ([place("Das Fach kostet £75.", url="de/a")], "in different languages"),
        ([place("Lockers: £75", url="b")], "links to the other’s page"),
        ([place("£75", "Locker fee"), place("Lockers: £75", "Lockers", "b")], "seem to state the same fact"),
    ],
)
def test_a_reason_is_true_of_every_place(others, reason):
    assert reason in str(reason_for_all([place("Our locker fee is £90.", "Locker fee"), *others], LINKED))
