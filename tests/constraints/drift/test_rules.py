"""The rules that stand before and after the matcher. Its own probability is given, so no weight has a part here."""

from dataclasses import replace

import pytest

from constraints.drift import judge as rules
from constraints.drift.candidate import Candidate
from constraints.drift.judge import CERTAIN, DOUBTFUL, EditCase, is_past, is_worth_weighing, judge, judge_lists
from constraints.matcher.match import POSSIBLE, STALE, Match
from pages.edits.edit import Change, Edit
from pages.edits.find import find_edits
from pages.message import say
from pages.statements import Force, link_statement
from tests.support.pages import page
from tests.support.pairs import pair_of

LIKELY = (STALE + CERTAIN) / 2
OFFICE = "<p>Office: [01632 960123→01632 960777]"
SHARED = f"{OFFICE}<p>Bookings: 01632 960123"
CARD = "<div><p>[Ada Quill→Ben Marsh]<p>Treasurer</div>"
TREASURER = "<p>Treasurer: [Ada Quill→Ben Marsh]"
RESPELT = "<h1>[Accomodation→Accommodation]</h1><p>Welcome"


@pytest.fixture
def judged(monkeypatch):
    def probability(*pages, weighed=LIKELY):
        pair = replace(pair_of(*pages), repeats=2)
        monkeypatch.setattr(rules, "match", lambda asked: Match(weighed, say("Alike")) if asked == pair else None)
        found = judge(EditCase([pair.edit], pair.repeats), pair.other, pair.corpus)
        return found and found.probability

    return probability


@pytest.mark.parametrize(
    ("edited", "other", "weighed", "expected"),
    [
        ("<p>Fee: [£5→£6]", "<p>[£5]", POSSIBLE, POSSIBLE),
        ("<p>Fee: [£5→£6]", "<p>[£5]", POSSIBLE / 2, None),
        ("<p>We [welcom→welcome] all dogs.", "<p>We [welcom] all dogs.", LIKELY, DOUBTFUL),
        (OFFICE, "<p>Bookings: [01632 960123]", 0, CERTAIN),
        (f"{OFFICE}<p>Bookings: 01632 960123", "<p>Shop: [01632 960123]", 0, CERTAIN),
        (SHARED, "<p>Bookings: [01632 960123]", LIKELY, DOUBTFUL),
        (SHARED, "<footer><p>Bookings: [01632 960123]</footer>", LIKELY, LIKELY),
        (SHARED, "<p>Bookings office: [01632 960123]", LIKELY, CERTAIN),
        (SHARED, "<h2>Office</h2><p>Bookings: [01632 960123]", LIKELY, LIKELY),
        (RESPELT, "<h2>[Accomodation]</h2>", 0, CERTAIN),
        (RESPELT, "<nav>[Accomodation]</nav>", 0, CERTAIN),
        (RESPELT, "<title>[Accomodation]</title><p>Welcome", 0, CERTAIN),
        (RESPELT, "<p>See [Accomodation].", LIKELY, LIKELY),
        (TREASURER, "<p>Ask the treasurer, [Ada Quill].", LIKELY, LIKELY),
        (TREASURER, "<h2>Treasurer</h2><p>Ask [Ada Quill].", LIKELY, LIKELY),
        (TREASURER, "<p>A poem by [Ada Quill].", LIKELY, DOUBTFUL),
        (TREASURER, "<p>A poem by [Ada Quill], 2019.", LIKELY, None),
        (CARD, "<div><p>[Ada Quill]<p>Treasurer</div>", LIKELY, LIKELY),
        (CARD, "<div><p>[Ada Quill]<p>Poet</div>", LIKELY, DOUBTFUL),
        ("<p>Contact: [Ada Quill→Ben Marsh]", "<p>A poem by [Ada Quill].", LIKELY, LIKELY),
        ("<p>[Ada Quill→Ben Marsh]", "<p>A poem by [Ada Quill].", LIKELY, LIKELY),
        ("<p>Venue: [Mill Hall→Quay Hall]", "<p>A dance in [Mill Hall], 2019.", LIKELY, LIKELY),
        ("<p>Office: [12 Mill Road→Quay Square]", "<p>Parcels go to [12 Mill Road].", LIKELY, LIKELY),
        (TREASURER, "<p>Ein Gedicht von [Ada Quill].", LIKELY, DOUBTFUL),
    ],
)
def test_rules_for_contacts_names_and_rewordings_bound_the_matchers_probability(
    judged, edited, other, weighed, expected
):
    assert judged(edited, other, weighed=weighed) == expected


