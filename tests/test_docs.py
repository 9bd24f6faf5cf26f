"""The examples of today's manual and of the released ones are run, on loopback sites that stand in for their hosts."""

import json
import re
import shlex
import shutil
import tomllib
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from monitor.cli import main
from monitor.config import make_config
from tests.support.installation import Installation, email_table, site_table
from tests.support.mailbox import Mailbox
from tests.support.site import Website, html
from tests.support.university import university

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED = sorted((ROOT / "tests").glob("manual-*.md"))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
BLOCKING = ("run", "demo")
EXIT_1_WHEN_STALE = ("check", "diff")
ABOUT_PROPOSALS = ("proposals", "accept", "reject")
COURSES = {"Algebra": 120, "Botany": 135, "Ceramics": 150, "Drama": 165, "Ecology": 180, "French": 195}
CONTACT = "<p>Phone: 020 7946 0101</p><p>Write to registry@example.edu</p><p>The application fee is £60.</p>"


def examples(language):
    places = {
        block[2]: f"{page.name}:{text.count(chr(10), 0, block.start()) + 1}"
        for page in RELEASED + MANUAL
        for text in [page.read_text()]
        for block in BLOCK.finditer(text)
        if block[1] == language
    }
    return [pytest.param(example, id=place) for example, place in places.items()]


def prose(page):
    return BLOCK.sub("", page.read_text())


def main_site():
    cards = "".join(
        f'<li><h2><a href="/courses/{name}">{name}</a></h2><p>£{fee}</p></li>' for name, fee in COURSES.items()
    )
    details = {f"/courses/{name}": html(f"<h1>{name}</h1><p>£{fee}</p>", name) for name, fee in COURSES.items()}
    courses = html(f'<h1>Courses</h1><ul id="results">{cards}</ul>', "Courses")
    return university() | details | {"/courses/": courses, "/contact": html(f"<h1>Contact</h1>{CONTACT}")}


def save(pages, folder):
    folder.mkdir()
    for path, text in pages.items():
        (folder / f"{path[1:]}.html").write_text(text)


@dataclass
class Setting:
    """A folder in which the deadline has drifted and proposals wait, with two builds of the site beside it."""

    folder: Path
    hosts: dict[str, str]
    finding: int
    proposals: list[int]

    def localise(self, example):
        for host, stand_in in self.hosts.items():
            example = example.replace(host, stand_in)
        assert not re.search(r"https?://(?!127\.|forms\.)", example), "this example's host has no stand-in"
        return example


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    with ExitStack() as cleanup:
        www, cs, mailbox = Website(main_site()), Website({"/apply": html(f"<h1>Apply</h1>{CONTACT}")}), Mailbox()
        for server in (www, cs, mailbox):
            cleanup.callback(server.close)
        tables = (
            email_table(mailbox),
            "[web]\n",
            site_table(www, "university", 'root = "new"'),
            site_table(cs, "computing"),
            f'[[catalog]]\nname = "courses"\nurl = "{www.at("courses/")}"\n',
        )
        samepage = Installation(folder, "".join(tables))
        with samepage.monitor:
            samepage.run("check")
            www.edit("/admissions", "1 May", "15 May")
            (finding,) = samepage.json("check")["findings"]
            proposals = [proposal["id"] for proposal in samepage.json("proposals")["proposals"]]
        save(university(), folder / "old")
        save({path: www.pages[path] for path in university()}, folder / "new")
        hosts = {"https://www.example.edu/": www.url, "https://cs.example.edu/": cs.url}
        yield Setting(folder, hosts, finding["id"], proposals)


@pytest.fixture
def setting(prepared, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(prepared.folder, tmp_path / "copy"))
    return prepared


def parse(name, arguments):
    """Raises click's error if the command or one of its options does not exist."""
    context = click.Context(main)
    _, command, _ = main.resolve_command(context, [name])
    command.make_parser(context).parse_args(arguments)


def run(name, arguments):
    config = Path("samepage.toml")
    if name == "init":
        config.unlink()
    result = CliRunner().invoke(main, [name, *arguments], catch_exceptions=False)
    assert result.exit_code in ((0, 1) if name in EXIT_1_WHEN_STALE else (0,)), result.output
    assert result.output
    if "--json" in arguments:
        assert isinstance(json.loads(result.stdout), dict)
    if name == "init":
        config.write_text(config.read_text() + "[defaults]\nrequests_per_second = inf\n")


@pytest.mark.parametrize("example", examples("sh"))
def test_every_command_works(example, setting):
    proposals, unused = {}, iter(setting.proposals)

    def real_id(name, written):
        if name not in ABOUT_PROPOSALS:
            return setting.finding
        return proposals.get(written) or proposals.setdefault(written, next(unused))

    for line in setting.localise(example).splitlines():
        program, name, *arguments = shlex.split(line.partition(" > ")[0], comments=True)
        assert program == "samepage"
        for at, word in enumerate(arguments):
            if word.isdecimal() and (at == 0 or not arguments[at - 1].startswith("-")):
                arguments[at] = str(real_id(name, word))
        (parse if name in BLOCKING else run)(name, arguments)


@pytest.mark.parametrize("example", examples("python"))
def test_every_program_runs(example, setting, capsys):
    exec(setting.localise(example), {})
    assert "15 May" in capsys.readouterr().out


@pytest.mark.parametrize("example", examples("toml"))
def test_every_config_loads(example, tmp_path):
    tables = {"site": [{"url": "https://www.example.edu/"}]} | tomllib.loads(example)
    assert make_config(tables, tmp_path).sites


@pytest.mark.parametrize("page", MANUAL + RELEASED, ids=lambda page: page.name)
def test_commands_in_prose_exist_with_their_options(page):
    for line in re.findall(r"`samepage ([a-z][^`]*)`", prose(page)):
        name, *arguments = line.split()
        parse(name, arguments)


def test_every_command_is_in_the_table_of_commands():
    listed = re.findall(r"`([a-z-]+)", (ROOT / "docs" / "commands.md").read_text())
    assert set(main.list_commands(click.Context(main))) <= set(listed)


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_every_relative_link_leads_to_its_file_and_heading(page):
    for path, fragment in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if fragment:
            headings = re.findall(r"^#+ (.*)", prose(target), re.M)
            assert fragment in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
