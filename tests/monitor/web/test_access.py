import re
import sqlite3
import stat
from contextlib import closing
from datetime import UTC, datetime
from hashlib import sha256
from urllib.parse import urlsplit

import pytest

from constraints.kinds import State
from monitor.cycle.reports.deliver import deliver
from monitor.cycle.reports.links import finding_link, sign_in_link
from tests.support.mailbox import text_of
from tests.support.reports import COMPUTING, OWNER, SITES, finding
from tests.support.review import PUBLIC, Visitor, web_table

OPEN_TO_ALL = {"/healthz", "/metrics", "/static/<path:filename>", "/sign-in"}


def routes(visitor, method):
    """The path of every route, so that one added later is tested too. Any id in it is 1."""
    rules = visitor.client.application.url_map.iter_rules()
    chosen = [rule for rule in rules if method in rule.methods and rule.rule not in OPEN_TO_ALL]
    return [rule.build(dict.fromkeys(rule.arguments, 1), append_unknown=False)[1] for rule in chosen]


def contents(office):
    with closing(sqlite3.connect(office.monitor.store.path)) as db:
        return sha256(db.serialize()).digest()


def key_in(link):
    return urlsplit(link).query


def state(office):
    return office.installation.findings(states=tuple(State))[0].state


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_nothing_is_shown_or_done_without_signing_in(stranger, mailed, method):
    paths = routes(stranger, method)
    assert "/findings/1" in paths
    for path in paths:
        stranger.open(path, method)
        assert (stranger.status, stranger.texts("h1")) == (403, ["Sign in"]), path


def test_signing_out_ends_a_copy_of_the_cookie_and_no_other_session(office, admin, stranger):
    other = Visitor(office.monitor).sign_in()
    stranger.client._cookies.update(admin.client._cookies)
    assert stranger.open("/").status == 200
    admin.press("Sign out")
    assert (stranger.open("/").status, other.open("/").status) == (403, 200)


def test_loopback_needs_a_sign_in_too(stranger):
    assert stranger.open("http://127.0.0.1:8350/findings").texts("h1") == ["Sign in"]


def test_the_link_that_login_prints_signs_in_under_the_name_given(office, stranger):
    office.installation.time = datetime.now(UTC)
    stranger.open(office.installation.run("login", "--as", "night shift").stdout.strip())
    assert (stranger.address, stranger.texts("h1")) == (PUBLIC, ["Overview"])
    assert stranger.texts(".account small") == ["night shift"]


def test_login_says_how_to_turn_the_pages_on(install):
    result = install(SITES).run("login")
    assert result.exit_code == 2
    assert "Add a [web] table" in result.stderr


def test_a_sign_in_link_lasts_a_quarter_of_an_hour(office, stranger):
    link = sign_in_link(office.monitor)
    office.wait("15m")
    assert "expired" in stranger.open(link).text
    assert stranger.open("/").status == 403


def test_a_session_lasts_thirty_days(office, admin):
    office.wait("29d")
    assert admin.open("/").status == 200
    office.wait("1d")
    assert admin.open("/").status == 403


def test_signing_out_ends_the_session(admin):
    admin.press("Sign out")
    assert admin.open("/").texts("h1") == ["Sign in"]


def test_revoking_ends_sessions_and_links_while_the_pages_are_served(office, admin, stranger, mailed):
    assert stranger.open(mailed).status == 200
    office.installation.run("login", "--revoke")
    assert admin.open("/").status == stranger.open(mailed).status == 403


def test_a_link_of_another_installation_is_refused(install, stranger):
    assert stranger.open(sign_in_link(install(web_table() + SITES).monitor)).status == 403


def test_the_secret_is_readable_by_its_owner_only(office, admin):
    assert stat.S_IMODE(office.monitor.store.beside("secret").stat().st_mode) == 0o600


