import re
import sys
import zoneinfo
from datetime import timedelta
from pathlib import Path

import pytest

from monitor.config import Config, load_config
from monitor.system.errors import SamepageError

SITE = '[[site]]\nurl = "https://www.example.edu/"\n'
EMAIL = '[email]\nhost = "mail"\nfrom = "a@example.edu"\nto = "b@example.edu"\n'
EXAMPLE = Path(__file__).parents[3] / "config.example.toml"


@pytest.fixture
def load(tmp_path):
    def read(text):
        path = tmp_path / "samepage.toml"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return load_config(path)

    return read


def test_one_address_is_a_complete_config(load, tmp_path):
    config = load(SITE)
    assert (config.sites[0].name, config.sites[0].schedule) == ("www.example.edu", "6h")
    assert config.storage.path == tmp_path / "samepage.db"
    assert config.storage.keep == timedelta(days=180)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    text = SITE + 'name = "大学"\n'
    assert load(text.replace("\n", "\r\n").encode(encoding)) == load(text)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("www.example.edu", "https://www.example.edu/"),
        (" HTTPS://WWW.Example.EDU:443/About/ ", "https://www.example.edu/About/"),
        ("https://bücher.example/", "https://xn--bcher-kva.example/"),
        ("https://example.edu/?b=1&a", "https://example.edu/?b=1&a"),
        ("localhost:8000", "http://localhost:8000/"),
    ],
)
def test_an_address_is_read_as_people_write_it(load, written, meant):
    assert load(f'[[site]]\nurl = "{written}"').sites[0].url == meant


def test_one_owner_needs_no_list(load):
    assert load(SITE + 'owners = "Web@Example.EDU"').sites[0].owners == ("Web@example.edu",)


@pytest.mark.parametrize("address", ["post@straße.example", "post@Straße.example", "post@xn--strae-oqa.example"])
def test_an_international_mail_domain_keeps_its_letters(load, address):
    assert load(SITE + f'owners = "{address}"').sites[0].owners == ("post@xn--strae-oqa.example",)


def test_a_site_overrides_the_defaults(load):
    config = load(f'[defaults]\nmax_pages = 5\nschedule = "1d"\n{SITE}max_pages = 7')
    assert (config.sites[0].max_pages, config.sites[0].schedule) == (7, "1d")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "there is no site"),
        (
            SITE + 'shedule = "6h"',
            "[[site]] “https://www.example.edu/”: unknown key “shedule”; did you mean “schedule”?",
        ),
        (SITE + "[audit]\nbrokn = false", "[audit]: unknown key “brokn”; did you mean “broken”?"),
        (SITE + 'language = "ja"', "it belongs at the top of the file"),
        (SITE + 'schedule = "often"', "schedule: “often” is neither an interval"),
        (SITE + "max_pages = 0", "max_pages: should be greater than or equal to 1, not 0"),
        (SITE + 'ignore = ["p >"]', "ignore: “p >” is not a CSS selector"),
        (SITE + 'owners = "a@example.edu, b@example.edu"', "write several as a list"),
        (SITE + 'owners = "a@example.edu\\nBcc: b@example.edu"', "not one e-mail address"),
        (SITE + 'timezone = "Mars/Olympus"', "is not a time zone"),
        (SITE + 'username = "me"', "username and password_env go together"),
        (SITE + '[site.section]\npaths = "/a"', "write [[site.section]] with double brackets"),
        (SITE + '[[section]]\npaths = "/a"', "write [[site.section]] below its [[site]]"),
        (SITE + '[[site.section]]\npath = "/a"', "section: unknown key “path”; did you mean “paths”?"),
        (SITE + '[[site.section]]\npaths = []\nowners = "a@example.edu"', "section, paths: cannot be empty"),
        (SITE + SITE, "2 [[site]] tables have the name"),
        ('[site]\nurl = "example.edu"', "write [[site]] with double brackets"),
        ('[[site]]\nname = "main"', "[[site]] “main”: the key “url” is missing"),
        ('[[site]]\nurl = "ftp://example.edu/"', "url: “ftp://example.edu/” is not a web address"),
        ('[[site]]\nurl = "/about"', "url: “/about” is not a web address"),
        ("[[site]]\nurl = “example.edu”", "(at line 2, column 7). It has a left double quotation mark there"),
        ('[[site]]\nurl =\u00a0"example.edu"', "It has a no-break space there"),
        ("[[site]]\nurl = example.edu", "Text goes in quotes"),
        (SITE + 'root = "C:\\www"', "Text with a backslash goes in single quotes"),
        (SITE.replace("\n", "\r"), "Save it with Unix or Windows line ends"),
        (SITE + 'name = ""', "name: cannot be empty"),
        (SITE + "schedule = 6", "schedule: should be text in quotes, not 6"),
        (SITE + "[web]\nlisten = 8350", "listen: “8350” is not an address and a port"),
        (SITE + '[web]\nlisten = "localhost:83500"', "is not an address and a port"),
        (SITE + '[[constraint]]\nname = "c"\nkind = "absent"\ntext = "--"', "text: needs at least one word"),
        (SITE + '[email]\nhost = "mail"\nfrom = "a@example.edu"', "[email] needs `to`"),
        (SITE + '[email]\nhost = "m"\nfrom = "a@example.edu"\npassword = "x"', "did you mean “password_env”?"),
        (SITE + EMAIL + 'security = "none"\ngoogle.key_file = "k"', "a token must not be sent in the clear"),
        (SITE + EMAIL + 'password_env = "P"\ngoogle.key_file = "k"', "give only one of password_env"),
        (SITE + EMAIL + 'microsoft.tennant = "t"', "[email], microsoft: unknown key “tennant”; did you mean “tenant”?"),
        (SITE + '[[constraint]]\nname = "c"\nkind = "inclusion"', "“c”: an inclusion constraint needs part and whole"),
        ((SITE + 'name = "大学"').encode("shift_jis"), "is not UTF-8 text (line 3)"),
    ],
)
def test_an_error_names_the_key_and_the_mend(load, text, message):
    with pytest.raises(SamepageError, match=re.escape(message)):
        load(text)


