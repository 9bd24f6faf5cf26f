"""How requests are made: their limits, pace, redirects and secrets."""

import gzip
import lzma
import math
import signal
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial
from itertools import pairwise
from threading import Event

import brotli
import pytest
import zstandard

from monitor.cycle.crawl.digest import digest_of
from monitor.cycle.crawl.direct import fetch_documents, ping
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.crawl.sites import STOPPED, crawl_sites, is_crawling
from monitor.system.hosts import Hosts
from monitor.system.workers import Workers
from tests.support.crawling import FEES, answer, asked, in_turn, links, raw, redirect
from tests.support.installation import site_table
from tests.support.pdf import pdf
from tests.support.site import html


@pytest.fixture
def released(cleanup):
    """Set when the test ends, for servers that would otherwise go on for ever."""
    event = Event()
    cleanup.callback(event.set)
    return event


@pytest.fixture
def clock(monkeypatch):
    """The pace's own time, which passes only by sleeping. Its sleeps are kept."""

    class Clock(list):
        def monotonic(self):
            return 1000 + sum(self)

        def sleep(self, seconds):
            if seconds > 0:
                self.append(seconds)

    monkeypatch.setattr("monitor.system.hosts.time", clock := Clock())
    monkeypatch.setattr("monitor.cycle.crawl.fetcher.Fetcher._sleep", lambda _, seconds: clock.sleep(seconds))
    return clock


@pytest.mark.parametrize("start", ["HTTP/1.1 200 OK\r\n\r\n", "HTTP/1.1 200 OK\r\nX-Slow: "], ids=["body", "headers"])
def test_a_reply_that_drips_meets_a_total_deadline(crawled, released, start):
    def drip(request):
        request.wfile.write(start.encode())
        while not released.wait(0.05):
            request.wfile.write(b"x")

    crawler = crawled({"/slow": drip, "/fees": FEES}, 'timeout = "1s"')
    assert ("within 1 seconds" in str(crawler.state("/slow").error), crawler.current()) == (True, {"/", "/fees"})


def test_a_body_that_never_ends_or_inflates_is_cut_off(crawled):
    def endless(request, start="200 OK"):
        request.wfile.write(f"HTTP/1.1 {start}\r\n\r\n".encode())
        while True:
            request.wfile.write(b"x" * 65536)

    bomb = answer(200, gzip.compress(bytes(20 << 20), 1) * 50, Content_Encoding="gzip", Content_Type="text/html")
    pages = {"/endless": endless, "/bomb": bomb, "/old": lambda r: endless(r, "301 Moved\r\nLocation: /fees")}
    crawler = crawled({"/": links(*pages), **pages, "/fees": FEES})
    assert {str(crawler.state(path).error) for path in ("/endless", "/bomb")} == {"it is larger than 10 MB"}
    assert crawler.current() == {"/", "/fees"}


@pytest.mark.parametrize(
    ("coding", "pack"), [("br", partial(brotli.compress, quality=1)), ("zstd", zstandard.compress)]
)
def test_newer_compressions_are_read_within_the_same_limit(crawled, coding, pack):
    bodies = {"/fees": FEES.encode(), "/bomb": b"x" * (30 << 20)}
    crawler = crawled({path: answer(200, pack(body), Content_Encoding=coding) for path, body in bodies.items()})
    assert (crawler.search("tuition"), str(crawler.state("/bomb").error)) == ({"/fees"}, "it is larger than 10 MB")


def test_an_unknown_compression_fails_its_page_unless_it_was_only_named(crawled):
    packed = answer(200, lzma.compress(FEES.encode()), Content_Encoding="xz")
    crawler = crawled({"/packed": packed, "/fees": answer(200, FEES, Content_Encoding="none")})
    assert (crawler.current(), "compressed with xz" in str(crawler.state("/packed").error)) == ({"/", "/fees"}, True)


def test_a_header_that_is_repeated_is_read_as_a_browser_reads_it(crawled):
    moved = raw("HTTP/1.1 301 Moved\r\nLocation: /fees\r\nLocation: /fees\r\n\r\n")
    types = "".join(f"Content-Type: {each}\r\n" for each in ("text/plain", "text/html; charset=euc-jp", "text/html"))
    fees = raw(f"HTTP/1.1 200 OK\r\n{types}\r\n<p>学費</p>".encode("euc-jp"))
    assert crawled({"/": links("/old"), "/old": moved, "/fees": fees}).text("/old").strip() == "学費"


