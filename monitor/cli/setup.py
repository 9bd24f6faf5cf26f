"""Defines the commands that write and try a config, play the demo, and print a sign-in link."""

from __future__ import annotations

import json
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli import COULD_NOT_FINISH, main
from monitor.cli.options import config_option, json_option, open_monitor
from monitor.cli.output import counted, print_json, print_problems, print_quote, say_line
from monitor.system.errors import SamepageError

if TYPE_CHECKING:
    from monitor.demo import Mail


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@config_option
@json_option
def init(urls: tuple[str, ...], config: Path, as_json: bool) -> None:
    """Write a commented config for these sites."""
    from monitor.operations.starter import starter_config

    if config.exists():
        raise SamepageError(f"{config} exists already. Add a [[site]] to it, or name another file with --config.")
    starter = starter_config(urls)
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(starter.text, encoding="utf-8")
    print_problems(f"{url} could not be read just now: {reason}" for url, reason in starter.unreadable.items())
    if as_json:
        print_json({"config": config, "suggested": starter.suggested})
        return
    say_line(f"Wrote {config}. Next: samepage check")
    if starter.suggested:
        say_line(f"It also lists {counted(len(starter.suggested), 'linked host')} that you may want to watch:")
        for url in starter.suggested:
            say_line(f"  {url}")


@click.command()
@config_option
@json_option
def validate(config: Path, as_json: bool) -> None:
    """Try the config: each site, source, place and catalog. Nothing is stored."""
    from monitor.config import load_config
    from monitor.operations.queries import quote_json
    from monitor.operations.validation import validate

    trials = list(validate(load_config(config)))
    ok = all(trial.ok for trial in trials)
    if as_json:
        rows = [
            {"subject": t.subject, "ok": t.ok, "note": t.note, "places": [*map(quote_json, t.quotes)]} for t in trials
        ]
        print_json({"ok": ok, "trials": rows})
    else:
        for trial in trials:
            say_line(f"{'ok' if trial.ok else 'FAILED':8}{trial.subject}: {trial.note}", bold=not trial.ok)
            for quote in trial.quotes:
                print_quote("", quote)
    sys.exit(0 if ok else COULD_NOT_FINISH)


@click.command()
@config_option
@json_option
def test_email(config: Path, as_json: bool) -> None:
    """Send a test message to every recipient and chat. Nothing is stored."""
    from monitor.config import load_config
    from monitor.cycle.reports.deliver import send_test

    recipients = send_test(load_config(config))
    if as_json:
        print_json({"sent": recipients})
    else:
        say_line(f"Sent a test message to {', '.join(recipients)}.")


@click.command()
def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    from monitor.config import Config

    click.echo(json.dumps(Config.model_json_schema(), indent=2))


@click.command()
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish")))
def completion(shell: str) -> None:
    """Print the script that makes a shell complete commands and options."""
    from click.shell_completion import shell_complete

    shell_complete(main, {}, "samepage", "_SAMEPAGE_COMPLETE", f"{shell}_source")


@click.command()
@config_option
@click.option("--as", "who", default="admin", show_default=True, help="Your name in the history of findings.")
@click.option("--revoke", is_flag=True, help="First sign everybody out and void all links, those in mail too.")
@json_option
def login(config: Path, who: str, revoke: bool, as_json: bool) -> None:
    """Print a link that signs you in to the review pages."""
    from monitor.cycle.reports.links import SIGN_IN_LINK_LASTS, replace_secret, sign_in_link

    if not 0 < len(who.strip()) <= 100 or not who.isprintable():
        raise click.BadParameter("give a name of at most 100 characters, on one line.", param_hint="--as")
    monitor = open_monitor(config)
    if revoke:
        replace_secret(monitor.store)
    link = sign_in_link(monitor, who.strip())
    if as_json:
        print_json({"url": link, "expires": monitor.now() + SIGN_IN_LINK_LASTS})
    else:
        minutes = SIGN_IN_LINK_LASTS.seconds // 60
        click.echo(f"Open this within {minutes} minutes, while `samepage run` is running:", err=True)
        click.echo(link)


@click.command()
@click.option("--once", is_flag=True, help="Exit when it has played.")
@click.option("--language", type=click.Choice(["en", "ja"]), default="en", help="Of the mail and the review pages.")
def demo(once: bool, language: str) -> None:
    """Watch a sample university, and see the mail that three edits cause."""
    from tempfile import mkdtemp

    from monitor.demo import play, set_stage, stay

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the daemon is stopped too
    with set_stage(Path(mkdtemp(prefix="samepage-demo-")), language) as stage:
        _show(play(stage))
        if not once:
            with suppress(KeyboardInterrupt):
                _show(stay(stage))


def _show(story: Iterable[str | Mail]) -> None:
    for part in story:
        if isinstance(part, str):
            say_line(part, bold=True)
        else:
            say_line(f"  │ To: {part.to}", dim=True)
            say_line(f"  │ Subject: {part.subject}", bold=True)
            for line in ["", *part.text.splitlines()]:
                say_line(f"  │ {line}", dim=line.lstrip().startswith("http"))
            say_line(f"  └ As it looks in a mail program: {part.saved.as_uri()}")
        say_line()
