"""Which findings make `check`, `scan` and `diff` exit with 1."""

from click.testing import CliRunner

from monitor.cli import main
from tests.support.installation import site_table
from tests.support.site import html
from tests.support.university import university


def write(folder, pages):
    folder.mkdir()
    for path, page in pages.items():
        (folder / f"{path[1:]}.html").write_text(page, encoding="utf-8")
    return str(folder)


def statuses(*arguments):
    options = ((), ("--fail-on", "lagging"), ("--fail-on", "lagging", "--fail-on", "suspect"))
    return [CliRunner().invoke(main, [*arguments, *more], catch_exceptions=False).exit_code for more in options]


def at_odds():
    return university() | {"/faq": university("8 May 2027")["/faq"]}


def test_check_fails_on_a_suspect_only_if_asked(install, serve):
    installation = install(site_table(serve(at_odds())))
    assert statuses("check", "--config", str(installation.path)) == [0, 0, 1]


def test_scan_fails_on_a_suspect_only_if_asked(tmp_path):
    assert statuses("scan", write(tmp_path / "site", at_odds()), "-o", str(tmp_path / "scan.html")) == [0, 0, 1]


def test_diff_fails_on_a_suspect_only_if_asked(tmp_path):
    housing = {"/housing": html("<h1>Housing</h1><p>Rooms: the closing date is 1 May 2027.</p>")}
    old, new = (
        write(tmp_path / "old", university() | housing),
        write(tmp_path / "new", university("8 May 2027") | housing),
    )
    assert statuses("diff", old, new) == [0, 0, 1]
