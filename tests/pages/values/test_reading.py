from decimal import Decimal

import pytest
from babel import Locale
from hypothesis import given
from hypothesis import strategies as st

from pages.values import decimal_mark, find_values, link_value
from pages.values.find import values_in_words
from pages.values.scan import conventions_of


def value(text, language="en"):
    (only,) = find_values(text, language)
    return only


def read(text, language="en"):
    return [found.exact for found in find_values(text, language)]


@pytest.mark.parametrize(
    ("kind", "spellings"),
    [
        ("date", ["1 May 2027", "May 1st", "2027-05-01", "Saturday, the 1st of May", "Sat 01-May-27", "May 1, 2027"]),
        ("date", ["2027/5/1", "令和9年5月1日", "５月１日（土）", "5/1(土)", "R9.5.1", "2027년 5월 1일", "01.05.2027"]),
        ("date", ["1. Mai 2027", "1er mai", "1 de mayo de 2027", "1 maggio", "1. 5. 2027"]),
        ("date", ["25/12/2026", "12/25/2026", "25 Dec", "Dec. 25th", "12/25", "25.12.2026", "25/12/26"]),
        ("date", ["September 2027", "Sept. 2027", "2027年9月"]),
        (
            "time",
            ["5.30 pm", "17:30", "5:30PM", "5:30 p.m.", "17h30", "17.30 Uhr", "午後5時半", "１７時３０分", "17:30:00"],
        ),
        ("time", ["12 noon", "12pm", "12:00"]),
        ("money", ["$1,200", "1200 USD", "US$ 1,200.00", "1,200 dollars", "$1.2k", "$1 200", "$1,200 USD"]),
        ("money", ["€1,250", "1.250,00 €", "EUR 1250", "1 250 euros", "1250,- €"]),
        ("money", ["¥280,000", "２８万円", "280,000円", "28万 円", "280000 yen", "280千円"]),
        ("money", ["1億2,500万円", "¥125 million", "1.25億円"]),
        ("money", ["₹1,20,000", "Rs. 120000", "₹1.2 lakh", "Rs. 1,20,000/-"]),
        ("money", ["Fr. 1350.–", "1350.-", "1'350.—", "CHF 1’350.00", "1350 Franken", "SFr. 1'350.--", "1350.– Fr."]),
        ("money", ["Fr. 1350", "CHF 1350.–", "1.350,-", "1350 francs", "1 350.– CHF"]),
        ("money", ["Fr. 20.–", "Fr. 20", "20.-", "CHF 20"]),
        ("money", ["1350:-", "1 350 kr", "kr 1.350,-", "1350,="]),
        ("money", ["2.5B VNĐ", "2,5 tỷ đồng", "2.500.000.000đ", "2500 triệu VND", "₫2.5bn"]),
        ("money", ["670K VNĐ", "670.000 ₫", "670 nghìn đồng"]),
        ("money", ["2,5 M€", "€2.5m", "2,5 Mio. Euro", "EUR 2.5 mn", "2500 k€"]),
        ("number", ["670K", "670k", "670,000", "0.67M", "670 thousand"]),
        ("number", ["2.5B", "2.5bn", "2,5 Mrd.", "2.5 billion", "250 crore"]),
        ("phone", ["+44 20 7946 0958", "020 7946 0958", "+44 (0)20 7946 0958", "0044 20 7946 0958", "(020) 7946-0958"]),
        ("phone", ["(212) 555-0123", "+1 212 555 0123", "212.555.0123", "1-212-555-0123"]),
        ("phone", ["03-1234-5678", "+81-3-1234-5678", "０３（１２３４）５６７８", "03ー1234ー5678"]),
        ("email", ["a.b@example.ac.jp", "a [dot] b [at] example [dot] ac [dot] jp", "a.b(at)example(dot)ac.jp"]),
        ("phone", ["01 23 45 67 89", "+33 1 23 45 67 89", "01.23.45.67.89"]),
        ("email", ["Office@Example.edu", "office@example.edu", "office [at] example.edu", "office＠example.edu"]),
        ("version", ["2.4.0", "v2.4", "V2.4.0"]),
        ("number", ["15%", "15 percent", "15.0 %", "１５％"]),
        ("number", ["5 kg", "5kg", "5 kilograms"]),
    ],
)
def test_spellings_of_one_value_are_the_same(kind, spellings):
    values = [value(text) for text in spellings]
    assert [(found.kind, found.text) for found in values] == [(kind, text) for text in spellings]
    assert all(a.same(b) and not a.differs(b) for a in values for b in values)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1 May 2027", "1 May 2028"),
        ("1 May", "15 May"),
        ("Friday 1 May", "Saturday 1 May"),
        ("May 2027", "1 June 2027"),
        ("03/04/2027", "15 May 2027"),
        ("9 am", "9 pm"),
        ("05:30", "5.30 pm"),
        ("9:00", "21:00"),
        ("$10", "€10"),
        ("$10", "12"),
        ("5 days", "5 weeks"),
        ("-5 °C", "5 °C"),
        ("v3.1", "v3.10"),
        ("2.4.1", "2.4"),
        ("2.0-rc1", "v2.0"),
        ("020 7946 0958", "0161 946 0958"),
        ("+44 20 7946 0958", "+1 207 946 0958"),
    ],
)
def test_other_values_differ(first, second):
    assert value(first).differs(value(second)) and value(second).differs(value(first))
    assert not value(first).same(value(second))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("03/04/2027", "3 April 2027"),
        ("03/04/2027", "4 March 2027"),
        ("03/04", "04/03"),
        ("1.250", "1250"),
        ("1.250", "1.25"),
        ("1.250 KWD", "1250 KWD"),
        ("May 2027", "1 May 2027"),
        ("1200", "$1,200"),
        ("1 May", "$5"),
    ],
)
def test_what_would_take_a_guess_is_neither_the_same_nor_different(first, second):
    a, b = value(first, ""), value(second, "")
    assert not (a.same(b) or b.same(a) or a.differs(b) or b.differs(a))


