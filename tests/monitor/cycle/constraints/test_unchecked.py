import pytest

from monitor.cycle.check.settle import settle
from monitor.cycle.run import run_cycle


def test_a_lost_place_is_unchecked_on_the_third_cycle_and_recovers(campus):
    installation = campus.start("£100", "£100")
    campus.check()
    campus.write(1, "<h2>Lunch</h2><div>Soup is £4.</div><div>Bread is free.</div>")
    assert [campus.check() for _ in range(3)] == [[], [], [("unchecked", "1")]]
    finding = installation.findings()[0].finding
    assert finding.stale[0].text == "The fee is £100 a year."
    assert finding.current
    campus.write(1, "<div>The fee is £100 a year.</div>")
    assert campus.check() == []


def test_only_the_cycles_of_its_own_site_count(campus):
    installation = campus.start("£100", "£100", sites=2)
    campus.edit(1, 'class="fee"', "")
    campus.check()
    for _ in range(3):
        installation.wait("1h")
        settle(installation.monitor)
        run_cycle(installation.monitor, installation.monitor.config.sites[:1])
    assert campus.check() == []
    assert "No element" in installation.json("constraints")["constraints"][0]["problems"][0]
    assert campus.check() == [("unchecked", "1")]


@pytest.mark.parametrize("status", [404, 500])
def test_a_page_that_cannot_be_read_is_not_judged_by_its_last_version(campus, status):
    campus.start("£100", "£100")
    campus.check()
    kept = campus.site(0).pages["/0"]
    campus.site(0).pages["/0"] = lambda request: request.reply(status)
    campus.edit(1, "The fee is £100", "The fee is £120")
    found = [[each for each in campus.check() if each[0] not in ("drift", "broken")] for _ in range(3)]
    assert found == [[], [], [("unchecked", "0")]]
    campus.site(0).pages["/0"] = kept
    assert campus.check() == [("violation", "0")]


def test_an_open_violation_does_not_resolve_because_its_stale_page_is_away(campus):
    installation = campus.start("£100", "£90")
    assert campus.check() == [("violation", "1")]
    campus.site(1).pages["/1"] = lambda request: request.reply(500)
    assert [campus.check() for _ in range(3)] == [[("violation", "1")]] * 2 + [[("unchecked", "1")]]
    assert installation.findings(states=["resolved"])[0].news_at is None


def test_a_place_that_its_site_comes_to_ignore_is_unchecked(campus):
    installation = campus.start("£100", "£100", sites=2)
    campus.check()
    installation.configure(campus.base + 'ignore = [".fee"]\n' + campus.equal())
    assert [campus.check() for _ in range(3)] == [[], [], [("unchecked", "1")]]


def test_a_site_that_is_down_is_one_finding_and_its_places_are_none(campus):
    installation = campus.start("£100", "£100", sites=2)
    campus.check()
    campus.site(1).pages = dict.fromkeys(("/", "/1"), lambda request: request.reply(500))
    for _ in range(4):
        found = installation.check()
    assert [stored.finding.key.startswith("constraint") for stored in found] == [False]


def test_the_places_that_can_be_read_are_still_compared(campus):
    campus.start("£100", "£90", "£100")
    campus.edit(2, 'class="fee"', "")
    assert campus.check() == [("violation", "1")]


def test_an_element_missing_for_one_cycle_is_no_finding(campus):
    campus.start("£100", "£100")
    campus.check()
    for _ in range(3):
        campus.write(1, "<div>Loading the figures, please wait.</div><div>Still loading</div>")
        assert campus.check() == []
        campus.write(1, '<p class="fee">The fee is £100 a year.</p>')
        assert campus.check() == []


def test_a_violation_outlasts_an_outage_with_its_acknowledgement(campus):
    installation = campus.start("£100", "£90")
    (before,) = installation.check()
    installation.run("ack", before.id)
    pages = campus.site(0).pages
    campus.site(0).pages = dict.fromkeys(("/", *pages), lambda request: request.reply(500))
    for _ in range(4):
        assert ("violation", "1") in campus.check()
    campus.site(0).pages = pages
    assert [(stored.id, stored.state) for stored in installation.check()] == [(before.id, "acknowledged")]
    campus.edit(1, "£90", "£100")
    assert campus.check() == []


def test_no_copy_is_called_stale_while_the_source_cannot_be_read(campus):
    installation = campus.start("£100", "£90", "£100")
    installation.configure(campus.base + campus.equal(f'source = "{campus.url(2)}"'))
    campus.edit(2, 'class="fee"', "")
    assert campus.check() == []