def test_bad_redirects_fail_that_page_alone(crawled):
    bad = {"/loop": redirect("/loop2"), "/none": answer(302), "/ftp": redirect("ftp://a/"), "/v6": redirect("http://[")}
    good = {"/a/b": redirect("../fees", 307), "/c": raw("HTTP/1.1 301 M\r\nLocation: /学費 表\r\n\r\n")}
    pages = {"/loop2": redirect("/loop"), "/fees": FEES, "/学費 表": html("<p>学費</p>")}
    crawler = crawled({"/": links(*bad, *good, "http://[bad"), **bad, **good, **pages})
    assert (crawler.first.total, crawler.first.failed, "学費" in crawler.text("/c")) == (3, 4, True)


def test_cookies_last_for_one_chain_of_redirects(crawled):
    def gate(request):
        has_cookie = request.headers.get("Cookie") == "seen=1"
        request.send_page(FEES) if has_cookie else request.reply(302, "", {"Location": "/set"})

    setting = answer(302, Location="/fees", Set_Cookie="seen=1; Path=/")
    crawler = crawled({"/": links("/fees"), "/fees": gate, "/set": setting})
    assert (crawler.crawl().failed, crawler.current()) == (0, {"/", "/fees"})
    assert not any(headers["Cookie"] for path, headers in crawler.website.requests if path in ("/", "/set"))


def test_early_hints_come_before_the_reply(crawled):
    crawler = crawled({"/": raw(f"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/1.1 200 OK\r\n\r\n{FEES}")})
    assert crawler.search("tuition") == {"/"}


def test_a_file_with_no_proper_type_goes_by_its_name_or_first_bytes(crawled):
    def untyped(body):
        return answer(200, body, Content_Type="application/octet-stream")

    fees = pdf([(72, 700, 11, "Tuition is $1,200.")])
    pages = {"/a.html": FEES, "/b.pdf": fees, "/get?id=1": fees, "/get?id=2": b"PK\3\4\0\0", "/c.bin": FEES}
    crawler = crawled({path: untyped(body) for path, body in pages.items()})
    assert (crawler.search("tuition"), crawler.first.total, crawler.first.failed) == (set(list(pages)[:3]), 4, 0)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_sat_out(crawled, clock, status, as_date):
    until = format_datetime(datetime.now(UTC) + timedelta(seconds=40), usegmt=True)
    crawler = crawled({"/fees": in_turn(answer(status, Retry_After=until if as_date else 40), FEES)})
    assert (sum(clock), crawler.current()) == (pytest.approx(40, abs=5), {"/", "/fees"})


def test_a_long_retry_after_closes_that_host_while_other_sites_go_on(serve, crawled):
    other = serve({"/fees": FEES})
    crawler = crawled({"/": in_turn(answer(503, Retry_After=9000), FEES)}, "", site_table(other, "other"))
    assert ("asks for no requests" in str(crawler.first.error), crawler.crawls[1].total) == (True, 2)
    crawler.website.requests.clear()
    assert (bool(crawler.crawl().error), crawler.website.requests) == (True, [])
    crawler.wait("1h")
    assert crawler.crawl().error is None


def test_the_rate_holds_across_a_crawl_and_its_confirming_fetches(serve, install, clock):
    website = serve({"/fees": FEES})
    monitor = install(f'[[site]]\nurl = "{website.url}"').monitor
    crawl_sites(monitor, monitor.config.sites)
    fetch_pages(monitor, [website.at("fees")], fresh=True)
    assert clock == [0.5] * (len(website.requests) - 1)


def test_crawl_delay_slows_even_an_unlimited_site(crawled, clock):
    crawled({"/robots.txt": "User-agent: *\nCrawl-delay: 7", "/": links("/fees"), "/fees": FEES})
    assert clock == [7, 7, 7]


def test_threads_take_turns_at_a_host():
    hosts = Hosts()
    host, slots = hosts.at("http://127.0.0.1:1"), []

    def sleep(seconds):
        Event().wait(max(seconds, 0))
        slots.append(host.last_request)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: hosts.wait_for_turn(host, math.inf, 0.01, sleep), range(8)))
    assert all(later - earlier >= 0.01 for earlier, later in pairwise(slots))


def test_the_hosts_of_one_server_share_five_times_the_rate(clock):
    hosts = Hosts()
    for port in range(1, 22):
        hosts.wait_for_turn(hosts.at(f"http://127.0.0.1:{port}"), 2, 0, clock.sleep)
    assert sum(clock) == pytest.approx(2)


