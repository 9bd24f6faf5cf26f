import csv
import io
from datetime import timedelta

import pytest

from constraints.kinds import Kind, State
from monitor.cycle.catalogs import all_catalogs, track
from monitor.cycle.check.settle import settle
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.crawl.sites import crawl_lock
from monitor.store.records import load_records, mark_reported, prune, record_history, unreported_changes
from pages.page import Page
from tests.support.installation import email_table, site_table
from tests.support.mailbox import text_of
from tests.support.site import html

PRICES = {"Algebra": 100, "Botany": 120, "Chemistry": 140, "Drama": 160, "Economics": 180, "French": 200}


def card(name, price, slug=None):
    return f'<li><h3><a href="/course/{slug or name}">{name}</a></h3><p>${price}.00</p></li>'


class School:
    """A site under /site/ whose course pages lie outside it, so that only the catalog leads to them."""

    def __init__(self, website, install):
        self.website = website
        website.pages["/site/"] = html("<p>Welcome to the school</p>")
        self.show(PRICES)
        for name, price in PRICES.items():
            self.describe(name, price)
        self.site = site_table(website).replace(website.url, website.at("/site/")) + "[discovery]\nenabled = false\n"
        self.config = f'{self.site}[[catalog]]\nname = "courses"\nurl = "{website.at("/site/list")}"\n'
        self.installation = install(self.config)
        self.check = self.installation.check

    def show(self, *pages):
        for number, prices in enumerate(pages, 1):
            cards = "".join(card(name, price) for name, price in prices.items())
            pager = f'<p><a href="/site/list?page={number + 1}">Next</a></p>' * (number < len(pages))
            path = "/site/list" + f"?page={number}" * (number > 1)
            self.website.pages[path] = html(f"<h1>Courses</h1><p>Taught in the evening.</p><ul>{cards}</ul>{pager}")

    def describe(self, name, price):
        self.website.pages[f"/course/{name}"] = html(f"<h1>{name}</h1><p>Fee: ${price}.00</p>", name)

    def records(self, **filters):
        with self.installation.monitor.store.read() as db:
            return {stored.record.title: stored for stored in load_records(db, "courses", **filters)}

    def history(self):
        """All that happened after the first read."""
        with self.installation.monitor.store.read() as db:
            changes = [c for stored in load_records(db, "courses", removed=None) for c in record_history(db, stored.id)]
        first = min(change.at for change in changes)
        return sorted((change.kind, change.record.title) for change in changes if change.at > first)

    def news(self):
        with self.installation.monitor.store.write() as db:
            changes = unreported_changes(db, "courses")
            mark_reported(db, "courses")
        return [(change.kind, change.record.title) for change in changes]


def part(*names):
    return {name: PRICES[name] for name in names}


@pytest.fixture
def school(serve, install):
    return School(serve(), install)


@pytest.fixture
def parsed(monkeypatch):
    """The paths of the pages that checks parse."""
    paths, real = [], Page.__init__
    monkeypatch.setattr(Page, "__init__", lambda page, doc: paths.append(doc.url.split("/", 3)[3]) or real(page, doc))
    return paths


def test_the_first_read_follows_the_pages_and_is_no_news(school):
    school.show(part("Algebra", "Botany", "Chemistry"), part("Drama", "Economics"), part("French"))
    assert school.check() == []
    assert {title: stored.record.amount for title, stored in school.records().items()} == PRICES
    assert school.news() == []


def test_a_record_keeps_its_identity_through_a_new_order_title_price_and_address(school):
    school.check()
    before = {title: stored.id for title, stored in school.records().items()}
    school.show(dict(reversed((PRICES | {"Drama": 165}).items())))
    school.website.edit("/site/list", ">Botany<", ">Plant Science<")
    school.website.edit("/site/list", "/course/French", "/course/French?term=2")
    school.check()
    before["Plant Science"] = before.pop("Botany")
    assert {title: stored.id for title, stored in school.records().items()} == before
    assert school.history() == [("changed", "Drama"), ("changed", "French"), ("changed", "Plant Science")]


def test_added_and_removed_records_are_mailed(school, mailbox):
    school.installation.configure(f'{school.config}changes = "each"\n{email_table(mailbox)}')
    school.check()
    school.describe("Greek", 90)
    school.show({**part("Algebra", "Botany", "Chemistry", "Drama", "Economics"), "Greek": 90})
    school.check()
    assert school.history() == [("added", "Greek"), ("removed", "French")]
    text = text_of(mailbox.messages[-1])
    assert "Greek" in text and "French" in text and "Botany" not in text


