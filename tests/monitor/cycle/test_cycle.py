"""Stories of a site whose deadline changes, from the fetch to the mail."""

from itertools import cycle

import pytest

from constraints.kinds import Kind, State
from monitor.config.schedule import parse_duration
from monitor.cycle.check import run
from monitor.cycle.check.settle import settle
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.crawl.sites import crawl_lock
from monitor.cycle.run import report, watch
from monitor.findings.outcome import Outcome
from monitor.operations import actions
from monitor.store.findings import history
from monitor.system.errors import SamepageError
from tests.support.installation import email_table, site_table
from tests.support.site import html
from tests.support.university import deadline_constraint, stale_paths, university

GRACE = parse_duration("30m")


@pytest.fixture
def site(serve):
    return serve(university())


@pytest.fixture
def samepage(install, site, mailbox):
    installation = install(email_table(mailbox) + site_table(site))
    assert installation.check() == []
    assert len(mailbox.take()) == 1
    return installation


@pytest.fixture
def drift(samepage, site, mailbox):
    site.edit("/admissions", "1 May", "15 May")
    (stored,) = samepage.check()
    assert len(mailbox.take()) == 1
    return stored


def happenings(samepage, stored):
    with samepage.monitor.store.read() as db:
        return [event.what for event in history(db, stored.id)]


def answers_in_turn(*pages):
    turns = cycle(pages)
    return lambda request: request.send_page(next(turns))


def test_a_quiet_cycle_sends_nothing(samepage, mailbox):
    assert samepage.check() == []
    assert samepage.last_cycle.pages == {"total": 4, "changed": 0, "failed": 0}
    assert mailbox.take() == []


def test_a_finding_lets_go_page_by_page_and_is_mailed_only_at_each_end(samepage, site, mailbox, drift):
    assert stale_paths(drift) == ["/computing", "/faq"]
    site.edit("/faq", "1 May", "15 May")
    assert [stale_paths(stored) for stored in samepage.check()] == [["/computing"]]
    assert mailbox.take() == []
    site.edit("/computing", "1 May", "15 May")
    assert samepage.check() == []
    assert len(mailbox.take()) == 1
    assert happenings(samepage, drift) == ["opened", "shrank", "resolved"]


def test_a_finding_that_returns_keeps_its_id_and_is_mailed_again(samepage, site, mailbox, drift):
    site.edit("/admissions", "15 May", "1 May")
    assert samepage.check() == []
    site.edit("/admissions", "1 May", "15 May")
    assert [stored.id for stored in samepage.check()] == [drift.id]
    assert len(mailbox.take()) == 2


def test_a_deployment_that_passes_in_mid_crawl_is_no_finding(samepage, site, mailbox):
    old, new = university(), university("15 May 2027")
    site.pages["/admissions"] = new["/admissions"]
    for path in ("/faq", "/computing"):
        site.pages[path] = answers_in_turn(old[path], *[new[path]] * 20)
    assert samepage.check() == []
    assert mailbox.take() == []


def test_one_odd_answer_is_no_finding(samepage, site, mailbox):
    old, new = university()["/admissions"], university("15 May 2027")["/admissions"]
    site.pages["/admissions"] = answers_in_turn(new, *[old] * 20)
    assert samepage.check() == []
    assert mailbox.take() == []


def test_a_page_that_alternates_is_one_unstable_finding_and_one_mail(samepage, site, mailbox):
    old, new = university()["/admissions"], university("15 May 2027")["/admissions"]
    site.pages["/admissions"] = answers_in_turn(new, old)
    seen = [[(stored.id, stored.unstable) for stored in samepage.check()] for _ in range(5)]
    assert seen == [[(seen[0][0][0], True)]] * 5
    assert len(mailbox.take()) == 1
    site.pages.update(university("15 May 2027"))
    assert samepage.check() == []


def test_the_daemon_looks_again_after_the_grace_and_mails_only_what_still_holds(samepage, site, mailbox):
    monitor = samepage.monitor
    site.edit("/admissions", "1 May", "15 May")
    watch(monitor, monitor.config.sites, GRACE)
    assert len(samepage.findings()) == 1
    site.pages.update(university("15 May 2027"))
    samepage.wait("31m")
    report(monitor, GRACE)
    assert (samepage.findings(), mailbox.take()) == ([], [])

    site.edit("/admissions", "15 May", "20 June")
    watch(monitor, monitor.config.sites, GRACE)
    samepage.wait("29m")
    assert report(monitor, GRACE).sent == 0
    samepage.wait("2m")
    assert report(monitor, GRACE).sent == 1


def test_one_problem_is_not_both_a_violation_and_drift(samepage, site, mailbox):
    constraint = deadline_constraint(site, "/admissions", "/faq", "/computing")
    samepage.configure(email_table(mailbox) + site_table(site) + constraint)
    assert samepage.check() == []
    site.edit("/admissions", "1 May", "15 May")
    assert [stored.finding.kind for stored in samepage.check()] == [Kind.VIOLATION]


def test_drift_keeps_the_pages_that_a_constraint_does_not_cover(samepage, site, mailbox):
    samepage.configure(email_table(mailbox) + site_table(site) + deadline_constraint(site, "/admissions", "/faq"))
    samepage.check()
    site.edit("/admissions", "1 May", "15 May")
    violation, drift = samepage.check()
    assert (stale_paths(violation), stale_paths(drift)) == (["/faq"], ["/computing"])
    assert "2 pages" not in str(drift.finding.summary)
    assert len(mailbox.take()) == 1


