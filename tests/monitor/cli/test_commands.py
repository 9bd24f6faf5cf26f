import json
import signal
import sys

import pytest
from click import unstyle
from click.testing import CliRunner

from monitor.cli import main
from monitor.cli.output import say_wrapped
from monitor.config import load_config
from monitor.operations.starter import linked_hosts
from tests.support.installation import email_table, site_table
from tests.support.pages import page
from tests.support.university import deadline_constraint, university


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def build(folder, pages):
    folder.mkdir()
    for path, text in pages.items():
        (folder / f"{path[1:]}.html").write_text(text)
    return folder


def test_check_exits_with_1_while_a_page_is_stale(install, serve):
    site = serve(university())
    samepage = install(site_table(site))
    assert samepage.run("check").exit_code == 0
    site.edit("/admissions", "1 May", "15 May")
    result = samepage.run("check", "--json")
    data = json.loads(result.stdout)
    (finding,) = data["findings"]
    assert (result.exit_code, data["pages"]) == (1, {"total": 4, "changed": 1, "failed": 0})
    assert finding["current"][0]["was"] == "The application deadline is 1 May 2027."
    assert {place["url"] for place in finding["stale"]} == {site.at("faq"), site.at("computing")}
    assert "«1 May 2027»" in samepage.run("findings").stdout

    for action, state in (("ack", "acknowledged"), ("snooze", "snoozed"), ("reopen", "open")):
        samepage.run(action, finding["id"])
        assert [each["state"] for each in samepage.json("findings")["findings"]] == [state]
    samepage.run("dismiss", finding["id"])
    assert samepage.run("check").exit_code == 0


def test_check_exits_with_2_and_still_prints_json_when_a_site_is_down(install, serve):
    down, up = serve(), serve(university())
    down.close()
    samepage = install(site_table(down, "down") + site_table(up, "up"))
    result = samepage.run("check", "--json")
    assert (result.exit_code, json.loads(result.stdout)["pages"]["total"]) == (2, 4)
    assert "The site down could not be read" in result.stderr
    assert "down could not be read" in samepage.run("status").stdout


def test_check_exits_with_2_when_mail_is_not_delivered(install, serve, mailbox):
    samepage = install(email_table(mailbox) + site_table(serve()))
    mailbox.stop()
    assert samepage.run("check").exit_code == 2
    assert samepage.json("status")["mail"]["waiting"] == 1


def test_an_interrupted_check_exits_with_2_since_1_would_mean_stale(install, serve, monkeypatch):
    monkeypatch.setattr("monitor.cycle.run.run_cycle", lambda *_: signal.default_int_handler(signal.SIGINT, None))
    assert install(site_table(serve())).run("check").exit_code == 2


def test_a_mistake_is_a_sentence_and_status_2(install, serve, tmp_path):
    samepage = install(site_table(serve()))
    for result, sentence in (
        (command("check", "--config", tmp_path / "none.toml"), "There is no config at"),
        (samepage.run("ack", 99), "There is no finding 99."),
        (samepage.run("findings", "--site", "sight"), "There is no site named “sight”."),
    ):
        assert (result.exit_code, result.stdout) == (2, "")
        assert result.stderr.startswith(sentence)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("chek", "did you mean “check”?"),
        ("--config other.toml check", "Options follow the command: samepage COMMAND --config"),
        ("ack seven", "“seven” is not a whole number"),
        (f"ack {2**63}", "of at most 18 digits"),
    ],
)
def test_a_mistyped_command_line_says_how_to_mend_it(line, advice):
    result = command(*line.split())
    assert result.exit_code == 2
    assert advice in result.stderr


def test_help_gives_each_commands_summary_whole():
    assert "..." not in command("--help").stdout.partition("Commands:")[2]


def test_characters_that_the_locale_lacks_do_not_stop_a_listing(tmp_path):
    old = build(tmp_path / "old", university())
    new = build(tmp_path / "new", university() | {"/faq": university("15 May 2027")["/faq"]})
    result = CliRunner(charset="euc-jp").invoke(main, ["diff", str(old), str(new)])
    assert result.exit_code == 1
    assert "deadline is ?1 May 2027?" in result.stdout


