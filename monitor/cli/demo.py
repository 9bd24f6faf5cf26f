"""The `demo` command."""

from __future__ import annotations

import signal
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli.output import say_line

if TYPE_CHECKING:
    from monitor.demo.stage import Mail


@click.command()
@click.option("--once", is_flag=True, help="Exit when it has played.")
@click.option("--language", type=click.Choice(["en", "ja"]), default="en", help="Of the mail and the review pages.")
def demo(once: bool, language: str) -> None:
    """Watch a sample university, and see the mail that three edits cause."""
    from tempfile import mkdtemp

    from monitor.demo.stage import set_stage
    from monitor.demo.story import play, stay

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
