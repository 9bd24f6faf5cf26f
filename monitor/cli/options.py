"""The options that commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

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
ID = click.IntRange(1, 2**62)


def open_monitor(config: Path) -> Monitor:
    """Closed when the command ends."""
    from monitor.app import Monitor

    return click.get_current_context().with_resource(Monitor.open(config))
