"""Pages drawn by JavaScript."""

import os
import shutil

import pytest

from tests.support.crawling import answer, asked
from tests.support.site import html

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


def script(code):
    return answer(200, code, Content_Type="text/javascript")


def test_scripts_come_from_allowed_hosts_only_and_a_missing_part_is_no_edit(serve, crawled):
    library, tracker = serve({"/lib.js": script("show = t => root.innerHTML = t")}), serve()
    late = "setTimeout(async () => show(await (await fetch('/api')).text()), 1500);"
    stray = (
        f"fetch('/logout'); fetch('/post', {{method: 'POST'}}); new WebSocket('{tracker.url.replace('http', 'ws')}')"
    )
    tags = "".join(f'<script src="{url}"></script>' for url in (library.at("lib.js"), tracker.at("t.js"), "/app.js"))
    home = html(f'<div id="root"></div><img src="{tracker.url}"><iframe src="{tracker.url}"></iframe>{tags}')
    pages = {"/": home, "/app.js": script(late + stray), "/api": "<p>学費 is $1,200</p><a href='/plain'>More</a>"}
    crawler = crawled({**pages, "/plain": html("<p>Plain</p>")}, f'render = true\nscript_hosts = "{library.url}"')
    assert ("学費 is $1,200" in crawler.text("/"), crawler.current()) == (True, {"/", "/plain"})
    assert (tracker.requests, {"/logout", "/post"} & set(asked(crawler.website))) == ([], set())
    crawler.website.pages["/api"] = answer(500)
    assert (crawler.crawl().changed, "/api" in str(crawler.state("/").error)) == (0, True)


def test_a_script_that_never_ends_fails_its_page_alone(crawled):
    pages = {"/app/busy": html("<script>for (;;);</script>"), "/plain": html("<p>Plain</p><script>for (;;);</script>")}
    crawler = crawled(pages, 'render = "/app/*"\ntimeout = "1s"')
    assert ("did not finish" in str(crawler.state("/app/busy").error), crawler.current()) == (True, {"/", "/plain"})


@pytest.mark.skipif(os.geteuid() != 0, reason="needs a sandbox that cannot start, as root's cannot")
def test_no_page_is_drawn_for_a_user_whose_sandbox_does_not_start(crawled, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    crawler = crawled({"/": html("<p>Fees</p>")}, "render = true")
    assert ("sandbox cannot start" in str(crawler.first.error), crawler.current()) == (True, set())
