import json
from datetime import date, time
from io import BytesIO
from zipfile import ZipFile

import pytest

from pages.document import LARGEST_UNZIPPED, MOST_CELLS, PageError
from pages.sheets.formats import SheetSettings
from pages.sheets.tables import read_workbook
from pages.sheets.workbook import Workbook, column_letters, reference
from tests.support.office import ods, xlsx, zipped

PLAIN = "Item,Fee\nApplication,£60\nCafé voucher,£5\n"
FEES = {("Application", "Fee"): "£60", ("Café voucher", "Fee"): "£5"}


def read(body, **settings):
    return read_workbook("fees", body.encode() if isinstance(body, str) else body, SheetSettings(**settings))[0]


def cells(body, **settings):
    """The text of each cell that is compared, by the name of its row and its header."""
    return {
        (table.name_of(row), table.headers[at]): row.cells[at]
        for table in read(body, **settings).tables
        for row in table.rows
        for at in table.checked
        if row.cells[at]
    }


@pytest.mark.parametrize(
    "body",
    [
        PLAIN,
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.encode("cp1252"),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Fees for 2027\n\n" + PLAIN,
        "Fees for 2027,\nUpdated:,2027-01-05\n,\n" + PLAIN,
        ",,\n" + "".join(f",{line}\n,,\n" for line in PLAIN.splitlines()),
        PLAIN + "\nAll prices include tax.\n",
        PLAIN + "Total,£65\n",
        "No.,Item,Fee\n1,Application,£60\n2,Café voucher,£5\n",
        xlsx({"Fees": [["Item", "Fee"], ["Application", "£60"], ["Café voucher", "£5"]]}),
        ods("Fees", [["Item", "Fee"], ["Application", "£60"], ["Café voucher", "£5"]]),
        json.dumps([{"Item": "Application", "Fee": "£60"}, {"Item": "Café voucher", "Fee": "£5"}]),
        json.dumps({"values": [["Item", "Fee"], ["Application", "£60"], ["Café voucher", "£5"]], "range": "A:B"}),
        json.dumps({"Application": {"Fee": "£60"}, "Café voucher": {"Fee": "£5"}}),
    ],
    ids=lambda body: ascii(body)[:30],
)
def test_a_sheet_reads_the_same_however_it_was_saved(body):
    assert {key: text for key, text in cells(body).items() if key[0] != "range"} == FEES


def test_shift_jis_is_recognised_and_any_other_encoding_can_be_named():
    assert cells("項目,料金\n出願料,6000円\n".encode("cp932")) == {("出願料", "料金"): "6000円"}
    assert cells("Курс,Цена\nХимия,600\n".encode("cp1251"), encoding="cp1251") == {("Химия", "Цена"): "600"}


def test_decimal_commas_do_not_part_cells():
    assert cells("Kurs;Preis\nFlöte;12,50\nHarfe;20,00\n") == {("Flöte", "Preis"): "12,50", ("Harfe", "Preis"): "20,00"}


def test_numbers_and_dates_that_lost_their_format_are_spelt_out():
    found = cells("Course;Fee;Start date\nJudo;11 400;46419\nHarp;1,25E+03;46420\nOboe;46419;\n")
    assert list(found.values()) == ["11400", "2027-02-01", "1250", "2027-02-02", "46419"]


def test_a_description_is_no_part_of_a_rows_name():
    assert cells("Code,Course,Description,Fee\nJ1,Judo,For all ages,£5\n")["J1 · Judo", "Fee"] == "£5"


def test_a_sheet_with_no_header_keeps_its_first_row():
    assert cells("Application,£60\nVenue,Town Hall\nDeposit,£200\n")["Application", ""] == "£60"


def test_names_and_headers_that_were_merged_are_filled_in():
    found = cells(",,Members,,Guests,\nSport,Age,Early,Late,Early,Late\nJudo,adult,1,2,3,4\n,child,5,6,7,8\n")
    assert found["Judo · child", "Guests Late"] == "8"
    assert found["Judo · adult", "Members Late"] == "2"


def test_a_second_table_has_its_own_header_and_a_lone_line_names_a_group():
    first, second = read("Class,Fee\nEvening\nJudo,£5\n\nDates\nEvent,Day\nOpen day,5 May\n").tables
    assert (first.rows[0].group, first.rows[0].number) == ("Evening", 3)
    assert (second.title, second.headers, second.rows[0].number) == ("Dates", ["Event", "Day"], 7)


def test_excel_cells_are_read_as_their_formats_show_them():
    rows = [["Item", "Value"], ["Fee", 1250.5], ["Euro", 30], ["Discount", 0.15], ["Day", date(2027, 2, 1)]]
    rows += [["Opens", time(9, 30)], ["Ratio", 1.234], ["Own currency", 7], ["Shared", 9], ["Too", None]]
    formats = {"B2": '"£"#,##0.00', "B3": "#,##0\\ [$€-407]", "B4": "0%", "B8": '"$"#,##0_);("$"#,##0)'}
    found = cells(xlsx({"Fees": rows}, formats, merged=["B9:B10"]))
    assert list(found.values()) == ["£1250.5", "€30", "15%", "2027-02-01", "09:30", "1.2340", "7", "9", "9"]


def test_ods_cells_keep_their_currency_and_per_cent():
    euros = (30, 'value-type="currency" office:currency="EUR" table:number-columns-repeated="2"')
    rows = [["Item", "Early", "Late", "Discount"], ["Judo", euros, (0.15, 'value-type="percentage"')]]
    assert list(cells(ods("Fees", rows)).values()) == ["30 EUR", "30 EUR", "15%"]


