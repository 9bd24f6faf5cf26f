import pytest

from monitor.store.sites import update_site
from tests.support.reports import SITES
from tests.support.review import Visitor, web_table


@pytest.fixture
def scraper(install, monkeypatch):
    monkeypatch.setenv("METRICS_TOKEN", "right")
    return Visitor(install(web_table(extra='metrics_token_env = "METRICS_TOKEN"') + SITES).monitor)


def test_healthz_needs_no_sign_in_and_answers_to_any_name(stranger):
    stranger.open("/healthz", headers={"Host": "samepage.internal"})
    assert (stranger.status, stranger.response.text) == (200, "ok\n")


def test_healthz_fails_with_a_reason_that_names_no_site(office, stranger):
    with office.monitor.store.write() as db:
        update_site(db, "computing", started_at=office.monitor.now(), finished_at=office.monitor.now())
    office.wait("1d")
    stranger.open("/healthz")
    assert (stranger.status, stranger.response.text) == (503, "A cycle is overdue.\n")


def test_a_broken_database_is_reported_without_its_path(office, stranger, mailed):
    stranger.open(mailed)
    office.monitor.store.close()
    office.monitor.store.path.write_bytes(b"no database" * 1000)
    assert (stranger.press("Acknowledge").status, stranger.texts("h1")) == (503, ["Something went wrong"])
    assert stranger.open(mailed).status == 503
    assert "samepage.db" not in stranger.text
    assert (stranger.open("/healthz").status, stranger.text) == (503, "The database cannot be used.")


def test_metrics_are_absent_without_a_token_in_the_config(admin):
    assert admin.open("/metrics", headers={"Authorization": "Bearer "}).status == 404


def test_metrics_are_given_for_the_token(scraper):
    assert 'samepage_pages{site="main"}' in scraper.open("/metrics", headers={"Authorization": "Bearer right"}).text


def test_metrics_are_refused_without_the_token(scraper):
    for header in ["", "Bearer ", "Bearer wrong", "Bearer é", "Basic right"]:
        assert scraper.sign_in().open("/metrics", headers={"Authorization": header}).status == 401, header
        assert "samepage_" not in scraper.text, header


def test_an_empty_variable_opens_nothing(scraper, monkeypatch):
    monkeypatch.setenv("METRICS_TOKEN", "")
    assert scraper.open("/metrics", headers={"Authorization": "Bearer "}).status == 503