def test_a_bad_default_is_reported_once(load):
    with pytest.raises(SamepageError) as refusal:
        load(f'[defaults]\nschedule = "often"\n{SITE}')
    assert str(refusal.value).count("often") == 1


def test_a_password_in_an_address_is_refused_and_not_repeated(load):
    with pytest.raises(SamepageError, match="cannot hold a user name") as refusal:
        load('[[site]]\nurl = "https://me:hunter2@example.edu/"')
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("pattern", "path", "covered"),
    [
        ("/news/*", "/dept/news/1", True),
        ("/dept/news/*", "/dept/news/1", True),
        ("news/", "/dept/news/1", True),
        ("/news", "/dept/news/1", True),
        ("/news", "/dept/newsletter", False),
        ("*?print=*", "/dept/a?print=1", True),
        ("/お知らせ/*", "/dept/%E3%81%8A%E7%9F%A5%E3%82%89%E3%81%9B/1", True),
    ],
)
def test_a_pattern_counts_from_the_host_or_the_sites_folder(load, pattern, path, covered):
    site = load(f'[[site]]\nurl = "example.edu/dept/"\narchive = "{pattern}"').sites[0]
    assert site.archives(f"https://example.edu{path}") is covered


def test_current_pages_are_exceptions_to_the_archive(load):
    site = load(f'[defaults]\ncurrent = "/news/contact"\n{SITE}archive = "/news"').sites[0]
    urls = [f"https://www.example.edu/{path}" for path in ("news/contact", "news/1", "fees")]
    assert [(site.keeps_current(url), site.archives(url)) for url in urls] == [
        (True, False),
        (False, True),
        (False, False),
    ]


def test_a_missing_database_of_time_zones_is_not_blamed_on_the_name(load, cleanup, monkeypatch):
    cleanup.callback(zoneinfo.reset_tzpath)
    zoneinfo.reset_tzpath([])
    monkeypatch.setitem(sys.modules, "tzdata", None)
    with pytest.raises(SamepageError, match="install its tzdata package"):
        load('timezone = "Europe/London"\n' + SITE)


def test_the_example_names_every_key_and_works_with_all_of_them_set(load):
    text = re.sub(r"^# (?=\w+ = |\[\[|\[second_opinion)", "", EXAMPLE.read_text(), flags=re.M)
    assert load(text).chats
    schema = Config.model_json_schema()
    keys = {key for table in (schema, *schema["$defs"].values()) for key in table.get("properties", ())}
    assert {key for key in keys if not re.search(rf"\b{key} = |[\[.]{key}\]", text)} == set()


def test_the_example_of_each_release_still_works_with_all_its_keys_set(load):
    (released,) = Path(__file__).parents[2].glob("config-*.toml")
    assert load(re.sub(r"^# (?=\w+ = |\[\[)", "", released.read_text(), flags=re.M)).chats
