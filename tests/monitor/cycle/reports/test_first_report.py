"""When each kind of finding is mailed, and the summaries of a first crawl and of an upgrade."""

import lzma
from datetime import timedelta
from pathlib import Path

import pytest

from constraints.kinds import Kind
from monitor.store.index import count_repeated_facts
from monitor.store.reported import ReportTopic, report_times
from tests.migrations import story
from tests.support.installation import Installation, site_table
from tests.support.mailbox import text_of
from tests.support.reports import COMPUTING, MAIN, OWNER, WEBMASTER, finding, html_of
from tests.support.site import html

RELEASED = Path(story.__file__).with_name("format-0001.db.xz")


def of_kind(kind, name, **fields):
    return finding(f"{COMPUTING}{name}", key=name, kind=kind, summary=name, **fields)


@pytest.fixture
def settled(office):
    office.grace = timedelta(minutes=30)
    office.read_for_the_first_time("main", "computing")
    office.mail(discovered=True)
    return office


@pytest.fixture
def upgraded(settled):
    """The sites were summed up by a version that had no audit."""
    with settled.monitor.store.write() as db:
        db.execute(report_times.delete().where(report_times.c.topic == ReportTopic.AUDIT))
    return settled


@pytest.mark.parametrize(
    ("kind", "memo", "minutes"),
    [(Kind.BROKEN, {"prompt": True}, 30), (Kind.LAGGING, {}, 0), (Kind.BROKEN, {}, None), (Kind.EXPIRED, {}, None)],
)
def test_each_kind_is_mailed_promptly_or_in_the_digest(settled, kind, memo, minutes):
    settled.find(of_kind(kind, "Fault", memo=memo))
    assert settled.due_in() == timedelta(minutes=minutes or 0)
    settled.wait(f"{minutes or 0}m")
    assert settled.subjects() == ({} if minutes is None else {WEBMASTER: "Fault", OWNER: "Fault"})
    settled.wait("7d")
    assert settled.subjects()[OWNER] == f"Weekly digest: {'Fault' if minutes is None else '1 finding is still open'}"
    settled.clear("Fault")
    assert len(settled.subjects()) == (0 if minutes is None else 2)


def test_the_first_report_leads_with_the_most_harmful_and_leaves_out_no_kind(office):
    office.read_for_the_first_time("main", "computing")
    suspects = [of_kind(Kind.SUSPECT, f"Fee{number:02}", weight=0.8 + number / 100) for number in range(12)]
    office.find(*suspects, of_kind(Kind.BROKEN, "Dead", weight=0.9), of_kind(Kind.EXPIRED, "Gone", weight=0.9))
    (message,) = office.mail(discovered=True).values()
    assert message["Subject"].endswith("found 14 things to correct")
    for form in (text_of(message), html_of(message).partition("<body")[2]):
        order = ("To correct today", "12 suspects", "Fee11", "Fee10", "Gone", "Dead", "more findings", "now watching")
        assert sorted(order, key=form.index) == list(order)


def test_an_upgrade_sends_one_mail_whatever_its_first_cycle_finds(upgraded):
    upgraded.wait("7d")
    upgraded.find(finding(kind=Kind.VIOLATION))
    assert (upgraded.subjects(), upgraded.due_in()) == ({}, timedelta(hours=1))
    upgraded.find(of_kind(Kind.LAGGING, "Lag"), of_kind(Kind.BROKEN, "Dead", memo={"prompt": True}))
    upgraded.find(of_kind(Kind.SUSPECT, "Fee"))
    text = text_of(upgraded.mail(discovered=True)[WEBMASTER])
    assert [text.count(said) for said in ("== The fee changed", "* Lag", "* Dead", "* Fee", "upgraded")] == [1] * 5
    upgraded.wait("2h")
    assert upgraded.subjects(discovered=True) == {}


def test_the_summary_of_an_upgrade_spreads_over_the_sites(upgraded):
    upgraded.find(*(of_kind(Kind.SUSPECT, f"Fee{number:02}", weight=0.9) for number in range(12)))
    upgraded.find(finding(f"{MAIN}rent", key="Rent", kind=Kind.SUSPECT, summary="Rent", weight=0.5))
    text = text_of(upgraded.mail(discovered=True)[WEBMASTER])
    assert (text.count("* Fee"), text.count("* Rent")) == (9, 1)


def test_a_database_of_the_released_format_gets_one_summary_of_its_first_audit(tmp_path):
    (tmp_path / "samepage.db").write_bytes(lzma.decompress(RELEASED.read_bytes()))
    installation = Installation(tmp_path, story.CONFIG)
    site = story.pages("15 May 2027", "020 7946 0999", 90)
    site["/parking"] = site["/visit"].replace("£4.50", "£4.00")
    with installation.monitor as monitor:
        for _ in range(2):
            story.publish(installation, site)
        (report,) = [path.read_text("utf-8") for path in monitor.store.beside("reports").glob("*")]
    assert "has been upgraded" in report and "£4.00" in report


def test_an_upgrade_that_finds_nothing_sends_nothing_and_holds_nothing_back(upgraded):
    assert upgraded.subjects(discovered=True) == {}
    upgraded.find(of_kind(Kind.LAGGING, "Lag"))
    assert len(upgraded.subjects()) == 2


def test_a_long_first_audit_holds_back_a_drift_for_an_hour_at_most(upgraded):
    upgraded.find(finding(MAIN + "faq"), of_kind(Kind.SUSPECT, "Fee"))
    assert upgraded.subjects() == {}
    upgraded.wait("1h")
    assert upgraded.subjects() == {WEBMASTER: "The fee changed"}
    assert upgraded.subjects(discovered=True) == {WEBMASTER: "Samepage’s new checks found 1 thing to correct"}


def test_a_fact_is_a_value_that_two_pages_give_under_one_label(install, serve):
    texts = (
        "<p>Application fee: £60<p>Locker hire: £75<p>Write to ask@example.edu<p>Parking: £3<p>Parking: £3",
        "<p>Application fee: £60<p>Gym membership: £75<p>Questions go to ask@example.edu",
    )
    installation = install(site_table(serve({f"/{number}": html(text) for number, text in enumerate(texts)})))
    installation.check()
    with installation.monitor.store.read() as db:
        assert count_repeated_facts(db) == 2