@pytest.mark.parametrize(("label", "expected"), [("Secretary", LIKELY), ("Lifts", DOUBTFUL)])
def test_an_address_that_went_with_its_holder_is_stale_only_under_a_like_label(judged, label, expected):
    edited = "<div><p>[Ada Quill→Ben Marsh]<p>Secretary: [ada@fen.org→ben@fen.org]</div>"
    assert judged(edited, f"<p>{label}: [ada@fen.org]") == expected


@pytest.mark.parametrize(
    ("edited", "other", "is_weighed"),
    [
        ("<p>Apply by [1 May→15 May]", "<p>Apply by [1 May], or by 15 May", False),
        ("<p>Apply by [1 May→15 May]", "<p>Apply by [1 May], interviews 15 May", True),
        ("<p>Apply by [1 May→15 May]", "<p>Apply by [1 May], or by 16 May", True),
        ("<p>Venue: [Mill Hall→Quay Centre]", "<p>From [Mill Hall] we move to the Quay Centre", False),
        ("<p>Venue: [Mill Hall→Quay Centre]", "<p>We meet in [Mill Hall]", True),
        ("<p>BA [Law Studies→Legal Studies]", "<p>MA [Law Studies]", False),
        ("<p>BA [Law Studies→Legal Studies]", "<p>B.A. [Law Studies]", True),
        ("<p>BA [Law Studies→Legal Studies]", "<p>Our [Law Studies]", True),
        ("<p>[Law Studies→Legal Studies] (BA)", "<p>[Law Studies] MSc", False),
        ("<p>[Law Studies→Legal Studies] (BA)", "<p>[Law Studies] Today", True),
        ("<p>[Ada Quill→Ben Marsh] (BA)", "<p>[Ada Quill] MSc", True),
        ("<p>Diploma of [Marine Law→Ocean Law]", "<p>Take the Master of [Marine Law].", False),
        ("<p>Advanced [Marine Law→Ocean Law]", "<p>Basic [Marine Law]", False),
        ("<p>Advanced [Marine Law→Ocean Law]", "<p>Choose [Marine Law].", True),
        ("<p>BA [Accountincy→Accountancy]", "<p>MA [Accountincy]", True),
        ("<p>[Law Studies→Legal Studies]", "<p>MA [Law Studies] (BA)", True),
        ("<p>BA [Law Studies→Legal Studies] (BA)", "<p>[Law Studies]", True),
        ("<p>[情報工学→知能科学]専攻", "<p>[情報工学]実験", False),
        ("<p>[情報工学→知能科学]専攻", "<p>[情報工学]を学ぶ", True),
        ("<p>[Chess night, 5 May→Film club, 9 June]", "<p>Chess night is on [5 May].", False),
        ("<p>Keynote venue: [TBA→Mill Hall]", "<p>Dinner menu: [TBA]", False),
    ],
)
def test_a_place_that_names_a_sibling_or_has_the_new_text_is_not_weighed(edited, other, is_weighed):
    pair = pair_of(edited, other)
    assert is_worth_weighing(EditCase([pair.edit]), pair.other) is is_weighed


@pytest.mark.parametrize(
    ("edited", "other", "is_weighed"),
    [
        (Force.CURRENT, Force.PAST, True),
        (Force.CURRENT, Force.VOLATILE, False),
        (Force.CURRENT, Force.SUPERSEDED, False),
        (Force.SUPERSEDED, Force.SUPERSEDED, True),
    ],
)
def test_a_former_value_is_weighed_only_if_a_former_value_was_edited(edited, other, is_weighed):
    pair = pair_of("<p>Fee: [£5→£6]", "<p>Fee: [£5]")
    edit = replace(pair.edit, was=replace(pair.one, force=edited))
    assert is_worth_weighing(EditCase([edit]), replace(pair.other, force=other)) is is_weighed


