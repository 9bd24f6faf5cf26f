import pytest

import samepage
from monitor.cycle.audit import links
from monitor.cycle.repair.apply import apply_repair
from monitor.operations.actions import dismiss
from tests.support.installation import site_table
from tests.support.site import html

AID = html("<h1>Financial aid</h1><p>Bursaries and scholarships are available to undergraduates.</p>", "Aid")
PAGES = {
    "/aid.html": AID,
    "/apply.html": html('<h1>Apply</h1><h2 id="deadlines">Deadlines</h2><p>Apply early.</p>'),
    "/fees.html": html('<p>See <a href="aid.html">financial aid</a> and <a href="apply.html#deadlines">when</a>.</p>'),
    "/law.html": html('<p>Law students may get <a href="/aid.html">help</a>.</p>'),
}


@pytest.fixture
def website(serve):
    return serve(PAGES)


@pytest.fixture
def installation(website, install):
    installation = install(site_table(website))
    assert installation.check() == []
    return installation


def write(folder, pages):
    for path, text in pages.items():
        (file := folder / path.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    return folder


def targets(stored):
    return sorted(quote.target for each in stored for quote in each.finding.stale)


def test_a_deleted_page_is_one_prompt_finding_until_it_returns(website, installation):
    del website.pages["/aid.html"]
    (stored,) = installation.check()
    assert (stored.finding.kind, stored.finding.memo) == ("broken", {"prompt": True})
    assert str(stored.finding.summary) == "2 pages link to /aid.html, where there is no page"
    assert [quote.label for quote in stored.finding.stale] == ["financial aid", "help"]
    assert [quote.text for quote in stored.finding.stale] == [
        "financial aid aid.html",  # it stands among other links
        "Law students may get help. /aid.html",
    ]
    installation.wait("2d")
    assert installation.check() == [stored]
    website.pages["/aid.html"] = AID
    assert installation.check() == []


def test_the_finding_shrinks_and_resolves_as_the_links_go(website, installation):
    del website.pages["/aid.html"]
    installation.check()
    website.edit("/law.html", "/aid.html", "/fees.html")
    (stored,) = installation.check()
    assert str(stored.finding.summary).startswith("1 page links")
    website.edit("/fees.html", "aid.html", "law.html")
    assert installation.check() == []


def test_what_the_first_crawl_finds_is_not_prompt_and_a_link_added_later_is(website, install):
    website.edit("/law.html", "/aid.html", "/lost.html")
    installation = install(site_table(website))
    assert [each.finding.memo for each in installation.check()] == [{}]
    website.edit("/law.html", "</p>", ' or <a href="/typo.html">more</a>.</p>')
    memos = {each.finding.stale[0].target: each.finding.memo for each in installation.check()}
    assert memos == {"/lost.html": {}, "/typo.html": {"prompt": True}}


def test_switching_it_on_later_finds_old_faults_without_alarm_and_off_closes_them(website, install):
    off = site_table(website) + "[audit]\nbroken = false"
    installation = install(off)
    installation.check()
    del website.pages["/aid.html"]
    assert installation.check() == []
    installation.configure(site_table(website))
    assert [each.finding.memo for each in installation.check()] == [{}]
    installation.configure(off)
    assert installation.check() == []


def test_one_odd_404_is_no_finding(website, installation):
    answers = iter([(404, "Not found")])
    website.pages["/aid.html"] = lambda request: request.reply(*next(answers, (200, AID)))
    assert installation.check() == []


@pytest.mark.parametrize(
    "reply",
    [(403,), (200, "text", {"Content-Type": "text/plain"}), (302, "", {"Location": "/law.html"})],
    ids=["forbidden", "no page", "redirect"],
)
def test_an_address_that_a_visitor_may_still_open_is_not_dead(website, installation, reply):
    website.pages["/aid.html"] = lambda request: request.reply(*reply)
    assert installation.check() == []


def test_a_redirect_to_a_dead_page_and_a_soft_404_are_dead(website, install):
    website.pages["/aid.html"] = lambda request: request.reply(301, "", {"Location": "/gone.html"})
    website.pages["/apply.html"] = html("<h1>Page not found</h1>", "404 Not Found")
    found = install(site_table(website)).check()
    assert {each.finding.summary.values["target"] for each in found} == {"/aid.html", "/apply.html"}


def test_a_host_outside_the_sites_is_not_asked(website, serve, install):
    other = serve()
    website.edit("/law.html", "/aid.html", other.at("/lost"))
    assert (install(site_table(website)).check(), other.requests) == ([], [])


def test_a_link_to_another_registered_site_is_checked(website, serve, install):
    other = serve({"/about": html("<p>About us</p>")})
    website.edit("/law.html", "/aid.html", other.at("/lost"))
    assert targets(install(site_table(website) + site_table(other, "other")).check()) == [other.at("/lost")]


def test_fix_writes_the_address_of_a_moved_page_and_the_new_name_of_an_anchor(website, install, tmp_path):
    root = write(tmp_path / "root", PAGES)
    installation = install(site_table(website, extra=f'root = "{root}"'))
    installation.check()
    website.pages["/money/aid.html"] = website.pages.pop("/aid.html")
    website.edit("/apply.html", 'id="deadlines"', 'id="dates"')
    for stored in installation.check():
        assert stored.finding.memo == {"prompt": True}
        apply_repair(installation.monitor, stored.id, "me")
    fees = PAGES["/fees.html"].replace('"aid.html', '"money/aid.html').replace("#deadlines", "#dates")
    assert (root / "fees.html").read_text() == fees
    assert '"/money/aid.html"' in (root / "law.html").read_text()


def test_an_anchor_that_returns_resolves_its_finding(website, installation):
    website.edit("/apply.html", ' id="deadlines"', "")
    assert targets(installation.check()) == ["apply.html#deadlines"]
    website.edit("/apply.html", "<h2>", '<a name="deadlines"></a><h2>')
    assert installation.check() == []


def test_an_edit_reads_no_page_that_only_links_to_the_edited_one(website, installation, monkeypatch):
    read, broken_on = [], links._Links.broken_on
    monkeypatch.setattr(links._Links, "broken_on", lambda self, state: read.append(state.url) or broken_on(self, state))
    website.edit("/apply.html", "<p>", '<p id="advice"><a href="#advice">Do</a> ')
    installation.check()
    assert read == [website.at("/apply.html")]


def test_a_page_that_breaks_the_audit_does_not_stop_the_others(website, install, monkeypatch):
    broken_on = links._Links.broken_on
    monkeypatch.setattr(links._Links, "broken_on", lambda self, s: 1 / 0 if "law" in s.url else broken_on(self, s))
    del website.pages["/aid.html"]
    assert targets(install(site_table(website)).check()) == ["aid.html"]


def test_a_dismissed_link_stays_dismissed(website, installation):
    del website.pages["/aid.html"]
    dismiss(installation.monitor, installation.check()[0].id, False, None)
    website.edit("/law.html", "Law students", "Students of law")
    assert installation.check() == []


def test_a_scan_of_a_folder_follows_links_as_a_static_server_would(tmp_path):
    good = ["/news/", "/news", "/aid", "/aid.html?x=1", "/form.php", "/a.zip", "#top", "#/route", "/news/#%C3%A9"]
    anchors = "".join(f'<p><a href="{href}">More</a></p>' for href in (*good, "/lost/", "/news/#lost", "#nowhere"))
    scripted = '<a href="#menu" role="button">Menu</a><a href="#tab">Tab</a><div data-tab="tab"></div>'
    pages = {"index.html": html(anchors + scripted), "news/index.html": html('<p id="é">News</p>'), "form.php": ""}
    found = samepage.scan(write(tmp_path, pages | {"aid.html": AID})).findings
    assert targets(found) == ["#nowhere", "/lost/", "/news/#lost"]


def test_a_build_for_a_folder_of_its_host_has_no_dead_links(tmp_path):
    index = html('<a href="/project/aid.html">Aid</a> <a href="/project/apply.html">Apply</a>')
    pages = {"index.html": index, "aid.html": AID, "apply.html": PAGES["/apply.html"]}
    assert samepage.scan(write(tmp_path, pages)).findings == []


def test_diff_reports_only_the_links_that_the_new_build_broke(tmp_path):
    law = html('<p><a href="/lost.html">Lost</a> <a href="/aid/">Aid</a></p>')
    old = write(tmp_path / "old", {"law.html": law, "aid/index.html": AID})
    new = write(tmp_path / "new", {"law.html": law.replace("<p>", "<p>See "), "money/index.html": AID})
    (stored,) = samepage.diff(old, new).findings
    assert [(quote.target, quote.instead) for quote in stored.finding.stale] == [("/aid/", ("/money/index.html",))]
