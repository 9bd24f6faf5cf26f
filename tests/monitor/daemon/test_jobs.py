import logging
from datetime import timedelta

import pytest

from monitor.cycle import indexing
from monitor.daemon import Timetable
from monitor.operations import actions
from monitor.operations.status import status
from monitor.store.pages import pages
from monitor.store.sites import update_site
from tests.support.crawling import answer
from tests.support.installation import email_table, site_table
from tests.support.looks import notes
from tests.support.reports import SITES, Office, finding
from tests.support.university import university


def test_only_a_good_cycle_has_a_heartbeat_and_each_has_one_log_line(install, serve, caplog):
    beats, up, down = serve({"/beat": "ok"}), serve(university()), serve()
    down.close()
    samepage = install(f'heartbeat_url = "{beats.at("beat")}"\n' + site_table(up, "up") + site_table(down, "down"))
    jobs = Timetable(samepage.monitor).jobs()
    with caplog.at_level(logging.INFO, "monitor"):
        jobs["site down"].run()
        assert beats.requests == []
        jobs["site up"].run()
    assert len(beats.requests) == 1
    assert [(line.site, line.levelname) for line in caplog.records] == [("down", "WARNING"), ("up", "INFO")]


def test_no_time_from_before_the_clock_was_set_back_delays_a_crawl(install, serve):
    website = serve({"/": answer(503, Retry_After=9000)})
    samepage = install(site_table(website))
    with samepage.monitor.store.write() as db:
        update_site(db, "site", requested_at=samepage.time)
    samepage.check()
    website.pages, samepage.time = university(), samepage.time - timedelta(days=30)
    timetable = Timetable(samepage.monitor)
    timetable.jobs()["site site"].run()
    assert status(samepage.monitor).sites[0].pages == 4
    assert timetable.jobs()["site site"].due == samepage.time + timedelta(hours=6)


def test_a_job_that_failed_makes_samepage_unwell(install, serve):
    samepage = install(site_table(serve()))
    samepage.monitor.failing.add("mail")
    assert [str(problem) for problem in status(samepage.monitor).problems] == ["The last cycle failed; see the log."]


def test_there_is_no_heartbeat_while_another_job_fails(install, serve):
    beats = serve({"/beat": "ok"})
    samepage = install(f'heartbeat_url = "{beats.at("beat")}"\n' + site_table(serve()))
    samepage.monitor.failing.add("mail")
    Timetable(samepage.monitor).jobs()["site site"].run()
    assert beats.requests == []


@pytest.fixture
def office(install, mailbox):
    return Office(install(email_table(mailbox, 'grace = "0s"') + SITES), mailbox)


def started(office):
    timetable = Timetable(office.monitor)
    timetable.jobs()["mail"].run()
    return timetable


def test_waiting_mail_is_tried_at_the_start(office, mailbox):
    mailbox.stop()
    office.find(finding())
    office.mail()
    mailbox.start()
    started(office)
    assert len(mailbox.take()) == 1


def test_the_end_of_a_snooze_is_mailed_without_a_cycle(office, mailbox):
    actions.snooze(office.monitor, office.find(finding()), timedelta(hours=1))
    job = started(office).jobs()["mail"]
    assert job.due == office.monitor.now() + timedelta(hours=1)
    office.wait("1h")
    job.run()
    assert len(mailbox.take()) == 1


def test_a_mail_job_that_failed_stays_due_even_with_nothing_to_send(office):
    timetable = started(office)
    assert "mail" not in timetable.jobs()
    office.monitor.failing.add("mail")
    assert timetable.jobs()["mail"].due == office.monitor.now()


def test_the_log_shows_how_far_the_stored_pages_have_been_read_again(install, serve, caplog, monkeypatch):
    samepage = install(site_table(serve(university() | notes(16))))
    samepage.check()
    with samepage.monitor.store.write() as db:
        db.execute(pages.update().values(indexed_version=None))
    monkeypatch.setattr(indexing, "BYTES_PER_TASK", 1)
    with caplog.at_level(logging.INFO, "monitor"):
        Timetable(samepage.monitor).jobs()["mail"].run()
    assert caplog.messages == [f"reading pages: {done} of 20" for done in (1, *range(2, 21, 2))]
