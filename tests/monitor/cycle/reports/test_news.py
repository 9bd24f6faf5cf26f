from datetime import timedelta

import pytest

from constraints.findings import Quote
from constraints.kinds import Kind
from monitor.operations import actions
from monitor.store.findings import Happening, add_event
from monitor.store.pages import pages
from monitor.store.repairs import add_written
from pages.message import say
from tests.support.installation import email_table
from tests.support.mailbox import text_of
from tests.support.reports import COMPUTING, MAIN, OWNER, WEBMASTER, finding, html_of

FAQ, NEWS, APPLY = MAIN + "faq", MAIN + "news", COMPUTING + "apply"
OPENED, RESOLVED = {WEBMASTER: "The fee changed"}, {WEBMASTER: "Resolved (was: The fee changed)"}


@pytest.fixture
def patient(office):
    office.grace = timedelta(minutes=30)
    return office


def test_a_finding_is_mailed_when_it_opens_and_when_it_resolves(office):
    office.find(finding())
    assert office.subjects() == OPENED
    assert office.subjects() == {}
    office.clear()
    assert office.subjects() == RESOLVED
    assert office.subjects() == {}


def test_editing_or_correcting_one_stale_page_is_no_news(office):
    office.find(finding(FAQ, NEWS))
    office.mail()
    office.find(finding(FAQ, NEWS, text="Our fee is £50, payable online."))
    office.find(finding(FAQ))
    assert office.subjects() == {}


def test_a_finding_is_mailed_again_when_it_gains_a_page(office):
    office.find(finding(FAQ))
    office.mail()
    office.find(finding(FAQ, NEWS))
    assert "now found on more pages" in text_of(office.mail()[WEBMASTER])


@pytest.mark.parametrize(
    ("other", "unstable", "told"), [(NEWS, (), {WEBMASTER, OWNER}), (APPLY, (), {WEBMASTER}), (NEWS, {"fee"}, set())]
)
def test_a_corrected_page_that_goes_stale_again_is_news_to_those_whom_it_concerns(office, other, unstable, told):
    office.find(finding(FAQ, NEWS, APPLY), unstable=unstable)
    office.mail()
    office.find(finding(FAQ, other))
    assert office.subjects() == {}
    office.find(finding(FAQ, NEWS, APPLY))
    assert office.mail().keys() == told


def test_a_page_that_was_corrected_as_another_went_stale_is_news_when_it_goes_stale_again(office):
    office.find(finding(FAQ, APPLY))
    office.mail()
    office.find(finding(FAQ, NEWS))
    office.mail()
    office.find(finding(FAQ, NEWS, APPLY))
    assert office.mail().keys() == {WEBMASTER, OWNER}


def test_a_finding_is_mailed_again_when_it_returns(office):
    office.find(finding())
    office.mail()
    office.clear()
    office.mail()
    office.find(finding())
    assert "came back" in text_of(office.mail()[WEBMASTER])


def test_a_snoozed_finding_is_silent_until_it_wakes(office):
    number = office.find(finding(FAQ))
    office.mail()
    actions.snooze(office.monitor, number, timedelta(days=1))
    office.find(finding(FAQ))
    assert office.subjects() == {}
    office.wait("1d")
    assert office.subjects() == {WEBMASTER: "Reminder: The fee changed"}


def test_a_snoozed_finding_that_gains_a_page_stays_snoozed(office):
    actions.snooze(office.monitor, office.find(finding(FAQ)), timedelta(days=1))
    office.find(finding(FAQ, NEWS))
    assert office.subjects() == {}


def test_a_page_that_moved_twice_is_still_known_when_another_goes_stale(office):
    office.find(finding(APPLY))
    office.mail()
    with office.monitor.store.write() as db:
        db.execute(
            pages.insert(), [{"url": APPLY, "same_as": APPLY + "2"}, {"url": APPLY + "2", "same_as": APPLY + "3"}]
        )
    office.find(finding(APPLY + "3"))
    assert office.subjects() == {}
    office.find(finding(APPLY + "3", FAQ))
    assert office.mail().keys() == {WEBMASTER}


def test_a_finding_that_keeps_gaining_pages_is_held_only_for_its_first_grace(patient):
    patient.find(finding(FAQ))
    patient.wait("20m")
    patient.find(finding(FAQ, NEWS))
    assert patient.due_in() == timedelta(minutes=10)