@pytest.mark.parametrize(
    ("top", "mine", "theirs", "expected"),
    [
        ("", "", "", False),
        ("", "2020", "2020", False),
        ("", "2027", "2028", True),
        ("", "", "2026", True),
        ("", "", "2027", False),
        ("", "2026", "", True),
        ("<h1>Regatta 2026</h1>", "", "2026", False),
        ("<title>Regatta 2027 and 2028</title>", "", "2027", True),
    ],
)
def test_another_edition_is_past_and_a_page_without_one_is_of_the_last_year_it_names(top, mine, theirs, expected):
    pair = pair_of(f"{top}<p>Fee: [£5→£6]", "<p>Fee: [£5]")
    edit = replace(pair.edit, now=replace(pair.now, edition=mine))
    assert is_past(replace(pair.other, edition=theirs), edit, 2027) is expected


FORM = "<p>Fill in the <a href={}>entry form</a>."
MENU = "<nav>{} <a href={{}}>Entry form</a></nav>"


@pytest.mark.parametrize(
    ("edited", "old", "other", "path", "expected"),
    [
        (FORM, "/old/form", FORM, "/other", (CERTAIN, "had the same words and")),
        (FORM, "/old/form", "<p>Post the <a href={}>entry form</a>.", "/other", (DOUBTFUL, "had the same words and")),
        (FORM, "/old/form", "<p>See <a href={}>this</a>.", "/other", None),
        (FORM, "/old/form", FORM, "/old/form", None),
        (FORM, "/old/form.pdf", "<p>See <a href={}>this</a>.", "/other", (CERTAIN, "links led to")),
        (FORM, "https://example.org/a/form", "<p>See <a href={}>this</a>.", "/other", (CERTAIN, "links led to")),
        (MENU.format("Go:"), "/old/form", MENU.format("Also:"), "/other", (CERTAIN, "had the same words and")),
        (MENU.format("Go:"), "/old/form", MENU.format("Also:"), "/", (CERTAIN, "had the same words and")),
        (MENU.format("Go:"), "/old/form", "<p><a href={}>Entry form</a>", "/other", (DOUBTFUL, "same words")),
    ],
)
def test_a_link_to_an_own_page_is_sure_only_in_a_copy_and_any_other_link_anywhere(edited, old, other, path, expected):
    (edit,) = find_edits(page(edited.format(old)), page(edited.format("/new")))
    found = judge(EditCase([edit]), link_statement(page(other.format(old), path).links[0]), None)
    if expected:
        assert found.probability == expected[0] and expected[1] in str(found.reason)
    else:
        assert found is None


def listed(items, top="", tags="<ul>{}</ul>"):
    return top + tags.format("".join(f"<li>{item}" for item in items.split("|")))


def copies(old, new, other, path="/other"):
    (edit,) = find_edits(page(old), page(new))
    return list(judge_lists(edit, edit.listing, Candidate(page(other, path))))


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("Art|Biology|Music|Physics", [(11, 4)]),
        ("Art, from May|Biology (full)|Music|Physics", [(28, 4)]),
        ("Art|Biology|Music|Physics|Zoology", [(11, 4)]),
        ("Art|Biology|Music", [(11, 3)]),
        ("Art|Chemistry|Music|Physics", [(14, 3)]),
        ("Art|Biology|Music|Physics|Yoga|Zoology", []),
        ("Art|Biology|Chess|Dance", []),
        ("Art history|Biology|Music theory|Physics", []),
        ("Art|Biology|Music|Physics|Marine law", []),
        ("Art|Biology|Music|Physics|Marine laws", []),
        ("Art|Biology|Music|Physics|Marine law (evenings and weekends)", []),
    ],
)
def test_a_copy_of_a_list_has_most_of_its_items_and_about_its_size_but_not_the_new_item(other, expected):
    old, new = listed("Art|Biology|Music|Physics"), listed("Art|Biology|Marine law|Music|Physics")
    assert [(copy.mark[0], copy.shared) for copy, _, _ in copies(old, new, listed(other))] == expected
    assert copies(old, new, listed(other), path="/") == []