@pytest.mark.parametrize(
    ("text", "language", "exact"),
    [
        ("03/04/2027", "en-GB", "date 04-03 2027"),
        ("03/04/2027", "en-US", "date 03-04 2027"),
        ("03/04/2027", "fr", "date 04-03 2027"),
        ("3/4", "ja", "date 03-04"),
        ("1 мая 2027", "ru", "date 05-01 2027"),
        ("3 października", "pl-PL", "date 10-03"),
        ("2027. május 1.", "hu", "date 05-01 2027"),
        ("3 Okt.", "DE_at", "date 10-03"),
        ("3 October", "ja", "date 10-03"),
        ("3. Oktober", "../nonsense", "date 10-03"),
        ("1.250", "de", "number 1250"),
        ("1,250", "de", "number 1.25"),
        ("1,250", "", "number 1250"),
        ("0.250", "", "number 0.25"),
        ("1 250", "fr", "number 1250"),
        ("1'250.50", "de-CH", "number 1250.5"),
        ("€1,250", "", "money 1250 EUR"),
        ("1.250 €", "", "money 1250 EUR"),
        ("1,799 €", "de", "money 1.799 EUR"),
        ("9h", "fr", "time 9:00 9"),
        ("9h", "en", "number 9 hour"),
        ("5 am Montag", "de", "number 5"),
        ("令和7年度", "ja", "number 2025"),
    ],
)
def test_the_language_says_how_a_value_is_read(text, language, exact):
    assert read(text, language) == [exact]
    assert not value(text, language).ambiguous


def test_a_language_that_may_be_wrong_supports_no_difference():
    assert not value("03/04/2027", "en-US").differs(value("3 April 2027"))
    assert not value("1.250 €", "en").differs(value("€1,250"))


