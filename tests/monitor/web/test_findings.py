from datetime import timedelta
from threading import Event

import pytest

from constraints.kinds import Kind, State
from monitor.cycle.reports.links import finding_link
from monitor.operations import actions
from tests.support.installation import email_table, site_table
from tests.support.reports import COMPUTING, MAIN, OWNER, finding
from tests.support.review import Visitor, web_table
from tests.support.site import html


@pytest.fixture
def three(office):
    office.find(finding(MAIN + "faq", key="a", summary="Fee"))
    office.find(finding(COMPUTING + "apply", key="b", summary="Phone", kind=Kind.VIOLATION))
    office.find(finding(COMPUTING + "visit", key="c", summary="Bus"))
    office.clear("c")


@pytest.fixture
def drift(crawled, website, reviewer):
    website.edit("/admissions", "1 May", "15 May")
    (stored,) = crawled.check()
    return reviewer.open(f"/findings/{stored.id}")


def states(office):
    return {stored.finding.key: stored.state for stored in office.installation.findings(states=tuple(State))}


def test_the_list_is_filtered_by_site_kind_and_state(admin, three):
    for query, listed in [
        ("", ["Phone", "Fee"]),
        ("site=computing", ["Phone"]),
        ("kind=drift", ["Fee"]),
        ("state=resolved", ["Bus"]),
        ("site=computing&kind=drift&state=all", ["Bus"]),
        ("kind=suspect", []),
    ]:
        assert admin.open(f"/findings?{query}").texts(".row h2") == listed, query


def test_the_list_comes_in_parts_that_keep_the_filter(office, admin):
    office.find(*(finding(f"{MAIN}{n}", key=str(n), summary=str(n), weight=1 - n / 100) for n in range(30)))
    assert admin.open("/findings?kind=drift").texts(".row h2") == [str(n) for n in range(25)]
    assert admin.follow("Next").texts(".row h2") == [str(n) for n in range(25, 30)]
    assert "kind=drift" in admin.address
    assert "26–30 of 30" in admin.open(f"/findings?page={10**30}").text


def test_a_finding_s_many_places_come_in_parts_beside_the_current_one(office, admin):
    office.find(finding(*(f"{MAIN}{n}" for n in range(45))))
    admin.open("/findings/1?page=3")
    assert admin.texts(".bad cite") == [f"example.edu/{n}" for n in range(40, 45)]
    assert admin.texts(".good cite") == ["Fees"]


def test_an_owner_sees_their_own_pages_first(office, stranger):
    finding_id = office.find(finding(*(f"{MAIN}{n}" for n in range(45)), COMPUTING + "apply"))
    assert (
        stranger.open(finding_link(office.monitor, finding_id, OWNER)).texts(".bad cite")[0] == "cs.example.edu/apply"
    )


def test_ticked_findings_are_handled_together_and_a_closed_one_is_left_alone(office, admin, three):
    admin.open("/findings").press("Acknowledge", id=[1, 3, 2])
    assert admin.texts(".banner") == ["Acknowledged 2 findings.", "Finding 3 is already resolved."]
    assert states(office) == {"a": State.ACKNOWLEDGED, "b": State.ACKNOWLEDGED, "c": State.RESOLVED}


def test_a_bulk_action_counts_the_rows_that_it_gives_no_reason_for(office, admin, three):
    office.find(*(finding(f"{MAIN}{n}", key=str(n)) for n in range(4)))
    for n in range(4):
        office.clear(str(n))
    assert admin.open("/findings").press("Acknowledge", id=list(range(1, 8))).texts(".banner")[::3] == [
        "Acknowledged 2 findings.",
        "3 more were left as they are.",
    ]


def test_the_way_back_from_a_finding_keeps_the_list_s_filter(admin, three):
    listed = admin.open("/findings?site=computing&state=all&page=1").address
    admin.follow("Phone").press("Acknowledge").follow("See the repair").follow("Phone")
    assert admin.open(admin.page.select_one(".crumb")["href"]).address == listed


def test_under_a_site_s_filter_a_finding_shows_that_site_s_page_first(office, admin):
    office.find(finding(MAIN + "faq", COMPUTING + "apply"))
    assert admin.open("/findings?site=computing").texts(".row .address") == ["cs.example.edu/apply"]
    assert admin.follow("The fee changed").texts(".bad cite")[0] == "cs.example.edu/apply"


def test_ticking_nothing_changes_nothing(office, admin, three):
    assert "Tick at least one" in admin.open("/findings").press("Acknowledge").text
    assert states(office)["a"] is State.OPEN


def test_snoozing_lasts_as_long_as_chosen(office, admin, three):
    assert "Snoozed until 12 Jan 2027, 09:00." in admin.open("/findings/1").press("For 7 days").text
    assert office.installation.findings(states=[State.SNOOZED])[0].snoozed_until == office.monitor.now() + timedelta(7)


