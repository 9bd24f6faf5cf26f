"""The command that shows which rows of each source the pages state."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli.options import NUMBER, config_option, json_option, open_monitor
from monitor.cli.output import counted, print_json, print_table, say_line

if TYPE_CHECKING:
    from monitor.app import Monitor
    from monitor.config.source import SourceTable
    from monitor.cycle.sources.coverage import CoveredCell, CoveredRow, SourceCoverage

NAMED_PAGES = 3  # that agree with a cell; every page that does not is named

_STATES = {"differs": "differ", "may_differ": "may differ", "agrees": "agree", "unstated": "on no page"}


@click.command()
@click.argument("name", required=False)
@click.option("--state", type=click.Choice(list(_STATES)), help="List only the rows in this state.")
@click.option("--limit", type=NUMBER, default=200, show_default=True, help="The most rows to list of each source.")
@click.option("--preview", is_flag=True, help="Read the files now and show how they are understood. Nothing is stored.")
@config_option
@json_option
def sources(name: str | None, state: str | None, limit: int, preview: bool, config: Path, as_json: bool) -> None:
    """List each row of the sources with the pages that state it, and those that disagree."""
    from monitor.cycle.sources.coverage import RowState, coverage_of, covered_rows, source_named
    from monitor.findings.snapshot import snapshot_of

    monitor = open_monitor(config)
    with snapshot_of(monitor) as snapshot:
        chosen = [source_named(snapshot, name)] if name else monitor.config.sources
        coverages = [] if preview else [coverage_of(snapshot, source) for source in chosen]
        keys = [coverage.keys(RowState(state) if state else None) for coverage in coverages]
        rows = [covered_rows(snapshot, coverage, own[:limit]) for coverage, own in zip(coverages, keys, strict=True)]
    if preview:
        _preview(monitor, list(chosen), limit, as_json)
    elif as_json:
        print_json({"sources": list(map(_source_json, coverages, rows, map(len, keys)))})
    else:
        for coverage, listed, own in zip(coverages, rows, keys, strict=True):
            _print_source(coverage, listed, len(own))
    if not (chosen or as_json):
        say_line('There is no source. Add [[source]] to the config, with a name and path = "fees.xlsx".')


def _preview(monitor: Monitor, chosen: list[SourceTable], limit: int, as_json: bool) -> None:
    from itertools import islice

    from discovery.sources.cells import CellIndex
    from monitor.cycle.sources.refresh import fetch_source, read_source
    from monitor.system.errors import FetchError, SamepageError

    headers, rows = ("source", "cell", "row", "column", "text", "value"), []
    for source in chosen:
        try:
            index = CellIndex(read_source(monitor, source, fetch_source(monitor, source))[0])
        except FetchError as error:
            raise SamepageError(f"The source {source.name} could not be read: {error}.") from None
        for cell in (cell for key in islice(index.rows, limit) for cell in index.cells_of(key)):
            value = " to ".join(value.exact for value in cell.values) or "words"
            rows.append((source.name, cell.reference, cell.name, cell.header, cell.text, value))
    if as_json:
        print_json({"cells": [dict(zip(headers, row, strict=True)) for row in rows]})
    elif chosen:
        print_table(headers, rows)


def _source_json(coverage: SourceCoverage, rows: list[CoveredRow], total: int) -> dict[str, object]:
    return {
        "name": coverage.source.name,
        "read_at": coverage.read_at,
        "error": coverage.error,
        "checked": coverage.is_checked,
        "counts": coverage.counts,
        "rows": [
            {
                "sheet": row.line.table.sheet,
                "row": row.line.row.number,
                "name": row.name,
                "state": row.state,
                "cells": list(map(_cell_json, row.cells)),
            }
            for row in rows
        ],
        "complete": len(rows) == total,
    }


def _cell_json(covered: CoveredCell) -> dict[str, object]:
    cell, pages = covered.cell, {each.value: [quote.url for quote in found] for each, found in covered.places.items()}
    return {"cell": cell.reference, "column": cell.header, "text": cell.text, "finding": covered.finding, **pages}


def _print_source(coverage: SourceCoverage, rows: list[CoveredRow], total: int) -> None:
    counts = ", ".join(f"{count:,} {_STATES[state]}" for state, count in coverage.counts.items())
    say_line(f"{coverage.source.name}: {counted(len(coverage.states), 'row')} ({counts})", bold=True)
    if coverage.error:
        say_line(f"It could not be read the last time: {coverage.error}.")
    if not coverage.is_checked:
        say_line("The pages have not been compared with it yet. Run: samepage check")
    for row in rows:
        say_line(f"  {row.name}")
        if not row.cells:
            say_line("    no value to compare", dim=True)
        for covered in row.cells:
            _print_cell(covered)
    if total > len(rows):
        say_line(f"{len(rows):,} of {total:,} rows are listed. List more with --limit.")
    say_line()


def _print_cell(covered: CoveredCell) -> None:
    cell, (agreeing, stale, possible) = covered.cell, covered.places.values()
    note = f"finding {covered.finding}" if covered.finding else "" if agreeing or stale or possible else "on no page"
    say_line(f"    {cell.reference}  {cell.header}{': ' * bool(cell.header)}{cell.text}{f'  [{note}]' * bool(note)}")
    for word, quotes in (("differs", stale), ("may differ", possible)):
        for quote in quotes:
            say_line(f"      {word:12}{quote.url}  «{quote.marked[0]}»", bold=quotes is stale)
    for quote in agreeing[:NAMED_PAGES]:
        say_line(f"      {'agrees':12}{quote.url}", dim=True)
    if len(agreeing) > NAMED_PAGES:
        say_line(f"      {'':12}and {counted(len(agreeing) - NAMED_PAGES, 'more page')}", dim=True)
