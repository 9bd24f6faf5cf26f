from dataclasses import replace

import pytest

from constraints.findings import Finding, Kind, Quote, State
from constraints.message import say
from monitor import actions
from monitor.check.outcome import Outcome
from monitor.lifecycle import record
from monitor.snapshot import Snapshot
from monitor.store.findings import clear_news

OLD = Quote("https://example.edu/faq", "The fee is $10.", ((11, 14),), select="#fee")
NEW = Quote("https://example.edu/fees", "Fee: $12", ((5, 8),), select="td")
DRIFT = Finding(Kind.DRIFT, "fee", say("The fee changed"), say("Same words"), (OLD,), (NEW,))
OUTAGE = Finding(Kind.UNCHECKED, "outage", say("Down"), say("No answer"), (Quote("https://example.edu/", ""),))


@pytest.fixture
def samepage(install):
    return install('[[site]]\nurl = "example.edu"')


def found(samepage, *findings, cleared=()):
    monitor = samepage.monitor
    with monitor.store.write() as db:
        record(Snapshot(db, monitor.config, monitor.now()), Outcome(list(findings), set(cleared)))
    return samepage.findings()


def test_a_suspect_that_turns_out_to_be_drift_is_news(samepage):
    (suspect,) = found(samepage, replace(DRIFT, kind=Kind.SUSPECT))
    with samepage.monitor.store.write() as db:
        clear_news(db, [suspect.id])
    (drift,) = found(samepage, DRIFT)
    assert (drift.id, drift.news_at) == (suspect.id, samepage.time)


def test_a_dismissed_outage_says_nothing_about_the_next(samepage):
    actions.dismiss(samepage.monitor, found(samepage, OUTAGE)[0].id)
    assert found(samepage, OUTAGE) == []
    found(samepage, cleared=[OUTAGE.key])
    assert [stored.state for stored in found(samepage, OUTAGE)] == [State.OPEN]


def test_a_dismissed_finding_returns_with_only_its_new_places(samepage):
    actions.dismiss(samepage.monitor, found(samepage, DRIFT)[0].id)
    third = replace(OLD, url="https://example.edu/apply")
    assert [stored.finding.stale for stored in found(samepage, replace(DRIFT, stale=(OLD, third)))] == [(third,)]


def test_always_holds_in_both_directions_and_for_those_places_only(samepage):
    actions.dismiss(samepage.monitor, found(samepage, DRIFT)[0].id, always=True)
    later = replace(OLD, text="The fee is $99.", select=".redesigned")
    assert found(samepage, replace(DRIFT, key="back", stale=(NEW,), current=(later,))) == []
    phone = Quote(OLD.url, "Call 555 0101", ((5, 13),), select="#phone")
    assert len(found(samepage, replace(DRIFT, key="phone", stale=(phone,)))) == 1


def test_a_stronger_kind_takes_the_place_of_a_weaker_one_without_a_mail(samepage):
    (drift,) = found(samepage, DRIFT)
    assert [s.finding.kind for s in found(samepage, replace(DRIFT, kind=Kind.VIOLATION, key="rule"))] == ["violation"]
    assert [(s.id, s.news_at) for s in samepage.findings(states=[State.RESOLVED])] == [(drift.id, None)]


def test_a_finding_closes_when_its_site_leaves_the_config_but_not_when_that_is_renamed(samepage):
    found(samepage, DRIFT)
    samepage.configure('[[site]]\nname = "renamed"\nurl = "example.edu"')
    assert len(found(samepage)) == 1
    samepage.configure('[[site]]\nurl = "example.org"')
    assert found(samepage) == []