def test_an_emptied_secret_signs_nothing(office):
    office.monitor.store.beside("secret").write_bytes(b"")
    assert "damaged" in office.installation.run("login").stderr


def test_the_cookie_is_kept_from_scripts_other_sites_and_plain_http(office, stranger):
    cookie = stranger.client.get(sign_in_link(office.monitor)).headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "Secure", "SameSite=Lax"} <= set(cookie)


def test_a_mailed_link_lets_its_owner_handle_the_finding_in_their_own_name(office, stranger, mailed):
    assert mailed.startswith(PUBLIC)
    stranger.open(mailed).press("Acknowledge")
    assert state(office) is State.ACKNOWLEDGED
    assert OWNER in stranger.texts(".timeline li")[0]
    assert stranger.follow("See the repair").follow("The fee changed").status == 200


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_mailed_link_opens_no_other_page(stranger, mailed, method):
    token = stranger.open(mailed).page.select_one("[name=csrf]")["value"]
    for path in {*routes(stranger, method), "/sign-in"} - {"/findings/1", "/findings/1/repair", "/findings/1/new-link"}:
        assert stranger.open(f"{path}?{key_in(mailed)}", method, data={"csrf": token}).status == 403, path
        assert stranger.texts("h1") == ["Sign in"]


def test_a_mailed_link_opens_no_other_finding(office, stranger, mailed):
    other = office.find(finding(COMPUTING + "visit", key="other"))
    assert stranger.open(f"/findings/{other}?{key_in(mailed)}").texts("h1") == ["This link is not valid"]


def test_a_mailed_link_makes_no_constraint(stranger, mailed):
    assert "Make it a constraint" not in stranger.open(mailed).text
    assert stranger.press("Acknowledge", do="constrain").status == 403


@pytest.mark.parametrize("damage", [lambda link: link[:-4], lambda link: link.replace("key=", "key=é")])
def test_a_damaged_link_says_so(stranger, mailed, damage):
    assert stranger.open(damage(mailed)).texts("h1") == ["This link is not valid"]


def test_the_links_of_an_owner_who_left_the_config_stop_working(office, stranger, mailed):
    office.installation.configure(office.installation.path.read_text().replace(OWNER, "successor@example.edu"))
    assert stranger.open(mailed).texts("h1") == ["This link is not valid"]


def test_an_expired_link_shows_and_changes_nothing(office, stranger, mailed):
    token = stranger.open(mailed).page.select_one("[name=csrf]")["value"]
    office.wait("14d")
    assert "fee" not in stranger.open(mailed).text
    assert stranger.open(mailed, "POST", data={"csrf": token, "do": "dismiss"}).status == 403
    assert state(office) is State.OPEN


def test_an_expired_link_has_a_new_one_mailed_to_its_owner_alone(office, stranger, mailed):
    office.mail()
    office.wait("14d")
    stranger.open(mailed).press("Mail me a new link", address="other@example.edu", who="other@example.edu")
    assert "key=" not in stranger.response.text
    deliver(office.monitor)
    (mail,) = office.mailbox.take()
    assert mail["To"] == OWNER
    assert stranger.open(re.search(r"https://\S+key=\S+", text_of(mail))[0]).texts("h1") == ["The fee changed"]


def test_a_link_is_renewed_once_an_hour(office, stranger, mailed):
    office.wait("14d")
    statuses = []
    for wait in ("0s", "59m", "1m"):
        office.wait(wait)
        statuses.append(stranger.open(mailed).press("Mail me a new link").status)
    assert statuses == [200, 429, 200]
    assert office.outbox().waiting == 2


def test_a_mailbox_gets_five_new_links_an_hour_at_most(office, stranger):
    ids = [office.find(finding(f"{COMPUTING}{number}", key=str(number))) for number in range(6)]
    links = [finding_link(office.monitor, finding_id, OWNER) for finding_id in ids]
    office.wait("14d")
    assert [stranger.open(link).press("Mail me a new link").status for link in links] == [200] * 5 + [429]
    assert "at most 5 new links in an hour" in stranger.text
    assert office.outbox().waiting == 5


