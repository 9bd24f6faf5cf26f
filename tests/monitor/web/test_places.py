"""Places in the review pages: whose they are, how they are quoted, and what a recheck says of them."""

from dataclasses import replace
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

import samepage
from constraints.findings import Quote
from constraints.kinds import Kind, PlaceState, State
from monitor.cycle.check.settle import SAMPLE
from monitor.cycle.reports.links import finding_link
from monitor.store.sites import site_state
from pages.message import say, say_count
from tests.support.installation import site_table
from tests.support.mailbox import text_of
from tests.support.reports import COMPUTING, MAIN, OWNER, WEBMASTER, finding, html_of
from tests.support.review import Visitor, web_table
from tests.support.site import html

FAQ, APPLY = MAIN + "faq", COMPUTING + "apply"


@pytest.fixture
def shared(office):
    """The id of a finding with a stale page on each of two sites."""
    return office.find(finding(FAQ, APPLY))


def stale_urls(office):
    return [stored.finding.stale_urls for stored in office.installation.findings()]


@pytest.mark.parametrize("button", ["This difference is meant", "These places always differ", "This page is right"])
def test_an_owner_sets_aside_only_their_own_places_and_hears_no_more(office, stranger, shared, button):
    office.mail()
    stranger.open(finding_link(office.monitor, shared, OWNER)).press(button)
    assert "stays open" in stranger.text
    office.find(finding(FAQ, APPLY))
    assert (stale_urls(office), office.subjects()) == ([{FAQ}], {})
    office.find(finding(APPLY))
    assert office.subjects() == {WEBMASTER: "Resolved (was: The fee changed)"}


def test_an_owner_cannot_judge_the_pages_of_others(office, stranger, shared):
    stranger.open(finding_link(office.monitor, shared, OWNER))
    assert len(stranger.page.select("button[value=right]")) == 1
    assert "Others look after that page" in stranger.press("This page is right", url=FAQ, place=None).text
    assert stale_urls(office) == [{FAQ, APPLY}]


@pytest.mark.parametrize("query", ["site=computing", f"owner={OWNER}"])
def test_a_bulk_dismissal_under_a_filter_touches_only_what_the_filter_shows(office, admin, shared, query):
    own, _ = office.find(finding(COMPUTING + "visit", key="own")), office.find(finding(MAIN + "x", key="other"))
    assert admin.open(f"/findings?{query}").texts(".row .address") == ["cs.example.edu/visit", "cs.example.edu/apply"]
    notes = admin.press("These places always differ", id=[shared, own]).texts(".banner")
    assert ("Dismissed 1 finding." in notes, len(notes)) == (True, 2)
    assert stale_urls(office) == [{MAIN + "x"}, {FAQ}]


def test_the_commands_filter_and_dismiss_by_owner(office, shared):
    run = office.installation.run
    assert "has the owner nobody@example.edu" in run("dismiss", shared, "--owner", "nobody@example.edu").stderr
    assert len(office.installation.json("findings", "--owner", OWNER.upper())["findings"]) == 1
    assert "open, with 1 stale place" in run("dismiss", shared, "--owner", OWNER).stdout
    assert samepage.list_findings(office.monitor, owner=OWNER) == []


def test_reopening_leaves_an_earlier_dismissal_by_another_owner_standing(office, shared):
    samepage.dismiss(office.monitor, shared, owner=OWNER)
    assert samepage.dismiss(office.monitor, shared, site="main").state is State.DISMISSED
    samepage.reopen(office.monitor, shared)
    office.find(finding(FAQ, APPLY))
    assert stale_urls(office) == [{FAQ}]


def test_the_digest_says_who_called_places_right(office, shared):
    office.read_for_the_first_time("main", "computing")
    office.mail(discovered=True)
    office.wait("1d")
    samepage.mark_right(office.monitor, shared, APPLY, OWNER)
    office.wait("7d")
    assert f"some places were called right by {OWNER}" in text_of(office.mail()[WEBMASTER])


def test_a_mail_s_link_asks_about_its_one_place_and_changes_nothing_by_itself(office, stranger, shared):
    links = BeautifulSoup(html_of(office.mail()[WEBMASTER]), "lxml").find_all("a", string="This page is right")
    assert stranger.open(links[1]["href"]).texts("#asked cite") == ["cs.example.edu/apply"]
    assert stale_urls(office) == [{FAQ, APPLY}]
    stranger.press("This page is right")
    assert stale_urls(office) == [{FAQ}]
    assert "has been dealt with" in stranger.open(links[1]["href"]).text


