import csv
import re

import pytest

from constraints.kinds import Kind
from monitor.cycle.catalogs import track
from monitor.cycle.crawl.single import fetch_pages
from monitor.operations.status import status
from monitor.store.records import save_changes, save_records
from segmentation.record import Record
from tests.support.installation import site_table
from tests.support.reports import MAIN, finding
from tests.support.review import Visitor, web_table
from tests.support.site import html
from tests.support.university import deadline_constraint, university


def list_course(office, title, amount, was=None):
    old, new = (n and Record(title, f"{title} £{n}", MAIN + title, f"£{n}", n, {"Room": "B"}) for n in (was, amount))
    with office.monitor.store.write() as db:
        save_records(db, "a/b", office.monitor.now(), [(title, 0, MAIN + "courses", new)])
        save_changes(db, "a/b", office.monitor.now(), {title: (old, new)}, news=False)


@pytest.fixture
def records(office, admin):
    with office.monitor.store.write() as db:
        track(db, office.monitor.config, "a/b", MAIN + "courses")
    for title, amount in (("Latin", 90), ("Pottery", 240), ("Welsh", 100)):
        list_course(office, title, amount)
    return admin.follow("Catalogs").follow("a/b")


def test_the_overview_claims_consistency_only_for_what_was_read(install, website):
    installation = install(web_table() + site_table(website))
    admin = Visitor(installation.monitor).sign_in()
    assert admin.texts(".verdict h2")[0] == "Waiting for the first cycle"
    installation.check()
    assert admin.open("/").texts(".verdict h2") == ["Everything is consistent", "Samepage is well"]
    website.pages = dict.fromkeys(["/", *website.pages], lambda request: request.reply(403))
    installation.check()
    assert admin.open("/").texts(".verdict h2")[0] == "site cannot be read"


def test_the_overview_counts_inconsistencies_without_suspects(office, admin):
    office.find(finding(), finding(MAIN + "other", key="other", kind=Kind.SUSPECT))
    assert admin.open("/").texts(".verdict h2")[0] == "1 inconsistency to correct"


def test_the_overview_says_when_samepage_is_unwell(crawled, reviewer):
    crawled.wait("2d")
    assert "A cycle is overdue." in reviewer.open("/").texts(".verdict")[1]


def test_the_plot_counts_by_the_days_of_the_config_s_time_zone(office, admin):
    office.installation.configure(office.installation.path.read_text().replace("UTC", "Asia/Kathmandu"))
    office.wait("9h 14m")
    office.find(finding(), finding(MAIN + "other", key="other"))
    office.wait("1m")
    office.clear()
    assert admin.open("/").texts(".plot title") == [
        "5 Jan 2027: 2 opened, 0 resolved",
        "6 Jan 2027: 0 opened, 1 resolved",
    ]


def test_sites_that_make_the_same_statements_are_joined(install, serve):
    pages = university()
    one, other = (serve({path: pages[path]}) for path in ("/faq", "/computing"))
    installation = install(web_table() + site_table(one, "one") + site_table(other, "other"))
    installation.check()
    assert Visitor(installation.monitor).sign_in().texts(".arc")[0].startswith("one ↔ other")


def test_failed_pages_are_listed_with_the_reason(crawled, website, reviewer):
    website.pages["/faq"] = lambda request: request.reply(403)
    crawled.check()
    (row,) = reviewer.open("/").follow("1").texts(".row")
    assert "/faq" in row
    assert "403" in row


def test_check_now_makes_the_site_due(crawled, reviewer):
    crawled.wait("1m")
    assert "Due now" in reviewer.press("Check now").text
    assert status(crawled.monitor).sites[0].next_cycle == crawled.time


def test_a_rejected_proposal_leaves_the_list_and_makes_no_constraint(reviewer):
    _, *others = reviewer.follow("Proposals").texts(".row h2")
    assert reviewer.press("Reject").texts(".row h2") == others
    assert "No constraints yet" in reviewer.follow("Constraints").text


def test_a_rejection_can_be_undone(crawled, reviewer):
    listed = reviewer.follow("Proposals").texts(".row h2")
    assert reviewer.press("Reject").press("Undo").texts(".row h2") == listed
    number = crawled.json("proposals")["proposals"][0]["id"]
    assert [crawled.run("reject", number, *undo).exit_code for undo in ([], ["--undo"])] == [0, 0]
    crawled.check()
    assert reviewer.follow("Proposals").texts(".row h2") == listed


def test_accepting_in_bulk_says_what_was_accepted_and_what_was_not(crawled, website, reviewer):
    for copy in ("Visitors", "Students"):
        website.pages[f"/{copy}"] = html(f"<h1>{copy}</h1><p>Tuition costs £9,250 a year.</p>")
    crawled.check()
    ids = [tick["value"] for tick in reviewer.follow("Proposals").page.select("[name=id]")]
    website.edit("/Visitors", "9,250", "9,500")
    fetch_pages(crawled.monitor, [website.at("Visitors")], fresh=True)
    accepted, refused = reviewer.press("Accept the ticked", id=ids).texts(".banner")
    assert accepted.startswith(f"Accepted {len(ids) - 1} proposal")
    assert "no longer holds" in refused


