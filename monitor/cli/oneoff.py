"""Defines `scan` and `diff`, the commands that need no config."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from constraints.kinds import Kind
from monitor.cli.options import NUMBER, fail_on_option, json_option
from monitor.cli.output import counted, print_json, print_problems, progress_bars, say_line
from monitor.cli.running import conclude, exit_with

SCANNED_PAGES = 2000  # about a quarter of an hour at the default rate
_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _site_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, metavar, meaning in (
        ("--ignore", "CSS", "Elements to leave out of every page."),
        ("--archive", "PATTERN", "Paths that are never called stale, such as '/news/*'."),
        ("--exclude", "PATTERN", "Paths to leave out."),
    ):
        command = click.option(name, metavar=metavar, multiple=True, help=meaning)(command)
    return command


def _model_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, metavar, meaning in (
        ("--model-key-env", "VARIABLE", "The environment variable that holds its API key."),
        ("--model", "NAME", "The language model that decides the doubtful places."),
        ("--model-url", "URL", "An OpenAI-compatible chat API, to which doubtful passages are sent."),
    ):
        command = click.option(name, metavar=metavar, help=meaning)(command)
    return command


def _with_model(model_url: str | None, model: str | None, model_key_env: str | None, **others: Any) -> dict[str, Any]:
    """Turns the options about a model into the keys of `[second_opinion]`."""
    if (model_url or model or model_key_env) and not (model_url and model):
        raise click.UsageError("A second opinion needs both --model-url and --model.")
    return {**others, "second_opinion": {"url": model_url, "model": model, "key_env": model_key_env} if model else None}


@click.command()
@click.argument("targets", metavar="URL|DIR...", nargs=-1, required=True)
@click.option("--output", "-o", type=_FILE, default="samepage-scan.html", show_default=True, help="The report.")
@fail_on_option
@click.option("--max-pages", type=NUMBER, default=SCANNED_PAGES, show_default=True, help="For each URL.")
@_site_options
@_model_options
@json_option
def scan(targets: tuple[str, ...], output: Path, as_json: bool, fail_on: tuple[str, ...], **settings: Any) -> None:
    """Crawl sites once, with no config, and write a report of what to correct and what to watch."""
    from monitor.cycle.reports.names import count_of
    from monitor.operations.oneoff import scan
    from monitor.operations.queries import finding_json, proposal_json

    if not output.parent.is_dir():
        raise click.BadParameter(f"There is no folder {output.parent}.", param_hint="--output")
    with progress_bars() as progress:
        result = scan(*targets, progress=progress, **_with_model(**settings))
    if read := result.pages["total"]:
        output.write_text(result.html, encoding="utf-8")
    if as_json:
        findings, proposals = list(map(finding_json, result.findings)), list(map(proposal_json, result.proposals))
        lists = {"findings": findings, "proposals": proposals, "problems": result.problems}
        print_json({"report": output if read else None, "pages": result.pages, **lists})
    elif read:
        kinds = Counter({Kind.SUSPECT: 0})
        kinds.update(stored.finding.kind for stored in result.findings if stored.finding.kind is not Kind.UNCHECKED)
        found = (str(count_of(kind, count)) for kind, count in kinds.items())
        counts = (counted(read, "page"), *found, counted(len(result.proposals), "proposal"))
        say_line(f"{', '.join(counts)}. The report is {output}")
        for stored in (stored for stored in result.findings if stored.finding.kind == "unchecked"):
            say_line(stored.finding.summary)
    print_problems(result.problems)
    exit_with(result.findings, result.problems, fail_on)


@click.command()
@click.argument("old_dir", type=_FOLDER)
@click.argument("new_dir", type=_FOLDER)
@fail_on_option
@click.option("--url", help="Where the site is served. Without it, pages are named by their files in NEW_DIR.")
@_site_options
@_model_options
@json_option
def diff(
    old_dir: Path, new_dir: Path, url: str | None, as_json: bool, fail_on: tuple[str, ...], **settings: Any
) -> None:
    """Find the drift between two builds of a site, with no config.

    Exits with 0 if there is none, 1 if there is or if a finding is of a --fail-on kind, and 2 if a build could
    not be read.
    """
    from monitor.operations.oneoff import diff

    result = diff(old_dir, new_dir, url, **_with_model(**settings))
    conclude(result.pages, result.findings, result.problems, as_json, fail_on, stored=False)