def test_a_record_that_returns_goes_on_with_its_history(school):
    school.check()
    known = school.records()["French"].id
    for prices in (part("Algebra", "Botany", "Drama"), PRICES):
        school.show(prices)
        school.check()
    assert school.records()["French"].id == known
    assert ("added", "French") in school.history()


def test_items_that_move_between_pages_are_neither_added_nor_removed(school):
    school.show(part("Algebra", "Botany", "Chemistry"), part("Drama", "Economics", "French"))
    school.check()
    school.show(part("French", "Algebra", "Botany"), part("Chemistry", "Drama", "Economics"))
    school.check()
    assert school.history() == []
    assert next(iter(school.records())) == "French"


def test_an_item_that_moves_back_while_the_pages_are_fetched_is_not_removed(school):
    school.show(part("Algebra", "Botany", "Chemistry"), part("Drama", "Economics", "French"))
    school.check()

    def move_then_answer(request):
        school.show(part("Drama", "Algebra", "Botany"), part("Chemistry", "Economics", "French"))
        request.send_page(school.website.pages[request.path])

    school.website.pages["/site/list?page=2"] = move_then_answer
    school.check()
    assert school.history() == []


def test_nothing_is_removed_while_a_page_fails_and_after_three_cycles_that_is_said(school):
    school.show(part("Algebra", "Botany", "Chemistry"), part("Drama", "Economics", "French"))
    school.check()
    moved = (part("Drama", "Algebra", "Botany"), part("Chemistry", "Economics", "French"))
    school.show(*moved)
    school.website.pages["/site/list?page=2"] = lambda request: request.reply(500)
    kinds = [[stored.finding.kind for stored in school.check()] for _ in range(3)]
    assert kinds == [[], [], [Kind.UNCHECKED]]
    school.show(*moved)
    school.check()
    assert school.installation.findings(kinds=[Kind.UNCHECKED]) == []
    assert school.history() == []


def test_a_record_that_moves_off_a_failing_page_is_read_where_it_is_now(school):
    pages = [part("Algebra", "Botany"), part("Chemistry", "Drama"), part("Economics", "French")]
    school.show(*pages)
    school.check()
    school.show(*pages[:2], {"Drama": 165} | pages[2])
    school.website.pages["/site/list?page=2"] = lambda request: request.reply(500)
    school.check()
    assert school.records()["Drama"].record.price == "$165.00"


def test_a_pager_that_goes_on_with_the_last_page_is_followed_no_further(school):
    school.installation.configure(school.config.replace("[discovery]", 'exclude = ["*page=*"]\n[discovery]'))
    school.show(part("Algebra", "Botany", "Chemistry"), *[part("Drama", "Economics", "French")] * 5)
    school.check()
    assert len(school.records()) == 6
    assert "/site/list?page=4" not in dict(school.website.requests)


def test_records_on_a_page_that_failed_in_the_first_read_are_no_news(school):
    pages = (part("Algebra", "Botany", "Chemistry"), part("Drama", "Economics", "French"))
    school.show(*pages)
    school.website.pages["/site/list?page=2"] = lambda request: request.reply(500)
    school.check()
    school.show(*pages)
    school.check()
    with school.installation.monitor.store.read() as db:
        with_news = unreported_changes(db, "courses")
    assert (len(school.records()), with_news) == (6, [])


def test_the_other_links_of_an_emptied_list_are_not_its_records(school):
    school.check()
    others = "".join(f'<p><a href="/site/{name}">{name}</a></p>' for name in ("Contact", "Library", "Parking"))
    school.website.pages["/site/list"] = html(f"<h1>Courses</h1><p>Taught in the evening.</p><p>None now.</p>{others}")
    school.check()
    assert school.history() == [("removed", name) for name in PRICES]


def test_a_following_page_in_other_markup_does_not_continue_the_list(school):
    school.show(PRICES, {})
    rows = "".join(f'<tr><td><a href="/staff/{n}">Tutor {n}</a></td><td>Room {n}</td></tr>' for n in range(5))
    school.website.pages["/site/list?page=2"] = html(f"<table>{rows}</table>")
    school.check()
    assert list(school.records()) == list(PRICES)


