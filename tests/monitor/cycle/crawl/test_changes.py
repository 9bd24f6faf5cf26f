"""What a crawl takes for a change, a move, a failure or no change at all."""

from itertools import count

import pytest

from monitor.cycle.crawl.recorder import MOST_TAKEN_ON_TRUST
from monitor.findings.snapshot import snapshot_of
from tests.support.crawling import FEES, answer, asked, in_turn, links, raw, redirect
from tests.support.site import html

RAISED = FEES.replace("1,200", "1,300")
MENU = "<nav>" + " ".join(f"<span>Department{letter}</span>" for letter in "abcdefghijklmnopqrstuvwxyz" * 6) + "</nav>"


def checked_text(crawler, path):
    with snapshot_of(crawler.monitor) as snapshot:
        state = snapshot.state(crawler.url(path))
        return snapshot.version(state, state.checked_version).text


def test_an_unchanged_page_is_asked_for_conditionally_and_an_edit_is_a_new_version(crawled):
    crawler = crawled({"/fees": FEES})
    assert (crawler.crawl().changed, crawler.unchecked()) == (0, set())
    assert crawler.website.requests[-1][1]["If-None-Match"]
    assert crawler.state("/fees").fetched_at == crawler.monitor.now()
    crawler.website.pages["/fees"] = RAISED
    assert (crawler.crawl().changed, crawler.unchecked()) == (1, {"/fees"})
    assert (crawler.search("300"), crawler.search("200")) == ({"/fees"}, set())
    assert "1,200" in checked_text(crawler, "/fees")


def test_no_validator_or_a_new_one_each_time_is_no_change(crawled):
    tags = count()
    crawler = crawled({"/a": answer(200, FEES), "/b": lambda r: r.reply(200, RAISED, {"ETag": f'"{next(tags)}"'})})
    assert (crawler.crawl().changed, crawler.unchecked()) == (0, set())


def test_a_304_that_nobody_asked_for_is_not_believed(crawled):
    crawler = crawled({"/fees": in_turn(answer(304), FEES), "/never": answer(304)})
    assert (crawler.current(), crawler.first.failed) == ({"/", "/fees"}, 1)


def lying(pages, **validators):
    def reply(request):
        is_conditional = "If-None-Match" in request.headers or "If-Modified-Since" in request.headers
        answer(*((304, "") if is_conditional else (200, pages[0])), **validators)(request)

    return reply


def test_a_date_that_is_not_yet_past_is_never_relied_on(crawled):
    pages = [FEES]
    crawler = crawled({"/fees": lying(pages, Last_Modified="Fri, 01 Jan 2094 00:00:00 GMT", ETag='"1"')})
    pages[0] = RAISED
    assert crawler.crawl().changed == 1


def test_lying_validators_are_found_out_and_then_ignored(crawled):
    pages = [FEES]
    crawler = crawled({"/fees": lying(pages, Last_Modified="Mon, 01 Jan 2001 00:00:00 GMT")})
    pages[0] = RAISED
    assert crawler.crawl().changed == 0
    assert any(crawler.crawl().changed for _ in range(2 * MOST_TAKEN_ON_TRUST))
    pages[0] = FEES
    assert crawler.crawl().changed == 1


def test_validators_are_not_trusted_for_more_than_a_week(crawled):
    pages = [FEES]
    crawler = crawled({"/fees": lying(pages, ETag='"1"')})
    pages[0] = RAISED
    crawler.wait("7d")
    assert crawler.crawl().changed == 1


def test_tokens_and_scripts_replace_the_bytes_and_leave_nothing_to_check(crawled):
    tokens = count()
    extra = '<input type="hidden" value="{0}"><script>t={0}</script><!-- {0} --></body>'
    crawler = crawled({"/fees": lambda r: r.send_page(FEES.replace("</body>", extra.format(next(tokens))))})
    assert [crawler.crawl().changed for _ in range(3)] == [0, 0, 0]
    assert (crawler.unchecked(), crawler.versions("/fees")) == (set(), 2)
    with snapshot_of(crawler.monitor) as snapshot:
        assert b"t=3" in snapshot.page(crawler.url("/fees")).document.body


def test_other_markup_is_checked_though_the_text_is_the_same(crawled):
    crawler = crawled({"/fees": FEES})
    for old, new in (("$1,200", "<s>$1,200</s>"), ("<p>", '<p class="fee">')):
        crawler.website.edit("/fees", old, new)
        crawler.crawl()
        assert crawler.unchecked() == {"/fees"}


