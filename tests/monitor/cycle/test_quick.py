from collections import Counter
from datetime import timedelta

import pytest

from monitor.config import make_config
from monitor.cycle import early
from monitor.cycle.crawl.sites import crawl_lock
from monitor.cycle.quick import accept_published, check_published, quick_look
from monitor.cycle.run import report
from monitor.daemon import Timetable
from monitor.operations.status import status
from monitor.system.errors import SamepageError
from tests.support.crawling import answer, asked
from tests.support.installation import email_table, site_table
from tests.support.looks import Lookout, dated_sitemap, notes
from tests.support.site import html
from tests.support.university import stale_paths, university

FOOTER = "<footer><p>Telephone the registry on 020 7946 0101.</p></footer>"


@pytest.fixture
def lookout_of(install, serve):
    return lambda *arguments, **options: Lookout(install, serve, *arguments, **options)


@pytest.mark.parametrize(
    ("defaults", "keys", "minutes"),
    [
        ({}, {}, 10),
        ({}, {"schedule": "6h"}, None),
        ({"schedule": "daily"}, {}, None),
        ({"schedule": "daily"}, {"quick_look": True}, 10),
        ({"quick_look": "1h"}, {"schedule": "daily"}, 60),
        ({"quick_look": "1h"}, {"quick_look": False}, None),
    ],
)
def test_looks_are_on_unless_a_schedule_is_set(defaults, keys, minutes, tmp_path):
    config = make_config({"defaults": defaults, "site": [{"url": "https://www.example.edu/", **keys}]}, tmp_path)
    assert config.sites[0].look_interval == (minutes and timedelta(minutes=minutes))


@pytest.mark.parametrize("value", ["never", "0s", 10])
def test_a_wrong_interval_is_refused_with_the_mend(value, tmp_path):
    with pytest.raises(SamepageError, match=r"quick_look.*false"):
        make_config({"site": [{"url": "https://www.example.edu/", "quick_look": value}]}, tmp_path)


def test_looks_fall_due_after_the_first_crawl_and_do_not_put_off_the_next(install, serve):
    samepage = install(site_table(serve(university())))
    timetable, began = Timetable(samepage.monitor), samepage.time
    assert "look site" not in timetable.jobs()
    timetable.jobs()["site site"].run()
    samepage.time = timetable.jobs()["look site"].due
    timetable.jobs()["look site"].run()
    assert [timetable.jobs()[name].due - began for name in ("look site", "site site")] == [
        timedelta(minutes=20),
        timedelta(hours=6),
    ]
    samepage.time -= timedelta(days=1)
    assert timetable.jobs()["look site"].due == samepage.time
    timetable.jobs()["look site"].run()
    assert timetable.jobs()["look site"].due == samepage.time + timedelta(minutes=10)


def test_a_moved_date_leads_to_the_finding_and_its_mail(lookout_of, mailbox):
    lookout = lookout_of(notes(10), before=email_table(mailbox))
    mailbox.take()
    assert lookout.look() == ["/sitemap.xml"]
    assert all("If-None-Match" in headers for _, headers in lookout.website.requests)
    lookout.publish("/admissions", "1 May", "15 May")
    lookout.look()
    assert [stale_paths(each) for each in lookout.samepage.findings()] == [["/computing", "/faq"]]
    assert "15 May" in mailbox.take()[0]["Subject"]


def test_of_an_index_only_the_sitemap_whose_time_moved_is_read_until_it_shows_the_change(lookout_of):
    lookout = lookout_of(dated=False)
    pages, at = lookout.website.pages, lookout.website.at
    times = {at("a.xml"): "2027-01-01T10:00Z", at("b.xml"): "2027-01-01T10:00Z"}
    pages |= {"/a.xml": dated_sitemap({at("admissions"): "1"}), "/b.xml": dated_sitemap({at("faq"): "1"})}
    pages["/sitemap.xml"] = dated_sitemap(times, "sitemap")
    lookout.samepage.check()
    pages["/sitemap.xml"] = dated_sitemap(times | {at("a.xml"): "2027-01-05T10:00Z"}, "sitemap")
    assert [path for path in lookout.look() if ".xml" in path] == ["/sitemap.xml", "/a.xml"]
    pages["/a.xml"] = dated_sitemap({at("admissions"): "2"})
    assert {"/a.xml", "/admissions"} <= set(lookout.look())
    assert "/a.xml" not in lookout.look()