def test_an_acknowledged_finding_opens_again_when_it_gains_a_page(samepage, site, mailbox, drift):
    actions.acknowledge(samepage.monitor, drift.id)
    site.edit("/faq", "more help", "any help")
    assert [stored.state for stored in samepage.check()] == [State.ACKNOWLEDGED]
    assert mailbox.take() == []
    site.pages["/physics"] = university()["/computing"].replace("Computing", "Physics")
    assert [stored.state for stored in samepage.check()] == [State.OPEN]
    assert len(mailbox.take()) == 1


def test_a_snoozed_finding_is_mailed_again_when_it_wakes(samepage, mailbox, drift):
    actions.snooze(samepage.monitor, drift.id, parse_duration("2d"))
    samepage.wait("1d")
    assert [stored.state for stored in samepage.check()] == [State.SNOOZED]
    assert mailbox.take() == []
    samepage.wait("1d")
    assert [stored.state for stored in samepage.check()] == [State.OPEN]
    assert len(mailbox.take()) == 1


@pytest.mark.parametrize(("always", "later"), [(False, 1), (True, 0)])
def test_a_dismissal_holds_for_its_fact_or_always(samepage, site, mailbox, drift, always, later):
    actions.dismiss(samepage.monitor, drift.id, always)
    for old, new in (("15 May", "1 May"), ("1 May", "15 May"), ("15 May", "1 May")):
        site.edit("/admissions", old, new)
        assert samepage.check() == []
    assert mailbox.take() == []
    site.edit("/admissions", "1 May", "20 June")
    assert len(samepage.check()) == later


def test_a_reopened_finding_is_checked_again(samepage, site, drift):
    actions.dismiss(samepage.monitor, drift.id)
    site.edit("/faq", "1 May", "15 May")
    samepage.check()
    actions.reopen(samepage.monitor, drift.id)
    assert [stale_paths(stored) for stored in samepage.check()] == [["/computing"]]


def test_a_recheck_resolves_a_corrected_finding_without_a_crawl(samepage, site, drift):
    site.pages.update(university("15 May 2027"))
    site.requests.clear()
    assert actions.recheck(samepage.monitor, drift.id).state is State.RESOLVED
    assert "/" not in [path for path, _ in site.requests]
    with pytest.raises(SamepageError, match="already resolved"):
        actions.acknowledge(samepage.monitor, drift.id)


def test_the_findings_of_a_removed_site_close_without_a_mail(samepage, serve, mailbox, drift):
    samepage.configure(email_table(mailbox) + site_table(serve(), "other"))
    assert samepage.check() == []
    assert happenings(samepage, drift) == ["opened", "closed"]
    assert not any("deadline" in message["Subject"] for message in mailbox.take())


def test_a_page_that_breaks_a_check_does_not_stop_the_others(samepage, site, monkeypatch):
    def breaks_on_faq(snapshot):
        assert site.at("/faq") not in snapshot.changed_urls
        return Outcome()

    monkeypatch.setattr(run, "CHECKS", (*run.CHECKS, breaks_on_faq))
    site.edit("/admissions", "1 May", "15 May")
    site.edit("/faq", "more help", "any help")
    assert len(samepage.check()) == 1
    assert site.at("/faq") in samepage.last_cycle.problems[0]


def test_a_site_in_mid_crawl_waits_for_its_own_check(samepage, site):
    site.edit("/admissions", "1 May", "15 May")
    fetch_pages(samepage.monitor, [site.at("/admissions")])
    with crawl_lock(samepage.monitor.store, "site"):
        settle(samepage.monitor)
        assert samepage.findings() == []
        settle(samepage.monitor, crawled=["site"])
        assert len(samepage.findings()) == 1


def test_a_stop_during_the_confirmation_leaves_the_edit_for_the_next_start(samepage, site):
    site.edit("/admissions", "1 May", "15 May")
    fetch_pages(samepage.monitor, [site.at("/admissions")])
    samepage.monitor.stopping.set()
    settle(samepage.monitor)
    assert samepage.findings() == []
    samepage.monitor.stopping.clear()
    settle(samepage.monitor)
    assert len(samepage.findings()) == 1


@pytest.mark.parametrize(
    "line", ["<p>The application deadline is {}.", "<table><tr><th>Application deadline<td>{}</table>"]
)
def test_a_value_that_is_struck_out_first_is_replaced_when_its_successor_comes(install, serve, line):
    site = serve(university() | {"/admissions": html("<h1>Admissions</h1>" + line.format("1 May 2027"))})
    samepage = install(site_table(site))
    samepage.check()
    site.edit("/admissions", "1 May 2027", "<s>1 May 2027</s>")
    assert samepage.check() == []
    site.edit("/admissions", "</s>", "</s> 15 May 2027")
    assert [stale_paths(stored) for stored in samepage.check()] == [["/computing", "/faq"]]


def test_a_page_that_the_confirming_fetch_finds_deleted_is_not_called_stale(samepage, site, mailbox):
    site.edit("/admissions", "1 May", "15 May")
    del site.pages["/faq"], site.pages["/computing"]
    fetch_pages(samepage.monitor, [site.at("/admissions")])
    settle(samepage.monitor)
    assert samepage.findings() == []