def test_a_changed_ignore_takes_effect_without_being_a_change(crawled):
    home = html('<p>Home</p><div class="weather">Sunny <a href="/fees">Fees</a></div>')
    crawler = crawled({"/": home, "/fees": FEES}, 'ignore = ".weather"')
    assert (crawler.search("sunny"), crawler.current()) == (set(), {"/", "/fees"})
    crawler.configure()
    assert (crawler.crawl().changed, crawler.search("sunny")) == (0, {"/"})
    assert checked_text(crawler, "/") == crawler.text("/")


@pytest.mark.parametrize(
    "stand_in",
    [
        html("<h1>We’ll be back soon</h1><p>The site is down for maintenance.</p>", "Fees"),
        html("<p>ただいまメンテナンス中です。</p>", "お知らせ"),
        html('<form><label>User <input name="u"></label><input type="password"></form>', "Portal"),
        html("<p>Checking your browser before you go on. Ray 8f3a</p>", "Just a moment..."),
        html("<h1>Error establishing a database connection</h1>"),
        html("", "Fees"),
        html('<div id="root"></div><script src="/app.js"></script><p>Loading…</p>', "Fees"),
        answer(200),
        answer(204),
        answer(500, "Oops"),
        answer(206, FEES[:150]),
        redirect("/login", 302),
        redirect("https://sso.example.edu/?token=secret", 302),
        raw(f"HTTP/1.1 200 OK\r\nContent-Length: {len(FEES)}\r\n\r\n{FEES[:150]}"),
        raw(f"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n96\r\n{FEES[:150]}\r\n"),
        raw(f"HTTP/1.0 200 OK\r\n\r\n{FEES[:150]}"),
        answer(200, FEES[:150]),
        answer(200, "not gzip", Content_Encoding="gzip"),
        raw("nonsense\r\n"),
    ],
    ids=count(),
)
def test_what_stands_in_for_a_page_is_a_failed_fetch_that_keeps_the_last_good_version(crawled, stand_in):
    crawler = crawled({"/": links("/fees"), "/fees": FEES, "/login": html("<h1>Sign in</h1>")})
    crawler.website.pages["/fees"] = stand_in
    for _ in range(2):
        crawl = crawler.crawl()
        assert (crawl.changed, crawl.failed, crawl.error, crawler.unchecked()) == (0, 1, None, set())
        crawler.wait("2d")
    state = crawler.state("/fees")
    assert (state.failures, "1,200" in crawler.text("/fees"), "secret" in str(state.error)) == (2, True, False)
    crawler.website.pages["/fees"] = FEES
    assert (crawler.crawl().failed, crawler.state("/fees").failures, crawler.unchecked()) == (0, 0, set())


def test_a_notice_inside_the_sites_template_is_a_failed_fetch(crawled):
    crawler = crawled({"/fees": FEES.replace("<body>", f"<body>{MENU}")})
    crawler.website.pages["/fees"] = html(f"{MENU}<h1>Down for maintenance</h1><p>Please call later.</p>", "Fees")
    assert crawler.crawl().failed == 1


def test_a_notice_in_any_language_is_known_by_standing_in_for_several_pages(crawled):
    pages = {f"/{name}": html(f"<p>About {name}</p>") for name in "abcde"}
    crawler = crawled({"/": links(*pages), **pages})
    crawler.website.pages |= dict.fromkeys(crawler.website.pages, html("<p>Sivusto on huollossa</p>"))
    crawl = crawler.crawl()
    assert (crawl.changed, crawl.failed, crawler.unchecked(), bool(crawl.error)) == (0, 6, set(), True)
    assert crawler.fetch("/a", fresh=True).failed == {crawler.url("/a")}


def error_page(text, menu=""):
    """An error in a wording that Samepage does not know, with a new reference number each time."""
    references = count(4711)
    return lambda request: request.send_page(html(f"{menu}<p>{text} {next(references)}</p>", "Fees"))


@pytest.mark.parametrize("menu", ["", MENU], ids=["bare", "in the template"])
@pytest.mark.parametrize("text", ["Jokin meni vikaan. Viite:", "予期しない問題が起きました。受付番号"])
def test_a_page_that_loses_most_of_its_text_is_believed_only_after_a_day(crawled, text, menu):
    crawler = crawled({"/fees": FEES.replace("<body>", f"<body>{menu}")})
    crawler.website.pages["/fees"] = error_page(text, menu)
    for pause in ("22h", "0s"):
        assert (crawler.crawl().failed, crawler.unchecked(), "1,200" in crawler.text("/fees")) == (1, set(), True)
        assert crawler.fetch("/fees", fresh=True).failed == {crawler.url("/fees")}
        crawler.wait(pause)
    assert (crawler.crawl().failed, crawler.unchecked(), "1,200" in crawler.text("/fees")) == (0, {"/fees"}, False)