def test_a_place_called_stale_stays_so_in_a_finding_that_is_made_anew(office):
    found = finding(kind=Kind.MISMATCH, possible=finding(APPLY).stale)
    samepage.mark_stale(office.monitor, office.find(found), APPLY)
    office.find(found)
    assert stale_urls(office) == [{FAQ, APPLY}]


def test_the_history_tells_dismissals_apart_and_gives_a_snooze_s_length(office, admin, shared):
    samepage.snooze(office.monitor, shared, timedelta(hours=36))
    samepage.dismiss(office.monitor, shared, site="computing")
    samepage.dismiss(office.monitor, shared, always=True)
    assert [item.contents[0] for item in admin.open(f"/findings/{shared}").page.select(".timeline li")] == [
        "Dismissed: These places always differ",
        "Dismissed for some pages: This difference is meant: cs.example.edu/apply",
        "Snoozed: For 36 hours",
        "Opened",
    ]


def test_cells_have_their_labels_and_like_places_are_one_and_a_count(office, admin):
    cell = Quote(FAQ, "£50", ((0, 3),), label="Application fee", remark=say("It has a third value."))
    removed = Quote(MAIN + "fees", "", ((0, 0),), was="Latin", was_marks=((0, 5),))
    cells = tuple(replace(cell, select=f"#row{number}") for number in range(15))
    page = admin.open(f"/findings/{office.find(replace(finding(), stale=cells, current=(removed,)))}")
    message, printed = office.mail()[WEBMASTER], office.installation.run("findings").stdout
    assert len(page.page.select("#stale .rows > li")) == 1
    for form in (page.text, text_of(message), html_of(message), printed):
        assert all(said in form for said in ("Application fee", "third value", "14 more places like it", "Removed"))
        assert "missing" not in form
    assert page.press("This page is right").texts(".meta .badge")[1] == "Dismissed"


def test_the_overview_names_what_is_not_checked_even_beside_an_inconsistency(office, admin):
    office.find(finding(key="reach", kind=Kind.UNCHECKED, summary="3 pages cannot be read"))
    assert admin.open("/").texts(".verdict h2")[0] == "3 pages cannot be read"
    office.find(finding())
    assert admin.open("/").texts(".verdict p.warn") == ["3 pages cannot be read"]


def test_a_recheck_reads_every_stale_page_and_says_what_came_of_it(crawled, website, reviewer):
    copies = [f"/copy{number:02}" for number in range(SAMPLE + 2)]
    website.pages |= {path: website.pages["/faq"].replace("Questions", path) for path in copies}
    crawled.check()
    website.edit("/admissions", "1 May", "15 May")
    (stored,) = crawled.check()
    for path in (copies[-1], "/faq"):
        website.edit(path, "1 May", "15 May")
    website.pages["/computing"] = lambda request: request.reply(403)
    (said,) = reviewer.open(f"/findings/{stored.id}").press("Recheck").texts("[role=alert]")
    assert f"2 pages were corrected. {SAMPLE + 2} pages are left." in said and "/computing could not be read" in said
    assert reviewer.texts(".timeline li")[0].startswith(said)


def test_a_recheck_says_that_a_site_is_back(install, serve):
    website = serve({"/": lambda request: request.reply(403)})
    installation = install(web_table() + site_table(website))
    (stored,) = [installation.check() for _ in range(3)][-1]
    page = Visitor(installation.monitor).sign_in().open(f"/findings/{stored.id}")
    assert "could not be read" in page.press("Recheck").texts("[role=alert]")[0]
    website.pages["/"] = html("<p>Welcome back</p>")
    assert "site answers again" in page.press("Recheck").texts("[role=alert]")[0]
    with installation.monitor.store.read() as db:
        assert site_state(db, "site").requested_at


def test_a_bare_cell_that_breaks_a_constraint_is_quoted_with_its_label(install, serve):
    fees = html("<table><tr><th>Application fee<td>£75<tr><th>Locker hire<td>£20</table>")
    website = serve({"/fees": fees})
    installation = install(site_table(website) + '[[constraint]]\nname = "Old"\nkind = "absent"\ntext = "£75"')
    installation.check()
    assert "Application fee: «£75»" in installation.run("findings").stdout


def test_a_search_gives_a_total_and_says_how_a_date_was_read(reviewer):
    text = reviewer.open("/search?q=1/5/2027").text
    assert "3 pages have these words" in text and "either way round" in text


