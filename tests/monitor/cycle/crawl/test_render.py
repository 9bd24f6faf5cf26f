"""Pages drawn by JavaScript."""

import os
import re
import shutil
from contextlib import suppress

import psutil
import pytest

from monitor.cycle.crawl import render
from monitor.cycle.crawl.sites import STOPPED
from monitor.findings.snapshot import snapshot_of
from tests.support.crawling import answer, asked, redirect
from tests.support.site import html

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


def script(code):
    return answer(200, code, Content_Type="text/javascript")


def drawn_by(code):
    """A page that runs the code, which may `show` a text."""
    return html(f'<h1>Fees</h1><p id="fee"></p><script>show = text => fee.textContent = text; {code}</script>', "Fees")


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


def test_shadow_trees_are_kept_as_templates(crawled):
    drawn = """outer = host.attachShadow({mode: 'closed'}); outer.innerHTML = '<p>Fee £75</p><div></div>';
        outer.lastChild.attachShadow({mode: 'open'}).innerHTML = '<p>Due in May</p>'"""
    declared = '<div><template shadowrootmode="closed"><p>Room 4</p></template></div>'
    crawler = crawled({"/": html(f'<div id="host"></div>{declared}<input><script>{drawn}</script>')}, "render = true")
    with snapshot_of(crawler.monitor) as snapshot:
        stored = snapshot.page(crawler.url("/")).document.body.decode()
    trees = re.findall(r'<template shadowrootmode="(\w+)"[^>]*>(?:<p>(.*?)</p>)?', stored)
    assert trees == [("closed", "Fee £75"), ("open", "Due in May"), ("closed", "Room 4")]


def test_a_script_that_closes_itself_in_xhtml_leaves_the_text_after_it(crawled):
    body = '<p/><script src="/a.js"/><p>Books</p>'
    page = f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title>Fees</title></head><body>{body}</body></html>'
    pages = {
        "/": answer(200, page, Content_Type="application/xhtml+xml"),
        "/a.js": script("document.querySelector('p').textContent = 'Tuition'"),
    }
    assert crawled(pages, "render = true").text("/").split() == ["Fees", "Tuition", "Books"]


def test_a_scripts_headers_are_sent_but_not_after_a_redirect_to_another_host(serve, crawled):
    other = serve({"/data": "Tuition"})
    code = """document.cookie = 'seen=1';
        fetch('/api', {headers: {'X-Api-Key': 'k', Accept: 'application/json'}}).then(r => r.text()).then(show)"""
    pages = {"/": drawn_by(code), "/api": redirect(other.at("data"), 302)}
    crawler = crawled(pages, f'render = true\nscript_hosts = "{other.url}"\nrobots = false')
    sent = dict(crawler.website.requests)["/api"]
    assert [sent[name] for name in ("X-Api-Key", "Accept", "Cookie")] == ["k", "application/json", "seen=1"]
    assert (sent["User-Agent"].startswith("Samepage/"), "Tuition" in crawler.text("/")) == (True, True)
    assert dict(other.requests)["/data"]["X-Api-Key"] is None


def test_data_that_is_newly_refused_is_no_edit_and_data_that_always_was_hides_none(crawled):
    code = "fetch('/me'); fetch('/api').then(async r => show(r.ok ? await r.text() : 'Ask us'))"
    crawler = crawled({"/": drawn_by(code), "/me": answer(401), "/api": "$1,200"}, "render = true")
    crawler.website.pages["/api"] = answer(403)
    assert (crawler.crawl().changed, "/api, and the server answers 403" in str(crawler.state("/").error)) == (0, True)
    crawler.website.pages["/api"] = "$1,300"
    assert (crawler.crawl().changed, "1,300" in crawler.text("/")) == (1, True)


def test_scripts_run_in_the_sandbox_without_roots_rights_or_our_secrets(crawled, monkeypatch):
    monkeypatch.setenv("SAMEPAGE_TEST_SECRET", "hush")
    seen = []

    def look_at_chromium(request):
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if "--remote-debugging-pipe" in (command := " ".join(process.cmdline())):
                    has_secret = process.uids().real != os.getuid() and "SAMEPAGE_TEST_SECRET" in process.environ()
                    seen.append((0 in process.uids(), "--no-sandbox" in command, has_secret))
        request.reply(200, "")

    crawled({"/": drawn_by("fetch('/look')"), "/look": look_at_chromium}, "render = true")
    assert set(seen) == {(False, False, False)}


def test_no_page_is_drawn_where_the_sandbox_does_not_start(crawled, monkeypatch):
    monkeypatch.setattr(
        render, "_OPTIONS", (*render._OPTIONS, "--disable-namespace-sandbox", "--disable-setuid-sandbox")
    )
    crawler = crawled({"/": html("<p>Fees</p>")}, "render = true")
    assert ("sandbox cannot start" in str(crawler.first.error), crawler.current()) == (True, set())


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_is_told_when_only_it_can_start_chromium(crawled, monkeypatch, tmp_path):
    (tmp_path / "chromium").symlink_to(shutil.which("chromium"))
    tmp_path.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert "as the user nobody" in str(crawled({"/": html("<p>Fees</p>")}, "render = true").first.error)


def test_a_stop_ends_a_drawing(crawler_of):
    crawler = crawler_of({}, 'render = true\ntimeout = "1h"')
    crawler.website.pages["/"] = drawn_by("fetch('/stop').then(() => { for (;;); })")
    crawler.website.pages["/stop"] = lambda request: (request.reply(200), crawler.monitor.stopping.set())
    assert crawler.crawl().error == STOPPED
