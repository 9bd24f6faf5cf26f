import pytest

from discovery.audit.alignment import address_in_no_language, counterparts
from discovery.audit.lag import is_substantial
from discovery.audit.translations import divergences
from tests.support.pages import page

SENTENCE = "Students receive a permit, which is possible within 3 weeks."


def differing(english, other, lang="ja"):
    found = divergences(page(english, "/en/"), page(other, f"/{lang}/", lang=lang))
    return [(each.original.part, each.translated.part) for each in found]


def setting(name, label, value):
    return f'<h2 id="{name}">{name}</h2><table><tr><th>{label}</th><td><code>{name} {value}</code></td></tr></table>'


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://a.edu/en/fees/", "https://a.edu/ja/fees/"),
        ("https://a.edu/law/fees.html", "https://a.edu/law/en/fees.html"),
        ("https://a.edu/fees.html", "https://a.edu/fees-e.html"),
        ("https://de.a.edu/fees", "https://fr.a.edu/fees"),
        ("https://www.a.edu/fees/", "https://fr.a.edu/fees/index.html"),
        ("https://a.edu/fees", "https://a.edu/fees?lang=cy"),
    ],
)
def test_parallel_addresses_are_alike_without_their_language(one, other):
    assert address_in_no_language(one) == address_in_no_language(other)
    assert address_in_no_language(one) != address_in_no_language(other.replace("fees", "dates"))


def test_passages_pair_around_a_section_that_one_page_lacks_where_that_is_sure():
    english = page("<h2>Linux</h2><p>Use it.</p><h2>Solaris</h2><p>Avoid it.</p><h2>Windows</h2><p>Try it.</p>")
    japanese = page("<h2>Linux</h2><p>使います。</p><h2>Windows</h2><p>試します。</p>", lang="ja")
    assert counterparts(english, japanese) == {0: 0, 4: 2, 5: 3}


def test_a_setting_in_code_is_compared_though_it_is_no_value():
    english = "".join(setting(name, "Default", "Off") for name in ("Logging", "Newer", "Sendfile"))
    japanese = setting("Logging", "既定", "off") + setting("Sendfile", "既定", "On")
    assert differing(english, japanese) == [("Off", "On")]


def test_a_date_that_differs_is_found_beside_one_that_agrees():
    english, japanese = "<p>Apply from 4 May 2027 to 9 June 2027.</p>", "<p>2027年5月4日から2027年6月8日まで</p>"
    assert differing(english, japanese) == [("9 June 2027", "2027年6月8日")]


@pytest.mark.parametrize(
    ("english", "other"),
    [
        ("<p>It costs $300.</p>", "<p>料金は45,000円です。</p>"),
        ("<p>It costs ¥30,000.</p>", "<p>料金は3万円です。</p>"),
        ("<p>Open from 5 pm.</p>", "<p>17:00から開いています。</p>"),
        ("<p>Call +81-3-1234-5678.</p>", "<p>電話：03-1234-5678</p>"),
        ("<p>Founded in 2019.</p>", "<p>令和元年に設立。</p>"),
        ("<p>Write to intl@example.edu.</p>", "<p>連絡先 info@example.edu</p>"),
        ("<p>Adults ¥500</p><p>Children ¥200</p>", "<p>子供 200円</p><p>大人 500円</p>"),
    ],
)
def test_another_spelling_currency_desk_or_order_is_no_difference(english, other):
    assert differing(english, other) == []


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("receive", "recieve", False),
        ("permit,", "permit –", False),
        ("Students", "All the students", False),
        ("3 weeks", "4 weeks", False),
        ("permit", "refund", True),
        ("possible", "impossible", True),
        ("receive", "do not receive", True),
        ("weeks.", "weeks. Bring your passport.", True),
    ],
)
def test_only_a_change_of_meaning_is_substantial(old, new, matters):
    assert is_substantial(SENTENCE, SENTENCE.replace(old, new)) is matters