def test_a_dead_site_is_not_asked_for_each_of_its_pages(crawled):
    crawler = crawled({f"/{n}": html(f"<p>Page {n}</p>") for n in range(60)}, "concurrency = 1")
    crawler.website.pages = dict.fromkeys([*crawler.website.pages, "/"], answer(500))
    assert "500" in str(crawler.crawl().error)
    assert (crawler.state("/59").failures, len(crawler.current()), crawler.site().failures) == (0, 61, 1)


def test_a_hanging_site_delays_no_other_and_a_stopped_crawl_is_not_finished(serve, crawler_of, released):
    hanging = Event()

    def hang(_):
        hanging.set()
        released.wait()

    crawler = crawler_of({"/": links("/slow"), "/slow": hang}, "", site_table(serve({"/fees": FEES}), "other"))
    with ThreadPoolExecutor() as threads:
        crawl = threads.submit(crawler.crawl)
        assert hanging.wait(20)
        while not (crawler.site("other").finished_at or crawl.done()):
            released.wait(0.01)
        assert is_crawling(crawler.monitor.store, "site")
        crawler.monitor.stopping.set()
        assert crawl.result(10).error == STOPPED
    assert (crawler.site().finished_at, "/" in crawler.current()) == (None, True)
    crawler.monitor.stopping.clear()
    crawler.website.pages["/slow"] = FEES
    assert crawler.crawl().total == 2


def test_secrets_go_to_their_own_site_only(serve, crawled, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login someone password netrc")
    for name, value in {"PASSWORD": "sésame", "COOKIE": "id=1", "NETRC": str(tmp_path / "netrc")}.items():
        monkeypatch.setenv(name, value)
    other = serve({"/fees": FEES})
    secrets = 'username = "monitor"\npassword_env = "PASSWORD"\ncookie_env = "COOKIE"'
    crawler = crawled({"/away": redirect(other.at("fees"), 302)}, secrets, site_table(other, "other"))

    def sent(website):
        return {(headers["Authorization"], headers["Cookie"]) for _, headers in website.requests}

    assert sent(crawler.website) == {(f"Basic {b64encode('monitor:sésame'.encode()).decode()}", "id=1")}
    assert sent(other) == {(None, None)}
    assert other.requests[0][1]["User-Agent"].startswith("Samepage/")


def test_a_secret_that_is_missing_or_unusable_fails_its_site_without_being_shown(crawled, monkeypatch):
    crawler = crawled({}, 'cookie_env = "SAMEPAGE_TEST_COOKIE"')
    assert "SAMEPAGE_TEST_COOKIE" in str(crawler.first.error)
    monkeypatch.setenv("SAMEPAGE_TEST_COOKIE", "id=hush\nmore")
    assert "hush" not in str(crawler.crawl().error)


def test_a_site_can_be_reached_through_a_proxy(serve, crawler_of, monkeypatch):
    crawler = crawler_of({}, 'proxy_env = "PROXY"')
    monkeypatch.setenv("PROXY", serve({crawler.website.url: FEES}).url)
    assert (crawler.crawl().error, crawler.search("tuition"), crawler.website.requests) == (None, {"/"}, [])


def test_documents_can_be_fetched_without_a_store(serve):
    other = serve()
    pages = {"/old": redirect("/fees"), "/fees": FEES, "/out": redirect(other.url), "/private": FEES}
    website = serve({**pages, "/robots.txt": "User-agent: *\nDisallow: /private"})
    moved, out, private, missing = fetch_documents(map(website.at, ("old", "out", "private", "missing"))).values()
    assert (moved.url, moved.body) == (website.at("fees"), FEES.encode())
    assert ("another host" in out, "robots.txt" in private, "404" in missing, other.requests) == (True,) * 3 + ([],)


def test_a_ping_says_why_it_failed(serve):
    website = serve({"/beat": "OK"})
    assert (ping(website.at("beat")), ping(website.at("other"))) == (None, "the server answers 404")
    assert asked(website) == ["/beat", "/other"]


def test_a_page_that_outlasts_the_limit_fails_alone(crawler_of, monkeypatch, cleanup):
    def read_for_ever_if_slow(document, is_known):
        return signal.pause() if document.url.endswith("slow") else digest_of(document, is_known)

    monkeypatch.setattr("monitor.cycle.crawl.visit.digest_of", read_for_ever_if_slow)
    crawler = crawler_of({"/slow": html("<p>Slow</p>"), "/long": html("<br>" * 200_001), "/fees": html("<p>Fees</p>")})
    crawler.monitor.workers = cleanup.enter_context(Workers(seconds=4))
    crawler.crawl()
    assert "cannot be read within" in str(crawler.state("/slow").error)
    assert ("elements" in str(crawler.state("/long").error), crawler.current()) == (True, {"/", "/fees"})
