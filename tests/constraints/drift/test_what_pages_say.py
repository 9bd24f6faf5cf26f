"""Facts that a page states outside its running text, or in an unusual form."""

import pytest

import samepage
from constraints.drift.candidate import Candidate
from constraints.drift.judge import EditCase, is_worth_weighing, judge
from constraints.matcher.match import POSSIBLE, STALE
from constraints.matcher.table import topic_of
from pages.document import Document
from pages.edits.find import find_edits
from pages.page import Page
from pages.statements import link_statement, statements_of
from pages.terms import values_of
from tests.constraints.drift.test_judge import findings, stale
from tests.support.installation import site_table
from tests.support.site import html

FEE = "<h1>Pottery</h1><p>The pottery course fee is {}."
HIDDEN_COPIES = [
    '<meta name="description" content="The pottery course fee is £240.">',
    '<meta property="og:description" content="The pottery course fee is £240.">',
    '<img src="a.png" alt="The pottery course fee is £240.">',
]
OFFER = '<script type="application/ld+json">{"@type": "Offer", "name": "Pottery course", "price": 240}</script>'


@pytest.mark.parametrize("markup", [*HIDDEN_COPIES, "<title>The pottery course fee is £240</title>"])
def test_a_fact_in_metadata_goes_stale(markup):
    (quote,) = stale(FEE, "£240", "£260", f"{markup}<p>Welcome to the studio.")
    assert quote.marked == ["£240"]


@pytest.mark.parametrize("markup", [*HIDDEN_COPIES, OFFER])
def test_the_metadata_of_the_edited_page_is_found_reported_and_repaired(serve, install, tmp_path, markup):
    site = serve({"/pottery.html": html(markup + FEE.format("£240"), "Pottery")})
    (root := tmp_path / "root").mkdir()
    installation = install(site_table(site, extra=f'root = "{root}"'))
    assert installation.check() == []
    assert len(samepage.find(installation.monitor, "240").quotes) == 2
    site.edit("/pottery.html", "<p>The pottery course fee is £240", "<p>The pottery course fee is £260")
    (stored,) = installation.check()
    (root / "pottery.html").write_text(site.pages["/pottery.html"])
    assert installation.run("fix", stored.id, "--apply").exit_code == 0
    assert (root / "pottery.html").read_text() == site.pages["/pottery.html"].replace("240", "260")


@pytest.mark.parametrize(
    ("edited", "old", "new", "other", "marked"),
    [
        ("<p>The welding course lasts {} weeks.", "6", "8", "<p>The welding course lasts six weeks.", "six weeks"),
        ("<p>Admission to the museum is {}.", "free", "£5", "<p>Admission to the museum is free.", "free"),
        ("<p>Kursgeld: {}", "Fr. 1350.–", "Fr. 1400.–", "<p>Das Kursgeld beträgt CHF 1'350.", "CHF 1'350"),
        ("<p>Prize fund: {}", "670K", "700K", "<p>The prize fund is 670,000.", "670,000"),
        ("<p>Choir practice: {}", "Tuesdays", "Mondays", "<p>Choir practice: Tue", "Tue"),
    ],
)
def test_a_value_is_the_same_in_any_form(edited, old, new, other, marked):
    assert [quote.marked for quote in stale(edited, old, new, other)] == [[marked]]


def test_an_address_that_cloudflare_encodes_is_read():
    code = "2a" + "".join(f"{byte ^ 0x2A:02x}" for byte in b"ada@fen.org")
    other = f'<p>Write to <a href="/cdn-cgi/l/email-protection" data-cfemail="{code}">[email protected]</a>'
    assert [quote.marked for quote in stale("<p>Contact: {}", "ada@fen.org", "ben@fen.org", other)] == [["ada@fen.org"]]


def test_declarative_shadow_dom_is_read_and_a_plain_template_is_not():
    copy = FEE.format("£240")
    assert stale(FEE, "£240", "£260", f'<div><template shadowrootmode="open">{copy}</template></div>')
    assert not stale(FEE, "£240", "£260", f"<div><template>{copy}</template></div>")


def test_text_after_a_script_that_closes_itself_in_xhtml_is_read(serve, install):
    head = '<html xmlns="http://www.w3.org/1999/xhtml"><head><script src="a.js"/></head>'
    text = f"{head}<body><p>Fee: $240</p></body></html>"
    site = serve({"/fees": lambda request: request.reply(200, text, {"Content-Type": "application/xhtml+xml"})})
    installation = install(site_table(site))
    installation.check()
    assert len(samepage.find(installation.monitor, "$240").quotes) == 1


@pytest.mark.parametrize(("basis", "is_stale"), [("including VAT", True), ("excluding VAT", False)])
def test_amounts_with_and_without_tax_differ(basis, is_stale):
    assert bool(stale(FEE.format("{} including VAT"), "£240", "£260", FEE.format(f"£240 {basis}"))) is is_stale


