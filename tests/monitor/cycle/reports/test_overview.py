from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from constraints.kinds import Kind
from monitor.cycle.reports.queue import next_week
from monitor.operations import actions
from monitor.store.records import save_changes, save_records
from segmentation.record import Record
from tests.support.mailbox import text_of
from tests.support.reports import COMPUTING, MAIN, OWNER, WEBMASTER, finding, html_of

APPLY = COMPUTING + "apply"


@pytest.fixture
def settled(office):
    """Summed up on a Tuesday."""
    office.read_for_the_first_time("main", "computing")
    office.mail(discovered=True)
    return office


def test_a_first_crawl_sends_one_summary_and_only_to_those_who_get_everything(office):
    office.read_for_the_first_time("main", "computing")
    office.find(finding(APPLY, kind=Kind.SUSPECT, summary="Two fees"))
    assert office.subjects() == {}
    mail = office.mail(discovered=True)
    assert mail.keys() == {WEBMASTER}
    assert mail[WEBMASTER]["Subject"] == "Samepage is now watching 2 sites, and found 1 thing to correct"
    assert "Two fees" in text_of(mail[WEBMASTER])
    assert office.subjects(discovered=True) == {}


def test_the_findings_of_a_first_crawl_come_with_its_summary(office):
    office.grace = timedelta(minutes=30)
    office.read_for_the_first_time("computing")
    office.find(finding(APPLY, kind=Kind.VIOLATION))
    assert office.subjects() == {}
    mail = office.mail(discovered=True)
    assert "now watching computing" in text_of(mail[WEBMASTER]) and "The fee changed" in text_of(mail[WEBMASTER])
    assert "now watching" not in text_of(mail[OWNER])
    office.wait("2h")
    assert office.subjects(discovered=True) == {}


def test_a_summary_goes_out_even_if_discovery_never_ends(office):
    office.read_for_the_first_time("main")
    office.find(finding(kind=Kind.VIOLATION))
    assert office.due_in() == timedelta(hours=1)
    office.wait("1h")
    assert office.subjects() == {WEBMASTER: "The fee changed"}


def test_an_edit_made_during_discovery_keeps_its_grace(office):
    office.grace = timedelta(minutes=30)
    office.read_for_the_first_time("main")
    office.find(finding())
    assert office.subjects(discovered=True) == {WEBMASTER: "Samepage is now watching main"}


def test_a_new_site_does_not_hold_up_the_findings_of_the_others(office):
    office.read_for_the_first_time("computing")
    office.find(finding(kind=Kind.VIOLATION))
    assert office.subjects() == {WEBMASTER: "The fee changed"}


def test_sites_that_start_together_share_a_summary_but_no_finding_waits_for_the_slower(office):
    office.read_for_the_first_time("main", still_crawling=["computing"])
    office.find(finding(kind=Kind.VIOLATION))
    assert office.subjects(discovered=True) == {WEBMASTER: "The fee changed"}
    discovery_began = office.monitor.now()
    office.wait("1m")
    office.read_for_the_first_time("computing")
    assert office.subjects(discovered_at=discovery_began) == {}
    assert office.subjects(discovered=True) == {WEBMASTER: "Samepage is now watching 2 sites"}


@pytest.mark.parametrize(("old", "new"), [('"computing"', '"cs"'), (COMPUTING, "https://computing.example.edu/")])
def test_a_site_that_is_renamed_or_moves_is_not_summed_up_again(settled, old, new):
    settled.installation.configure(settled.installation.path.read_text().replace(old, new))
    settled.read_for_the_first_time(*(site.name for site in settled.monitor.config.sites))
    assert settled.subjects(discovered=True) == {}


def test_the_owner_of_a_renamed_site_is_still_reminded_of_its_findings(settled):
    settled.find(finding(APPLY))
    settled.mail()
    settled.installation.configure(settled.installation.path.read_text().replace('"computing"', '"cs"'))
    settled.clear("another")
    settled.wait("7d")
    assert settled.subjects()[OWNER] == "Weekly digest: 1 finding is still open"


def test_a_digest_with_nothing_to_say_is_not_sent(settled):
    settled.wait("7d")
    assert settled.subjects() == {}
    assert settled.due_in() > timedelta(days=5)


