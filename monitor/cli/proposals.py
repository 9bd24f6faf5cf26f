"""Defines the commands that list proposals and decide about them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli.findings import ids_argument, user_name
from monitor.cli.options import NUMBER, config_option, json_option, open_monitor
from monitor.cli.output import counted, print_json, print_quote, print_reason, say_line, say_wrapped
from monitor.system.errors import for_each

if TYPE_CHECKING:
    from monitor.store.proposals import StoredProposal

PLACES_SHOWN = 3  # places of a proposal in a list
PROPOSALS_SHOWN = 20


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
        _print(listed, total, in_full=bool(ids))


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


def _print(listed: Sequence[StoredProposal], total: int, in_full: bool) -> None:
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