@pytest.mark.parametrize(
    ("items", "mine", "theirs", "expected"),
    [
        ("Art|Music|Yoga|Zoology", "", "", [CERTAIN]),
        ("Art|Music|Yoga", "", "", [DOUBTFUL]),
        ("Art|Music", "", "", []),
        ("Art|Music", "<h2>Subjects</h2>", "<h2>Subjects</h2>", [CERTAIN]),
        ("Art|Music|Physics|Yoga|Zoology", "<h2>Subjects</h2>", "<h2>Prizes</h2>", []),
        ("Art|Music|Yoga|Zoology", "<h2>Subjects</h2>", "<h2>Evening subjects</h2>", [CERTAIN]),
        ("Art|Music", "<nav class=home>", "<nav class=inner>", [CERTAIN]),
        ("Art|Music", "<nav>", "<footer>", []),
        ("Art|Music|Yoga", "<nav>", "<footer>", [DOUBTFUL]),
        ("Art|Music|Yoga|Zoology", "<nav>", "<footer>", [CERTAIN]),
    ],
)
def test_a_like_heading_or_menu_stands_in_for_shared_items(items, mine, theirs, expected):
    old = items.replace("Art|", "Art|Law|")
    found = copies(listed(old, mine), listed(items, mine), listed(old, theirs))
    assert [match.probability for _, _, match in found] == expected
    for copy, there, match in found:
        assert (copy.part.text, copy.mark, there.part) == ("Law", (0, 3), "Law")
        assert str(match.reason) == f"These lists have {items.count('|') + 1} other items in common."


@pytest.mark.parametrize(
    ("other", "is_copy"),
    [
        ("<ul><li>Art<li>Music<li>Yoga<li>Zoology</ul>", True),
        ("<ul><li><p>Art<p>Mondays<li><p>Music<p>Fridays<li><p>Yoga<p>Daily<li><p>Zoology<p>Sundays</ul>", True),
        ("<p>Art<br>Music<br>Yoga<br>Zoology", True),
        ("<table><tr><td>Art<td>Music<td>Yoga<td>Zoology</table>", False),
        ("<p>Art<br>Chess<br>Dance<br>Zoology", False),
    ],
)
def test_a_copy_of_a_list_may_have_other_markup_but_is_no_row_of_a_table(other, is_copy):
    found = copies(listed("Art|Music|Yoga|Zoology"), listed("Art|Law|Music|Yoga|Zoology"), f"<div>Welcome</div>{other}")
    assert [copy.anchor.text for copy, _, _ in found] == ["Art"] * is_copy


def test_the_gap_for_a_new_first_item_is_marked_at_the_start_of_the_list():
    old = listed("Music|Physics|Yoga|Zoology")
    ((copy, _, _),) = copies(old, listed("Law|Music|Physics|Yoga|Zoology"), f"<p>Welcome</p>{old}")
    assert (copy.part.tag, copy.mark) == ("ul", (0, 0))


@pytest.mark.parametrize(("other", "expected"), [("Parking", DOUBTFUL), ("Regatta results", None)])
def test_a_link_whose_entry_gave_way_to_another_is_not_stale_where_the_old_entry_is_meant(other, expected):
    entry = "<p>{}: <a href=https://example.org/{}>details</a>"
    (old,), (new,) = (page(entry.format(*each)).links for each in (("Regatta", "a"), ("Concert", "b")))
    edit = Edit(Change.LINK, link_statement(old), link_statement(new))
    found = judge(EditCase([edit]), link_statement(page(entry.format(other, "a"), "/other").links[0]), None)
    assert (found and found.probability) == expected


@pytest.mark.parametrize(("tags", "is_copy"), [("<ul><li>{}</ul>", True), ("<div><p>{}</div>", False)])
def test_a_long_line_is_an_item_only_where_it_is_marked_up_as_one(tags, is_copy):
    old = "Art|Music|Yoga|Zoology"
    items = old.replace("Art", "Art, which " + "goes on and on " * 8).replace("|", "<li>" if is_copy else "<p>")
    assert bool(copies(listed(old), listed(old.replace("|", "|Law|", 1)), tags.format(items))) is is_copy
