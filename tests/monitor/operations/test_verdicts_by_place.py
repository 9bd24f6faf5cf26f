"""What people say of single places, on a site that is really crawled and mailed about."""

import re

import pytest

import samepage
from constraints.kinds import Kind, State
from monitor.cycle.reports.links import finding_link
from monitor.store.verdicts import load_verdicts
from tests.support.installation import email_table, site_table
from tests.support.mailbox import text_of
from tests.support.reports import WEBMASTER, html_of
from tests.support.review import Visitor, web_table
from tests.support.site import html
from tests.support.university import university

HOUSING = "housing@example.edu"
POST = '<article><h1>Open</h1><p>Posted on <time datetime="2025-10-01">1 October 2025</time></p><p>{}</p></article>'


def paths(quotes):
    return sorted("/" + quote.url.split("/", 3)[3] for quote in quotes)


@pytest.fixture
def site(serve):
    return serve(
        university()
        | {
            "/housing": html("<h1>Housing</h1><p>Rooms: the closing date is 1 May 2027.</p>", "Housing"),
            "/news": html(POST.format("The application deadline is 1 May 2027."), "News"),
        }
    )


@pytest.fixture
def watched(install, site, mailbox):
    section = f'[[site.section]]\npaths = "/housing"\nowners = "{HOUSING}"'
    installation = install(email_table(mailbox) + web_table() + site_table(site, extra=section))
    installation.check()
    mailbox.take()
    return installation


@pytest.fixture
def drift(watched, site):
    site.edit("/admissions", "1 May", "15 May")
    (stored,) = watched.check()
    return stored


def test_a_possible_place_is_shown_everywhere_and_causes_no_mail_of_its_own(watched, drift, mailbox):
    (message,) = mailbox.take()
    assert message["To"] == WEBMASTER
    for form in (text_of(message), html_of(message)):
        assert form.index("Still old on") < form.index("1 page was passed over") < form.index("Also check")
        assert "the closing date" in form.partition("Also check")[2]
    (listed,) = watched.json("findings")["findings"]
    assert [len(listed[side]) for side in ("stale", "current", "possible", "past", "right")] == [2, 1, 1, 1, 0]
    assert "closing date" in listed["possible"][0]["label"]
    assert re.search(r"Also check:\n.*/housing\n", watched.run("findings").stdout)
    page = Visitor(watched.monitor).sign_in().open(f"/findings/{drift.id}")
    assert (page.texts("#possible cite"), page.texts("#past cite")) == (["Housing"], ["News"])


def test_a_page_called_right_stays_so_and_the_others_resolve_the_finding(watched, site, drift, mailbox):
    mailbox.take()
    assert watched.run("mark-right", drift.id, site.at("/faq")).stdout.endswith("is open, with 1 stale place.\n")
    site.edit("/faq", "more help", "any help")
    (stored,) = watched.check()
    assert (paths(stored.finding.stale), paths(stored.finding.right)) == (["/computing"], ["/faq"])
    assert ("1 page still shows" in str(stored.finding.summary), mailbox.take()) == (True, [])
    site.edit("/computing", "1 May", "15 May")
    watched.check()
    assert watched.findings(kinds=[Kind.DRIFT]) == []
    assert [message["Subject"][:8] for message in mailbox.take()] == ["Resolved"]


def test_a_finding_whose_last_stale_page_is_archived_is_not_called_resolved(watched, site, drift, mailbox):
    mailbox.take()
    samepage.mark_right(watched.monitor, drift.id, site.at("/faq"))
    watched.configure(watched.path.read_text().replace("[[site.section]]", 'archive = "/computing"\n[[site.section]]'))
    watched.check()
    assert (watched.findings(kinds=[Kind.DRIFT]), mailbox.take()) == ([], [])


def test_this_one_too_tells_the_page_s_owner_and_keeps_the_finding_open(watched, site, drift, mailbox):
    mailbox.take()
    Visitor(watched.monitor).open(finding_link(watched.monitor, drift.id, WEBMASTER)).press("This one too")
    for path in ("/faq", "/computing"):
        site.edit(path, "1 May", "15 May")
    (stored,) = watched.check()
    assert (stored.id, paths(stored.finding.stale)) == (drift.id, ["/housing"])
    assert [message["To"] for message in mailbox.take()] == [HOUSING]


def test_a_verdict_informs_the_next_edit(watched, site, drift):
    samepage.mark_stale(watched.monitor, drift.id, site.at("/housing"))
    for path in ("/faq", "/computing", "/housing"):
        site.edit(path, "1 May", "15 May")
    assert watched.check() == []
    watched.wait("8d")
    site.edit("/admissions", "15 May", "29 May")
    (stored,) = watched.check()
    assert paths(stored.finding.stale) == ["/computing", "/faq", "/housing"]


def test_a_place_with_the_current_label_teaches_nothing_and_a_verdict_can_be_taken_back(watched, site, drift):
    for path in ("/faq", "/computing"):
        stored = samepage.mark_right(watched.monitor, drift.id, site.at(path))
    with watched.monitor.store.read() as db:
        assert (stored.state, load_verdicts(db)) == (State.DISMISSED, {})
    for path in ("/faq", "/news"):
        samepage.mark_stale(watched.monitor, drift.id, site.at(path))
    (stored,) = watched.check()
    assert (paths(stored.finding.stale), paths(stored.finding.right)) == (["/faq", "/news"], ["/computing"])


def test_a_suspect_of_possible_places_becomes_a_drift_when_one_is_called_stale(watched, site, mailbox):
    for path in ("/admissions", "/faq", "/computing"):
        site.edit(path, "1 May", "15 May")
    (suspect,) = watched.check()
    assert (suspect.finding.kind, mailbox.take()) == (Kind.SUSPECT, [])
    assert "only possible places" in watched.run("fix", suspect.id).stderr
    listed = Visitor(watched.monitor).sign_in().open("/findings")
    assert listed.texts(".excerpt mark") == ["1 May 2027"]
    samepage.mark_stale(watched.monitor, suspect.id, site.at("/housing"))
    (stored,) = watched.check()
    assert (stored.id, stored.finding.kind) == (suspect.id, Kind.DRIFT)
    messages = mailbox.take()
    assert {message["To"] for message in messages} == {WEBMASTER, HOUSING}
    assert messages[0]["Subject"].endswith("1 page still shows the old one")


def test_one_of_two_like_places_is_judged_or_repaired_alone(watched, site):
    site.edit("/faq", "</body>", "<h2>Late entry</h2><p>The application deadline is 1 May 2027.</p></body>")
    watched.check()
    site.edit("/admissions", "1 May", "15 May")
    (stored,) = watched.check()
    first, second = (quote for quote in stored.finding.stale if quote.url == site.at("/faq"))
    (patch,) = watched.json("fix", stored.id, "--place", samepage.place_id(second))["patches"]
    assert patch["diff"].count("15 May") == 1
    samepage.mark_right(watched.monitor, stored.id, second.url, place=second)
    site.edit("/faq", "more help", "any help")
    (stored,) = watched.check()
    assert (first in stored.finding.stale, [quote.select for quote in stored.finding.right]) == (True, [second.select])
    with pytest.raises(samepage.SamepageError, match="no such stale or possible place"):
        samepage.mark_right(watched.monitor, stored.id, second.url, place=second)
