import pytest

from tests.support.installation import email_table
from tests.support.reports import SITES, Office


@pytest.fixture
def open_office(install, mailbox):
    def make(top="", tables="", email=None):
        email = email_table(mailbox) if email is None else email
        return Office(install(f'timezone = "UTC"\n{top}\n{email}\n{SITES}\n{tables}'), mailbox)

    return make


@pytest.fixture
def office(open_office):
    return open_office()