def test_a_row_is_named_by_as_few_columns_as_tell_it_apart_and_notes_are_not_compared():
    found = cells("Course,Tutor,Fee,Notes\nJudo,Ann Lee,£5,two terms\nHarp,Ann Lee,£6,\n")
    assert [text for (name, _), text in found.items() if name == "Judo"] == ["Ann Lee", "£5"]


def test_the_column_that_names_a_row_may_stand_anywhere():
    expected = {("Judo", "Tutor"): "Ann Lee", ("Judo", "Fee"): "£5", ("Harp", "Tutor"): "Bo Roy", ("Harp", "Fee"): "£6"}
    assert cells("Tutor,Fee,Course\nAnn Lee,£5,Judo\nBo Roy,£6,Harp\n") == expected
    assert cells("Tutor,Course,Fee\nAnn Lee,Judo,£5\nBo Roy,Harp,£6\n") == expected


def test_a_row_of_units_belongs_to_the_header():
    assert cells("Course,Fee,Starts\n,(£),\nJudo,5,46419\n") == {
        ("Judo", "Fee (£)"): "5",
        ("Judo", "Starts"): "2027-02-01",
    }


def test_a_formula_gives_the_value_that_was_saved_with_it():
    with ZipFile(BytesIO(xlsx({"Fees": [["Item", "Fee"], ["Pair", "=2*60"]]}))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    sheet = files["xl/worksheets/sheet1.xml"]
    files["xl/worksheets/sheet1.xml"] = sheet.replace(b"<v></v>", b"<v>120</v>").replace(b"<v/>", b"<v>120</v>")
    assert cells(zipped(files)) == {("Pair", "Fee"): "120"}


def test_all_sheets_that_are_shown_are_read_unless_some_are_named():
    sheets = {name: [["Item", "Fee"], [name, 5]] for name in ("Fees", "Rents", "Old")}
    body = xlsx(sheets, hidden=["Old"])
    assert [table.sheet for table in read(body).tables] == ["Fees", "Rents"]
    assert cells(body, sheets=("Old",)) == {("Old", "Fee"): "5"}


def test_keys_choose_the_header_and_the_columns():
    body = "Prepared by,Finance,Office\nCourse,Last year,Now\nJudo,£5,£6\n"
    assert cells(body, header_row=2, columns=("now",)) == {("Judo", "Now"): "£6"}


def test_nested_json_keys_become_headers():
    body = json.dumps({"data": {"courses": [{"name": "Judo", "fees": {"earlyBird": 5, "late_entry": 7.5}}]}})
    assert cells(body) == {("Judo", "fees early Bird"): "5", ("Judo", "fees late entry"): "7.5"}


def test_the_order_of_day_and_month_comes_from_the_column_or_the_language():
    assert cells("Event,Day\nFair,01/02/2027\nBall,25/03/2027\n")["Fair", "Day"] == "2027-02-01"
    assert cells("Event,Day\nFair,01/02/2027\nBall,03/25/2027\n")["Fair", "Day"] == "2027-01-02"
    assert cells("Event,Day\nFair,01/02/2027\n", language="en-GB")["Fair", "Day"] == "01/02/2027"


@pytest.mark.parametrize(
    ("body", "settings", "reason"),
    [
        ("Event,Day\nFair,01/02/2027\n", {}, "“01/02/2027” in B2 can be read in two ways; set language"),
        ("Item;Fee\nFair;1.234\n", {}, "“1.234” in B2 can be read in two ways; set language"),
        ("Item,Fee\nFair,£5\nBall,£1,500\nTea,£2\n", {}, "row 3 is wider than the header in row 1"),
        ('Item,Fee\nFair,"£1,5', {}, "line 2 is not valid CSV"),
        ("Item,Fee\n", {}, "no row with a name and a value"),
        ("<!doctype html><title>Sign in</title>", {}, "has to be published"),
        ('[{"Item": "Fair", "Fee"', {}, "not valid JSON"),
        (b"Item,Fee\nFair\x81,5\n", {}, "set encoding"),
        (b"\xd0\xcf\x11\xe0 and more", {}, "save it as XLSX"),
        (xlsx({"Fees": [["a", 1]]})[:-90], {}, "half written"),
        (zipped({"notes.txt": "hello"}), {}, "not a spreadsheet"),
        (xlsx({"Fees": [["a", 1]]}), {"sheets": ("Rents",)}, "no sheet “Rents”; set sheets to some of: Fees"),
        (PLAIN, {"columns": ("Price",)}, "no column “Price”; set columns to some of: Item, Fee"),
        (PLAIN, {"header_row": 9}, "row 9, which header_row names, is empty"),
        ("a" + "," * 1000 + "\n" * (MOST_CELLS // 1000 + 1), {}, "more than 500,000 cells"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_what_cannot_be_read_for_sure_is_refused_with_the_cause(body, settings, reason):
    with pytest.raises(PageError, match=reason):
        read(body, **settings)


def test_a_small_file_that_unzips_to_too_much_is_refused():
    with pytest.raises(PageError, match="100 MB once unzipped"):
        read(zipped({"xl/workbook.xml": bytes(LARGEST_UNZIPPED + 1)}))


def test_a_workbook_is_stored_without_loss():
    assert Workbook.unpack((workbook := read(PLAIN)).pack()) == workbook


def test_cells_are_named_as_spreadsheet_programs_name_them():
    assert [column_letters(at) for at in (0, 25, 26, 701, 702)] == ["A", "Z", "AA", "ZZ", "AAA"]
    assert reference("Fees", 5, 2) == "Fees!C5"
