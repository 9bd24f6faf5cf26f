import pytest

from constraints.findings import Quote
from constraints.matcher.wording import described, named, reason_for, reason_for_all
from pages.document import Document
from pages.edits.find import find_edits
from pages.message import say
from pages.page import Page
from pages.statements import link_statement, statements_of
from tests.support.pages import page
from tests.support.pairs import marked, pair_of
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


@pytest.mark.parametrize(
    ("body", "topic"),
    [
        ("<p>[1 May]", "A date"),
        ("<p>[Tuesday]", "A weekday"),
        ("<p>[9:30]", "A time"),
        ("<p>[+44 1632 960123]", "A phone number"),
        ("<p>[ada@fen.org]", "An e-mail address"),
        ("<p>[3.11.2]", "A version"),
        ("<p>[Ada Quill]", "A name"),
        ("<p>[closed]", "The wording"),
        ("<p>入学金：[500円]", "“入学金”"),
        ("<dl><dt>Locker<dd>[£5]</dl>", "“Locker”"),
        ("<table><tr><th><th>Pupils<tr><th>Locker<td>[£5]</table>", "“Locker · Pupils”"),
        ("<p>Only [£5] for a locker", "An amount (“locker”)"),
        ("<p>The hostel by the river has [26] beds", "A number (“beds”)"),
        (
            "<p>Every large wooden locker beside the heated swimming pool: [£5]",
            "An amount (“locker beside the heated swimming pool”)",
        ),
        ("<p>[£5] buys a large wooden locker at the swimming pool", "An amount (“buys a large wooden locker”)"),
        ("<h1>Lockers</h1><h2>Price</h2><p>[£5]", "“Price” under “Lockers”"),
    ],
)
def test_a_statement_is_described_by_its_label_or_else_by_its_kind(body, topic):
    assert str(described(*marked(body))) == topic


@pytest.mark.parametrize(("words", "topic"), [("bursar", "bursar"), ("ada@fen.org", "towels")])
def test_a_linked_picture_is_described_by_its_words_unless_they_are_its_address(words, topic):
    (link,) = page(f"<h2>Lockers</h2><p>For towels, <a href=mailto:ada@fen.org><img src=a alt='{words}'></a>").links
    assert f"“{topic}”" in str(described(link_statement(link)))


def test_a_long_name_keeps_its_start_and_a_long_address_its_end():
    short, long = map(link_statement, page(f"<a href=/a.pdf>Form</a> <a href=/{'x' * 60}.pdf>Form</a>").links)
    assert (named(short), named(long)) == ("/a.pdf", f"…{'x' * 46}.pdf")
    assert [named(each) for each in marked(f"<p>[Ada Quill] has [£5]<p>[{PROSE}]")] == [
        "Ada Quill",
        "£5",
        f"{PROSE[:48]}…",
    ]


ALIKE = "These places seem to state the same fact, going by the words and values around them."


@pytest.mark.parametrize(
    ("pages", "reason"),
    [
        (["<p>Locker: [£5]", "<p><a href=/p0>Bus</a> [£6]"], str(LINKED)),
        (["<p>Locker: [£5]", "<footer><a href=/p0>Bus</a> [£6]</footer>"], ALIKE),
        (["<p>Locker: [£5]<p><a href=/p0>LOCKER</a>: [£6]"], "“Locker” seems to mean the same thing on these pages."),
        (["<p>Gym locker: [£5]", "<p>Lockers: [£6]"], "“Gym locker” and “Lockers” seem to be about the same thing."),
        (["<p>Locker: [£5→£6]", "<p>Bus: [£5]"], ALIKE),
        (["<p>[Ada Quill]", "<p>[Ben Marsh]"], ALIKE),
        (
            ["<p>[Ada Quill→Ben Marsh]", "<p>[Ada Quill]"],
            "“Ada Quill” is unlikely to stand for anything else on these pages.",
        ),
        (
            ["<p>[a@fen.org→b@fen.org]", "<p>[a@fen.org]"],
            "“a@fen.org” is unlikely to stand for anything else on these pages.",
        ),
    ],
)
def test_the_reason_for_a_pair_is_the_plainest_tie_between_the_two(pages, reason):
    assert str(reason_for(pair_of(*pages))) == reason
