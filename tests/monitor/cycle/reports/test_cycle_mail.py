import tomllib
from urllib.parse import urlsplit

import pytest

from monitor.demo import build_site, edit, serve_site
from monitor.operations import actions
from monitor.operations.oneoff import render_scan
from monitor.operations.status import status
from tests.support.installation import email_table, site_table
from tests.support.mailbox import text_of
from tests.support.pages import page
from tests.support.reports import html_of
from tests.support.site import html
from tests.support.university import deadline_constraint, university

FEE = "The application fee is £60, paid online when you apply."
CALL = "For general enquiries, call the switchboard on {}."


@pytest.fixture
def website(serve):
    pages = {f"/{name}": f"<p>About the {name}.</p>" for name in ("library", "harbour", "gardens", "chapel", "museum")}
    pages |= {"/fees": f"<h1>Fees</h1><p>{FEE}</p>", "/faq": f"<h1>Questions</h1><p>{FEE}</p>"}
    phones = {path: "020 7946 0110" if path == "/library" else "020 7946 0100" for path in pages}
    return serve({path: html(f"{body}<footer>{CALL.format(phones[path])}</footer>") for path, body in pages.items()})


@pytest.fixture
def watched(install, website, mailbox):
    installation = install(email_table(mailbox) + site_table(website))
    installation.check()
    return installation


def test_a_site_is_summed_up_once_and_then_each_drift_is_mailed_as_it_opens_and_resolves(watched, website, mailbox):
    (summary,) = mailbox.take()
    assert "8 pages read" in text_of(summary)
    for form in (text_of(summary), html_of(summary)):
        assert (
            form.index("To correct today")
            < form.index("0110")
            < form.index("in more than one place")
            < form.index("£60")
        )
    website.edit("/fees", "£60", "£75")
    watched.check()
    watched.check()
    website.edit("/faq", "£60", "£75")
    watched.check()
    opened, resolved = mailbox.take()
    assert resolved["Subject"] == f"Resolved (was: {opened['Subject']})" and website.at("/faq") in text_of(opened)


def test_the_summary_counts_pages_as_status_does_and_a_dead_link_is_no_failure(install, serve, mailbox):
    website = serve({"/a": html('<a href="/dead">Dead</a>'), "/broken": lambda request: request.reply(403)})
    installation = install(email_table(mailbox) + site_table(website))
    installation.check()
    (site,) = status(installation.monitor).sites
    assert site.failed == 1 and f"{site.pages} pages read, 1 failed" in text_of(mailbox.take()[0])


def move(website, old, new):
    website.pages[new] = website.pages[old]
    website.pages[old] = lambda request: request.reply(301, headers={"Location": new})


@pytest.mark.parametrize("handle", [actions.acknowledge, actions.dismiss])
@pytest.mark.parametrize("constrained", [False, True])
def test_a_stale_page_that_only_moves_is_no_news(install, serve, mailbox, handle, constrained):
    website = serve(university())
    constraint = deadline_constraint(website, "/admissions", "/faq", "/computing") * constrained
    installation = install(email_table(mailbox) + site_table(website) + constraint)
    installation.check()
    website.edit("/admissions", "1 May", "15 May")
    (stored,) = installation.check()
    handle(installation.monitor, stored.id)
    mailbox.take()
    for quote in stored.finding.stale:
        path = urlsplit(quote.url).path
        move(website, path, f"/new{path}")
    assert [each.state for each in installation.check()] == ["acknowledged"] * (handle is actions.acknowledge)
    assert mailbox.take() == []


def test_a_digest_offers_only_the_proposals_that_are_new(watched, website, mailbox):
    mailbox.take()
    for path in ("/chapel", "/museum"):
        website.edit(path, "<footer>", "<p>Guided tours cost £12 and must be booked a week ahead.</p><footer>")
    watched.wait("1d")
    watched.check()
    watched.wait("6d")
    watched.check()
    watched.wait("7d")
    watched.check()
    (digest,) = mailbox.take()
    assert "£12" in text_of(digest) and "£60" not in text_of(digest)


def test_a_scan_is_one_file_with_suspects_and_with_proposals_ready_to_paste(watched):
    report = page(render_scan(watched.monitor))
    assert "020 7946 0110" in report.text and FEE in report.text
    assert not report.select("script, link, img, [src]")
    assert all(tomllib.loads(code.text)["constraint"] for code in report.select("code")) and report.select("code")


def test_an_automatic_repair_is_one_mail_that_says_what_was_done(install, mailbox, tmp_path, cleanup):
    root = tmp_path / "public_html"
    build_site(root)
    url = cleanup.enter_context(serve_site(root))
    installation = install(f"""{email_table(mailbox)}
[discovery]
enabled = false
[[site]]
url = "{url}"
root = "{root}"
requests_per_second = inf
[[constraint]]
name = "Phone"
kind = "equal"
compare = "phone"
source = "{url}contact.html"
repair = "auto"
places = [
  {{ url = "{url}contact.html", select = "#admissions-phone" }},
  {{ url = "{url}japanese/apply.html", select = "#phone" }},
]
""")
    installation.check()
    mailbox.take()
    edit(root / "contact.html", "0142", "0143")
    installation.check()
    (message,) = mailbox.take()
    assert message["Subject"].startswith("Repaired (was: ")
    assert "«+44 20 7946 0143»" in text_of(message) and "checked the pages again" in text_of(message)