def test_a_constraint_shows_what_its_places_say(crawled, website, reviewer):
    crawled.configure(crawled.path.read_text() + deadline_constraint(website, "/faq", "/admissions"))
    crawled.check()
    assert ["1 May 2027" in said for said in reviewer.follow("Constraints").texts(".row q")] == [True, True]
    assert not reviewer.texts(".row code")


def test_a_constraint_that_is_there_already_is_not_reported_as_made(crawled, reviewer):
    crawled.configure(crawled.path.read_text() + '[[constraint]]\nname = "Old"\nkind = "absent"\ntext = "The registry"')
    reviewer.open("/search?q=the+registry").press("Forbid this text")
    assert reviewer.texts(".banner") == ["No constraint was added: “Old” is the same rule, and is in force already."]
    assert reviewer.texts(".row h2") == ["Old"]


def test_a_constraint_of_the_config_is_shown_and_cannot_be_removed(crawled, website, reviewer):
    crawled.configure(crawled.path.read_text() + deadline_constraint(website, "/faq", "/admissions"))
    assert reviewer.follow("Constraints").texts(".badge") == ["Not checked yet"]
    crawled.check()
    crawled.wait("3h")
    (row,) = reviewer.follow("Constraints").texts(".row")
    assert all(words in row for words in ("Holds", "Checked 3 hours ago", "From the config"))
    assert not reviewer.page.select("[name=remove]")
    form = {"csrf": reviewer.page.select_one("[name=csrf]")["value"], "remove": 1}
    assert "is in the config file" in reviewer.open("/constraints", "POST", data=form).text


def test_a_text_can_be_forbidden_and_that_constraint_removed(crawled, reviewer):
    reviewer.open("/search?q=the+registry").press("Forbid this text")
    assert reviewer.texts(".row .badge") == ["Violated"]
    assert [stored.finding.kind for stored in crawled.findings()] == [Kind.VIOLATION]
    assert [stored.finding.kind for stored in crawled.check()] == [Kind.VIOLATION]
    assert "No constraints yet" in reviewer.open("/constraints").press("Remove this constraint").text
    assert crawled.findings() == []


def test_search_finds_a_value_in_another_spelling(reviewer):
    assert reviewer.open("/search?q=2027-05-01").texts("mark") == ["1 May 2027"] * 3


def test_a_search_goes_on_where_it_stopped_even_within_a_page(crawled, website, reviewer):
    website.pages["/rooms"] = html("".join(f"<p>Room {number} has a piano.</p>" for number in range(30)))
    crawled.check()
    first = reviewer.open("/search?q=piano").texts("blockquote")
    assert first + reviewer.press("Next").texts("blockquote") == [f"Room {n} has a piano." for n in range(30)]
    assert "Next" not in reviewer.text


def test_a_constraint_that_cannot_be_made_keeps_what_was_entered(reviewer):
    place = reviewer.open("/search?q=1+May").page.select_one("[name=place]")["value"]
    reviewer.press("Make a constraint", place=place, name="Deadline")
    assert "at least two places" in reviewer.texts("[role=alert]")[0]
    assert [tick["value"] for tick in reviewer.page.select("[checked]")] == [place]
    assert reviewer.page.select_one("[name=name]")["value"] == "Deadline"


def test_a_constraint_cannot_name_a_page_that_was_never_crawled(website, reviewer):
    place = reviewer.open("/search?q=1+May").page.select_one("[name=place]")["value"]
    assert (
        reviewer.press("Make a constraint", place=[place, place.replace(website.url, website.at("x/"))]).status == 422
    )


def test_each_version_of_a_page_shows_what_changed(crawled, website, reviewer):
    website.edit("/faq", "registry", "porter")
    crawled.check()
    website.edit("/faq", "<h1>", "<p>Term starts soon.</p><h1>")
    crawled.check()
    reviewer.open("/search?q=porter").follow("Versions")
    assert (reviewer.texts("del"), reviewer.texts("ins")) == ([], ["Term starts soon."])
    reviewer.follow("5 Jan 2027, 09:02")
    assert (reviewer.texts("del"), reviewer.texts("ins")) == (["registry"], ["porter"])
    assert "Write to the registry" in reviewer.follow("5 Jan 2027, 09:01").text


def test_a_version_shows_a_link_s_new_target(crawled, website, reviewer):
    for target, word in (("a.pdf", "form"), ("b.pdf", "Form")):
        website.pages["/forms"] = html(f'<p>The {word}</p><p><a href="{target}">Download</a></p>')
        crawled.check()
    reviewer.open(f"/page?url={website.at('forms')}")
    assert (reviewer.texts("del"), reviewer.texts("ins")) == (["form", "a.pdf"], ["Form", "b.pdf"])


