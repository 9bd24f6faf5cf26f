from monitor import actions
from monitor.metrics import render_metrics
from monitor.status import status
from tests.support.installation import email_table, site_table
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
