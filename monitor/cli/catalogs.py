"""Defines the commands that show list pages and their records."""

from __future__ import annotations

from dataclasses import asdict
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli.options import config_option, json_option, open_monitor
from monitor.cli.output import counted, print_json, print_table, say_line

if TYPE_CHECKING:
    from monitor.app import Monitor
    from monitor.store.records import RecordChange, StoredRecord
    from segmentation.record import Record

UNNAMED = ("field", "description")  # the names of fields that the page does not name
LONGEST_CELL = 80  # characters; --json and --csv give all of the text


@click.command()
@click.argument("url")
@click.option("--select", metavar="CSS", help="The region that holds the list.")
@json_option
def segment(url: str, select: str | None, as_json: bool) -> None:
    """Show the records of one page's main list. It needs no config and stores nothing."""
    from monitor.operations.preview import segment_url

    url, found = segment_url(url, select)
    if as_json:
        print_json({"url": url, "records": [asdict(record) for record in found]})
    elif found:
        _print_records(found, [str(number) for number in range(1, len(found) + 1)], "#")
    else:
        say_line("No list was found on this page. If it has one, name the region that holds it with --select.")


@click.command()
@click.argument("catalog", required=False)
@click.option("--search", "-s", default="", metavar="WORDS", help="Only records that have all these words.")
@click.option("--removed", is_flag=True, help="The records that are no longer listed.")
@click.option("--sort", default="position", metavar="KEY", help="position, title, price, added, changed or a field.")
@click.option("--reverse", is_flag=True, help="Sort the other way.")
@click.option("--history", is_flag=True, help="Show how each record has changed.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV for a spreadsheet.")
@click.option("--forget", is_flag=True, help="Stop tracking a catalog that was accepted from a proposal.")
@config_option
@json_option
def records(
    catalog: str | None,
    search: str,
    removed: bool,
    sort: str,
    reverse: bool,
    history: bool,
    as_csv: bool,
    forget: bool,
    config: Path,
    as_json: bool,
) -> None:
    """List the tracked records of a catalog or, without its name, the catalogs."""
    from monitor.cycle.catalogs import catalog_named
    from monitor.operations.queries import records_csv
    from monitor.store.records import SORTS, field_names, load_records, record_history

    if as_csv and (as_json or history):
        raise click.UsageError("--csv goes with neither --json nor --history.")
    if catalog is None and (as_csv or forget or history or removed or search):
        raise click.UsageError("Name the catalog. To list them, run: samepage records")
    monitor = open_monitor(config)
    if catalog is None:
        _list_catalogs(monitor, as_json)
        return
    if forget:
        _forget(monitor, catalog, as_json)
        return
    with monitor.store.read() as db:
        catalog_named(db, monitor.config, catalog)
        if sort not in SORTS and sort not in (names := field_names(db, catalog)):
            raise click.BadParameter(f"choose from {', '.join([*SORTS, *names])}", param_hint="--sort")
        found = load_records(db, catalog, search=search, removed=removed, sort=sort, descending=reverse)
        histories = [record_history(db, stored.id) for stored in found] if history or as_json else []
    if as_csv:
        click.echo(records_csv(found), nl=False)
    elif as_json:
        print_json({"catalog": catalog, "records": list(map(_record_json, found, histories))})
    elif not found:
        say_line("No records." if search or removed else "No records yet. They are read by: samepage check")
    elif history:
        _print_histories(found, histories, monitor.config.zone)
    else:
        _print_records([stored.record for stored in found], [str(stored.id) for stored in found], "id")


def _forget(monitor: Monitor, catalog: str, as_json: bool) -> None:
    from monitor.cycle.catalogs import untrack

    with monitor.store.write() as db:
        untrack(db, monitor.config, catalog)
    if as_json:
        print_json({"forgotten": catalog})
    else:
        say_line(f"The catalog “{catalog}” is no longer tracked.")


def _list_catalogs(monitor: Monitor, as_json: bool) -> None:
    from monitor.cycle.catalogs import all_catalogs
    from monitor.store.records import count_records

    with monitor.store.read() as db:
        sizes = [(each, count_records(db, each.name)) for each in all_catalogs(db, monitor.config)]
    if as_json:
        print_json({"catalogs": [{**each.model_dump(), "records": size} for each, size in sizes]})
    elif sizes:
        print_table(("catalog", "records", "url"), [(each.name, size, " ".join(each.url)) for each, size in sizes])
    else:
        say_line("No catalog is tracked. Add a [[catalog]] table to the config, or accept a proposed one.")


def _print_records(found: list[Record], numbers: list[str], numbered_by: str) -> None:
    priced = any(record.price for record in found)
    rows = []
    for number, record in zip(numbers, found, strict=True):
        others = " · ".join(
            text if name.startswith(UNNAMED) else f"{name}: {text}" for name, text in record.fields.items()
        )
        others = others if len(others) <= LONGEST_CELL else f"{others[: LONGEST_CELL - 1]}…"
        rows.append((number, record.title, *[record.price] * priced, others, record.detail))
    print_table((numbered_by, "title", *["price"] * priced, "fields", "detail page"), rows)
    say_line(counted(len(found), "record"), dim=True)


def _print_histories(found: list[StoredRecord], histories: list[list[RecordChange]], zone: tzinfo) -> None:
    for stored, changes in zip(found, histories, strict=True):
        say_line(f"{stored.id}  {stored.record.title}", bold=True)
        for change in changes:
            parts = [f"{name}: {old or '(none)'} → {new or '(none)'}" for name, old, new in change.differences]
            what = "; ".join(parts) or f"{change.kind} {change.record.price or ''}".strip()
            say_line(f"  {change.at.astimezone(zone):%Y-%m-%d %H:%M}  {what}")


def _record_json(stored: StoredRecord, changes: list[RecordChange]) -> dict[str, object]:
    times = {"added_at": stored.added_at, "changed_at": stored.changed_at, "removed_at": stored.removed_at}
    history = [{"at": change.at, "what": change.kind, **asdict(change.record)} for change in changes]
    return {"id": stored.id, **asdict(stored.record), "page": stored.page, **times, "history": history}