def test_garbled_text_is_no_edit():
    text, name = "<p>Our director is {} of the college.", "Zoë Müller-Fèvre"
    assert findings(text, name, name.encode().decode("cp1252"), text.format(name)) == []


@pytest.mark.parametrize("path", ["/wp-content/uploads/2026/09/fees", "/node/2015", "/archives/opening-hours"])
def test_an_address_alone_does_not_make_a_page_a_record_of_the_past(path):
    assert stale(FEE, "£240", "£260", FEE.format("£240"), path)


@pytest.mark.parametrize(("setting", "expected"), [("", []), ('current = ["/news/"]', ["drift"])])
def test_a_dated_post_is_held_to_the_present_if_the_config_says_so(serve, install, setting, expected):
    post = '<article class="post"><time datetime="2024-03-02">Posted on 2 March 2024</time>' + FEE.format("£240")
    site = serve({"/fees": html(FEE.format("£240")), "/news/pottery": html(post)})
    installation = install(site_table(site, extra=setting))
    installation.check()
    site.edit("/fees", "£240", "£260")
    assert [stored.finding.kind for stored in installation.check()] == expected


def test_a_copy_of_a_table_is_stale_in_every_row_although_all_rows_changed(serve, install):
    def table(title, rise):
        rows = "".join(f"<tr><td>Locker {number}<td>${100 + 10 * number + rise}" for number in range(1, 31))
        return html(f"<h1>{title}</h1><table>{rows}</table>")

    site = serve({"/fees": table("Fees", 0), "/faq": table("Questions", 0)})
    installation = install(site_table(site))
    assert installation.check() == []
    site.pages["/fees"] = table("Fees", 5)
    (stored,) = installation.check()
    assert (stored.finding.kind, len(stored.finding.stale)) == ("drift", 30)


def test_word_for_word_is_said_only_where_every_stale_place_is_a_copy(serve, install):
    cell = html("<table><tr><td>Pottery course fee<td>£240</table>")
    site = serve({"/a": html(FEE.format("£240")), "/b": html(FEE.format("£240")), "/c": cell})
    installation = install(site_table(site))
    installation.check()
    site.edit("/a", "240", "260")
    (stored,) = installation.check()
    assert len(stored.finding.stale) == 2
    assert "word for word" not in str(stored.finding.reason)


def test_a_course_in_history_is_no_record_of_the_past_but_a_chronicle_is():
    assert stale(FEE, "£240", "£260", "<h1>MA History</h1><p>The pottery course fee is £240.")
    assert not stale(FEE, "£240", "£260", "<h1>History</h1><p>In 1998 the pottery course fee is £240.")


def test_a_course_code_in_an_address_is_no_edition(serve, install):
    site = serve({"/fees": html(FEE.format("£240")), "/cs2010/": html(FEE.format("£240"), "CS2010")})
    installation = install(site_table(site))
    installation.check()
    site.edit("/fees", "240", "260")
    (stored,) = installation.check()
    assert [quote.url for quote in stored.finding.stale] == [site.at("/cs2010/")]


@pytest.mark.parametrize("number", ["two hundred", "three hundred and fifty", "two thousand and six"])
def test_a_part_of_a_long_number_in_words_is_no_value(number):
    assert [value.key for value in values_of(f"We have {number} members and four boats.", "en")] == ["4"]


def test_a_placeholder_is_followed_to_other_wordings_and_everyday_words_are_not():
    def weighed(old, new):
        (edit,) = find_edits(*(page_of(f"<p>Keynote venue: {text}") for text in (old, new)))
        (other,) = Candidate.of(page_of(f"<p>The keynote venue is {old} this time.")).repeating(edit.was)
        return is_worth_weighing(EditCase([edit]), other)

    assert weighed("TBA", "Mill Hall")
    assert not weighed("upstairs", "outdoors")


def test_a_date_is_weighed_as_a_deadline_if_either_side_calls_it_one():
    due, day = (statements_of(page_of(f"<p>{label}: 1 May 2027"))[0] for label in ("Deadline", "Regatta"))
    assert [topic_of(*pair) for pair in ((due, day), (day, due), (day, day))] == ["deadline", "deadline", "day"]


def test_a_link_to_another_file_on_the_edited_page_itself_is_only_possible():
    links = '<p><a href="/files/{}.pdf">Entry form</a><h2>Last year</h2><p>See the <a href="/files/a.pdf">rules</a>.'
    old, new = (page_of(links.format(name)) for name in "ab")
    (edit,) = find_edits(old, new)
    assert POSSIBLE <= judge(EditCase([edit]), link_statement(new.links[1]), None).probability < STALE


def page_of(body):
    return Page(Document("https://example.edu/page.html", html(body).encode()))
