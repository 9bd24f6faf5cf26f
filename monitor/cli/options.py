"""Defines the options that several commands share."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from constraints.kinds import Kind

if TYPE_CHECKING:
    from monitor.app import Monitor

config_option = click.option(
    "--config",
    "-c",
    type=click.Path(dir_okay=False, path_type=Path),
    default="samepage.toml",
    envvar="SAMEPAGE_CONFIG",
    show_default=True,
    help="The config file.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
KINDS = click.Choice([kind.value for kind in Kind], case_sensitive=False)
fail_on_option = click.option(
    "--fail-on", type=KINDS, multiple=True, help="Exit with 1 if there is a finding of this kind. May be repeated."
)


def number(text: str | int) -> int:
    """Reads an id or a count that SQLite can hold. `click.IntRange` would print that bound in every help text."""
    if not re.fullmatch(r"[1-9][0-9]{0,17}", str(text)):
        raise click.BadParameter(f"“{text}” is not a whole number above 0, of at most 18 digits.")
    return int(text)


NUMBER = click.types.FuncParamType(number)


def open_monitor(config: Path) -> Monitor:
    """Opens the installation that a config file describes, and closes it when the command ends."""
    from monitor.app import Monitor

    return click.get_current_context().with_resource(Monitor.open(config))