def test_other_amounts_tell_the_decimal_mark():
    assert find_values("$1.250 a litre, or $12.50 a can")[0].amount == Decimal("1.25")
    assert find_values("$1.250", decimal=decimal_mark("$3.99 $1,204.50"))[0].amount == Decimal("1.25")
    assert decimal_mark("3.99 and 4,99") == ""


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("3-5 May 2027", ["3 May 2027", "5 May 2027"]),
        ("May 3rd–5th, 2027", ["3 May 2027", "5 May 2027"]),
        ("Mon 3rd to Wed 5th May", ["3 May", "5 May"]),
        ("3, 4 and 5 June", ["3 June", "4 June", "5 June"]),
        ("3.-5.5.2027", ["3 May 2027", "5 May 2027"]),
        ("30 December – 2 January 2028", ["30 December 2027", "2 January 2028"]),
        ("2027年4月11日（日）～13日（火）", ["11 April 2027", "13 April 2027"]),
        ("5-7pm", ["17:00", "19:00"]),
        ("11.30 to 1 p.m.", ["11:30", "13:00"]),
        ("9.00-17.30", ["9:00", "17:30"]),
        ("午後1時～3時", ["13:00", "15:00"]),
        ("$10-20", ["$10", "$20"]),
        ("10–20 kg", ["10 kg", "20 kg"]),
        ("Fr. 20.– bis 30.–", ["CHF 20", "CHF 30"]),
        ("50-70K", ["50,000", "70,000"]),
        ("$2-3 million", ["$2,000,000", "$3,000,000"]),
    ],
)
def test_each_end_of_a_range_is_a_value_by_itself(text, ends):
    assert read(text) == [value(end).exact for end in ends]
    assert all(value(found.written_out).same(found) for found in find_values(text, "en"))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Those under 18 may apply", ["number 18"]),
        ("Week 1 - 5 May", ["number 1", "date 05-05"]),
        ("Room 12 May 5, 2027", ["number 12", "date 05-05 2027"]),
        ("May 3 - 5 pm", ["date 05-03", "time 5:00 17"]),
        ("May 3, 20 places", ["date 05-03", "number 20"]),
        ("open 24/7", ["number 24", "number 7"]),
        ("31 April", ["number 31"]),
        ("2026-2027", ["number 2026", "number 2027"]),
        ("$9.00-17.00", ["money 9 $", "money 17 $"]),
        ("Qty 2 $50", ["number 2", "money 50 $"]),
        ("10 € 20 €", ["money 10 EUR", "money 20 EUR"]),
        ("try 3 times", ["number 3"]),
        ("Mo.–Fr. 9–17", ["number 9", "number 17"]),
        ("Do. 11, Fr. 12", ["number 11", "number 12"]),
        ("Mo.–Fr.: Fr. 12.–", ["money 12 CHF"]),
        ("1.- Introducción", ["number 1"]),
        ("5.– 7. Klasse", ["number 5", "number 7"]),
        ("5.- und 6.-Klässler", ["number 5", "number 6"]),
        ("Room 2B €50", ["number 2", "money 50 EUR"]),
        ("£20 B&B, $10 M", ["money 20 GBP", "money 10 $"]),
        ("5m, C99K", ["number 5 m", "number 99"]),
        ("5 điểm", ["number 5"]),
        ("3時間", ["number 3 hour"]),
        ("020 7946 0958 24 hours", ["phone 9460958 2079460958", "number 24 hour"]),
        ("Tel. 555 0123", ["phone 5550123 5550123"]),
        ("100 200 300", ["number 100", "number 200", "number 300"]),
        ("説明会は4/25です", ["date 04-25"]),
        (
            "DE00 1234 5678 0123 4567 89",
            ["number 0", "number 1234", "number 5678", "number 123", "number 4567", "number 89"],
        ),
        ("logo@2x.png", ["number 2"]),
        ("[email protected]", []),
    ],
)
def test_what_only_looks_like_a_value_is_not_taken_for_one(text, found):
    assert read(text) == found


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Three days, twenty-one nights, someone, one day", "en", ["number 3 day", "number 21"]),
        ("On Tuesdays and Mon-Fri, but we sat in the sun", "en", ["weekday day1", "weekday day0", "weekday day4"]),
        ("Entry is free. Feel free to use our free software, sugar-free", "en", ["money 0"]),
        ("Sieben Kurse, dienstags, kostenlos", "de", ["number 7", "weekday day1", "money 0"]),
        ("毎週火曜日、三千円。一人で四国へ", "ja", ["weekday day1", "money 3000 JPY"]),
    ],
)
def test_values_without_digits_are_read(text, language, expected):
    assert [found.exact for found in values_in_words(text, language)] == expected


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("/fees.pdf?v=3", "http://www.example.edu/fees.pdf?v=4#page=2", True),
        ("fees.pdf?1700000000", "fees.pdf?utm_source=mail", True),
        ("/apply/", "/apply/index.html?_=17", True),
        ("/fees-2026.pdf", "/fees-2027.pdf", False),
        ("/watch?v=abc", "/watch?v=abd", False),
        ("/get.php?t=1", "/get.php?t=2", False),
        ("https://a.example?v=1", "https://a.example?v=2", False),
        ("/?17", "/?18", False),
        ("mailto:Office@example.edu?subject=Hi", "MAILTO:office%40example.edu", True),
        ("tel:+44-20-7946-0958", "tel:02079460958", True),
    ],
)
def test_link_targets_are_compared_without_cache_busters(first, second, same):
    a, b = (link_value(href, "https://example.edu/") for href in (first, second))
    assert (a.same(b), a.differs(b)) == (same, not same)


@pytest.mark.parametrize("href", ["/cdn-cgi/l/email-protection#a1b2", "javascript:void(0)", "mailto:", "http://[x"])
def test_a_placeholder_or_script_is_no_target(href):
    assert link_value(href, "https://example.edu/") is None


PIECES = [
    *"0159.,-/: $€+()@%年月日時万円～İß²٣\0",
    "12",
    "2027",
    "000",
    "May",
    "may",
    " of ",
    "Mon",
    "pm",
    "th",
    "令和",
    "元",
    "v",
    "Fr. ",
    ".–",
    "K",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(["", "en-US", "de", "ja", "fr"]))
def test_any_text_gives_values_in_order_that_equal_themselves(text, language):
    at = 0
    for found in find_values(text, language):
        assert at <= found.start < found.end and text[found.start : found.end] == found.text
        assert found.same(found) and not found.differs(found)
        at = found.end


def test_a_number_too_long_to_be_an_amount_is_still_compared():
    assert value("7" * 5000).differs(value("7" * 4999 + "8"))


@pytest.mark.parametrize("language", ["de", "fr", "es", "pt", "it", "nl", "en"])
def test_the_months_and_weekdays_of_widespread_languages_are_known_on_any_page(language):
    known, locale = conventions_of(""), Locale(language)
    for ours, theirs in ((known.months, locale.months), (known.weekdays, locale.days)):
        names = {number: name.lower() for number, name in theirs["format"]["wide"].items() if name.isalpha()}
        assert {ours[name].number: name for name in names.values()} == names


def test_only_a_capital_letter_names_an_era():
    assert [[value.year for value in find_values(text)] for text in ("R7.4.1", "r7.4.1")] == [[2025], [None]]


def test_a_currency_code_between_two_amounts_goes_with_the_one_whose_sign_it_names():
    assert [each.unit for each in find_values("Silver US$3,000 INR ₹2,80,000")] == ["USD", "INR"]