def test_the_home_pages_feed_brings_new_pages_and_another_hosts_is_left_alone(lookout_of, serve):
    lookout, other = lookout_of(dated=False), serve()
    pages, link = lookout.website.pages, '<link rel="alternate" type="application/rss+xml" href="{}">'.format
    item = "<item><link>{}</link><pubDate>Tue, 05 Jan 2027 09:00:00 GMT</pubDate></item>".format
    lookout.website.edit("/", "<body>", link(other.at("feed")) + link("/feed") + "<body>")
    pages["/feed"] = f"<rss><channel>{item(lookout.website.at('faq'))}</channel></rss>"
    lookout.samepage.check()
    lookout.look()
    pages["/news"] = html("<p>The library opens.</p>")
    lookout.website.edit("/feed", "<channel>", f"<channel>{item(lookout.website.at('news'))}{item(other.url)}")
    assert "/news" in lookout.look()
    assert other.requests == []


def test_a_sitemap_that_fails_for_a_while_loses_no_move(lookout_of):
    lookout = lookout_of(notes(10))
    lookout.website.pages["/sitemap.xml"] = answer(500)
    lookout.look()
    lookout.publish("/note-9", "stands", "stood")
    assert sorted(lookout.look()) == ["/note-9", "/sitemap.xml"]


def test_an_announced_page_is_asked_for_past_caches_and_for_half_an_hour_if_it_fails(lookout_of):
    lookout = lookout_of(notes(10))
    lookout.website.pages["/note-9"] = answer(500)
    lookout.move("/note-9")
    assert "/note-9" in lookout.look()
    assert dict(lookout.website.requests)["/note-9"]["Cache-Control"] == "no-cache"
    assert ["/note-9" in lookout.look() for _ in range(4)] == [True, True, True, False]


def test_a_page_that_moved_with_no_redirect_is_followed_by_the_sitemap(lookout_of):
    lookout = lookout_of()
    lookout.samepage.wait("1m")
    lookout.website.pages["/entry"] = lookout.website.pages.pop("/admissions")
    del lookout.dates[lookout.website.at("admissions")]
    lookout.publish("/entry", "1 May", "15 May")
    lookout.look()
    assert [stale_paths(each) for each in lookout.samepage.findings()] == [["/computing", "/faq"]]


def test_a_page_that_moved_with_no_redirect_is_followed_by_the_link_to_it(lookout_of):
    lookout = lookout_of(extra='quick_look = "10m"')
    lookout.website.pages["/entry"] = lookout.website.pages.pop("/admissions").replace("1 May", "15 May")
    lookout.website.edit("/", "/admissions", "/entry")
    lookout.look()
    assert [stale_paths(each) for each in lookout.samepage.findings()] == [["/computing", "/faq"]]


def test_new_pages_stay_within_the_limit_and_the_patterns(lookout_of):
    lookout = lookout_of(extra='max_pages = 5\nexclude = "/private"')
    lookout.website.pages |= notes(3) | {"/private": html("<p>Private</p>")}
    lookout.move(*notes(3), "/private", "/logout")
    assert not {"/private", "/logout"} & set(lookout.look())
    assert status(lookout.monitor).sites[0].pages == 5


def test_dates_that_all_move_at_once_are_not_followed(lookout_of):
    lookout = lookout_of(notes(20))
    lookout.move(*notes(20))
    assert len(lookout.look()) <= 2
    assert not lookout.last.trust.is_telling


def test_dates_that_keep_moving_with_no_edit_lose_their_trust_for_some_days(lookout_of):
    lookout, counts = lookout_of(notes(20)), []
    for _ in range(3):
        lookout.move(*notes(6))
        counts.append(len(lookout.look()))
    assert counts[0] == 7
    assert max(counts[1:]) <= 2
    lookout.samepage.check()
    lookout.samepage.wait("4d")
    lookout.look()
    assert lookout.last.trust == (True, True)


def test_edits_that_move_no_date_make_the_looks_guess(lookout_of):
    lookout = lookout_of(notes(6))
    for path in notes(6):
        lookout.website.edit(path, "stands", "stood")
    lookout.samepage.check()
    lookout.look()
    assert lookout.last.trust == (True, False)


def test_without_a_sitemap_the_few_requests_favour_the_home_page_and_what_was_edited_lately(lookout_of):
    lookout = lookout_of(notes(6), dated=False, extra='quick_look = "10m"')
    lookout.samepage.wait("60d")
    lookout.website.edit("/note-5", "stands", "stood")
    lookout.samepage.check()
    counts = Counter(path for _ in range(30) for path in lookout.look())
    assert counts.total() == 15
    assert [path for path, _ in counts.most_common(2)] == ["/note-5", "/"]


