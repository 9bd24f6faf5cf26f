from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import samepage
from constraints.drift.candidate import Candidate
from constraints.drift.drift import relocated
from pages.edits.find import find_edits
from tests.support.pages import page


def findings(edited, old, new, other, path="/other", lang="en", other_lang=None, peers=()):
    """What `diff` finds on a site of two pages or more, after `old` became `new` on the edited one."""
    pages = {path: (other, other_lang or lang)} | {f"/peer{at}": (peer, lang) for at, peer in enumerate(peers)}
    with TemporaryDirectory() as scratch:
        for build, text in (("old", old), ("new", new)):
            for name, (body, language) in (pages | {"/edited": (edited.replace("{}", text), lang)}).items():
                file = Path(scratch, build, f"{name[1:]}{'index' * name.endswith('/')}.html")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(f'<html lang="{language}"><meta charset="utf-8"><body>{body}')
        result = samepage.diff(Path(scratch, "old"), Path(scratch, "new"), "https://example.edu/")
    return [stored.finding for stored in result.findings]


def stale(*arguments, **options):
    """The stale places on the other page."""
    found = (finding for finding in findings(*arguments, **options) if finding.kind == "drift")
    return [quote for finding in found for quote in finding.stale if quote.url != "https://example.edu/edited.html"]


@pytest.mark.parametrize(
    ("edited", "old", "new", "other", "marked"),
    [
        ("<p>Apply by {}", "1 May", "15 May", "<p>Applications close on May 1st.", "May 1st"),
        ("<p>Apply by {}", "1 May", "15 May", "<h1>Apply</h1><p>Deadline: 2027-05-01", "2027-05-01"),
        ("<p>Tuition: {}", "$1,200", "$1,350", "<p>The fee is 1200 USD per term.", "1200 USD"),
        ("<table><tr><td>Day pass<td>{}</table>", "£15", "£18", "<p>A day pass costs £15 at the door.", "£15"),
        ("<p>Tel {}", "01632 960123", "01632 960777", "<p>Ring us on +44 1632 960123.", "+44 1632 960123"),
        ("<p>Library: Monday to Friday, 9:00-{}", "17:00", "18:00", "<p>The library is open Mon-Fri 9am to 5pm", "5pm"),
        ("<p>Needs Python {} or later", "3.9", "3.11", "<p>Install Python 3.9 or later first.", "3.9"),
        (
            "<p>The welding course lasts {}.",
            "10 weeks",
            "12 weeks",
            "<p>Our 10-week welding course is full time.",
            "10-week",
        ),
        ("<p>Treasurer: {}", "Ada Quill", "Ben Marsh", "<p>Pay our treasurer, Ada Quill, in cash.", "Ada Quill"),
        ("<p>Venue: {}", "Grand Hotel", "Quay Centre", "<p>It is held at the Grand Hotel.", "Grand Hotel"),
        ("<p>{}", "12 Mill Road", "48 Quay Street", "<p>Send parcels to 12 Mill Road.", "12 Mill Road"),
        ("<p>Keynote speaker: {}", "TBA", "Ada Quill", "<p>Intro<p>Keynote speaker: TBA<p>More", "TBA"),
        ("<p>Dogs are {} in the walled garden at weekends.", "welcome", "forbidden", None, "welcome"),
        ("<h1>Join</h1><p>The fee is {}.", "$50", "$60", "<h1>Club rules</h1><p>The fee is $50.", "$50"),
        ("<h1>Join</h1><p>Membership fee: {}", "$50", "$60", "<h1>Club rules</h1><p>Membership fee: $50", "$50"),
        ("<h1>Visit</h1><p>Tel {}", "01632 960123", "01632 960777", "<h1>Shop</h1><p>Tel 01632 960123", "01632 960123"),
        ("<h1>Study</h1><p>The deadline is {}.", "1 May", "8 May", "<h1>Law</h1><p>The deadline is 1 May.", "1 May"),
        ("<p>Papers may have up to {} pages.", "12", "14", "<p>Page limit for papers: 12 pages", "12"),
        ("<p>We offer yoga, {}pilates and dance.", "", "boxing, ", None, ""),
        ("<p>Office: {}", "01632 960123", "01632 960777", "<p>Bookings: 01632 960123", "01632 960123"),
        ("<p>Find us at {}, Ely", "12 Mill Road", "4 Quay Square", "<p>Post: Registry, 12 Mill Road", "12 Mill Road"),
        ("<p>You need IELTS {} overall.", "6.5", "7.0", "<p>English requirement: IELTS 6.5", "6.5"),
        ("<p>Requires Java {} or newer.", "8", "11", "<p>You will need Java 8 to build it.", "8"),
        ("<p>The degree requires {} credits.", "120", "124", "<p>Students must earn 120 credits to graduate.", "120"),
        ("<p>Choir practice: {}", "Tuesday", "Monday", "<p>The choir has its practice on Tuesday.", "Tuesday"),
        ("<p><a href='mailto:{}'>Write</a>", "ada@fen.org", "ben@fen.org", "<p>Ask ada@fen.org", "ada@fen.org"),
        ("<h2>{} Table</h2>", "Creating a New", "Making a", "<p>Creating a New Table", "Creating a New"),
        ("<p>Venue: {}", "TBD", "Quay Centre", None, "TBD"),
        ("<p>Paper submission: {}", "1 May", "15 May", "<p>Full papers due: 1 May", "1 May"),
        ("<p>Chair: {}", "Ada Quill, Ely College", "Ben Marsh, Fen School", "<p>Ada Quill (Chair)", "Ada Quill"),
        (
            "<p>Our {} meets on Fridays.",
            "youth group",
            "teen club",
            "<p>Our youth group meets on Fridays. Come!",
            "youth group",
        ),
        ("<p>Find us at {}", "12 Mill Street", "48 Quay Road", "<p>Post to 12 Mill St., Ely", "12 Mill St."),
        ("<p>Find us at {}", "12 Mill Street", "48 Quay Street", "<p>Post to 12 Mill St.", "12 Mill"),
        ("<p>Find us at {}", "12 Mill Rd", "48 Quay Square", "<p>Post to 12 Mill Road.", "12 Mill Road"),
        ("<p>The workshop runs {}.", "3-5 May", "2-5 May", "<p>The workshop starts on 3 May.", "3 May"),
    ],
)
def test_the_same_fact_is_found_in_a_copy_or_in_other_words(edited, old, new, other, marked):
    (place,) = stale(edited, old, new, other or edited.replace("{}", old))
    assert place.marked == [marked]


