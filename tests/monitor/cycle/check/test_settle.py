"""Which pages are fetched again before news is saved, and how long an edit waits for them."""

from dataclasses import replace
from datetime import timedelta
from itertools import cycle

import pytest

from monitor.cycle.check import settle as settling
from monitor.cycle.check.settle import STEADY_FETCHES, look_again, settle
from monitor.cycle.crawl.sites import crawl_sites
from monitor.operations import actions
from monitor.store.findings import update_finding
from monitor.store.pages import CYCLES_UNREAD, pages
from tests.support.crawling import answer
from tests.support.installation import site_table
from tests.support.site import html


class Watched:
    """Pages with one phone number, which has just been changed on the first."""

    def __init__(self, serve, install, paths=("/a", "/b")):
        self.site = serve({path: html(f"<h1>{path}</h1><p>Call the office on 01632 960123.") for path in paths})
        self.installation = install(site_table(self.site))
        self.monitor, self.findings = self.installation.monitor, self.installation.findings
        self.crawl()
        settle(self.monitor)
        self.correct("/a")

    def correct(self, path):
        self.site.edit(path, "960123", "960777")
        self.crawl()

    def crawl(self):
        self.installation.wait("1m")
        crawl_sites(self.monitor, self.monitor.config.sites)

    def fetched_by(self, step, *arguments, **options):
        """The pages that the step requests, each of which must be asked for past any cache."""
        self.site.requests.clear()
        step(self.monitor, *arguments, **options)
        requests = [(path, headers) for path, headers in self.site.requests if path in self.site.pages]
        assert all(headers["Cache-Control"] and not headers["If-None-Match"] for _, headers in requests)
        return sorted(path for path, _ in requests)


@pytest.fixture
def watched(serve, install):
    return Watched(serve, install)


def test_news_is_confirmed_by_one_fetch_of_each_page_and_other_changes_by_none(serve, install):
    watched = Watched(serve, install, ("/a", "/b", "/c"))
    assert watched.fetched_by(settle) == ["/a", "/b", "/c"]
    watched.correct("/b")
    assert watched.fetched_by(settle) == []
    assert watched.fetched_by(look_again, [watched.findings()[0].finding]) == ["/a", "/b", "/c"]
    watched.correct("/c")
    assert (watched.fetched_by(settle), watched.findings()) == (["/a", "/b", "/c"], [])


def test_news_that_the_second_fetch_overturns_gets_a_third_and_is_dropped(watched):
    watched.site.edit("/a", "960777", "960123")
    assert (watched.fetched_by(settle), watched.findings()) == (["/a", "/a", "/b", "/b"], [])


def test_news_that_comes_goes_and_comes_again_is_saved_as_unstable(watched):
    new = watched.site.pages["/a"]
    turns = cycle([new.replace("960777", "960123"), new])
    watched.site.pages["/a"] = lambda request: request.send_page(next(turns))
    assert watched.fetched_by(settle).count("/a") == 2
    assert [stored.unstable for stored in watched.findings()] == [True]


def test_a_correction_that_the_second_fetch_takes_back_leaves_the_finding_unstable(watched):
    settle(watched.monitor)
    watched.correct("/b")
    watched.site.edit("/b", "960777", "960123")
    assert watched.fetched_by(settle) == ["/a", "/b"]
    assert [stored.unstable for stored in watched.findings()] == [True]


def test_a_check_wakes_a_finding_whose_snooze_has_run_out(watched):
    settle(watched.monitor)
    actions.snooze(watched.monitor, watched.findings()[0].id, timedelta(hours=1))
    watched.installation.wait("1h")
    settle(watched.monitor)
    assert [(stored.state, stored.news_at) for stored in watched.findings()] == [("open", watched.monitor.now())]


def test_files_are_not_confirmed(watched):
    assert (watched.fetched_by(settle, confirm=False), len(watched.findings())) == ([], 1)


def test_an_unstable_finding_resolves_only_after_several_fetches_agree(watched):
    settle(watched.monitor)
    with watched.monitor.store.write() as db:
        update_finding(db, watched.findings()[0].id, unstable=True)
    watched.correct("/b")
    assert (watched.fetched_by(settle).count("/b"), watched.findings()) == (STEADY_FETCHES, [])


def test_a_sample_of_each_side_is_fetched_and_the_weightiest_finding_first(serve, install, monkeypatch):
    watched = Watched(serve, install, ("/a", "/b", "/c"))
    settle(watched.monitor)
    heavy = watched.findings()[0].finding
    light = replace(heavy, weight=heavy.weight / 2, stale=heavy.stale[1:])
    monkeypatch.setattr(settling, "SAMPLE", 1)
    monkeypatch.setattr(settling, "MOST_AT_ONCE", 2)
    assert list(map(watched.site.at, watched.fetched_by(look_again, [light, heavy]))) == [
        heavy.current[0].url,
        heavy.stale[0].url,
    ]


@pytest.mark.parametrize(
    ("failures", "pauses"), [(0, ["59m", "1m"]), (CYCLES_UNREAD - 1, ["23h", "1h"]), (CYCLES_UNREAD, ["0s"])]
)
def test_an_edit_waits_an_hour_for_a_page_that_is_crawled_and_a_day_for_one_that_is_not(watched, failures, pauses):
    watched.site.pages["/b"] = answer(500)
    with watched.monitor.store.write() as db:
        db.execute(pages.update().where(pages.c.url == watched.site.at("/b")).values(failures=failures))
    found = []
    for pause in pauses:
        watched.installation.wait(pause)
        settle(watched.monitor)
        found.append(len(watched.findings(kinds=["drift"])))
    assert found == [0] * (len(pauses) - 1) + [1]