def test_a_record_may_lead_to_another_host_which_is_not_requested(school, serve):
    elsewhere = serve({"/Drama": html("<h1>Drama</h1>")})
    school.website.edit("/site/list", "/course/Drama", elsewhere.at("/Drama"))
    assert school.check() == []
    assert school.records()["Drama"].record.detail == elsewhere.at("/Drama")
    assert elsewhere.requests == []


def test_a_list_is_not_read_while_its_site_is_being_crawled(school):
    school.check()
    monitor = school.installation.monitor
    school.show(part("Algebra", "Botany", "Chemistry"))
    fetch_pages(monitor, [school.website.at("/site/list")], fresh=True)
    with crawl_lock(monitor.store, "site"):
        settle(monitor)
    assert len(school.records()) == 6
    settle(monitor)
    assert len(school.records()) == 3


def test_a_site_that_is_down_is_one_finding_and_loses_no_record(school):
    school.check()
    school.website.pages = dict.fromkeys(school.website.pages, lambda request: request.reply(500))
    findings = [school.check() for _ in range(4)][-1]
    assert [stored.finding.memo.get("catalog") for stored in findings] == [None]
    assert len(school.records()) == 6


def test_a_page_without_a_list_is_unchecked(school):
    school.website.pages["/site/list"] = html("<h1>Courses</h1><p>Ask at the office.</p>")
    (stored,) = school.check()
    assert stored.finding.kind is Kind.UNCHECKED and "select" in str(stored.finding.reason)


def test_a_mismatch_is_found_on_the_first_check_and_resolves_when_mended(school):
    school.describe("Botany", 125)
    (stored,) = school.check()
    (stale,), (current,) = stored.finding.stale, stored.finding.current
    assert stored.finding.kind is Kind.MISMATCH
    assert (stale.url, stale.marked, stale.instead) == (school.website.at("/site/list"), ["$120.00"], ("$125.00",))
    assert (current.url, current.marked) == (school.website.at("/course/Botany"), ["$125.00"])
    school.show(PRICES | {"Botany": 125})
    assert school.check() == []


def test_the_detail_page_is_stale_when_only_the_list_changed(school):
    school.check()
    school.show(PRICES | {"Botany": 125})
    for _ in range(2):
        (stored,) = school.check()
        assert [quote.url for quote in stored.finding.stale] == [school.website.at("/course/Botany")]
        assert stored.finding.current[0].was == "$120.00"
        school.website.edit("/course/Botany", "</h1>", "</h1><p>Bring boots.</p>")


def test_a_sale_is_one_cause(school):
    school.show(PRICES | {"Algebra": 80, "Botany": 96, "Chemistry": 112, "Drama": 161})
    causes = {stored.finding.stale[0].marked[0]: stored.finding.cause for stored in school.check()}
    assert causes.pop("$161.00") is None
    assert len(causes) == 3
    assert {str(cause) for cause in causes.values()} == {
        "courses: prices are 20% lower in the list than on their pages"
    }


def test_a_detail_page_that_is_gone_is_a_mismatch_and_one_that_fails_is_not(school):
    del school.website.pages["/course/Drama"]
    school.website.pages["/course/French"] = lambda request: request.reply(500)
    (stored,) = school.check()
    assert str(stored.finding.summary) == "Drama is listed, but its page is gone"
    assert len(school.records()) == 6


def test_a_detail_page_is_watched_where_it_has_moved(school):
    school.website.pages["/moved"] = school.website.pages["/course/Drama"]
    school.website.pages["/course/Drama"] = lambda request: request.reply(301, headers={"Location": "/moved"})
    assert school.check() == []
    school.website.edit("/moved", "160", "170")
    (stored,) = school.check()
    assert stored.finding.current[0].url == school.website.at("/moved")


def test_a_title_that_differs_where_all_others_are_repeated_is_a_mismatch(school):
    school.website.edit("/course/Botany", "<h1>Botany", "<h1>Plants")
    (stored,) = school.check()
    assert stored.finding.stale[0].instead == ("Plants",)