@pytest.mark.parametrize(
    ("lang", "edited", "old", "new", "other", "marked"),
    [
        ("ja", "<p>出願締切：{}", "5月1日", "5月15日", "<p>出願は令和9年5月1日までです。", "令和9年5月1日"),
        ("ja", "<p>入学金は{}です", "280,000円", "300,000円", "<table><tr><td>入学金<td>２８万円</table>", "２８万円"),
        ("de", "<p>Anmeldung bis {}", "1. Mai", "15. Mai", "<p>Die Anmeldefrist endet am 01.05.2027.", "01.05.2027"),
        ("ja", "<p>募集定員は{}名です。", "80", "100", "<table><tr><th>定員<td>８０名</table>", "８０"),
        ("ja", "<p>休館日は毎週{}です。", "月曜日", "火曜日", "<p>図書館の休館日：毎週月曜日", "月曜日"),
        ("de", "<p>Bewerbungsschluss ist der {}.", "1. Mai", "15. Mai", "<p>Frist: 01.05.2027", "01.05.2027"),
        ("de", "<p>Besuch: {}", "Hauptstraße 12", "Marktplatz 4", "<p>Post an Hauptstr. 12, Bonn", "Hauptstr. 12"),
        ("fr", "<p>Cotisation : {}", "35 €", "40 €", "<p>La cotisation annuelle est de 35,00 €.", "35,00 €"),
    ],
)
def test_other_languages_are_judged_alike(lang, edited, old, new, other, marked):
    (place,) = stale(edited, old, new, other, lang=lang)
    assert place.marked == [marked]


def test_a_translation_of_the_edited_page_needs_no_shared_word():
    arguments = ("<p>Open day: {}", "1 May", "15 May", "<p>見学会 5月1日")
    (place,) = stale(*arguments, path="/ja/edited", other_lang="ja")
    (elsewhere,) = findings(*arguments, path="/ja/other", other_lang="ja")
    assert place.probability > elsewhere.flagged[0].probability


def test_an_amount_that_a_translation_left_as_it_was_is_stale():
    arguments = ("<p>Tuition: {}", "$1,200", "$1,350")
    (place,) = stale(*arguments, "<p>Propina: $1,200", path="/pt/edited", other_lang="pt")
    assert place.marked == ["$1,200"]
    assert not stale(*arguments, "<p>Propina: $1,350 ($1,200)", path="/pt/edited", other_lang="pt")