def test_an_edit_made_behind_an_error_is_found_and_the_next_error_has_a_day_of_its_own(crawled):
    crawler, error = crawled({"/fees": FEES}), error_page("Jokin meni vikaan. Viite:")
    for page, changed in ((error, 0), (RAISED, 1), (error, 0)):
        crawler.website.pages["/fees"] = page
        assert crawler.crawl().changed == changed
        assert not changed or "1,200" in checked_text(crawler, "/fees")
        crawler.wait("2d")


@pytest.mark.parametrize(
    "pages",
    [{"/": redirect("/fees", 302), "/fees": FEES}, {"/fees": FEES, "/fees.html": FEES}],
    ids=["behind the start page", "at a second address"],
)
def test_an_error_is_not_believed_by_way_of_another_address(crawled, pages):
    crawler = crawled(pages)
    crawler.website.pages |= dict.fromkeys(("/fees", "/fees.html"), error_page("Jokin meni vikaan. Viite:"))
    for _ in range(2):
        assert (crawler.crawl().changed, crawler.unchecked()) == (0, set())


def test_one_notice_for_several_pages_is_refused_for_longer_than_a_day(crawled):
    pages = {f"/{name}": FEES.replace("evening", name) for name in "abcde"}
    crawler = crawled(pages)
    crawler.website.pages |= dict.fromkeys(pages, html("<p>Sivusto on huollossa</p>"))
    for _ in range(3):
        assert (crawler.crawl().failed, crawler.unchecked()) == (5, set())
        crawler.wait("2d")


@pytest.mark.parametrize("linked", [("/de", "/fees"), ("/fees", "/de"), ("/de",)])
def test_a_language_that_a_cookie_chooses_does_not_replace_a_page(crawled, linked):
    texts = {None: FEES, "lang=de": FEES.replace("Tuition", "Die Gebühr")}
    switch = answer(302, Location="/fees", Set_Cookie="lang=de")
    crawler = crawled({"/": links(*linked), "/de": switch, "/fees": lambda r: r.send_page(texts[r.headers["Cookie"]])})
    assert (crawler.crawl().changed, crawler.search("tuition"), crawler.versions("/fees")) == (0, {"/fees"}, 1)
    texts[None] = RAISED
    assert (crawler.crawl().changed, "1,300" in crawler.text("/fees")) == (1, True)


def test_a_page_that_only_a_cookie_opens_is_read_with_it(crawled):
    def inside(request):
        request.send_page(FEES) if request.headers["Cookie"] else request.reply(403)

    crawler = crawled({"/": answer(302, Location="/fees", Set_Cookie="key=1"), "/fees": inside})
    assert (crawler.crawl().failed, crawler.search("tuition")) == (0, {"/fees"})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (FEES, FEES.replace("<h1>", "<p>The site will be down for maintenance on Sunday.</p><h1>")),
        (FEES, FEES.replace("</body>", '<input type="password"></body>')),
        (FEES, FEES.removesuffix("</body></html>").replace("1,200", "1,300")),
        (FEES, "<p>" + " ".join(f"New{a}{b}" for a in "abcdefghi" for b in "abcdefghi")),
        (html("<p>Open until Friday</p>"), html("<p>Now closed</p>")),
        (html(f"<p>Fees: {list(range(30))}</p>"), html(f"<p>Fees: {list(range(30, 60))}</p>")),
        (html("<h1>Scheduled maintenance</h1><p>3 May</p>"), html("<h1>Scheduled maintenance</h1><p>4 June</p>")),
    ],
    ids=["banner", "sign-in box", "no closing tags", "rewritten", "short", "all numbers", "about maintenance"],
)
def test_a_real_edit_is_not_taken_for_a_stand_in(crawled, before, after):
    crawler = crawled({"/page": before})
    crawler.website.pages["/page"] = after
    assert (crawler.crawl().failed, crawler.unchecked(), crawler.versions("/page")) == (0, {"/page"}, 2)


@pytest.mark.parametrize("home", [html("<p>Wait</p>", "Just a moment..."), redirect("/login", 302)])
def test_a_site_behind_a_wall_from_the_start_is_not_read(crawled, home):
    crawler = crawled({"/": home, "/login": html('<p>Staff</p><input type="password">')})
    assert "stands in its place" in str(crawler.first.error)