def test_a_new_finding_is_held_for_the_grace_and_looked_at_again(patient):
    patient.find(finding())
    assert (patient.subjects(), patient.held(), patient.due_in()) == ({}, [], timedelta(minutes=30))
    patient.wait("30m")
    assert patient.held() == ["fee"]
    assert patient.subjects() == OPENED
    assert (patient.held(), patient.due_in()) == ([], None)


def test_findings_that_open_moments_apart_are_one_mail(patient):
    for key, pause in (("a", "1m"), ("b", "14m"), ("c", "15m")):
        patient.find(finding(MAIN + key, key=key))
        patient.wait(pause)
    assert (patient.subjects(), patient.due_in()) == ({}, timedelta(minutes=1))
    patient.wait("1m")
    assert patient.subjects() == {WEBMASTER: "The fee changed (and 1 more)"}


def test_a_finding_whose_grace_ends_during_a_cycle_waits_for_its_own_look(patient):
    patient.find(finding())
    patient.wait("29m")
    looked_at = patient.monitor.now()
    patient.wait("2m")
    assert patient.subjects(looked_at=looked_at) == {}
    assert patient.held() == ["fee"]


@pytest.mark.parametrize("ending", ["resolved", "dismissed", "acknowledged"])
def test_a_finding_that_is_dealt_with_inside_the_grace_is_never_mailed(patient, ending):
    number = patient.find(finding())
    patient.wait("10m")
    if ending == "resolved":
        patient.clear()
    else:
        (actions.dismiss if ending == "dismissed" else actions.acknowledge)(patient.monitor, number)
    patient.wait("1h")
    assert patient.subjects() == {}
    assert patient.due_in() is None


def test_a_page_that_is_gained_and_corrected_inside_the_grace_is_no_news(patient):
    patient.find(finding(FAQ))
    patient.wait("30m")
    patient.mail()
    patient.find(finding(FAQ, NEWS))
    patient.find(finding(FAQ))
    patient.wait("30m")
    assert patient.subjects() == {}


def test_a_finding_that_is_no_longer_watched_ends_in_silence_and_is_news_if_it_returns(office):
    office.find(finding())
    office.mail()
    office.close()
    assert office.subjects() == {}
    office.find(finding())
    assert office.subjects() == OPENED


def test_an_unstable_finding_is_marked_and_mailed_once_until_it_stays_resolved(office):
    office.find(finding(), unstable={"fee"})
    assert "Unstable" in text_of(office.mail()[WEBMASTER])
    for _ in range(3):
        office.clear()
        assert office.subjects() == {}
        office.wait("6h")
        office.find(finding())
        assert office.subjects() == {}
    office.clear()
    office.wait("1d")
    assert office.subjects() == RESOLVED


def test_a_finding_that_returns_after_days_is_no_longer_unstable(office):
    office.find(finding(), unstable={"fee"})
    office.clear()
    office.wait("2d")
    office.find(finding())
    assert "Unstable" not in text_of(office.mail()[WEBMASTER])


def test_a_finding_that_comes_and_goes_faster_than_the_grace_is_still_mailed_once(patient):
    mails = []
    for _ in range(8):
        patient.find(finding(), unstable={"fee"})
        mails += patient.subjects().values()
        patient.wait("5m")
        patient.clear()
        mails += patient.subjects().values()
        patient.wait("5m")
    assert mails == ["The fee changed"]


def test_a_suspect_is_not_mailed_until_it_turns_into_a_drift(office):
    office.find(finding(kind=Kind.SUSPECT))
    assert office.subjects() == {}
    office.find(finding())
    assert office.subjects() == OPENED


def test_what_cannot_be_checked_is_mailed_once(office):
    office.find(finding(FAQ, kind=Kind.UNCHECKED))
    text = text_of(office.mail()[WEBMASTER])
    assert "Not checked: example.edu/faq" in text and "It may now be this, on Fees" in text
    office.find(finding(FAQ, NEWS, kind=Kind.UNCHECKED))
    assert office.subjects() == {}
    office.clear()
    assert office.subjects() == {}


def test_findings_with_one_cause_are_one_entry(office):
    sale = say("A sale")
    office.find(*(finding(f"{MAIN}{n}", key=str(n), kind=Kind.MISMATCH, cause=sale) for n in range(4)))
    message = office.mail()[WEBMASTER]
    assert message["Subject"] == "A sale"
    assert "4 findings with one cause" in text_of(message)