def test_on_a_terminal_long_text_breaks_between_words(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "30")
    say_wrapped("7  ", "Applications close on the first of May.")
    assert unstyle(capsys.readouterr().out) == "7  Applications close on the\n   first of May.\n"


def test_page_text_cannot_drive_the_terminal(install, serve):
    site = serve(university("1 May 2027 \x1b]0;title\x07"))
    samepage = install(site_table(site))
    samepage.run("check")
    site.edit("/admissions", "1 May", "15 May")
    printed = samepage.run("check").stdout
    assert "]0;title" in printed
    assert "\x1b" not in printed


def test_init_writes_a_working_config_and_never_overwrites_one(serve, tmp_path):
    site, path = serve(university()), tmp_path / "samepage.toml"
    assert command("init", site.url, "--config", path).exit_code == 0
    assert [each.url for each in load_config(path).sites] == [site.url]
    assert "exists already" in command("init", site.url, "--config", path).stderr


def test_init_suggests_linked_hosts_of_the_same_domain_only():
    hosts = ("cs.example.ac.jp", "lib.example.ac.jp", "lib.example.ac.jp", "other.ac.jp", "example.ac.jp")
    start = page("".join(f'<a href="https://{host}/about">About</a>' for host in hosts))
    assert linked_hosts([start], ["https://www.example.ac.jp/"]) == [
        "https://lib.example.ac.jp/",
        "https://cs.example.ac.jp/",
    ]


def test_validate_names_what_fails_and_stores_nothing(serve, tmp_path):
    site, path = serve(university()), tmp_path / "samepage.toml"
    config = site_table(site) + deadline_constraint(site, "/admissions", "/faq")
    path.write_text(config)
    assert command("validate", "--config", path).exit_code == 0
    path.write_text(config.replace("h1 + p", "#missing", 1))
    result = command("validate", "--config", path)
    assert result.exit_code == 2
    assert "#missing" in result.stdout
    path.write_text(site_table(site, extra='cookie_env = "NO_SUCH_VARIABLE"'))
    assert "NO_SUCH_VARIABLE is not set" in command("validate", "--config", path).stdout
    assert list(tmp_path.iterdir()) == [path]


def test_diff_names_the_stale_files_of_a_build(tmp_path):
    old = build(tmp_path / "old", university())
    half = build(tmp_path / "half", university() | {"/faq": university("15 May 2027")["/faq"]})
    whole = build(tmp_path / "whole", university("15 May 2027"))
    result = command("diff", old, half, "--json")
    (finding,) = json.loads(result.stdout)["findings"]
    assert result.exit_code == 1
    assert {place["url"] for place in finding["stale"]} == {
        (half / name).as_uri() for name in ("admissions.html", "computing.html")
    }
    assert command("diff", old, whole).exit_code == 0
    assert command("diff", old, half, "--archive", "/admissions*", "--exclude", "/computing*").exit_code == 0
    assert command("diff", old, build(tmp_path / "empty", {})).exit_code == 2


def test_diff_names_a_file_that_it_cannot_read_until_that_is_excluded(tmp_path):
    site = build(tmp_path / "site", university())
    (site / "guide.pdf").write_text("not a PDF")
    result = command("diff", site, site)
    assert result.exit_code == 2
    assert "guide.pdf cannot be read" in result.stderr
    assert command("diff", site, site, "--exclude", "*.pdf").exit_code == 0


@pytest.mark.parametrize("served", [True, False])
def test_scan_writes_a_report_that_links_to_the_pages(serve, tmp_path, served):
    target = serve(university()).url if served else build(tmp_path / "site", university())
    data = json.loads(command("scan", target, "--output", tmp_path / "report.html", "--json").stdout)
    assert "1 May 2027" in data["proposals"][0]["places"][0]["text"]
    report = (tmp_path / "report.html").read_text()
    assert f'href="{target if served else target.as_uri()}' in report
    assert ">site.localhost" not in report


def test_the_schema_and_the_completion_script_are_printed():
    assert "max_pages" in json.loads(command("schema").stdout)["$defs"]["Site"]["properties"]
    assert "_SAMEPAGE_COMPLETE" in command("completion", "zsh").stdout
