"""Defines the command line. A command parses its options, calls an operation and prints the result."""

import atexit
import gc
import importlib
import io
import sys
import traceback
from difflib import get_close_matches
from typing import Any

import click

from monitor.cli.output import print_problems
from monitor.system.errors import SamepageError
from pages.caches import GC_THRESHOLD

COULD_NOT_FINISH = 2

# The module of each command, in the order of `--help`. A module imports the heavy parts inside its commands.
_MODULES = {
    "setup": ("init", "validate", "test-email", "schema", "completion", "demo", "login"),
    "running": ("run", "check", "status", "backup"),
    "findings": ("findings", "ack", "snooze", "dismiss", "reopen", "mark-right", "mark-stale", "fix"),
    "constraints": ("proposals", "accept", "reject", "constraints", "find"),
    "catalogs": ("segment", "records"),
    "sources": ("sources",),
    "oneoff": ("scan", "diff"),
}


class _Commands(click.Group):
    """The group of all commands. It loads a command's module only when that is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in _MODULES.items():
            if cmd_name in names:
                command: click.Command = vars(importlib.import_module(f"{__name__}.{module}"))[
                    cmd_name.replace("-", "_")
                ]
                return command
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Lists the commands with their whole summaries, which Click would cut at the end of the line."""
        commands = {name: self.get_command(ctx, name) for name in self.list_commands(ctx)}
        with formatter.section("Commands"):
            formatter.write_dl([(name, each.get_short_help_str(200)) for name, each in commands.items() if each])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            raise click.UsageError(f"Options follow the command: samepage COMMAND {error.option_name}", ctx) from None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing and (nearest := get_close_matches(args[0], names, 1)):
            ctx.fail(f"There is no command “{args[0]}”; did you mean “{nearest[0]}”?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Runs a command, and turns any error into a message and the exit status 2."""
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # a page may hold characters that the locale has not
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            print_problems(["\nInterrupted."])
        except (SamepageError, OSError) as error:
            print_problems([error])
        except Exception:  # noqa: BLE001
            traceback.print_exc()  # Python's own status for this is 1, which here means that a page is stale
        sys.exit(COULD_NOT_FINISH)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="samepage")
def main() -> None:
    """Keeps websites consistent: when a fact changes on one page, it names the pages that still state the old one."""
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # a last collection of all modules would take a sixth of a short command
