"""Which addresses a crawl asks for."""

import gzip
from itertools import count

import pytest

from monitor.config import Site
from monitor.cycle.crawl.scope import Scope
from monitor.cycle.crawl.sitemaps import parse_sitemap
from monitor.store.links import page_links
from pages.document import Document
from pages.page import Page
from tests.support.crawling import FEES, answer, asked, links, redirect
from tests.support.installation import site_table
from tests.support.site import html


def sitemap(*urls, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc>{url}</loc></{kind}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


class Endless(dict):
    """A site's pages, and for any other path what a function makes of it."""

    def __init__(self, pages, make):
        super().__init__(pages)
        self.make = make

    def get(self, path):
        return super().get(path) or self.make(path)


def test_links_frames_and_base_addresses_are_followed(crawled):
    home = html('<p>Home</p><a href="docs/a#top">A</a><iframe src="/frame"></iframe><a href="logo.png">logo</a>')
    pages = {"/": home, "/docs/a": html('<base href="/other/"><a href="b">B</a>'), "/other/b": FEES}
    crawler = crawled({**pages, "/frame": html("<p>Opening hours</p>")})
    assert crawler.current() == {"/", "/docs/a", "/other/b", "/frame"}
    assert "/logo.png" not in asked(crawler.website)
    assert crawler.search("opening hours") == {"/frame"}
    assert crawler.state("/frame").checked_version is None


def test_no_link_or_redirect_leads_off_the_registered_sites(serve, crawled):
    other = serve({"/": FEES})
    crawler = crawled({"/": links(other.url, "/out"), "/out": redirect(other.url)})
    assert (other.requests, crawler.current(), crawler.first.failed) == ([], {"/"}, 0)


def test_links_that_act_are_never_followed(crawled):
    acting = ["/?add-to-cart=7", "/cart/add/7", "/checkout", "/wishlist/add?id=7", "/logout", "/item?action=delete"]
    labelled = '<a href="/s/end">Sign out</a><a href="/sort?by=price" rel="nofollow">Price</a><a href="/go">Go</a>'
    crawler = crawled({"/": links(*acting) + labelled, "/go": redirect("/account/logout", 302)})
    assert set(asked(crawler.website)) == {"/robots.txt", "/sitemap.xml", "/", "/go"}


def test_a_relative_link_that_acts_is_not_followed_and_a_page_about_borrowing_is(crawled):
    crawler = crawled({"/": links("abmelden", "checkout", "library/checkout"), "/library/checkout": FEES})
    assert set(asked(crawler.website)) == {"/robots.txt", "/sitemap.xml", "/", "/library/checkout"}


def test_a_site_in_a_folder_named_like_an_action_is_crawled(serve, install):
    website = serve({"/wishlist/": links("books"), "/wishlist/books": FEES})
    samepage = install(f'[[site]]\nurl = "{website.at("wishlist/")}"\nrequests_per_second = inf')
    samepage.check()
    assert samepage.last_cycle.pages["total"] == 2


def test_a_stored_address_that_acts_is_not_crawled_again(crawled):
    crawler = crawled({"/": links("/abmelden"), "/abmelden": FEES})
    crawler.fetch("/abmelden")
    crawler.crawl()
    assert asked(crawler.website).count("/abmelden") == 1


def test_the_link_that_decodes_a_hidden_address_is_never_requested(crawled):
    crawler = crawled({"/": links("/cdn-cgi/l/email-protection#6a0b2a0b")})
    assert set(asked(crawler.website)) == {"/robots.txt", "/sitemap.xml", "/"}


def test_what_a_browser_reaches_is_reached(crawler_of):
    paths = ["/talk?session_id=1", "/talk?session_id=2", "/a//b.html", "//c.html", "/upper"]
    crawler = crawler_of({path.replace("//c", "/c"): html(f"<p>{path}</p>") for path in paths})
    at = crawler.website.url
    crawler.website.pages["/"] = links(*paths[:2], "a//b.html", f"{at}/c.html", at.upper() + "upper")
    crawler.crawl()
    assert crawler.current() == {"/", *paths}


def test_a_query_is_sent_in_the_encoding_of_its_page(crawled):
    home = links("/find?q=学費").replace("utf-8", "shift_jis").encode("shift_jis")
    crawler = crawled({"/": home, "/find?q=%8Aw%94%EF": FEES})
    assert crawler.search("tuition") == {"/find?q=%8Aw%94%EF"}
    assert [link.url for link in Page(Document(crawler.url("/"), home)).links] == [crawler.url("/find?q=%8Aw%94%EF")]


def test_a_request_keeps_the_query_as_linked(crawled):
    crawler = crawled({"/": links("/index.cgi?show&b=2&a=1%2c+x"), "/index.cgi?show&b=2&a=1%2c+x": FEES})
    assert crawler.first.total == 2
    (url,) = crawler.current() - {"/"}
    assert url != "/index.cgi?show&b=2&a=1%2c+x"
    assert not crawler.fetch(url, fresh=True).failed


def test_patterns_leave_pages_out_and_later_ones_retire_them(crawled):
    crawler = crawled({"/a/1": FEES, "/b/1": html("<p>B</p>"), "/c/1": html("<p>C</p>")}, 'exclude = "/c/*"')
    assert "/c/1" not in asked(crawler.website)
    crawler.configure('include = ["/b/*", "/c/*"]')
    crawler.crawl()
    assert crawler.current() == {"/", "/b/1", "/c/1"}
    assert crawler.unchecked() == {"/a/1", "/c/1"}
    assert (crawler.versions("/a/1"), crawler.search("tuition")) == (1, set())


def test_a_removed_site_leaves_its_history_and_a_renamed_one_its_pages(serve, crawled):
    other = serve({"/fees": FEES})
    crawler = crawled({}, "", site_table(other, "other"))
    crawler.configure("", site_table(other, "renamed"))
    crawler.crawl()
    assert (crawler.state(other.at("fees")).site, crawler.unchecked()) == ("renamed", set())
    crawler.configure()
    crawler.crawl()
    assert (crawler.current(), crawler.versions(other.at("fees"))) == ({"/"}, 1)


def test_the_longest_prefix_owns_a_page_even_if_only_another_site_links_to_it(crawler_of):
    crawler = crawler_of({"/": links("/cs/fees"), "/cs/": html("<p>Computing</p>"), "/cs/fees": FEES})
    crawler.configure("", f'[[site]]\nname = "cs"\nurl = "{crawler.url("cs/")}"\nrequests_per_second = inf')
    crawler.crawl()
    assert [crawl.total for crawl in crawler.crawls] == [1, 2]
    assert asked(crawler.website).count("/cs/fees") == 1
    with crawler.monitor.store.read() as db:
        assert crawler.url("/cs/fees") in page_links(db, [crawler.url("/")])[crawler.url("/")]


def test_stored_links_lead_past_moves(crawled):
    crawler = crawled({"/": links("/old?utm_source=x", "/fees"), "/old?utm_source=x": redirect("/fees"), "/fees": FEES})
    with crawler.monitor.store.read() as db:
        assert page_links(db, [crawler.url("/")]) == {crawler.url("/"): [crawler.url("/fees")]}


def test_a_page_that_is_no_longer_linked_is_still_watched(crawled):
    crawler = crawled({"/": links("/fees"), "/fees": FEES})
    crawler.website.pages["/"] = links()
    crawler.website.edit("/fees", "1,200", "1,300")
    crawler.crawl()
    assert "1,300" in crawler.text("/fees")


@pytest.mark.parametrize(
    ("robots", "found"),
    [
        ("\ufeffUser-agent: *\nDisallow: /*.php$\n", {"/fees"}),
        ("User-agent: *\nDisallow: /\n\nUser-agent: samepage\nDisallow: /fees\n", {"/a.php"}),
        ("User-agent: *\r\nDisallow: /\r\nAllow: /$\r\nAllow: /fees # fine\r\n", {"/fees"}),
        ("User-agent: Same\nDisallow: /\n\nUser-agent: *\nDisallow: /fees\n", {"/a.php"}),
        ("User-agent: *\rDisallow: /\r\rUser-Agent: Samepage/0.1 # us\rDisallow: /fees\r", {"/a.php"}),
        (answer(403), {"/fees", "/a.php"}),
        (redirect("/rules"), {"/a.php"}),
        (redirect("/robots.txt"), {"/fees", "/a.php"}),
        ("User-agent: *\nDisallow: /fees\n" + "# padding\n" * 90_000, {"/a.php"}),
    ],
    ids=[
        "wildcard",
        "own group",
        "longest match",
        "part of our name",
        "with a version",
        "4xx",
        "redirect",
        "loop",
        "huge",
    ],
)
def test_robots_txt_is_obeyed(crawled, robots, found):
    pages = {"/": links("/fees", "/a.php"), "/fees": FEES, "/a.php": html("<p>A</p>")}
    crawler = crawled({**pages, "/robots.txt": robots, "/rules": "User-agent: *\nDisallow: /fees"})
    assert {"/fees", "/a.php"} & set(asked(crawler.website)) == found


def test_a_failing_robots_txt_forbids_the_crawl_unless_the_owner_opts_out(crawled):
    crawler = crawled({"/robots.txt": answer(500), "/": FEES})
    assert "robots.txt" in str(crawler.first.error)
    assert set(asked(crawler.website)) == {"/robots.txt"}
    crawler.configure("robots = false")
    assert (crawler.crawl().error, crawler.current()) == (None, {"/"})


def test_a_robots_txt_that_forbids_all_for_an_hour_loses_no_page(crawled):
    crawler = crawled({"/fees": FEES})
    crawler.website.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    assert "robots.txt" in str(crawler.crawl().error)
    assert (crawler.current(), crawler.unchecked()) == ({"/", "/fees"}, set())


def test_sitemap_indexes_and_gzipped_sitemaps_are_read_and_other_hosts_skipped(serve, crawler_of):
    other, crawler = serve(), crawler_of({"/": html("<p>Home</p>"), "/fees": FEES, "/b": html("<p>B</p>")})
    at = crawler.url
    crawler.website.pages |= {
        "/robots.txt": f"Sitemap: {at('index.xml')}\nSitemap: {other.at('sitemap.xml')}",
        "/index.xml": sitemap(at("one.xml.gz"), at("two.txt"), at("index.xml"), other.at("s.xml"), kind="sitemap"),
        "/one.xml.gz": gzip.compress(sitemap(f"\n {at('fees')} ", other.at("page"), at("logout")).encode()),
        "/two.txt": f"\ufeff{at('b')}\r\n",
    }
    assert (crawler.crawl().total, other.requests) == (3, [])
    assert "/logout" not in asked(crawler.website)


def test_a_sitemap_is_read_up_to_its_limit_and_expands_no_entity():
    assert len(parse_sitemap(sitemap(*(f"http://a/{n}" for n in range(50_010))).encode())[0]) == 50_000
    bomb = b'<!DOCTYPE u [<!ENTITY a "aaaa">]><urlset><url><loc>http://a/&a;</loc></url></urlset>'
    assert "aaaa" not in str(parse_sitemap(bomb))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "shift_jis"])
