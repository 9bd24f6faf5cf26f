import pytest

from discovery.sources.cells import CellIndex
from discovery.sources.matching import AT_MOST_IF_SIBLING, compare
from discovery.sources.stated import StatedPage
from pages.sheets.formats import SheetSettings
from pages.sheets.tables import read_workbook
from pages.statements import statements_of
from tests.support.pages import page

SHEET = """Item,Value
Application fee,£60
Parking permit,£90
Level 2 course,£300
Applications close,2027-05-15
Admissions phone,020 7946 0142
Library hours,9:00-17:00
Sibling discount,0.15
Instalment,33.333333
Class size,12
"""
GRID = "Course,Home,Overseas\nNursing,9200,18000\nHistory,8000,15000\n"


def matches(body, sheet=SHEET, language="", lang="en", formers=()):
    index = CellIndex(read_workbook("fees", sheet.encode(), SheetSettings(language))[0])
    keys = {cell.name: cell.key for row in index.rows for cell in index.cells_of(row)}
    stated = StatedPage(statements_of(page(body, lang=lang)), index)
    return list(compare(stated, None, {keys[name]: [was] for name, was in formers}))


def stale(*arguments, **options):
    found = (each for each in matches(*arguments, **options) if each.agreement == "differs")
    return [
        (each.cell.reference, each.said.statement.part, each.instead(options.get("language", ""))) for each in found
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>There is an application fee of £50.</p>", ("B2", "£50", "£60")),
        ("<p>Application fee: £600</p>", ("B2", "£600", "£60")),
        ("<dl><dt>Parking permit</dt><dd>80 GBP</dd></dl>", ("B3", "80 GBP", "90 GBP")),
        ("<p>Applications close on May 1st.</p>", ("B5", "May 1st", "May 15th")),
        ("<h2>Admissions</h2><p>Telephone: 020 7946 0124</p>", ("B6", "020 7946 0124", "020 7946 0142")),
        ("<p>Library hours: 9:00 to 18:00</p>", ("B7", "18:00", "17:00")),
        ("<p>Sibling discount: 10%</p>", ("B8", "10%", "15%")),
        ("<p>Class size: 14</p>", ("B10", "14", "12")),
    ],
)
def test_another_value_for_a_cell_is_stale_and_is_corrected_in_the_pages_spelling(body, expected):
    assert stale(body) == [expected]


@pytest.mark.parametrize(
    "body",
    [
        "<p>Application fee: 60 GBP</p>",
        "<p>Applications close on 15 May.</p>",
        "<p>Call +44 20 7946 0142.</p>",
        "<p>Library hours: 9 am to 5 pm</p>",
        "<p>Sibling discount: 15%</p>",
        "<p>Instalment: £33.33</p>",
    ],
)
def test_a_cell_is_stated_in_any_spelling(body):
    assert {each.agreement for each in matches(body)} == {"agrees"}


@pytest.mark.parametrize(
    "body",
    [
        "<p>Graduation fee: £50</p>",
        "<p>Application fee: €70</p>",
        "<p>Level 3 course: £350</p>",
        "<p>Application fee: £60</p><p>Late application fee: £80</p>",
        "<p>Application fee: <s>£50</s> £60</p>",
        "<h2>Past years</h2><p>Application fee: £50</p>",
        "<p>Applications close on 20 May 2024.</p>",
        "<h2>Sports centre</h2><p>Telephone: 020 7946 0143</p>",
        "<footer>Telephone: 020 7946 0110</footer>",
        "<p>Late application fee: £80</p>",
        "<h2>Admissions</h2><p>Fax: 020 7946 0143</p>",
        "<p>Gym: 9:00-18:00</p>",
        "<p>Parking is free on Sundays, with no permit.</p>",
    ],
)
def test_another_fact_or_a_record_of_the_past_is_not_stale(body):
    assert stale(body) == []


def test_a_row_is_the_subject_and_a_header_the_label():
    table = "<table><tr><th></th><th>Nursing</th><th>History</th></tr><tr><th>Overseas</th><td>£18,000</td>"
    assert stale(f"{table}<td>£14,000</td></tr></table>", GRID) == [("C3", "£14,000", "£15,000")]
    (found,) = matches("<h1>Nursing</h1><p>Home students pay £9,000.</p>", GRID)
    assert (found.cell.reference, found.instead("")) == ("B2", "£9,200")


