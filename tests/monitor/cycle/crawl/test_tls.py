"""Which certificates a crawl, its proxy and the heartbeat trust."""

import socket
import subprocess
from select import select

import pytest
import trustme

from monitor.daemon import Timetable
from tests.support.crawling import FEES, Crawler, redirect
from tests.support.installation import site_table
from tests.support.site import Request


@pytest.fixture
def authority(tmp_path):
    """It is made as an administrator would make one, without the key usage that Python 3.13 asks for."""
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=Campus -keyout ca.key -out ca.pem"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    return trustme.CA.from_pem((tmp_path / "ca.pem").read_bytes(), (tmp_path / "ca.key").read_bytes())


@pytest.fixture
def ca_file(tmp_path):
    return f'ca_file = "{tmp_path}/ca.pem"\n'


def test_a_site_is_followed_to_https_under_a_private_authority(serve, crawled, authority, ca_file):
    crawler, home = crawled({"/fees": FEES}), serve({"/fees": FEES}, authority=authority).url
    crawler.website.pages = {path: redirect(home + path[1:]) for path in ("/", "/fees", "/robots.txt")}
    assert "no secure connection" in str(crawler.crawl().error)
    crawler.configure(ca_file)
    for _ in range(2):
        assert (crawler.crawl().error, crawler.current()) == (None, {home, f"{home}fees"})
    assert (crawler.site().prefix, crawler.state("/fees").url) == (home, f"{home}fees")


def test_the_systems_authorities_are_trusted_with_or_without_a_private_one(
    serve, install, authority, ca_file, monkeypatch, tmp_path
):
    (public := trustme.CA()).cert_pem.write_to_path(tmp_path / "system.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "system.pem"))
    for extra in ("", ca_file):
        assert Crawler(install, serve({"/fees": FEES}, authority=public), extra).crawl().total == 2


def test_a_ca_file_that_cannot_be_used_is_named(serve, install, authority, ca_file, tmp_path):
    crawler = Crawler(install, serve(authority=authority), ca_file)
    (tmp_path / "ca.pem").write_text("not a certificate")
    assert "ca.pem cannot be used: it holds no certificate" in str(crawler.crawl().error)


def test_the_heartbeat_trusts_the_configs_authorities(serve, install, authority, ca_file):
    beats = serve({"/beat": "ok"}, authority=authority)
    for extra, heard in (("", 0), (ca_file, 1)):
        samepage = install(f'heartbeat_url = "{beats.at("beat")}"\n' + site_table(serve(), extra=extra))
        Timetable(samepage.monitor).jobs()["site site"].run()
        assert len(beats.requests) == heard


def tunnel(request):
    """Answers CONNECT as a proxy does."""
    request.server.website.requests.append((request.path, request.headers))
    host, _, port = request.path.partition(":")
    with socket.create_connection((host, port)) as server:
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        other = {server: request.connection, request.connection: server}
        while data := (source := select(list(other), [], [])[0][0]).recv(1 << 16):
            other[source].sendall(data)
    request.close_connection = True


@pytest.mark.parametrize("site_is_secure", [False, True])
def test_a_proxy_is_verified_before_it_gets_its_password(
    serve, install, authority, ca_file, monkeypatch, site_is_secure
):
    monkeypatch.setattr(Request, "do_CONNECT", tunnel, raising=False)
    website = serve({"/": FEES}, authority=authority if site_is_secure else None)
    proxy = serve({website.url: FEES}, authority=authority)
    monkeypatch.setenv("PROXY", proxy.url.replace("//", "//monitor:hush@"))
    crawler = Crawler(install, website, 'proxy_env = "PROXY"')
    assert ("no secure connection can be made to the proxy" in str(crawler.crawl().error), proxy.requests) == (True, [])
    crawler.configure(f'proxy_env = "PROXY"\n{ca_file}')
    assert (crawler.crawl().error, crawler.search("tuition")) == (None, {"/"})
    assert all(headers["Proxy-Authorization"] for _, headers in proxy.requests)