def test_all_the_news_of_a_cycle_is_one_mail_with_the_most_important_first(office):
    office.find(finding(key="old", summary="Mended"))
    office.mail()
    office.clear("old")
    office.find(finding(FAQ), finding(NEWS, key="rule", kind=Kind.VIOLATION, summary="A rule is broken"))
    message = office.mail()[WEBMASTER]
    text = text_of(message)
    assert message["Subject"] == "A rule is broken (and 1 more)"
    assert text.index("A rule is broken") < text.index("The fee changed") < text.index("Mended")


def test_an_owner_hears_only_of_what_is_stale_on_their_site(office):
    office.find(finding(FAQ))
    assert office.mail().keys() == {WEBMASTER}
    office.find(finding(FAQ, APPLY))
    text = text_of(office.mail()[OWNER])
    assert APPLY in text and FAQ not in text
    office.find(finding(FAQ, APPLY, NEWS))
    assert office.mail().keys() == {WEBMASTER}
    office.clear()
    assert office.mail().keys() == {WEBMASTER, OWNER}


def test_nobody_hears_of_the_resolution_of_what_they_were_not_told(office):
    office.find(finding(FAQ))
    office.mail()
    office.find(finding(FAQ, APPLY))
    office.clear()
    assert office.subjects() == RESOLVED


def test_with_only_owners_to_tell_they_hear_of_a_page_outside_all_sites(open_office, mailbox):
    owners_only = email_table(mailbox).replace(f'to = "{WEBMASTER}"', f'[defaults]\nowners = "{OWNER}"')
    office = open_office(email=owners_only)
    office.find(finding("https://partner.example/"))
    assert office.mail().keys() == {OWNER}


def test_someone_who_is_named_twice_gets_one_mail(open_office, mailbox):
    office = open_office(email=email_table(mailbox).replace(WEBMASTER, "Computing <CS@example.edu>"))
    office.find(finding(FAQ, APPLY))
    (message,) = office.mail().values()
    assert FAQ in text_of(message) and APPLY in text_of(message)


def repair(office, number, who=None):
    edit = Quote(FAQ, "The fee is £60.", ((11, 14),), was="The fee is £50.", was_marks=((11, 14),))
    with office.monitor.store.write() as db:
        now = office.monitor.now()
        add_written(db, finding=number, url=FAQ, name="faq.html", before="", after="", at=now, edits=(edit,))
        add_event(db, number, now, Happening.REPAIRED, who)


@pytest.mark.parametrize(("who", "subjects"), [(None, {WEBMASTER: "Repaired (was: The fee changed)"}), ("admin", {})])
def test_a_repair_that_nobody_asked_for_is_told_even_inside_the_grace(patient, who, subjects):
    repair(patient, patient.find(finding()), who)
    patient.clear()
    assert patient.subjects() == subjects


def test_a_repair_that_leaves_a_page_stale_says_so(office):
    repair(office, office.find(finding(FAQ, APPLY)))
    office.find(finding(APPLY))
    mail = office.mail()
    assert (mail[WEBMASTER]["Subject"], mail[OWNER]["Subject"]) == (
        "Partly repaired: The fee changed",
        "The fee changed",
    )
    for form in (text_of(mail[WEBMASTER]), html_of(mail[WEBMASTER])):
        assert form.index("Repaired on") < form.index(FAQ) < form.index("Still old on") < form.index(APPLY)


def test_a_repair_that_the_site_does_not_show_yet_says_so_and_is_followed_by_its_resolution(office):
    repair(office, office.find(finding()))
    assert "may need publishing" in text_of(office.mail()[WEBMASTER])
    office.clear()
    assert office.subjects() == RESOLVED


def test_a_page_that_the_config_hands_to_an_owner_does_not_make_other_news_a_new_page(office):
    number = office.find(finding(MAIN + "faq", COMPUTING + "apply"))
    office.mail()
    config = office.installation.path.read_text()
    office.installation.configure(config.replace('name = "main"', f'name = "main"\nowners = "{OWNER}"'))
    actions.snooze(office.monitor, number, timedelta(days=1))
    office.wait("1d")
    assert office.subjects()[OWNER] == "Reminder: The fee changed"


def test_findings_that_open_in_two_bursts_wait_only_for_their_own(patient):
    for key, pause in (("first", "10m"), ("second", "6m"), ("third", "14m")):
        patient.find(finding(MAIN + key, key=key))
        patient.wait(pause)
    assert patient.held() == ["first"]
    patient.wait("15m")
    assert patient.held() == ["first"]
    patient.wait("1m")
    assert sorted(patient.held()) == ["first", "second", "third"]
