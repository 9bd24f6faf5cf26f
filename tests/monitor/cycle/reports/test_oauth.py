"""Signs in with tokens from mock token services, at a mock mail server that knows only XOAUTH2."""

import json
import sys
from urllib.parse import parse_qsl

import jwt
import pytest
from aiosmtpd.smtp import AuthResult
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from monitor.cycle.reports.deliver import Delivery, deliver
from tests.support.mailbox import Mailbox
from tests.support.reports import WEBMASTER

TOKEN = "t" * 600
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")


class TokenMailbox(Mailbox):
    user = "samepage@example.edu"

    async def auth_XOAUTH2(self, server, arguments):
        if await server.challenge_auth("") == f"user={self.user}\1auth=Bearer {TOKEN}\1\1".encode():
            return AuthResult(success=True)
        assert await server.challenge_auth('{"status":"400"}') == b""
        return AuthResult(success=False, handled=False, message="535 5.7.3 Authentication unsuccessful")


def answer(request, status, **fields):
    request.reply(status, json.dumps(fields), {"Content-Type": "application/json"})


def form_of(request):
    return dict(parse_qsl(request.rfile.read(int(request.headers["Content-Length"])).decode()))


@pytest.fixture
def microsoft(secure, serve_posts, monkeypatch):
    def describe(request):
        answer(request, 200, authorization_endpoint=service.at("uni/authorize"), token_endpoint=service.at("uni/token"))

    def grant(request):
        needed = {"grant_type": "client_credentials", "client_id": "app", "client_secret": "hunter2"}
        if form_of(request).items() >= (needed | {"scope": "https://outlook.office365.com/.default"}).items():
            answer(request, 200, access_token=TOKEN, token_type="Bearer", expires_in=3599)
        else:
            answer(request, 401, error="invalid_client", error_description="AADSTS7000215: Invalid client secret.")

    service = serve_posts({"/uni/v2.0/.well-known/openid-configuration": describe, "/uni/token": grant}, tls=True)
    monkeypatch.setenv("APP_SECRET", "hunter2")
    table = '[email.microsoft]\ntenant = "uni"\nclient_id = "app"\nsecret_env = "APP_SECRET"\n'
    table += f'authority = "{service.url}"'

    def make(kind=TokenMailbox):
        office = secure(keys=table, kind=kind, auth_required=True)
        office.service = service
        return office

    return make


@pytest.fixture
def google(secure, serve_posts, tmp_path):
    def grant(request):
        claims = jwt.decode(form_of(request)["assertion"], key.public_key(), ["RS256"], {"verify_aud": False})
        if (claims["sub"], claims["scope"]) == ("monitor@example.edu", "https://mail.google.com/"):
            answer(request, 200, access_token=TOKEN, expires_in=3599)
        else:
            answer(request, 401, error="unauthorized_client", error_description="Client is unauthorized.")

    key, service = rsa.generate_private_key(65537, 2048), serve_posts({"/token": grant}, tls=True)
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    account = {"client_email": "app@example.edu", "private_key": pem.decode(), "token_uri": service.at("token")}
    (tmp_path / "key.json").write_text(json.dumps(account))

    def make(username="monitor@example.edu"):
        keys = f'username = "{username}"\n[email.google]\nkey_file = "{tmp_path / "key.json"}"'
        office = secure(keys=keys, kind=TokenMailbox, auth_required=True)
        office.mailbox.user = username
        return office

    return make


def test_mail_goes_through_microsoft_as_the_sender(microsoft):
    assert microsoft().mail().keys() == {WEBMASTER}


def test_mail_goes_through_google_as_the_username(google):
    assert google().mail().keys() == {WEBMASTER}


def test_mail_waits_while_the_client_secret_is_wrong_and_the_secret_is_never_shown(microsoft, monkeypatch):
    office = microsoft()
    monkeypatch.setenv("APP_SECRET", "expired")
    assert office.mail() == {}
    assert "AADSTS7000215" in office.delivery.error and "expired" not in office.delivery.error
    monkeypatch.setenv("APP_SECRET", "hunter2")
    assert deliver(office.monitor, at_once=True) == Delivery(sent=1)


@pytest.mark.parametrize("path", ["/uni/token", "/uni/v2.0/.well-known/openid-configuration"])
@pytest.mark.parametrize("status", [200, 404, 503])
def test_mail_waits_while_the_token_service_answers_with_an_error_page(microsoft, path, status):
    office = microsoft()
    office.service.pages[path] = lambda request: request.reply(status, "<p>Sorry", {"Connection": "close"})
    assert office.mail() == {} and "Microsoft gave no token" in office.outbox().error


def test_no_secret_goes_to_a_token_service_that_is_not_trusted(microsoft, monkeypatch):
    office = microsoft()
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    assert office.mail() == {} and "CERTIFICATE_VERIFY_FAILED" in office.delivery.error
    assert office.service.requests == []


def test_a_token_that_the_server_refuses_is_not_called_a_password(microsoft):
    office = microsoft()
    office.mailbox.user = "other@example.edu"
    assert office.mail() == {}
    assert "refused the token" in office.outbox().error and "535 5.7.3" in office.outbox().error


def test_a_server_that_takes_no_token_is_named_as_such(microsoft):
    office = microsoft(Mailbox)
    assert office.mail() == {} and "does not offer to sign in by XOAUTH2" in office.delivery.error


def test_google_says_why_it_gives_no_token(google):
    office = google("other@example.edu")
    assert office.mail() == {} and "unauthorized_client: Client is unauthorized." in office.outbox().error


@pytest.mark.parametrize("content", ["", "{}", "[]", '{"client_email": "a", "token_uri": "b", "private_key": "c"}'])
def test_a_key_file_that_is_no_key_is_named(google, tmp_path, content):
    office = google()
    (tmp_path / "key.json").write_text(content)
    assert office.mail() == {} and "key.json is not a service account’s key" in office.outbox().error


def test_a_missing_extra_is_named(microsoft, monkeypatch):
    monkeypatch.setitem(sys.modules, "msal", None)
    office = microsoft()
    assert office.mail() == {} and "samepage[oauth]" in office.outbox().error
