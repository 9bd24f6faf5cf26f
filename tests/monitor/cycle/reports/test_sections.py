"""Each owner hears of the pages that the config gives them, and of no others."""

import pytest

from constraints.kinds import Kind
from monitor.cycle.reports.recipients import recipient_at
from monitor.store.outbox import Channel
from tests.support.mailbox import text_of
from tests.support.reports import COMPUTING, MAIN, OWNER, WEBMASTER, finding, html_of

LABS, MASTERS = "labs@example.edu", "masters@example.edu"
LAB, MSC, HOME = COMPUTING + "labs/msc-room", COMPUTING + "msc-data", COMPUTING + "home"
SECTIONS = f"""
[[site.section]]
paths = "/labs"
owners = "{LABS}"

[[site.section]]
paths = ["*msc-*", "/fees"]
owners = ["{MASTERS}"]
"""
EACH_THEIR_OWN = {WEBMASTER: {LAB, MSC, HOME}, LABS: {LAB}, MASTERS: {MSC}, OWNER: {HOME}}


@pytest.fixture
def office(open_office):
    return open_office(tables=SECTIONS)


def pages_in(mail):
    texts = {to: text_of(message) + html_of(message) for to, message in mail.items()}
    return {to: {url for url in (LAB, MSC, HOME) if url in text} for to, text in texts.items()}


def test_the_first_section_that_matches_a_page_gives_its_owners(office):
    office.find(finding(LAB, MSC, HOME))
    mail = office.mail()
    assert pages_in(mail) == EACH_THEIR_OWN
    assert "Others look after 2 more pages." in text_of(mail[LABS])


def test_a_section_covers_nothing_on_another_site(office):
    office.find(finding(MAIN + "labs/a", "https://example.org/labs/a"))
    assert office.mail().keys() == {WEBMASTER}


def test_an_owner_hears_of_a_finding_once_it_reaches_their_section(office):
    office.find(finding(HOME))
    assert office.mail().keys() == {WEBMASTER, OWNER}
    office.find(finding(HOME, LAB))
    assert office.mail().keys() == {WEBMASTER, LABS}


def test_a_resolution_names_no_page_of_another_owner(office):
    office.find(finding(LAB, MSC))
    office.mail()
    office.find(finding(MSC))
    office.clear()
    assert pages_in(office.mail()) == {WEBMASTER: {MSC}, LABS: set(), MASTERS: {MSC}}


@pytest.mark.parametrize("kind", [Kind.DRIFT, Kind.SUSPECT])
def test_each_owners_digest_has_their_pages_alone(office, kind):
    office.read_for_the_first_time("main", "computing")
    office.mail(discovered=True)
    office.find(*(finding(url, key=url, kind=kind) for url in (LAB, MSC, HOME)))
    office.mail()
    office.wait("7d")
    mail = office.mail()
    assert pages_in(mail) == EACH_THEIR_OWN
    assert (f"For {LABS}" in text_of(mail[WEBMASTER])) is (kind is Kind.DRIFT)


def test_one_mailbox_in_several_roles_gets_one_mail_about_all_its_pages(open_office):
    office = open_office(tables=SECTIONS.replace(LABS, "CS@example.edu").replace(MASTERS, WEBMASTER))
    office.find(finding(LAB, MSC, HOME))
    assert pages_in(office.mail()) == {WEBMASTER: {LAB, MSC, HOME}, OWNER: {LAB, HOME}}


def test_without_to_a_page_outside_all_sites_goes_to_the_owners_of_whole_sites(open_office, mailbox):
    office = open_office(top=f'[defaults]\nowners = "{OWNER}"', tables=SECTIONS)
    office.installation.configure(office.installation.path.read_text().replace(f'to = "{WEBMASTER}"', ""))
    office.find(finding("https://example.org/labs/a"))
    assert office.mail().keys() == {OWNER}


def test_the_holder_of_a_link_is_known_with_their_pages(office):
    owner = recipient_at(office.monitor.config, Channel.MAIL, LABS.upper())
    assert owner.pages_among(dict.fromkeys((LAB, MSC, HOME), "computing")) == {LAB} and not owner.oversees
