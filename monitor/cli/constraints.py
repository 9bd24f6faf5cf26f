"""Defines the commands that list constraints, and that find the places for a new one."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli.options import NUMBER, config_option, json_option, open_monitor
from monitor.cli.output import counted, print_json, print_problems, print_quote, print_table, say_line

if TYPE_CHECKING:
    from monitor.app import Monitor
    from monitor.cycle.constraints.registry import ConstraintState


@click.command()
@click.argument("action", type=click.Choice(["list", "remove"]), default="list", metavar="[remove ID...]")
@click.argument("ids", nargs=-1, type=NUMBER, metavar="")
@click.option("--toml", "as_toml", is_flag=True, help="Print the accepted constraints as config.")
@config_option
@json_option
def constraints(action: str, ids: tuple[int, ...], as_toml: bool, config: Path, as_json: bool) -> None:
    """List the constraints with their state, or remove accepted ones."""
    from monitor.cycle.constraints.accepted import remove_constraint
    from monitor.cycle.constraints.registry import list_constraints
    from monitor.cycle.constraints.toml import constraints_toml

    if (action == "remove") != bool(ids):
        raise click.UsageError("To remove a constraint, write: samepage constraints remove ID")
    if as_toml and (as_json or ids):
        raise click.UsageError("--toml goes with neither --json nor remove.")
    monitor = open_monitor(config)
    for constraint_id in dict.fromkeys(ids):
        name = remove_constraint(monitor, constraint_id)
        if not as_json:
            say_line(f"Removed “{name}”.")
    if as_json:
        print_json({"constraints": [_as_json(state) for state in list_constraints(monitor)]})
    elif as_toml:
        accepted = [state.constraint for state in list_constraints(monitor) if state.origin == "accepted"]
        if not accepted:
            print_problems(["No accepted constraint is outside the config. For suggestions, run: samepage proposals"])
        click.echo(constraints_toml(accepted).encode(), nl=False)
    elif not ids:
        _print(monitor, list_constraints(monitor))


def _as_json(state: ConstraintState) -> dict[str, object]:
    return {
        "id": state.id,
        **asdict(state.constraint),
        "origin": state.origin,
        "state": state.standing,
        "checked_at": state.checked_at,
        "finding": state.finding_id,
        "problems": [str(problem) for problem in state.problems],
    }


def _print(monitor: Monitor, states: list[ConstraintState]) -> None:
    if not states:
        say_line("There are no constraints. For suggestions, run: samepage proposals")
        return
    rows = (
        (
            state.id,
            state.constraint.name,
            state.constraint.kind,
            len(state.constraint.places) or "all",
            state.origin,
            state.standing,
            state.finding_id,
            f"{state.checked_at.astimezone(monitor.config.zone):%Y-%m-%d %H:%M}" if state.checked_at else "never",
        )
        for state in states
    )
    print_table(("id", "name", "kind", "places", "from", "state", "finding", "last checked"), rows)
    for state in states:
        for problem in state.problems:
            say_line(f"“{state.constraint.name}”, {problem}")


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--limit", type=NUMBER, default=50, show_default=True, help="The most places to list.")
@click.option("--all", "everywhere", is_flag=True, help="List every place, however long that takes.")
@config_option
@json_option
def find(words: tuple[str, ...], limit: int, everywhere: bool, config: Path, as_json: bool) -> None:
    """List the places that state a text, in any spelling of its values."""
    from monitor.cycle.constraints.toml import place_toml
    from monitor.operations.find import find

    text = " ".join(words)
    found = find(open_monitor(config), text, None if everywhere else limit)
    if as_json:
        places = [
            {**{key: value for key, value in asdict(place).items() if value}, "text": quote.text, "marks": quote.marks}
            for place, quote in zip(found.places, found.quotes, strict=True)
        ]
        remark = found.remark and str(found.remark)
        print_json({"places": places, "complete": found.next is None, "pages": found.pages, "remark": remark})
        return
    if found.remark:
        say_line(found.remark)
    for number, quote in enumerate(found.quotes, start=1):
        print_quote(str(number), quote)
    if found.places:
        say_line("\nplaces = [\n" + "".join(f"  {place_toml(place)},\n" for place in found.places) + "]")
    if found.gave_up:
        say_line("Many pages have these words, and not all were read. Add a rarer word, or read them all with --all.")
    elif found.next:
        say_line(f"There are more places, on up to {counted(found.pages, 'page')} in all. List them all with --all.")
    elif not found.places:
        say_line(f"No page that has been crawled says “{text}”.")