def test_an_owner_s_snooze_does_not_keep_a_new_stale_page_from_others(office, stranger):
    number = office.find(finding(APPLY))
    office.mail()
    stranger.open(finding_link(office.monitor, number, OWNER)).press("For 7 days")
    assert f"for the pages of {OWNER} only" in stranger.text
    office.find(finding(APPLY, COMPUTING + "visit"))
    assert office.subjects() == {}
    office.find(finding(APPLY, COMPUTING + "visit", FAQ))
    assert office.subjects() == {WEBMASTER: "The fee changed"}
    assert office.installation.findings()[0].state is State.SNOOZED


def test_the_digest_lists_the_pages_that_an_owner_s_snooze_does_not_cover(office, shared):
    office.read_for_the_first_time("main", "computing")
    office.mail(discovered=True)
    samepage.snooze(office.monitor, shared, timedelta(days=30), OWNER)
    office.wait("7d")
    mails = office.mail()
    assert (list(mails), mails[WEBMASTER]["Subject"]) == ([WEBMASTER], "Weekly digest: 1 finding is still open")
    assert OWNER not in text_of(mails[WEBMASTER])


def test_the_end_of_an_owner_s_snooze_reminds_no_other_owner(office, shared):
    config = office.installation.path.read_text()
    office.installation.configure(config.replace('name = "main"', 'name = "main"\nowners = "main@example.edu"'))
    assert "main@example.edu" in office.mail()
    samepage.snooze(office.monitor, shared, timedelta(days=1), OWNER)
    office.wait("1d")
    assert set(office.mail()) == {WEBMASTER, OWNER}


def test_a_list_shows_the_marked_words_of_a_long_passage(office, admin):
    text = "Much is said first. " * 20 + "The fee is £50."
    office.find(replace(finding(), stale=(Quote(FAQ, text, ((len(text) - 4, len(text) - 1),)),)))
    (shown,) = admin.open("/findings").texts(".excerpt")
    assert (shown[0], len(shown) < 70, admin.texts(".excerpt mark")) == ("…", True, ["£50"])


def test_a_broken_link_with_no_new_address_offers_no_repair(office, admin):
    number = office.find(replace(finding(kind=Kind.BROKEN), current=()))
    assert "See the repair" not in admin.open(f"/findings/{number}").text
    office.find(finding(kind=Kind.BROKEN))
    assert "See the repair" in admin.open(f"/findings/{number}").text


def test_a_mail_shows_each_page_before_a_second_place_and_counts_places_that_read_the_same(office):
    twice = [Quote(FAQ, "The fee is £50.", ((11, 14),), select=select) for select in ("#a", "#b")]
    others = [Quote(FAQ, "We ask for £50.", ((11, 14),)), Quote(APPLY, "Please pay £50.", ((11, 14),))]
    office.find(replace(finding(), stale=(*twice, *others)))
    text = text_of(office.mail()[WEBMASTER])
    assert (text.count("The fee is «£50»"), text.count("1 more place like it")) == (1, 1)
    assert text.index("Please pay") < text.index("We ask for")


def test_places_that_are_only_counted_are_in_every_count(office, admin):
    summary = say_count("{count} page differs", "{count} pages differ", 302)
    counted = replace(finding(FAQ, APPLY), summary=summary, unlisted={PlaceState.CURRENT: 40, PlaceState.STALE: 300})
    number, mail = office.find(counted), office.mail()
    for form in (text_of, html_of):
        assert "and 40 more places" in form(mail[OWNER]) and "300 more" not in form(mail[OWNER])
        assert "and 300 more places" in form(mail[WEBMASTER])
    assert "and 301 more places" in admin.open("/findings").text
    assert admin.open(f"/findings/{number}").texts("#current header small") == ["41 places"]
    assert "300 of them are not listed." in admin.text
    assert "and 40 more places" in office.installation.run("findings").stdout
    assert office.installation.json("findings")["findings"][0]["unlisted"] == {"current": 40, "stale": 300}
    assert str(samepage.mark_right(office.monitor, number, FAQ).finding.summary) == "301 pages differ"


def test_a_command_on_several_findings_goes_on_past_one_that_it_cannot_handle(office, shared):
    result = office.installation.run("ack", 999, shared)
    assert (result.exit_code, result.stdout) == (2, f"Finding {shared} is acknowledged.\n")
    assert "There is no finding 999" in result.stderr


def test_a_mail_that_tells_of_a_new_difference_does_not_say_that_the_pages_agree(office, shared):
    office.mail()
    office.clear()
    office.find(finding(FAQ, key="other"))
    mail = office.mail()
    assert "agree again" in text_of(mail[OWNER]) and "agree again" not in text_of(mail[WEBMASTER])
