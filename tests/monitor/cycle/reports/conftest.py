import socket
import ssl

import pytest
import trustme

from tests.support.installation import email_table
from tests.support.mailbox import Mailbox
from tests.support.reports import SITES, Office, finding
from tests.support.site import Request


@pytest.fixture
def open_office(install, mailbox):
    def make(top="", tables="", email=None):
        email = email_table(mailbox) if email is None else email
        return Office(install(f'timezone = "UTC"\n{top}\n{email}\n{SITES}\n{tables}'), mailbox)

    return make


@pytest.fixture
def office(open_office):
    return open_office()


@pytest.fixture
def certified(tmp_path):
    """Makes a server's TLS context for a host name. The authority that signs it is in `ca.pem`."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def make(name="127.0.0.1"):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(name).configure_cert(context)
        return context

    return make


@pytest.fixture
def secure(open_office, cleanup, tmp_path, certified):
    """An office whose mail server has a certificate from a private authority."""

    def make(security="starttls", name="127.0.0.1", trusted=True, keys="", kind=Mailbox, **options):
        server = kind(**{"ssl_context" if security == "tls" else "tls_context": certified(name)}, **options)
        cleanup.callback(server.stop)
        keys = f'ca_file = "{tmp_path / "ca.pem"}"\n' * trusted + keys
        office = open_office(email=email_table(server, keys).replace('"none"', f'"{security}"'))
        office.mailbox = server
        office.find(finding())
        return office

    return make


@pytest.fixture
def serve_posts(serve, monkeypatch, tmp_path, certified):
    """Starts a web server that also answers POST and, if asked, speaks TLS with a certificate that is trusted."""
    monkeypatch.setattr(Request, "do_POST", Request.do_GET, raising=False)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))

    def start(pages, tls=False):
        website = serve(pages)
        if tls:
            accept, context = website._server.get_request, certified()
            website._server.get_request = lambda: (context.wrap_socket((pair := accept())[0], True), pair[1])
            website.url = website.url.replace("http", "https")
        return website

    return start


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Fails a test in which a library tries to reach a real provider, before any name is looked up."""
    look_up = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost"):
            pytest.fail(f"{host} is not on this machine")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "*")