def test_a_list_that_words_its_titles_freely_has_a_mismatch_only_when_one_changes(school):
    for name in PRICES:
        school.website.edit(f"/course/{name}", f"<h1>{name}", f"<h1>{name} for beginners")
    school.website.edit("/course/Botany", "<h1>Botany", "<h1>Plants")
    assert school.check() == []
    school.website.edit("/course/Drama", "<h1>Drama for beginners", "<h1>Theatre")
    assert [str(stored.finding.summary) for stored in school.check()] == [
        "“Drama” in the list is “Theatre” on its page"
    ]


def test_a_recheck_parses_only_what_changed(school, parsed):
    school.check()
    parsed.clear()
    school.check()
    assert parsed == []
    school.website.edit("/course/Drama", "</h1>", "</h1><p>Bring soft shoes.</p>")
    school.check()
    assert {path for path in parsed if path.startswith("course")} == {"course/Drama"}


def test_a_catalog_that_leaves_the_config_closes_its_findings(school):
    school.describe("Botany", 125)
    school.check()
    school.installation.configure(school.site)
    assert school.check() == []
    assert len(school.installation.findings(states=[State.RESOLVED])) == 1
    assert school.records() == {}


def test_an_accepted_catalog_is_tracked_once_and_can_be_forgotten(school):
    installation, url = school.installation, school.website.at("/site/list")
    installation.configure(school.site)
    with installation.monitor.store.write() as db:
        names = [track(db, installation.monitor.config, "courses", address) for address in (url, url, f"{url}2")]
    assert names == ["courses", "courses", "courses 2"]
    assert installation.run("records", "courses 2", "--forget").exit_code == 0
    school.check()
    assert len(school.records()) == 6
    installation.configure(school.config.replace('"courses"', '"mine"'))
    with installation.monitor.store.read() as db:
        assert [catalog.name for catalog in all_catalogs(db, installation.monitor.config)] == ["mine"]


def test_without_a_name_the_catalogs_are_listed_and_options_for_records_are_refused(school):
    school.check()
    assert [(each["name"], each["records"]) for each in school.installation.json("records")["catalogs"]] == [
        ("courses", len(PRICES))
    ]
    assert "Name the catalog" in school.installation.run("records", "--csv").stderr
    assert "comes from the config file" in school.installation.run("records", "courses", "--forget").stderr


def test_pruning_keeps_the_last_change_of_each_listed_record(school):
    school.check()
    school.show(part("Algebra", "Botany") | {"Drama": 161})
    school.check()
    with school.installation.monitor.store.write() as db:
        prune(db, school.installation.time + timedelta(days=1))
        kept = [[c.record.amount for c in record_history(db, s.id)] for s in load_records(db, "courses", removed=None)]
    assert kept == [[100], [120], [161]]


def test_records_are_searched_sorted_and_shown_with_their_history(school):
    school.check()
    school.show(PRICES | {"Drama": 90})
    school.check()
    listed = school.installation.json("records", "courses", "--sort", "price")["records"]
    assert [record["title"] for record in listed[:2]] == ["Drama", "Algebra"]
    assert [step["price"] for step in listed[0]["history"]] == ["$160.00", "$90.00"]
    shown = school.installation.run("records", "courses", "--search", "DRAMA", "--history").stdout
    assert "Price: $160.00 → $90.00" in shown and "Algebra" not in shown
    assert "There are: courses" in school.installation.run("records", "cuorses").stderr


@pytest.mark.parametrize("start", "=+-@")
def test_no_cell_of_the_csv_is_taken_as_a_formula(school, start):
    school.website.edit("/site/list", ">Botany<", f'>{start}1+1; "植物学"<')
    school.check()
    exported = school.installation.run("records", "courses", "--csv").stdout_bytes
    assert exported.startswith(b"\xef\xbb\xbf")
    row = list(csv.DictReader(io.StringIO(exported.decode("utf-8-sig"))))[1]
    assert (row["title"], row["amount"]) == (f'\'{start}1+1; "植物学"', "120.0")


def test_a_deposit_is_not_taken_for_a_price_that_is_gone_and_a_learned_label_finds_the_next(school):
    def describe(name, rent):
        school.website.pages[f"/course/{name}"] = html(f"<h1>{name}</h1><p>Kaution: $50</p><p>Miete: {rent}</p>", name)

    for name, price in PRICES.items():
        describe(name, f"${price}.00")
    assert school.check() == []
    describe("Drama", "auf Anfrage")
    assert school.check() == []
    describe("Drama", "$170.00")
    (stored,) = school.check()
    assert stored.finding.current[0].marked == ["$170.00"]