def test_a_value_of_another_row_is_still_wrong():
    assert stale("<h2>Nursing</h2><p>Home: £8,000</p>", GRID) == [("B2", "£8,000", "£9,200")]


def test_a_place_that_two_cells_fit_is_not_stale():
    assert stale("<p>Nursing: £12,000</p>", GRID) == []


SERVICES = "Service,Price\nAdditional lesson hour,£25\nFull valet,£90\nQuick wash,£15\n"


@pytest.mark.parametrize(
    "body",
    [
        "<p>Lesson packages from £40</p>",
        "<p>Mini valet: £60</p>",
        "<p>Full valet: £90</p><p>Full valet with wax: £110</p>",
        "<p>Full valet: £80</p><p>Full valet: £110</p>",
    ],
)
def test_a_like_service_that_the_sheet_lacks_is_not_stale(body):
    assert stale(body, SERVICES) == []


def test_a_place_with_other_words_than_its_cell_is_never_sure_enough_to_repair():
    body = "<p>Additional lesson hour: £20</p><p>Complete valet: £80</p><p>Quick wash: £15</p>"
    exact, reworded, _ = matches(body, SERVICES)
    assert exact.probability > AT_MOST_IF_SIBLING >= reworded.probability


def test_a_list_in_the_order_of_the_sheet_is_matched_whatever_its_words():
    sheet = "Step,Date\nForms in,2027-03-01\nShortlist,2027-04-12\nOffers,2027-05-20\n"
    body = "<p>Send in forms: 1 March</p><p>We choose candidates: 12 April</p><p>Offers: 20 May</p>"
    assert [(each.cell.name, each.agreement) for each in matches(body, sheet)][1] == ("Shortlist", "agrees")


@pytest.mark.parametrize(
    "body",
    [
        '<script type="application/ld+json">{"@type": "Offer", "name": "Parking permit", "price": "80"}</script>',
        "<table><tr><th>Item<th>Fee (£)<tr><td>Parking permit<td>80</table>",
    ],
)
def test_a_bare_number_is_an_amount_if_its_label_says_so(body):
    assert stale(body) == [("B3", "80", "90")]


def test_the_old_value_of_a_changed_cell_needs_fewer_words_but_some():
    body = "<p>Parking on campus costs £30 at the lodge.</p><p>A locker is £30.</p>"
    assert stale(body) == []
    (found,) = matches(body, formers=[("Parking permit", "£30")])
    assert (found.said.statement.text[:7], found.cell.reference, found.instead("")) == ("Parking", "B3", "£90")


def test_a_changed_cell_does_not_spread_to_the_lines_beside_its_old_value():
    body = "<p>Parking permit: £80</p><p>Parking permit for staff: £70</p>"
    assert stale(body, formers=[("Parking permit", "£80")]) == [("B3", "£80", "£90")]


def test_the_old_phone_number_of_a_changed_cell_is_stale_under_any_name():
    found = stale("<footer>Ring 020 7946 0110</footer>", formers=[("Admissions phone", "020 7946 0110")])
    assert found == [("B6", "020 7946 0110", "020 7946 0142")]


def test_a_correction_is_never_spelt_so_that_the_sources_language_misreads_it():
    sheet = "Item;Fee\nDeposit;1.500,00 €\n"
    assert stale("<p>Deposit: €1,200</p>", sheet, language="de") == [("B2", "€1,200", "1.500,00 €")]


def test_japanese_rows_are_matched():
    assert stale("<p>入学金：250,000円</p>", "項目,金額\n入学金,280000\n授業料,535800\n", lang="ja") == [
        ("B2", "250,000円", "280,000円")
    ]


def test_a_row_is_found_among_many_whose_words_are_all_common():
    colours, goods = (
        [first + second + "x" for first in pair for second in "abcdefghijklmnopqrstuvwxyz"] for pair in ("ko", "zu")
    )
    rows = "".join(f"{colour} {good},{20 + len(good)}\n" for colour in colours for good in goods)
    assert [(part, right) for _, part, right in stale("<p>Obx uqx: £20</p>", f"Item,Price\n{rows}")] == [("£20", "£23")]