def test_a_sitemap_is_read_in_any_encoding_and_past_a_bare_ampersand(encoding):
    written = ["http://a/?b=1&copy=2", "http://a/学?c&amp;d&#38;e", "<![CDATA[http://a/?f&g]]>"]
    body = sitemap(*written).replace("?>", f' encoding="{encoding.removesuffix("-sig")}"?>').encode(encoding)
    assert list(parse_sitemap(body)[0]) == ["http://a/?b=1&copy=2", "http://a/学?c&d&e", "http://a/?f&g"]


def test_a_text_sitemap_may_be_in_utf_16():
    assert list(parse_sitemap("http://a/b\r\nHTTPS://a/c".encode("utf-16"))[0]) == ["http://a/b", "HTTPS://a/c"]


def test_an_entry_of_a_feed_is_its_own_page_and_not_its_replies():
    entries = (
        '<entry><link rel="replies" href="http://a/1/comments"/><link rel="alternate" href="http://a/1"/></entry>'
        '<entry><link rel="edit" href="http://a/2/edit"/><link href="http://a/2"/></entry>'
    )
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'
    assert list(parse_sitemap(feed.encode())[0]) == ["http://a/1", "http://a/2"]


def calendar(path):
    if path.startswith("/calendar"):
        month = int(path.replace("=", "/").rpartition("/")[2])
        stem = path.removesuffix(str(month))
        return links(f"{stem}{month + 1}", f"{stem}{month * 2}") + f"<p>Month {month}</p>"
    return None


