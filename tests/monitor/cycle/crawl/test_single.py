"""Single pages, folders, and writers that meet."""

from monitor.cycle.crawl.folder import store_folder
from tests.support.crawling import FEES, answer, links, redirect
from tests.support.site import html

RAISED = FEES.replace("1,200", "1,300")
FAST = "[defaults]\nrequests_per_second = inf\n"


def test_a_confirming_fetch_trusts_no_validator_and_counts_no_failure(crawled):
    crawler = crawled({"/fees": FEES, "/a": html("<p>A</p>"), "/b": html("<p>B</p>")})
    crawler.website.pages |= {"/fees": RAISED, "/b": answer(500)}
    crawler.website.requests.clear()
    fetched = crawler.fetch("/fees", "/a", "/b", fresh=True)
    assert (fetched.changed, fetched.failed) == ({crawler.url("/fees")}, {crawler.url("/b")})
    assert {(h["If-None-Match"], h["Cache-Control"]) for _, h in crawler.website.requests} == {(None, "no-cache")}
    assert crawler.state("/b").failures == 0


def test_a_failure_counts_once_in_a_cycle(crawled):
    crawler = crawled({"/": links("/linked"), "/linked": answer(500), "/unlinked": answer(500)})
    for _ in range(2):
        crawler.fetch("/linked", "/unlinked")
        crawler.crawl()
    assert (crawler.state("/linked").failures, crawler.state("/unlinked").failures) == (3, 2)


def test_pages_that_were_just_fetched_can_be_skipped(crawled):
    crawler = crawled({"/fees": FEES})
    crawler.website.requests.clear()
    assert not crawler.fetch("/fees", since=crawler.site().started_at).failed
    assert crawler.website.requests == []


def test_a_page_outside_all_sites_lasts_while_something_asks_for_it(serve, crawled):
    other, crawler = serve({"/old": redirect("/fees"), "/fees": FEES + links("/more")}), crawled({}, "", FAST)
    for _ in range(3):
        crawler.fetch(other.at("old"))
        crawler.wait("5d")
        crawler.crawl()
        assert (crawler.state(other.at("old")).site, crawler.current()) == (None, {"/", other.at("fees")})
    for _ in range(2):
        crawler.wait("5d")
        crawler.crawl()
    assert crawler.current() == {"/"}


def test_a_named_page_stays_though_its_site_excludes_it(crawled):
    crawler = crawled({"/fees": FEES}, 'exclude = "/fees"')
    crawler.fetch("/fees")
    crawler.crawl()
    assert (crawler.current(), crawler.unchecked()) == ({"/", "/fees"}, set())


def test_a_move_is_followed_to_the_page_as_it_is_now(crawled):
    crawler = crawled({"/fees": FEES, "/costs": html("<p>Costs</p>")})
    crawler.website.pages |= {"/fees": redirect("/costs"), "/costs": RAISED}
    assert crawler.fetch("/fees", fresh=True).changed == {crawler.url("/fees"), crawler.url("/costs")}
    assert "1,300" in crawler.text("/fees")


def test_a_crawl_does_not_overwrite_what_a_confirming_fetch_stored_meanwhile(crawled):
    crawler = crawled({"/fees": FEES})

    def overtaken(request):
        crawler.website.pages["/fees"] = FEES.replace("1,200", "1,400")
        crawler.fetch("/fees", fresh=True)
        request.send_page(RAISED)

    crawler.website.pages["/fees"] = overtaken
    crawler.crawl()
    assert "1,400" in crawler.text("/fees")


def test_a_folder_is_stored_as_a_site_and_a_missing_file_is_gone_at_once(crawler_of, tmp_path):
    crawler, folder = crawler_of({}), tmp_path / "build"
    files = {"fees.html": FEES, "a/b c.html": html("<p>B</p>"), ".git/x.html": FEES, "s.css": "p {}", "CNAME": "a"}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    site = crawler.monitor.config.sites[0]
    assert store_folder(crawler.monitor, site, folder).failed == 0
    assert crawler.current() == {"/fees.html", "/a/b%20c.html"}
    assert store_folder(crawler.monitor, site, folder).changed == 0
    (folder / "fees.html").write_text(RAISED)
    (folder / "a/b c.html").unlink()
    crawl = store_folder(crawler.monitor, site, folder)
    assert (crawl.total, crawl.changed, crawler.search("300")) == (1, 2, {"/fees.html"})
    (folder / "fees.html").write_text(html("<p>Ask us</p>"))
    assert (store_folder(crawler.monitor, site, folder).failed, crawler.search("ask")) == (0, {"/fees.html"})
