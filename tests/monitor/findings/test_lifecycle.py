import os
from dataclasses import replace
from datetime import timedelta

import pytest

from constraints.findings import Finding, Quote
from constraints.kinds import Kind, State
from monitor.cycle.retention import prune_daily
from monitor.findings.lifecycle import plan, record, record_plan
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.operations import actions
from monitor.store.findings import clear_news, get_finding, history
from pages.message import say, say_count

OLD = Quote("https://example.edu/faq", "The fee is $10.", ((11, 14),), select="#fee")
NEW = Quote("https://example.edu/fees", "Fee: $12", ((5, 8),), select="td")
DRIFT = Finding(Kind.DRIFT, "fee", say("The fee changed"), say("Same words"), (OLD,), (NEW,))
OUTAGE = Finding(Kind.UNCHECKED, "outage", say("Down"), say("No answer"), (Quote("https://example.edu/", ""),))


@pytest.fixture
def samepage(install):
    return install('[[site]]\nurl = "example.edu"')


def found(samepage, *findings, cleared=(), closed=()):
    monitor = samepage.monitor
    with monitor.store.write() as db:
        record(Snapshot(db, monitor.config, monitor.now()), Outcome(list(findings), set(cleared), set(closed)))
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
    summary = say_count("{count} page", "{count} pages", 2)
    (stored,) = found(samepage, replace(DRIFT, stale=(OLD, third), summary=summary))
    assert (stored.finding.stale, str(stored.finding.summary)) == ((third,), "1 page")


@pytest.mark.parametrize(("amount", "returns"), [("$10.00", False), ("€10", True)])
def test_a_dismissed_fact_is_known_by_its_value_and_not_its_spelling(samepage, amount, returns):
    actions.dismiss(samepage.monitor, found(samepage, DRIFT)[0].id)
    edited = replace(OLD, text=f"The fee is {amount}.", marks=((11, 11 + len(amount)),))
    assert bool(found(samepage, replace(DRIFT, stale=(edited,)))) == returns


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


def test_a_finding_with_a_stale_page_outside_all_sites_outlasts_its_site(samepage):
    found(samepage, replace(DRIFT, stale=(OLD, replace(OLD, url="https://partner.example/"))))
    samepage.configure('[[site]]\nurl = "example.org"')
    assert len(found(samepage)) == 1


def test_a_resolved_finding_is_kept_as_long_as_the_config_says(samepage):
    found(samepage, DRIFT)
    found(samepage, cleared=[DRIFT.key])
    kept = []
    for pause in ("0s", "179d", "2d"):
        samepage.wait(pause)
        prune_daily(samepage.monitor)
        kept.append(len(samepage.findings(states=[State.RESOLVED])))
    assert kept == [1, 1, 0]


def test_a_user_who_has_no_name_can_handle_a_finding(samepage, monkeypatch):
    for variable in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(os, "getuid", lambda: 987654)
    (stored,) = found(samepage, DRIFT)
    assert samepage.run("ack", stored.id).exit_code == 0
    with samepage.monitor.store.read() as db:
        assert history(db, stored.id)[-1].who == "user 987654"


def test_a_place_that_is_called_stale_leaves_the_possible_ones_and_alone_stays_stale(samepage):
    maybe, other = (replace(OLD, url=f"https://example.edu/{name}", probability=0.3) for name in ("maybe", "other"))
    summary = say_count("{count} page", "{count} pages", 1)
    first = replace(DRIFT, summary=summary, possible=(maybe, other))
    called = actions.mark_stale(samepage.monitor, found(samepage, first)[0].id, maybe.url).finding
    assert (called.stale, called.possible) == ((OLD, replace(maybe, probability=1)), (other,))
    assert str(called.summary) == "2 pages"
    (again,) = found(samepage, replace(first, stale=(other,), possible=(OLD, maybe)))
    assert (again.finding.stale_urls, again.finding.possible) == ({other.url, maybe.url}, (OLD,))


def test_a_weaker_kind_is_reported_in_the_same_check_in_which_the_stronger_one_ends(samepage):
    found(samepage, replace(DRIFT, kind=Kind.VIOLATION, key="rule"))
    assert [stored.finding.kind for stored in found(samepage, DRIFT, cleared=["rule"])] == [Kind.DRIFT]


THIRD = replace(OLD, url="https://example.edu/apply")
GROWN = replace(DRIFT, stale=(OLD, THIRD))


def story_of(samepage, stored):
    with samepage.monitor.store.read() as db:
        return get_finding(db, stored.id), " ".join(event.what for event in history(db, stored.id))


def planned(samepage, *findings):
    with snapshot_of(samepage.monitor) as snapshot:
        return plan(snapshot, Outcome(list(findings)))


def saved(samepage, made, unstable=()):
    monitor = samepage.monitor
    with monitor.store.write() as db:
        return record_plan(Snapshot(db, monitor.config, monitor.now()), made, unstable)


def test_a_plan_changes_nothing_until_it_is_saved_with_its_unstable_findings(samepage):
    made = planned(samepage, DRIFT, OUTAGE)
    assert [(step.key, step.what) for step in made.steps] == [("fee", "opened"), ("outage", "opened")]
    assert samepage.findings() == []
    assert saved(samepage, made, unstable={"fee"})
    assert {each.finding.key: each.unstable for each in samepage.findings()} == {"fee": True, "outage": False}