def test_the_digest_lists_what_is_open_by_owner_and_age_once_a_week(settled):
    settled.find(finding(MAIN + "a", key="a", summary="Older"))
    settled.wait("1d")
    settled.find(finding(MAIN + "b", key="b", summary="Newer", weight=1), finding(APPLY, key="c", summary="Theirs"))
    settled.mail()
    settled.installation.time += settled.due_in()
    assert settled.monitor.now() == datetime(2027, 1, 11, 8, tzinfo=UTC)
    mail = settled.mail()
    text = text_of(mail[WEBMASTER])
    assert mail[WEBMASTER]["Subject"] == "Weekly digest: 3 findings are still open"
    assert text.index("Older") < text.index("Newer") < text.index(f"For {OWNER}") < text.index("Theirs")
    assert "6 days ago" in text
    assert mail[OWNER]["Subject"] == "Weekly digest: 1 finding is still open"
    settled.wait("6d")
    assert settled.subjects() == {}


def test_the_digest_leaves_out_what_is_snoozed_or_in_its_grace(settled):
    actions.snooze(settled.monitor, settled.find(finding(key="a")), timedelta(days=30))
    settled.wait("7d")
    settled.grace = timedelta(minutes=30)
    settled.find(finding(APPLY, key="b"))
    assert settled.subjects() == {}


def test_a_finding_that_opens_as_the_digest_falls_due_is_told_once(settled):
    settled.wait("7d")
    settled.find(finding())
    assert "still open" not in text_of(settled.mail()[WEBMASTER])


def test_the_digest_says_once_what_owners_dismissed(settled):
    settled.wait("1d")
    actions.dismiss(settled.monitor, settled.find(finding(APPLY)), who=OWNER)
    settled.wait("6d")
    mail = settled.mail()
    assert mail.keys() == {WEBMASTER} and f"dismissed by {OWNER}" in text_of(mail[WEBMASTER])
    settled.wait("7d")
    assert settled.subjects() == {}


def test_a_suspect_is_shown_to_each_person_once(office):
    office.read_for_the_first_time("computing")
    office.find(finding(APPLY, kind=Kind.SUSPECT, summary="Two fees"))
    office.mail(discovered=True)
    office.wait("7d")
    assert office.subjects() == {OWNER: "Weekly digest: Two fees"}
    office.wait("7d")
    assert office.subjects() == {}


def test_a_weekly_report_keeps_its_hour_when_the_clocks_change():
    zone = ZoneInfo("Europe/London")
    assert next_week(datetime(2027, 3, 22, 8, tzinfo=UTC), zone) == datetime(2027, 3, 29, 8, tzinfo=zone)


def course(price):
    return Record("Statistics", f"Statistics {price}", MAIN + "courses/statistics", price)


def change(office, **pairs):
    with office.monitor.store.write() as db:
        now = office.monitor.now()
        save_records(db, "courses", now, [(key, 0, MAIN, new or old) for key, (old, new) in pairs.items()])
        save_changes(db, "courses", now, pairs, news=True)


def catalog(changes):
    return f'[[catalog]]\nname = "courses"\nurl = "{MAIN}courses/"\nchanges = "{changes}"'


def test_the_changes_of_a_catalog_are_a_table(open_office):
    office = open_office(tables=catalog("each"))
    change(office, a=(course("£400"), course("£450")), b=(None, course("£90")), c=(course("£70"), None))
    (message,) = office.mail().values()  # and none for the owner of another site
    assert message["Subject"] == "Records in “courses”: 1 added, 1 removed, 1 changed"
    assert "Price: £400 → £450" in text_of(message)
    assert "£400</del>" in html_of(message) and "Removed" in html_of(message)


@pytest.mark.parametrize(("changes", "hours"), [("each", 0), ("daily", 15), ("weekly", 143)])
def test_later_changes_wait_as_long_as_the_config_says(open_office, changes, hours):
    office = open_office(tables=catalog(changes))
    change(office, a=(course("£400"), course("£450")))
    office.mail()
    change(office, a=(course("£450"), course("£460")))
    change(office, a=(course("£460"), course("£470")))
    assert office.due_in() == timedelta(hours=hours)
    if hours:
        assert office.subjects() == {}
    office.wait(f"{hours}h")
    assert "£450 → £470" in text_of(office.mail()[WEBMASTER])


def test_changes_that_are_never_mailed_leave_nothing_due(open_office):
    office = open_office(tables=catalog("never"))
    change(office, a=(None, course("£90")))
    assert (office.subjects(), office.due_in()) == ({}, None)