def test_a_dismissal_can_be_taken_back(office, admin, three):
    admin.open("/findings/1").press("This difference is meant")
    assert states(office)["a"] is State.DISMISSED
    admin.press("Reopen")
    assert states(office)["a"] is State.OPEN
    assert len(admin.texts(".timeline li")) == 3


@pytest.mark.parametrize(("button", "later"), [("This difference is meant", 1), ("These places always differ", 0)])
def test_only_a_dismissal_for_always_covers_the_next_fact(crawled, website, drift, button, later):
    drift.press(button)
    for path in ("/faq", "/computing"):
        website.edit(path, "1 May", "15 May")
    crawled.check()
    website.edit("/admissions", "15 May", "29 May")
    assert len(crawled.check()) == later


def test_handling_a_finding_that_resolved_meanwhile_says_so(office, admin, three):
    admin.open("/findings/1")
    office.clear("a")
    assert admin.press("Acknowledge").texts("[role=alert]") == ["Finding 1 is already resolved."]


def test_a_finding_marks_the_difference_on_both_sides(drift):
    assert (drift.texts(".good blockquote del"), drift.texts(".good blockquote ins")) == (
        ["1 May 2027"],
        ["15 May 2027"],
    )
    assert set(drift.texts(".bad mark")) == {"1 May 2027"}
    assert set(drift.texts(".bad .lead")) == {"Should say 15 May 2027"}
    assert all("#:~:text=" in link["href"] for link in drift.page.select(".bad cite a"))


def test_recheck_fetches_the_pages_at_once(website, drift):
    assert "it is not resolved yet" in drift.press("Recheck").text
    for path in ("/faq", "/computing"):
        website.edit(path, "1 May", "15 May")
    assert "it is resolved" in drift.press("Recheck").text


def test_a_slow_recheck_goes_on_behind_the_page_and_is_not_started_twice(website, drift, monkeypatch):
    released, body = Event(), website.pages["/faq"]
    website.pages["/faq"] = lambda request: released.wait(30) and request.send_page(body)
    website.requests.clear()
    with monkeypatch.context() as impatient:
        impatient.setattr(actions, "PATIENCE", 0)
        for _ in range(3):
            assert "still being fetched" in drift.press("Recheck").text
    released.set()
    assert "it is not resolved yet" in drift.press("Recheck").text
    # This last one joins the first, or follows it if that has just ended.
    assert [path for path, _ in website.requests].count("/faq") <= 2


def test_a_drift_becomes_a_constraint(drift):
    assert drift.press("Make it a constraint").texts("h1") == ["Constraints"]
    assert drift.texts(".badge") == ["Violated"]


def test_the_repair_is_shown_and_the_server_s_paths_only_to_those_signed_in(crawled, website, mailbox, drift, tmp_path):
    crawled.configure(email_table(mailbox) + web_table() + site_table(website, extra=f'root = "{tmp_path}"'))
    drift.follow("See the repair")
    assert "The application deadline is 15 May 2027." in drift.texts(".diff .good")[0]
    assert str(tmp_path) in drift.text
    link = finding_link(crawled.monitor, crawled.findings()[0].id, "webmaster@example.edu")
    owner = Visitor(crawled.monitor).open(link).follow("See the repair")
    assert "15 May 2027" in owner.text
    assert str(tmp_path) not in owner.text


def test_the_repair_of_a_minified_page_shows_every_change_and_marks_nothing_else(crawled, website, reviewer):
    deadline = "<p>The application deadline is 1 May 2027.</p>"
    filler = "".join(f"<p>Room {number} has a piano.</p>" for number in range(200))
    website.pages["/long"] = html(f"<h1>Rooms</h1>{deadline}{deadline}{filler}{deadline}{filler}")
    crawled.check()
    website.edit("/admissions", "1 May", "15 May")
    (stored,) = crawled.check()
    reviewer.open(f"/findings/{stored.id}/repair")
    card = 'section:has(a[href$="/long"])'
    assert reviewer.texts(f"{card} .bad mark") == ["1 May 2027"] * 3
    assert reviewer.texts(f"{card} .good mark") == ["15 May 2027"] * 3
    assert len(reviewer.texts(card)[0]) < 1000


def test_a_wrong_address_gets_a_page_that_says_so(admin):
    for address, status in [
        ("/findings/99", 404),
        (f"/findings/{10**30}", 404),
        ("/findings/99/repair", 404),
        ("/findings?kind=other", 400),
        ("/findings?page=-1", 200),
        ("/findings?page=x", 200),
        ("/page?url=http://[", 404),
        ("/page", 404),
        ("/failed?site=other", 404),
        ("/catalogs/records?catalog=other", 404),
        ("/catalogs/records/99", 404),
        ("/search?q=%00%22*", 200),
    ]:
        assert admin.open(address).status == status, address
        assert admin.texts("h1"), address


def test_a_form_that_no_page_makes_is_refused(office, admin, three):
    for fields in [{"id": "x"}, {"id": 10**30}, {"id": 1, "do": "snooze-0"}]:
        assert admin.open("/findings").press("Acknowledge", **fields).status == 400, fields
        assert states(office)["a"] is State.OPEN, fields
