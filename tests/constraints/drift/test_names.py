"""People, programmes and menus: what a changed name makes stale, and what it leaves alone."""

import pytest

from pages.terms import meanings_of
from tests.constraints.drift.test_judge import findings, stale


def test_a_new_holder_of_a_role_makes_stale_only_the_places_that_give_the_role():
    other = """<h1>Ada Quill</h1><p>Ada Quill is the dean of the college.<p>Hydrology is taught by Ada Quill.
        <ul><li>Ada Quill. On the flow of rivers. Water, 2019.</ul>"""
    (finding,) = findings("<p>Dean: {}", "Ada Quill", "Ben Marsh", other)
    assert [quote.text for quote in finding.stale] == ["Ada Quill is the dean of the college."]
    assert not any("2019" in quote.text for quote in finding.possible)


def test_few_of_the_many_places_that_only_name_the_former_holder_are_listed():
    other = "".join(f"<p>Dean Ada Quill opened {'a' * size}th wing." for size in range(1, 40))
    (finding,) = findings("<p>Treasurer: {}", "Ada Quill", "Ben Marsh", f"<p>Treasurer: Ada Quill<h2>News</h2>{other}")
    assert (len(finding.stale), len(finding.possible) <= 20) == (1, True)


@pytest.mark.parametrize(
    ("lang", "name", "new", "sibling"),
    [
        ("en", "BA Media Studies", "BA Film Studies", "MA Media Studies"),
        ("en", "Media Studies (BSc)", "Film Studies (BSc)", "Media Studies (MSc)"),
        ("de", "Bachelor Soziale Arbeit", "Bachelor Digitale Arbeit", "Master Soziale Arbeit"),
        ("ja", "情報工学科", "知能情報学科", "情報工学専攻"),
    ],
)
def test_renaming_a_programme_leaves_its_sibling_alone(lang, name, new, sibling):
    (finding,) = findings("<li>{}", name, new, f"<ul><li>{name}<li>{sibling}</ul>", lang=lang)
    assert [quote.text for quote in finding.flagged] == [name]


def test_a_corrected_spelling_reaches_menus_and_headings():
    other = "<nav><a href=/edited>Accomodation</a></nav><h1>Fees</h1><h2>Accomodation costs</h2><p>Rent is due."
    places = stale("<h1>{}</h1><p>Rooms are let by the term.", "Accomodation", "Accommodation", other)
    assert [quote.text for quote in places] == ["Accomodation", "Accomodation costs"]


def test_a_japanese_name_is_found_with_or_without_its_space():
    places = stale("<p>学長　{}", "山田太郎", "高橋次郎", "<table><tr><th>学長<td>山田 太郎</table>", lang="ja")
    assert [quote.marked for quote in places] == [["山田 太郎"]]


@pytest.mark.parametrize("old", ["", "<li><a href=/other>Home</a>"])
def test_a_language_switch_in_one_menu_is_no_drift(old):
    menu = "<nav><ul>{}<li><a href=/edited>About</a><li><a href=/other>Fees</a><li><a href=/other>Visit</a></ul></nav>"
    assert findings(menu, old, "<li><a href=/other>日本語</a>", menu.format(old)) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [("お申し込みの締め切り", "申込締切"), ("コンピューター", "コンピュータ"), ("受け付けの時間", "受付時間")],
)
def test_the_spellings_of_a_japanese_label_mean_the_same(one, other):
    assert meanings_of(one, "ja") == meanings_of(other, "ja") != frozenset()