def facets(path):
    if path.startswith("/shop"):
        return links(*(f"{path}&{name}={len(path)}" for name in "abcdefgh")) + f"<p>{path}</p>"
    return None


@pytest.mark.parametrize(
    ("entrance", "make"), [("/calendar?m=1", calendar), ("/calendar/1", calendar), ("/shop?all=1", facets)]
)
def test_an_endless_part_does_not_crowd_out_real_pages(crawler_of, entrance, make):
    names = [f"/{letter}.html" for letter in "abcdefghijklmnopqrst"]
    real = {name: links(*names[n + 1 : n + 2]) + f"<p>{name}</p>" for n, name in enumerate(names)}
    crawler = crawler_of({}, "max_pages = 40")
    crawler.website.pages = Endless({"/": links(entrance, names[0]), **real}, make)
    assert crawler.crawl().total == 40
    assert crawler.site().truncated
    assert (crawler.crawl().changed, crawler.current() >= set(names)) == (0, True)
    crawler.website.pages["/t.html"] += '<a href="/new.html">New</a>'
    crawler.website.pages["/new.html"] = FEES
    assert (crawler.crawl().total, crawler.state("/new.html").site) == (40, "site")


def test_session_ids_in_links_make_no_end_of_pages(crawler_of):
    tokens = count()

    def page(path):
        name = path.partition("?")[0]
        return links(*(f"/{to}?s={next(tokens)}" for to in "abc")) + f"<p>{name}</p>" if len(name) < 3 else None

    crawler = crawler_of({})
    crawler.website.pages = Endless({}, page)
    for _ in range(4):
        assert crawler.crawl().total == 4
    assert not crawler.site().truncated


def test_a_relative_link_on_a_catch_all_page_ends(crawler_of):
    crawler = crawler_of({})
    crawler.website.pages = Endless({}, lambda path: links("more/") + f"<p>{path}</p>")
    assert crawler.crawl().total < 10


def test_a_site_of_exactly_max_pages_is_whole(crawled):
    crawler = crawled({"/": links("/missing", "/fees"), "/fees": FEES}, "max_pages = 2")
    crawler.crawl()
    assert (crawler.current(), crawler.site().truncated) == ({"/", "/fees"}, False)


def test_a_site_is_taken_to_be_at_its_www_name_but_on_no_other_host():
    main, computing = Site(url="http://example.edu/"), Site(url="http://example.edu/cs/")
    scope = Scope([main, computing])
    scope.follow(main, "https://example.com/")
    assert scope.owner("https://example.com/") is None
    scope.follow(main, "https://www.example.edu/")
    assert scope.owner("https://www.example.edu/cs/fees") is computing
    assert scope.owner("https://www.example.edu/cs-news") is main
    assert scope.respell(main, "http://example.edu/a?b") == "https://www.example.edu/a?b"