def test_a_translation_is_not_stale_where_the_edited_page_still_has_a_use_for_the_value():
    edited, other = "<p>Papers: {}<p>Posters: 1 May", "<p>Beiträge: 15. Mai<p>Plakate: 1. Mai"
    assert not stale(edited, "1 May", "15 May", other, path="/de/edited", other_lang="de")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>Welcome<div hidden>{}</div>", 0),
        ("<h2>Dates</h2><div id=old style='display: none'>{}</div><p>To follow", 0),
        ("<div class=tab-pane style='display:none'>{}</div>", 1),
        ("<div role=tabpanel hidden>{}</div>", 1),
        ("<div hidden=until-found>{}</div>", 1),
        ("<a href='#when'>Dates</a><p>Welcome<div id='when' hidden>{}</div>", 1),
        ("<div><button>When?</button></div><div hidden>{}</div>", 1),
        ("<dl><dt>When?<dd hidden>{}<dt>Where?<dd hidden>Here</dl>", 1),
        ("<nav><div hidden>{}</div></nav>", 1),
    ],
)
def test_hidden_text_is_stale_only_if_a_visitor_can_bring_it_up(markup, expected):
    assert len(stale("<p>Apply by {}", "1 May", "15 May", markup.format("<p>Apply by 1 May</p>"))) == expected


@pytest.mark.parametrize(
    ("edited", "old", "new", "other"),
    [
        ("<p>Apply by {}", "1 May", "15 May", "<p>The spring concert is on 1 May."),
        ("<p>Workshop deadline: {}", "1 May", "8 May", "<p>The scholarship deadline for overseas students is 1 May."),
        (
            "<p>Secretary<p>{}",
            "Ada Quill<p>ada@fen.org",
            "Ben Marsh<p>ben@fen.org",
            "<p>Lifts to the match: ada@fen.org",
        ),
        ("<p>Paper submission: {}", "1 May", "15 May", "<p>Poster submission: 1 May"),
        ("<p>Tuition is {} a year.", "$1,200", "$1,350", "<p>Parking permits cost $1,200 for visiting staff."),
        ("<h1>Blue mug</h1><p>Price: {}", "$20", "$25", "<h1>Red mug</h1><p>Price: $20"),
        ("<h2>Day 1</h2><p>Lunch {}", "12:00", "12:30", "<h2>Day 2</h2><p>Lunch 12:00"),
        ("<h2>Monday</h2><p>Lunch {}", "12:30", "12:45", "<h2>Tuesday</h2><p>Lunch 12:30"),
        ("<p>We have {} teams this year.", "3", "4", "<p>The top 3 teams win a prize."),
        ("<p>A {} school", "2-day", "3-day", "<p>Visit school 2 today"),
        ("<p>Secretary: {}", "Ada Quill", "Ben Marsh", "<p>Ada Quill won the poetry prize."),
        ("<p>Next meeting: {}", "5 May", "12 May", "<ul><li>Meeting 5 May<li>Meeting 12 May</ul>"),
        ("<p>Apply by {}", "1 May", "15 May", "<p>Apply by <s>1 May</s>"),
        ("<p>Apply by {}", "1 May", "15 May", "<p>The application deadline moves from 1 May to 15 May."),
        ("<p>Apply by {}", "1 May", "15 May", "<p>Last year the application deadline was 1 May."),
        ("<p>Apply by {}", "1 May", "15 May", "<h1>Apply</h1><p>Application page last updated 1 May"),
        ("<p>Apply by {}", "1 May 2026", "1 May 2027", "<p>Apply by 1 May"),
        ("<p>Apply by {}", "3 April", "9 April", "<p>Apply by <span lang=x>03/04</span> or 04/03"),
        ("<p>We {} all new members to the autumn supper.", "welcom", "welcome", None),
        ("<p>{}", "Chess night, 5 May", "Film club, 9 June", "<h1>Chess night</h1><p>Chess night is on 5 May."),
        ("<li>{}", "<a href=/other>Drama Studies</a>", "<a href=/x>Marine Biology</a>", "<li>Drama Studies"),
        ("<p>Shop: {}<p>Ticket office: 01632 960123", "01632 960123", "01632 960777", "<p>Ticket office: 01632 960123"),
    ],
)
def test_coincidences_and_history_are_not_stale(edited, old, new, other):
    assert stale(edited, old, new, other or edited.replace("{}", old), lang="") == []