@pytest.mark.parametrize("key", ["fee", "another on its pages"])
@pytest.mark.parametrize("action", [actions.dismiss, actions.acknowledge])
def test_a_plan_is_dropped_if_a_person_has_since_handled_a_finding_that_it_rests_on(samepage, action, key):
    (stored,) = found(samepage, DRIFT)
    made = planned(samepage, replace(GROWN, key=key))
    action(samepage.monitor, stored.id)
    before = samepage.findings(states=list(State))
    assert not saved(samepage, made)
    assert samepage.findings(states=list(State)) == before


def test_a_plan_is_saved_although_a_finding_on_other_pages_was_handled(samepage):
    (outage,) = found(samepage, OUTAGE)
    made = planned(samepage, DRIFT)
    actions.dismiss(samepage.monitor, outage.id)
    assert saved(samepage, made) and [each.finding for each in samepage.findings()] == [DRIFT]


def test_saving_a_plan_closes_the_findings_of_a_site_that_has_left_the_config(samepage):
    (stored,) = found(samepage, DRIFT)
    samepage.configure('[[site]]\nurl = "example.org"')
    assert saved(samepage, planned(samepage))
    assert story_of(samepage, stored)[1] == "opened closed"


def test_each_change_to_a_finding_is_stored_and_only_some_are_events(samepage):
    (stored,) = found(samepage, DRIFT)
    reworded = replace(DRIFT, stale=(replace(OLD, text="Our fee is $10."),))
    for later in (DRIFT, reworded, GROWN, DRIFT, replace(DRIFT, current=(replace(NEW, text="Fee: $14"),))):
        samepage.wait("1h")
        assert [each.finding for each in found(samepage, later)] == [later]
    now, story = story_of(samepage, stored)
    assert (story, now.opened_at, now.news_at) == ("opened grew shrank changed", stored.opened_at, stored.news_at)


@pytest.mark.parametrize(("ending", "event"), [("cleared", "resolved"), ("closed", "closed")])
def test_only_a_corrected_finding_ends_as_news_and_any_returns_as_new(samepage, ending, event):
    (stored,) = found(samepage, DRIFT)
    actions.snooze(samepage.monitor, stored.id, timedelta(days=9))
    samepage.wait("1h")
    for _ in range(2):
        assert found(samepage, **{ending: [DRIFT.key]}) == []
    ended, story = story_of(samepage, stored)
    assert (story, ended.closed_at) == (f"opened snoozed {event}", samepage.time)
    assert ended.news_at == (samepage.time if ending == "cleared" else None)
    samepage.wait("1h")
    assert found(samepage, DRIFT) == [replace(stored, opened_at=samepage.time, news_at=samepage.time)]


@pytest.mark.parametrize(
    ("pauses", "unstable"),
    [
        ([("1h", "1h")], False),
        ([("1h", "1h"), ("23h", "1d")], True),
        ([("1h", "1h"), ("1d", "1d")], False),
        ([("1h", "1h"), ("1h", "1h"), ("1h", "1d")], True),
        ([("1h", "1h"), ("1h", "1h"), ("1h", "25h")], False),
    ],
)
def test_a_finding_is_unstable_from_its_second_return_in_two_days_until_it_stays_away(samepage, pauses, unstable):
    found(samepage, DRIFT)
    for held, away in pauses:
        samepage.wait(held)
        found(samepage, cleared=[DRIFT.key])
        samepage.wait(away)
        (stored,) = found(samepage, DRIFT)
    assert stored.unstable is unstable


@pytest.mark.parametrize("by_a_person", [False, True])
def test_an_acknowledged_finding_that_gains_a_page_is_open_and_news_again(samepage, by_a_person):
    (stored,) = found(samepage, replace(DRIFT, possible=(THIRD,)))
    actions.acknowledge(samepage.monitor, stored.id)
    with samepage.monitor.store.write() as db:
        clear_news(db, [stored.id])
    samepage.wait("1h")
    if by_a_person:
        actions.mark_stale(samepage.monitor, stored.id, THIRD.url)
    else:
        found(samepage, GROWN)
    grown, story = story_of(samepage, stored)
    assert (grown.state, grown.news_at, grown.unstable) == (State.OPEN, samepage.time, False)
    assert story.endswith("grew")


def test_a_dismissed_drift_stays_dismissed_when_it_is_cleared_and_comes_back(samepage):
    actions.dismiss(samepage.monitor, found(samepage, DRIFT)[0].id)
    found(samepage, cleared=[DRIFT.key])
    assert found(samepage, replace(DRIFT, possible=(THIRD,))) == []


def test_a_possible_place_that_is_called_right_is_set_aside_in_every_later_check(samepage):
    doubted = replace(DRIFT, possible=(THIRD,))
    actions.mark_right(samepage.monitor, found(samepage, doubted)[0].id, THIRD.url)
    assert [each.finding for each in found(samepage, doubted)] == [replace(DRIFT, right=(THIRD,))]