@pytest.mark.parametrize("token", ["", "wrong", "é"])
def test_no_form_is_taken_without_the_session_s_token(office, admin, mailed, token):
    before = contents(office)
    for path in routes(admin, "POST"):
        admin.open(f"{path}?{key_in(mailed)}", "POST", data={"csrf": token, "do": "dismiss", "id": 1, "site": ""})
        assert (admin.status, admin.texts("h1")) == (403, ["Nothing was changed"]), path
    assert contents(office) == before


def test_an_owner_s_form_is_refused_from_a_browser_that_never_saw_it(office, stranger, mailed):
    token = Visitor(office.monitor).open(mailed).page.select_one("[name=csrf]")["value"]
    for sent in (token, ""):
        assert stranger.open(mailed, "POST", data={"csrf": sent, "do": "dismiss"}).status == 403
    assert state(office) is State.OPEN


def test_no_get_changes_anything(office, admin, stranger, mailed):
    token = admin.page.select_one("[name=csrf]")["value"]
    before = contents(office)
    for path in {*routes(admin, "GET"), *routes(admin, "POST")}:
        for visitor in (admin, stranger):
            visitor.open(f"{path}?{key_in(mailed)}&csrf={token}&do=dismiss&id=1&site=main")
    office.wait("14d")
    for path in ("/findings/1", "/findings/1/new-link"):
        stranger.open(f"{path}?{key_in(mailed)}")
    assert contents(office) == before
    assert admin.open("/").status == 200


def test_another_host_name_is_refused(stranger, mailed):
    for host in ["other.example", "monitor.example.edu.other.example", "other.example:8350", "192.0.2.1", "[", ""]:
        stranger.open(mailed, headers={"Host": host, "X-Forwarded-Host": "monitor.example.edu"})
        assert stranger.status == 400, host
        assert "fee" not in stranger.text, host


def test_the_public_name_and_loopback_are_answered(stranger, mailed):
    for host in ["Monitor.Example.edu:443", "127.0.0.1:8350", "localhost:9000", "[::1]:8350"]:
        assert stranger.open(mailed, headers={"Host": host}).status == 200, host


def test_listening_everywhere_answers_to_any_number_but_no_other_name(install):
    visitor = Visitor(install(f'[web]\nlisten = "0.0.0.0:8350"\n{SITES}').monitor)
    assert visitor.sign_in().address == "http://localhost:8350/"
    assert visitor.open("/sign-in", headers={"Host": "192.0.2.1:8350"}).texts("h1") == ["Sign in"]
    assert visitor.open("/sign-in", headers={"Host": "other.example:8350"}).status == 400


def test_no_request_chooses_where_it_is_sent_next(office, admin, mailed):
    away = "https://other.example/"
    assert admin.open(f"{sign_in_link(office.monitor)}&next={away}").address == PUBLIC
    token = admin.page.select_one("[name=csrf]")["value"]
    form = {"csrf": token, "do": "acknowledge", "next": away, "back": away}
    headers = {"Referer": away, "X-Forwarded-Prefix": "//other.example"}
    assert admin.client.post(f"{PUBLIC}findings/1", data=form, headers=headers).location == "/findings/1"
    for path in ("//other.example/", "//findings/1", "/findings//1"):
        response = admin.client.post(PUBLIC, data=form, environ_overrides={"PATH_INFO": path})
        assert response.location in (None, "/findings/1")


def test_every_answer_forbids_inline_code_other_hosts_framing_and_keeping(stranger, mailed):
    for address in (mailed, "/", "/nowhere"):
        headers = stranger.open(address).response.headers
        policy = dict(part.split(" ", 1) for part in headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
        assert set(policy.values()) == {"'none'", "'self'"}
        assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("no-referrer", "no-store")
