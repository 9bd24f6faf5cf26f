from html import escape

import pytest

from monitor.cycle.catalogs import track
from monitor.store.records import save_changes, save_records
from segmentation.record import Record
from tests.support.installation import site_table
from tests.support.reports import MAIN, finding
from tests.support.review import Visitor, web_table
from tests.support.site import html

MARKUP = """"'><blink onclick=x>{{ 7*7 }} {name} %s</blink>"""


def assert_stays_text(visitor):
    assert visitor.status == 200, visitor.address
    assert not visitor.page.select("blink, [onclick]"), visitor.address
    assert "<blink" in visitor.text, visitor.address
    assert "{{ 7*7 }} {name} %s" in visitor.text, visitor.address


def test_what_crawled_pages_say_stays_text_everywhere(install, serve):
    def page(own):
        return html(f"<p>The application deadline is 1 May 2027. {escape(MARKUP)}</p><p>{own}</p>", escape(MARKUP))

    website = serve({"/a": page("Send a transcript."), "/b": page("Ask the registry for help.")})
    installation = install(web_table() + site_table(website))
    installation.check()
    admin = Visitor(installation.monitor).sign_in()
    assert_stays_text(admin.open("/proposals"))
    assert_stays_text(admin.open("/search", query_string={"q": MARKUP}))
    website.edit("/a", "1 May", "15 May")
    (stored,) = installation.check()
    for address in ("/", "/findings", f"/findings/{stored.id}", f"/page?url={website.at('a')}"):
        assert_stays_text(admin.open(address))
    assert_stays_text(admin.open(f"/findings/{stored.id}").press("Acknowledge"))
    assert not admin.follow("See the repair").page.select(".diff p, .diff title")
    assert "<p>The application deadline is 15 May 2027." in admin.text


def test_summaries_names_and_notes_stay_text(office):
    admin = Visitor(office.monitor).sign_in(MARKUP)
    office.find(finding(summary=MARKUP))
    assert_stays_text(admin.open("/findings/1").press("Acknowledge"))
    assert_stays_text(admin.open("/search", query_string={"q": MARKUP}).press("Forbid this text"))
    assert_stays_text(admin.press("Remove this constraint"))


@pytest.mark.parametrize("url", ["javascript:alert(1)", " JavaScript://https://x/", "data:text/html,x", "//x.example"])
def test_only_web_addresses_become_links(office, admin, url):
    office.find(finding(url))
    record = Record(MARKUP, MARKUP, url, MARKUP, 1, {MARKUP: MARKUP})
    with office.monitor.store.write() as db:
        track(db, office.monitor.config, MARKUP, MAIN + "list")
        save_records(db, MARKUP, office.monitor.now(), [("key", 0, url, record)])
        save_changes(db, MARKUP, office.monitor.now(), {"key": (None, record)}, news=False)
    assert_stays_text(admin.open("/catalogs"))
    assert_stays_text(admin.follow(MARKUP))
    assert_stays_text(admin.open("/catalogs/records/1"))
    for address in ("/findings/1", "/findings/1/repair", "/catalogs/records/1"):
        links = [link["href"] for link in admin.open(address).page.select("main a")]
        assert links
        assert all(link.startswith((MAIN, "/findings", "/page?", "/catalogs")) for link in links), links
