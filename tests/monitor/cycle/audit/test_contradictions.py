import pytest

from constraints.kinds import PlaceState
from monitor.cycle.constraints.accepted import constraint_from_finding
from monitor.operations.actions import dismiss
from tests.support.installation import site_table
from tests.support.site import html

USUAL, ODD = "020 7946 0101", "020 7946 0110"


def with_footer(name, number):
    return html(f"<h1>{name}</h1><p>About {name}.</p><footer><p>Call the admissions office on {number}.</p></footer>")


@pytest.fixture
def website(serve):
    return serve(
        {f"/{name}": with_footer(name, ODD if name == "law" else USUAL) for name in ("art", "law", "music", "dance")}
    )


def kinds(stored):
    return [each.finding.kind for each in stored]


def test_the_first_check_finds_a_suspect_and_correcting_it_clears_it(website, install):
    installation = install(site_table(website))
    (stored,) = installation.check()
    assert (stored.finding.kind, [quote.url for quote in stored.finding.stale]) == ("suspect", [website.at("/law")])
    assert installation.run("check").exit_code == 0
    website.edit("/law", ODD, USUAL)
    assert installation.check() == []


def test_a_new_page_can_raise_one_and_an_edit_elsewhere_keeps_it(website, install):
    website.edit("/law", ODD, USUAL)
    installation = install(site_table(website))
    assert installation.check() == []
    website.pages["/film"] = with_footer("film", ODD)
    assert kinds(installation.check()) == ["suspect"]
    website.edit("/music", "About music", "All about music")
    assert kinds(installation.check()) == ["suspect"]


@pytest.mark.parametrize("setting", ['archive = ["/law"]', "[discovery]\nenabled = false"])
def test_a_setting_that_rules_it_out_ends_it_until_that_is_undone(website, install, setting):
    installation = install(site_table(website))
    assert installation.check()
    installation.configure(site_table(website, extra=setting))
    assert installation.check() == []
    installation.configure(site_table(website))
    assert kinds(installation.check()) == ["suspect"]


def test_what_a_drift_reports_is_no_suspect_even_once_dismissed(website, install):
    website.edit("/law", ODD, USUAL)
    installation = install(site_table(website))
    installation.check()
    website.edit("/law", USUAL, ODD)
    (drift,) = installation.check()
    assert drift.finding.kind == "drift"
    dismiss(installation.monitor, drift.id, False, None)
    website.pages["/film"] = with_footer("film", USUAL)
    assert "suspect" not in kinds(installation.check())


def test_an_accepted_suspect_becomes_a_violation_of_the_same_page(website, install):
    installation = install(site_table(website))
    constraint_from_finding(installation.monitor, installation.check()[0].id)
    (stored,) = installation.check()
    assert (stored.finding.kind, [quote.url for quote in stored.finding.stale]) == ("violation", [website.at("/law")])


def test_a_place_that_is_at_odds_with_a_new_value_keeps_its_finding(website, install):
    installation = install(site_table(website))
    (before,) = installation.check()
    for name in ("art", "music", "dance"):
        website.edit(f"/{name}", USUAL, "020 7946 0555")
    (after,) = installation.check()
    assert (after.id, after.finding.current[0].marked) == (before.id, ["020 7946 0555"])
    website.pages["/film"] = with_footer("film", ODD)
    assert [(each.id, len(each.finding.stale)) for each in installation.check()] == [(before.id, 2)]


def test_a_series_in_which_each_page_has_its_own_value_is_silent(serve, install):
    fee = "<h1>Pottery</h1><p>The pottery course fee is £{} a term."
    two, five = ({f"/{price}": html(fee.format(price)) for price in range(240, end, 10)} for end in (260, 290))
    site = serve(two)
    installation = install(site_table(site))
    assert len(installation.check()) == 1
    site.pages |= {path: page + "<p>Book now." for path, page in five.items()}
    assert installation.check() == []


def test_a_large_audit_in_worker_processes_finds_what_one_process_does(website, install, monkeypatch):
    website.pages["/art"] += '<a href="/nowhere">Plan</a>'
    monkeypatch.setattr("monitor.cycle.audit.run.PAGES_WORTH_WORKERS", 1)
    found = install(site_table(website)).check()
    assert sorted(kinds(found)) == ["broken", "suspect"]
    assert [quote.marked for each in found for quote in each.finding.stale if not quote.target] == [[ODD]]


@pytest.mark.parametrize(("extra", "found"), [("", []), ('current = "/old"', ["suspect"])])
def test_a_record_of_the_past_contradicts_nothing_unless_it_is_kept_current(serve, install, extra, found):
    fee = "<p>The pottery course fee is £{} a term."
    site = serve({"/fees": html(fee.format(260)), "/old": html("<h1>Archive</h1>" + fee.format(240))})
    assert kinds(install(site_table(site, extra=extra)).check()) == found


def test_the_sites_own_page_on_the_subject_is_taken_as_right(serve, install):
    fee = "<h1>{}</h1><p>The pottery course fee is £{} a term."
    site = serve({"/pottery-course": html(fee.format("Pottery course", 240)), "/faq": html(fee.format("Help", 260))})
    (stored,) = install(site_table(site)).check()
    assert [quote.url for quote in stored.finding.stale] == [site.at("/faq")]
    assert "own page on the subject" in str(stored.finding.reason)


def test_a_contradiction_names_the_other_places_of_its_fact_and_not_those_of_its_value(serve, install):
    pages = {
        "/events": "<p>The summer fair takes place on 12 June 2027.</p>",
        "/fair": "<p>The summer fair takes place on 19 June 2027.</p>",
        "/letter": "<pre>The summer fair takes place on 12 June 2027.</pre>",  # preformatted, so no rival by itself
        "/library": "<p>Library books are due back by 12 June 2027.</p>",
    }
    website = serve({path: html(body) for path, body in pages.items()})
    (stored,) = install(site_table(website)).check()
    assert [quote.url for quote in stored.finding.stale] == [website.at("/fair")]
    assert {quote.url for quote in stored.finding.current} == {website.at("/events"), website.at("/letter")}


def test_places_past_those_that_are_quoted_are_still_counted(website, install, monkeypatch):
    monkeypatch.setattr("discovery.audit.contradictions.MOST_PLACES", 2)
    (stored,) = install(site_table(website)).check()
    assert (len(stored.finding.current), stored.finding.count(PlaceState.CURRENT)) == (2, 3)
