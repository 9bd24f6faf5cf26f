from datetime import timedelta

from monitor.cycle.crawl.sites import crawl_lock
from monitor.operations import actions
from monitor.operations.status import render_metrics, status
from monitor.store.sites import update_site
from tests.support.installation import email_table, site_table
from tests.support.reports import COMPUTING, MAIN, SITES, Office, finding
from tests.support.university import university


def problems(samepage):
    return [str(problem) for problem in status(samepage.monitor).problems]


def test_a_site_is_due_by_its_schedule_in_its_time_zone(install, serve):
    samepage = install(site_table(serve(), extra='schedule = "0 7 * * *"\ntimezone = "Asia/Tokyo"'))
    assert status(samepage.monitor).sites[0].next_cycle == samepage.time
    samepage.check()
    assert status(samepage.monitor).sites[0].next_cycle.isoformat() == "2027-01-05T22:00:00+00:00"


def test_a_request_makes_a_site_due_once(install, serve):
    samepage = install(site_table(serve()))
    samepage.check()
    samepage.wait("1m")
    actions.request_check(samepage.monitor, "site")
    assert status(samepage.monitor).sites[0].next_cycle <= samepage.time
    samepage.check()
    assert status(samepage.monitor).sites[0].next_cycle > samepage.time


def test_one_cycle_makes_up_for_a_day_asleep(install, serve):
    samepage = install(site_table(serve(), extra='schedule = "1h"'))
    samepage.check()
    samepage.wait("1d")
    assert problems(samepage) == ["A cycle is overdue."]
    assert b"samepage_healthy 0.0" in render_metrics(samepage.monitor)
    samepage.check()
    assert problems(samepage) == []


def test_a_site_counts_each_live_finding_once(install, mailbox):
    office = Office(install(SITES), mailbox)
    office.find(finding(MAIN + "a", MAIN + "b"), finding(MAIN + "c", COMPUTING, key="mended"))
    office.clear("mended")
    assert [site.findings for site in status(office.monitor).sites] == [1, 0]


def crawled_hourly(install, took):
    samepage = install('[[site]]\nname = "site"\nurl = "example.edu"\nschedule = "1h"')
    with samepage.monitor.store.write() as db:
        update_site(db, "site", started_at=samepage.time, finished_at=samepage.time + took)
    return samepage


def test_a_site_is_due_at_once_when_the_clock_was_set_back(install):
    samepage = crawled_hourly(install, took=timedelta())
    samepage.time -= timedelta(days=365)
    assert status(samepage.monitor).sites[0].next_cycle == samepage.time


def test_a_slow_site_is_not_overdue_for_as_long_as_its_last_crawl_took(install):
    samepage = crawled_hourly(install, took=timedelta(hours=2))
    samepage.wait("3h")
    assert problems(samepage) == []
    samepage.wait("1h")
    assert problems(samepage) == ["A cycle is overdue."]


def test_a_crawl_under_way_is_overdue_only_after_a_day(install):
    samepage = crawled_hourly(install, took=timedelta())
    with crawl_lock(samepage.monitor.store, "site"):
        samepage.wait("20h")
        assert problems(samepage) == []
        samepage.wait("6h")
        assert problems(samepage) == ["A cycle is overdue."]


def test_mail_that_cannot_go_is_a_problem_until_it_has_gone(install, serve, mailbox):
    samepage = install(email_table(mailbox) + site_table(serve(university())))
    mailbox.stop()
    samepage.check()
    samepage.wait("2h")
    assert problems(samepage) == ["Mail cannot be delivered."]
    assert b'samepage_pages{site="site"} 4.0' in render_metrics(samepage.monitor)
    mailbox.start()
    samepage.check()
    assert (problems(samepage), len(mailbox.take())) == ([], 1)