def test_the_default_looks_ask_a_small_site_for_less_than_a_crawl_does(lookout_of):
    lookout = lookout_of(dated=False)
    crawled = len(lookout.website.pages)
    assert crawled / 2 < sum(len(lookout.look()) for _ in range(35)) <= crawled < 17


def test_a_dated_sitemap_does_not_make_the_default_looks_cost_more_than_a_crawl(lookout_of):
    lookout = lookout_of(notes(35))
    assert 35 <= sum(len(lookout.look()) for _ in range(35)) < len(lookout.website.pages)


def test_a_small_site_that_asks_for_looks_has_its_home_page_in_each(lookout_of):
    lookout = lookout_of(extra='quick_look = "10m"')
    assert all({"/sitemap.xml", "/"} <= set(lookout.look()) for _ in range(3))


def test_an_update_of_every_page_is_not_taken_for_drift(lookout_of):
    lookout = lookout_of(notes(150, FOOTER))
    lookout.website.pages |= notes(150, FOOTER.replace("0101", "0202"))
    lookout.move("/note-0")
    lookout.look()
    assert lookout.samepage.findings(states=("open", "resolved")) == []


def test_an_update_too_wide_for_a_look_calls_for_a_crawl(lookout_of, monkeypatch):
    monkeypatch.setattr(early, "MOST_PER_LOOK", 25)
    lookout = lookout_of(notes(40, FOOTER))
    lookout.website.pages |= notes(39, FOOTER.replace("0101", "0202"))
    lookout.move("/note-0")
    lookout.look()
    assert lookout.samepage.findings() == []
    assert Timetable(lookout.monitor).jobs()["site site"].due == lookout.samepage.time
    assert [stale_paths(each) for each in lookout.samepage.check()] == [["/note-39"]]


def test_a_crawl_takes_moved_pages_first_and_a_long_one_is_checked_as_it_goes(lookout_of):
    lookout, seen = lookout_of(notes(3), extra="concurrency = 1"), []
    pages, samepage = lookout.website.pages, lookout.samepage
    lookout.publish("/computing", "1 May", "15 May")
    edited, last = pages["/computing"], pages["/note-2"]
    pages["/computing"] = lambda request: (samepage.wait("3m"), request.send_page(edited))
    pages["/note-2"] = lambda request: (seen.extend(samepage.findings()), request.send_page(last))
    lookout.website.requests.clear()
    samepage.check()
    assert asked(lookout.website)[:4] == ["/robots.txt", "/", "/sitemap.xml", "/computing"]
    assert [stale_paths(each) for each in seen] == [["/admissions", "/faq"]]


def test_a_correction_during_a_crawl_stops_the_mail(lookout_of, mailbox):
    lookout, grace = lookout_of(before=email_table(mailbox)), timedelta(minutes=15)
    mailbox.take()
    lookout.publish("/admissions", "1 May", "15 May")
    lookout.samepage.wait("10m")
    with crawl_lock(lookout.monitor.store, "site"):
        quick_look(lookout.monitor, lookout.site, grace)
        assert len(lookout.samepage.findings()) == 1
        lookout.website.pages |= university("15 May 2027")
        lookout.samepage.wait("20m")
        report(lookout.monitor, grace)
    assert (lookout.samepage.findings(), mailbox.take()) == ([], [])


def test_a_look_at_a_site_that_is_down_changes_nothing(lookout_of):
    lookout = lookout_of()
    lookout.website.pages |= dict.fromkeys(lookout.website.pages, answer(500))
    for _ in range(4):
        lookout.look()
    assert (lookout.samepage.findings(), status(lookout.monitor).sites[0].pages) == ([], 4)


def test_a_published_file_is_taken_for_the_page_that_it_is_a_second_address_of(lookout_of):
    lookout = lookout_of(dated=False)
    lookout.website.edit("/admissions", "1 May", "15 May")
    lookout.website.pages["/admissions/index.html"] = lookout.website.pages["/admissions"]
    accept_published(lookout.monitor, [lookout.website.at("admissions/index.html")])
    check_published(lookout.monitor, lookout.site, timedelta())
    assert [stale_paths(each) for each in lookout.samepage.findings()] == [["/computing", "/faq"]]
    assert status(lookout.monitor).sites[0].pages == 4


def test_published_addresses_outlast_a_stop(lookout_of):
    lookout = lookout_of(dated=False)
    accept_published(lookout.monitor, [lookout.website.at("faq")])
    lookout.monitor.stopping.set()
    check_published(lookout.monitor, lookout.site, timedelta())
    assert "hook site" in Timetable(lookout.monitor).jobs()
