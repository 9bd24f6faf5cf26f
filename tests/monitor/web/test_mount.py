import socket

import pytest
import requests

from monitor.cycle.reports.links import finding_link, sign_in_link
from monitor.demo import free_port
from monitor.system.errors import SamepageError
from monitor.web.app import serve
from tests.support.mailbox import text_of
from tests.support.reports import COMPUTING, OWNER, SITES, finding
from tests.support.review import PUBLIC, Visitor, web_table


def proxied(visitor, strip):
    """As nginx passes requests on by default: over plain HTTP, to the listening address."""
    app = visitor.client.application
    inner = app.wsgi_app

    def proxy(environ, start_response):
        assert environ["PATH_INFO"].startswith("/tools/samepage/")
        path = environ["PATH_INFO"].removeprefix("/tools/samepage" if strip else "")
        passed = {"PATH_INFO": path, "HTTP_HOST": "127.0.0.1:8350", "wsgi.url_scheme": "http"}
        return inner(environ | passed, start_response)

    app.wsgi_app = proxy
    return visitor


def move(office, address):
    office.installation.configure(office.installation.path.read_text().replace(PUBLIC, address))


@pytest.mark.parametrize("strip", [True, False], ids=["the proxy takes the path off", "the proxy leaves it on"])
def test_under_a_sub_path_links_forms_redirects_and_mail_keep_it(office, strip):
    move(office, PUBLIC + "tools/samepage")
    finding_id = office.find(finding(COMPUTING + "apply"))
    assert f"{PUBLIC}tools/samepage/findings/{finding_id}?key=" in text_of(office.mail()[OWNER])

    owner = proxied(Visitor(office.monitor), strip).open(finding_link(office.monitor, finding_id, OWNER))
    assert "Acknowledged 1 finding." in owner.press("Acknowledge").text

    admin = proxied(Visitor(office.monitor), strip).sign_in()
    for section in ("Overview", "Findings", "Proposals", "Constraints", "Catalogs", "Search"):
        elements = admin.follow(section).page.select("[href^='/'], [src], [action]")
        addresses = [each.get("href") or each.get("src") or each["action"] for each in elements]
        assert all(address.startswith("/tools/samepage/") for address in addresses)
    assert admin.open("static/base.css", buffered=True).status == 200


def test_the_cookie_stays_under_the_sub_path(office, stranger):
    move(office, PUBLIC + "samepage/")
    assert "Path=/samepage" in stranger.client.get(sign_in_link(office.monitor)).headers["Set-Cookie"].split("; ")


def test_a_sub_path_may_be_in_any_script(office, stranger):
    move(office, PUBLIC + "監視/")
    stranger.open(finding_link(office.monitor, office.find(finding(COMPUTING + "apply")), OWNER))
    assert "/監視/findings/1/repair" in stranger.follow("See the repair").address
    assert stranger.status == 200


def test_without_a_public_url_mail_has_no_link(install):
    assert finding_link(install(f"[web]\n{SITES}").monitor, 1, OWNER) is None


def test_the_server_answers_until_it_is_stopped_and_frees_its_port(install):
    port = free_port()
    monitor = install(f'[web]\nlisten = "127.0.0.1:{port}"\n{SITES}').monitor
    with requests.Session() as browser:
        browser.trust_env = False
        for _ in range(2):
            with serve(monitor, monitor.config.web.listen):
                assert "Overview" in browser.get(sign_in_link(monitor), timeout=30).text
            with pytest.raises(requests.ConnectionError):
                browser.get(sign_in_link(monitor), timeout=30)


def test_a_port_that_is_taken_is_named(install):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        listen = f"127.0.0.1:{taken.getsockname()[1]}"
        monitor = install(web_table(extra=f'listen = "{listen}"') + SITES).monitor
        with (
            pytest.raises(SamepageError, match=f"cannot listen on {listen}"),
            serve(monitor, monitor.config.web.listen),
        ):
            pass