@pytest.mark.parametrize("once", [raw(f"HTTP/1.0 200 OK\r\n\r\n{FEES[:150]}"), raw(""), answer(502), html("", "Fees")])
def test_a_page_that_fails_once_is_fetched_again_at_once(crawled, once):
    crawler = crawled({"/fees": FEES})
    crawler.website.pages["/fees"] = in_turn(once, RAISED)
    assert (crawler.crawl().failed, crawler.search("300")) == (0, {"/fees"})


@pytest.mark.parametrize("gone", [answer(404), answer(410), html("<h1>Page not found</h1>"), redirect("/", 302)])
def test_a_page_is_gone_once_that_has_lasted_a_day(crawled, gone):
    crawler = crawled({"/fees": FEES})
    crawler.website.pages["/fees"] = gone
    crawler.crawl()
    crawler.wait("22h")
    assert (crawler.crawl().failed, crawler.current()) == (1, {"/", "/fees"})
    assert (crawler.crawl().failed, crawler.current(), crawler.unchecked()) == (0, {"/"}, {"/fees"})
    crawler.website.pages["/fees"] = FEES
    crawler.crawl()
    assert crawler.search("tuition") == {"/fees"}


@pytest.mark.parametrize("move", [redirect("/costs"), html('<meta http-equiv="refresh" content="0; url=costs">')])
@pytest.mark.parametrize("linked", [("/fees",), ("/costs", "/fees")])
def test_a_page_that_moves_takes_its_checked_version_along(crawled, move, linked):
    crawler = crawled({"/": links("/fees"), "/fees": FEES})
    crawler.website.pages |= {"/": links(*linked), "/fees": move, "/costs": RAISED}
    crawler.crawl()
    assert (crawler.state("/fees").url, crawler.current()) == (crawler.url("/costs"), {"/", "/costs"})
    assert "1,200" in checked_text(crawler, "/costs")
    crawler.website.requests.clear()
    assert (crawler.crawl().changed, crawler.unchecked(), crawler.current()) == (0, set(), {"/", "/costs"})
    assert asked(crawler.website).count("/costs") == 1


def test_one_document_at_several_addresses_is_one_page_while_the_content_agrees(crawled):
    page = FEES.replace("<body>", '<link rel="canonical" href="/tuition/"><body>')
    addresses = ["/a", "/tuition/index.html", "/tuition/?ref=menu", "/tuition/"]
    crawler = crawled({"/": links(*addresses, "/tuition/?utm_source=mail"), **dict.fromkeys(addresses, page)})
    assert (crawler.current(), crawler.first.changed) == ({"/", "/tuition/"}, 2)
    for address in addresses:
        crawler.website.edit(address, "1,200", "1,300")
    assert (crawler.crawl().changed, crawler.unchecked()) == (1, {"/tuition/"})
    for address in addresses[1:]:
        crawler.website.edit(address, "1,300", "1,400")
    crawler.crawl()
    assert (crawler.current(), crawler.search("300")) == ({"/", "/tuition/", "/a"}, {"/a"})
    crawler.website.edit("/a", "1,300", "1,400")
    crawler.crawl()
    assert crawler.state("/a").url == crawler.url("/tuition/")


def test_an_edit_at_a_second_address_alone_is_an_edit(crawled):
    crawler = crawled({"/": FEES + links("/index.html"), "/index.html": FEES + links("/index.html")})
    crawler.website.edit("/index.html", "1,200", "1,300")
    crawler.crawl()
    assert (crawler.unchecked(), "1,200" in checked_text(crawler, "/index.html")) == ({"/index.html"}, True)


def test_copies_at_unrelated_addresses_are_separate_pages(crawled):
    assert crawled({"/a": FEES, "/b": FEES}).search("tuition") == {"/a", "/b"}


def test_a_new_address_for_an_edited_page_does_not_hide_the_edit(crawled):
    crawler = crawled({"/": links("/fees?id=1"), "/fees?id=1": FEES})
    crawler.website.pages |= {"/": links("/fees?id=1", "/fees"), "/fees?id=1": RAISED, "/fees": RAISED}
    crawler.crawl()
    assert ("1,300" in crawler.text("/fees"), "1,200" in checked_text(crawler, "/fees")) == (True, True)


def test_a_sign_in_page_with_a_menu_is_not_stored_for_the_page_that_is_diverted_to_it(crawled):
    menu = "".join(f'<a href="https://example.edu/{n}">{n}</a>' for n in range(6))
    form = html(f'<h1>Sign in</h1><input type="password">{menu}', "Sign in")
    crawler = crawled({"/": links("/staff"), "/staff": redirect("/sso", 302), "/sso": form})
    assert (crawler.current(), str(crawler.state("/staff").error)) == ({"/"}, "a sign-in page stands in its place")