@pytest.mark.parametrize(
    "column",
    [
        ["10 days", "5 weeks", "10 weeks", "1 year"],
        ["30 December 2026", "2 February 2027", "Starts 1 May 2027"],
        ["02/06/2027", "05/01/2027", "12/25/2027"],
        ["05/01/2027", "02/06/2027", "25/12/2027"],
        ["9:30 am", "11 am", "2 pm"],
        ["Hall 20", "room 9", "Room 10", "Yard"],
    ],
)
def test_a_field_sorts_by_its_value_and_an_empty_one_last(office, records, column):
    listed = [(text, 0, MAIN, Record(text, text, fields={"When": text})) for text in sorted(column)]
    with office.monitor.store.write() as db:
        save_records(db, "a/b", office.monitor.now(), listed)
    assert records.open(records.address).follow("When").texts("tbody th")[:-3] == column
    assert records.follow("When").texts("tbody th")[:-3] == column[::-1]


def test_the_way_back_from_a_record_keeps_the_filter_and_order(records):
    listed = records.open("/catalogs/records?catalog=a%2Fb&q=t&sort=price").address
    assert records.follow("Latin").follow("a/b").address == listed


def test_records_sort_both_ways_by_a_column(records):
    assert records.follow("Price").texts("tbody th") == ["Latin", "Welsh", "Pottery"]
    assert records.follow("Price").texts("tbody th") == ["Pottery", "Welsh", "Latin"]
    assert records.page.select_one("[aria-sort]")["aria-sort"] == "descending"


def test_the_csv_has_the_records_as_filtered_and_sorted(records):
    response = records.open(records.address + "&q=t&sort=price&order=down").follow("Download CSV").response
    assert [row["title"] for row in csv.DictReader(response.text.splitlines())] == ["Pottery", "Latin"]
    assert response.headers["Content-Disposition"] == 'attachment; filename="a_b.csv"'


def test_a_record_has_its_history_and_a_plot_of_its_price(office, records):
    office.wait("2d")
    list_course(office, "Latin", 120, was=90)
    records.follow("Latin")
    assert records.texts(".plot title") == ["5 Jan 2027: 90", "7 Jan 2027: 120"]
    assert records.texts(".timeline li")[0].startswith("Price: £90 £120")


def test_an_accepted_catalog_can_be_dropped(records):
    assert "No catalog is tracked" in records.follow("Catalogs").press("Stop tracking").text


def test_stopping_to_track_can_be_undone(records):
    records.follow("Catalogs").press("Stop tracking").press("Undo")
    assert records.follow("a/b").texts("tbody th") == ["Latin", "Pottery", "Welsh"]


def test_undoing_cannot_track_a_page_outside_the_sites(records):
    records.follow("Catalogs").press("Stop tracking").press("Undo", url="https://other.example/")
    assert "is on none of the sites" in records.text
    assert "No catalog is tracked" in records.text


def test_names_and_errors_of_ordinary_use_are_japanese_too(crawled, reviewer):
    crawled.configure('language = "ja"\n' + crawled.path.read_text())
    form = {"csrf": reviewer.page.select_one("[name=csrf]")["value"]}
    said = reviewer.open("/search?q=2027", "POST", data=form | {"do": "forbid"}).texts(".row h2")
    for path, fields in [
        ("/search?q=2027", {"do": "equal"}),
        ("/search?q=2027", {"do": "forbid"}),
        ("/constraints", {"remove": 1}),
        (f"/findings/{crawled.findings()[0].id}", {"do": "acknowledge"}),
        ("/catalogs", {"name": "1"}),
    ]:
        said += reviewer.open(path, "POST", data=form | fields).texts(".banner")[:1]
    assert len(said) == 6
    assert [text for text in said if re.search("[a-z]{3} [a-z]{2}", text)] == []


def test_the_language_follows_a_reloaded_config(office, admin):
    office.installation.configure('language = "ja"\n' + office.installation.path.read_text())
    assert admin.open("/").page.html["lang"] == "ja"
    assert not any(label.isascii() for label in admin.texts("nav a"))


def test_a_violation_counts_every_place_that_agrees(crawled, website, reviewer):
    paths = [f"/copy{number}" for number in range(7)]
    website.pages |= {path: website.pages["/faq"].replace("<h1>", f"<p>{path}</p><h1>") for path in paths}
    crawled.configure(crawled.path.read_text() + deadline_constraint(website, *paths))
    crawled.check()
    website.edit("/copy0", "1 May", "15 May")
    (violation,) = (stored for stored in crawled.check() if stored.finding.kind is Kind.VIOLATION)
    assert sorted(reviewer.open(f"/findings/{violation.id}").texts(".sides header small")) == ["1 place", "6 places"]
