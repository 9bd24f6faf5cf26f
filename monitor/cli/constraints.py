"""Defines the commands that decide about proposals, list constraints, and find the places for a new one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli.findings import ids_argument, user_name
from monitor.cli.options import NUMBER, config_option, json_option, open_monitor
from monitor.cli.output import (
    counted,
    print_json,
    print_problems,
    print_quote,
    print_reason,
    print_table,
    say_line,
    say_wrapped,
)
from monitor.system.errors import for_each

if TYPE_CHECKING:
    from monitor.store.proposals import StoredProposal

PLACES_SHOWN = 3  # places of a proposal in a list
PROPOSALS_SHOWN = 20


if TYPE_CHECKING:
    from monitor.app import Monitor
    from monitor.cycle.constraints.registry import ConstraintState


@click.command()
@click.argument("ids", metavar="[ID]...", type=NUMBER, nargs=-1)
@click.option("--site", help="Only those with a place on this site.")
@click.option("--limit", type=NUMBER, help=f"The default is {PROPOSALS_SHOWN}, and all with --json or --toml.")
@click.option("--toml", "as_toml", is_flag=True, help="Print them as tables to paste into the config.")
@config_option
@json_option
def proposals(
    ids: tuple[int, ...], site: str | None, limit: int | None, as_toml: bool, config: Path, as_json: bool
) -> None:
    """List proposed constraints and catalogs, best first, or show some in full."""
    from monitor.operations.queries import proposal_json
    from monitor.store.proposals import count_proposals, get_proposal, list_proposals

    if as_toml and as_json:
        raise click.UsageError("Give --toml or --json, not both.")
    monitor = open_monitor(config)
    site = site and monitor.config.require_site(site).name
    with monitor.store.read() as db:
        if ids:
            listed, total = [get_proposal(db, each) for each in ids], len(ids)
        else:
            listed = list_proposals(db, site=site, limit=limit or (None if as_json or as_toml else PROPOSALS_SHOWN))
            total = count_proposals(db, site=site)
    if as_json:
        print_json({"proposals": [proposal_json(stored) for stored in listed]})
    elif as_toml:
        from monitor.operations.proposals import proposals_toml

        click.echo(proposals_toml(monitor, listed).encode(), nl=False)
    else:
        _print_proposals(listed, total, in_full=bool(ids))


@click.command()
@ids_argument
@config_option
def accept(ids: tuple[int, ...], config: Path) -> None:
    """Turn proposals, or findings, into constraints and tracked catalogs."""
    from monitor.operations import proposals as decisions

    decisions.accept(open_monitor(config), ids, user_name())
    say_line(f"Accepted {_listed(ids)}. From the next cycle on, Samepage checks what you accepted.")


@click.command()
@ids_argument
@click.option("--undo", is_flag=True, help="Offer rejected proposals again.")
@config_option
def reject(ids: tuple[int, ...], undo: bool, config: Path) -> None:
    """Turn proposals down, so that they are not offered again."""
    from monitor.operations import proposals as decisions

    monitor = open_monitor(config)
    if undo:
        for_each(ids, lambda each: decisions.offer_again(monitor, each))
    else:
        decisions.reject(monitor, ids, user_name())
    say_line(f"{'Brought back' if undo else 'Rejected'} {_listed(ids)}.")


def _print_proposals(listed: Sequence[StoredProposal], total: int, in_full: bool) -> None:
    for stored in listed:
        proposal = stored.proposal
        notes = [proposal.kind, *[stored.state] * (stored.state != "open")]
        say_wrapped(f"{stored.id}  ", f"{proposal.summary}  [{', '.join(notes)}]", bold=True)
        shown = proposal.quotes if in_full else proposal.quotes[:PLACES_SHOWN]
        for number, quote in enumerate(shown):
            print_quote(("whole" if number else "part") if proposal.kind == "inclusion" else "at", quote)
        if more := len(proposal.quotes) - len(shown):
            say_line(f"  {'':8}and {counted(more, 'more place')}", dim=True)
        print_reason(" ".join(map(str, proposal.reasons)))
    if more := total - len(listed):
        say_line(f"And {more} more. See them with: samepage proposals --limit {total}")
    say_line("Decide with: samepage accept ID... or samepage reject ID..." if total else "No proposals.")


def _listed(ids: Sequence[int]) -> str:
    return ", ".join(map(str, dict.fromkeys(ids)))


@click.command()
@click.argument("action", type=click.Choice(["list", "remove"]), default="list", metavar="[remove ID...]")
@click.argument("ids", nargs=-1, type=NUMBER, metavar="")
@click.option("--toml", "as_toml", is_flag=True, help="Print the accepted constraints as config.")
@config_option
@json_option
def constraints(action: str, ids: tuple[int, ...], as_toml: bool, config: Path, as_json: bool) -> None:
    """List the constraints with their state, or remove accepted ones."""
    from monitor.config.rules import constraints_toml
    from monitor.cycle.constraints.accepted import remove_constraint
    from monitor.cycle.constraints.registry import list_constraints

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
        _print_constraints(monitor, list_constraints(monitor))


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


def _print_constraints(monitor: Monitor, states: list[ConstraintState]) -> None:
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
    from monitor.config.rules import place_toml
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