@pytest.mark.parametrize(
    ("path", "top", "is_past"),
    [
        ("/2025/apply", "<p>The class of 2025", True),
        ("/news/apply-now", "<p>3 March 2025", True),
        ("/2099/apply", "<p>The class of 2099", False),
        ("/node/2015", "", False),
        ("/news/apply", "", False),
    ],
)
def test_past_years_and_posts_keep_the_old_fact_and_are_named_as_passed_over(path, top, is_past):
    (finding,) = findings(
        "<p>Apply by {}", "1 May", "15 May", f"{top}<p>Apply by 1 May", path, peers=["<p>Apply by 1 May."]
    )
    assert (len(finding.stale), len(finding.past)) == (2 - is_past, is_past)


def test_a_sentence_that_a_template_fills_in_for_each_page_is_not_one_fact():
    course = "<h1>{}</h1><p>The full fee for this evening course, with all materials, is {}."
    arguments = (course.format("Pottery", "{}"), "$200", "$220", course.format("Weaving", "$200"))
    assert not stale(*arguments)
    assert not stale(*arguments, peers=[course.format("Drawing", "$90")])


def test_a_card_that_links_to_the_edited_page_speaks_of_it():
    cards = "<div><a href=/edited>Pottery</a><p>from $200</div><div><a href=/weaving>Weaving</a><p>from $200</div>"
    (place,) = stale("<h1>Pottery</h1><p>{}", "$200", "$220", cards)
    assert "div:nth-of-type(1)" in place.select or "nth-child(1)" in place.select


def test_a_link_to_the_old_file_is_quoted_with_its_target():
    (place,) = stale('<a href="{}">Entry form</a>', "a.pdf", "b.pdf", '<p>Fill in <a href="../a.pdf">this</a>.', "/x/y")
    assert (place.text, place.target) == ("Fill in this. ../a.pdf", "../a.pdf")
    assert (place.marked, place.instead) == (["../a.pdf"], ("https://example.edu/b.pdf",))


def test_a_link_that_hides_the_old_address_is_stale():
    (place,) = stale(
        '<a href="mailto:{}">{}</a>', "info@fen.org", "b@fen.org", '<a href="mailto:info@fen.org">Write</a>'
    )
    assert (place.target, place.instead) == ("mailto:info@fen.org", ("mailto:b@fen.org",))


def test_an_address_that_was_written_out_is_stale_in_a_link():
    (place,) = stale("<p>Write to {}", "ada@fen.org", "ben@fen.org", '<a href="mailto:ada@fen.org">E-mail us</a>')
    assert (place.target, place.instead) == ("mailto:ada@fen.org", ("mailto:ben@fen.org",))


def test_a_link_whose_words_are_its_address_is_followed():
    link = '<p>See <a href="https://{}/fen">https://{}/fen</a>'
    places = stale(link, "old.example", "new.example", '<a href="https://old.example/fen">Our page</a>')
    assert [place.instead for place in places] == [("https://new.example/fen",)]


def test_a_short_submenu_is_known_by_its_place_in_the_menu():
    menu = "<nav><ul><li>Visit<ul><li>Hours{}</ul><li>Shop</ul></nav>"
    (place,) = stale(menu, "<li>Parking", "<li>Parking<li>Tours", menu.format("<li>Parking"))
    assert place.instead == ("Tours",)


SUBJECTS = "<h2>Subjects</h2><ul><li>Art<li>Biology{}<li>Music</ul>"


def test_a_list_that_lacks_the_new_item_is_marked_where_it_belongs():
    (place,) = stale(SUBJECTS, "", "<li>Law", SUBJECTS.format(""))
    assert (place.text, place.marks, place.instead) == ("Art Biology Music", ((11, 11),), ("Law",))


def test_a_list_that_keeps_a_removed_item_is_stale():
    (place,) = stale(SUBJECTS, "<li>Law", "", SUBJECTS.format("<li>Law"))
    assert (place.marked, place.instead) == (["Law"], ("",))


def test_a_removal_stands_until_the_item_is_back():
    with_it, without = (page(SUBJECTS.format(item)) for item in ("<li>Law", ""))
    (removal,) = find_edits(with_it, without)
    assert relocated(removal, Candidate(without))
    assert not relocated(removal, Candidate(with_it))


@pytest.mark.parametrize(
    "other",
    [
        SUBJECTS.format("<li>Law"),
        SUBJECTS.format("").replace("Subjects", "Prizes awarded"),
        SUBJECTS.format("<li>Chemistry<li>Dance<li>Economics<li>French"),
    ],
)
def test_a_list_that_has_the_item_or_is_another_list_is_not_stale(other):
    assert stale(SUBJECTS, "", "<li>Law", other) == []
