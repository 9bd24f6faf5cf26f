import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from monitor.cycle.reports.links import finding_link
from tests.support.installation import email_table, site_table
from tests.support.reports import COMPUTING, OWNER, SITES, Office, finding
from tests.support.review import Visitor, web_table
from tests.support.university import university

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("These tests need Chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def office(install, mailbox):
    """Two sites that are never crawled: the test says what was found."""
    return Office(install(f'timezone = "UTC"\n{email_table(mailbox)}{web_table()}{SITES}'), mailbox)


@pytest.fixture
def stranger(office):
    return Visitor(office.monitor)


@pytest.fixture
def admin(office):
    return Visitor(office.monitor).sign_in()


@pytest.fixture
def mailed(office):
    """The link that an owner was mailed for a finding on their site."""
    return finding_link(office.monitor, office.find(finding(COMPUTING + "apply")), OWNER)


@pytest.fixture
def website(serve):
    return serve(university())


@pytest.fixture
def crawled(install, website):
    installation = install(web_table() + site_table(website))
    installation.check()
    return installation


@pytest.fixture
def reviewer(crawled):
    return Visitor(crawled.monitor).sign_in()
