import logging

from monitor.jobs import Timetable
from monitor.status import status
from tests.support.installation import site_table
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


def test_a_job_that_failed_makes_samepage_unwell(install, serve):
    samepage = install(site_table(serve()))
    samepage.monitor.failing.add("mail")
    assert [str(problem) for problem in status(samepage.monitor).problems] == ["The last cycle failed; see the log."]
