"""Commands that write and rehearse a config."""

import json
import sys
from pathlib import Path

import click

from monitor.cli import COULD_NOT_FINISH, main
from monitor.cli.options import config_option, json_option
from monitor.cli.output import counted, print_json, print_problems, print_quote, say_line
from monitor.errors import SamepageError


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@config_option
@json_option
def init(urls: tuple[str, ...], config: Path, as_json: bool) -> None:
    """Write a commented config for these sites."""
    from monitor.starter import starter_config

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
    """Try the config: each site, place and catalog. Nothing is stored."""
    from monitor.config import load_config
    from monitor.json_forms import quote_json
    from monitor.validation import validate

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
    from monitor.reports.rehearsal import send_test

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
