"""Prints results for people and for programs, and keeps text from pages from driving the terminal."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

import click
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from monitor.system.printable import UNPRINTABLE, printable

if TYPE_CHECKING:
    from constraints.findings import Quote

_NARROWEST = 20  # columns of wrapped text


def print_json(data: dict[str, object]) -> None:
    """Prints one line of JSON in UTF-8. What could drive a terminal is escaped, so nothing is lost."""
    text = json.dumps(data, ensure_ascii=False, default=lambda v: v.isoformat() if isinstance(v, datetime) else str(v))
    click.echo(UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode())


def plain(text: object) -> str:
    """Returns the text of any value, without the characters that would drive a terminal."""
    return printable(str(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def say_line(text: object = "", *, bold: bool = False, dim: bool = False) -> None:
    click.secho(plain(text), bold=bold or None, dim=dim or None)


def say_wrapped(lead: str, text: object, *, bold: bool = False) -> None:
    """Prints text after a lead. A terminal gets it broken between words and indented, and a pipe gets one line."""
    lines = [plain(text)]
    if sys.stdout.isatty():
        width = max(shutil.get_terminal_size().columns - len(lead), _NARROWEST)
        lines = [line.plain.rstrip() for line in Text(plain(text)).wrap(Console(), width)]
    say_line(lead + f"\n{'':{len(lead)}}".join(lines), bold=bold)


def print_problems(problems: Iterable[object]) -> None:
    for problem in problems:
        click.echo(plain(problem), err=True)


def print_quote(label: str, quote: Quote, note: str = "") -> None:
    """Prints a quote's address with a note, and below that its text with the point at issue in «brackets»."""
    from monitor.cycle.reports.quotes import missing_label, remarks
    from pages.document import is_source

    is_removed = quote.was and not quote.text
    text, marks = (quote.was or "", quote.was_marks) if is_removed else (quote.text, quote.marks)
    for start, end in reversed(marks):
        text = f"{text[:start]}«{text[start:end] or 'missing'}»{text[end:]}"
    lead = "Removed" if is_removed else missing_label(quote)
    page = f" (page {quote.page_number})" if quote.page_number else ""
    say_line(f"  {label:8}{quote.title if is_source(quote.url) else quote.url}{page}{note}", dim=True)
    say_wrapped(f"  {'':8}", f"{lead}: {text}" if lead else text)
    for remark in remarks(quote):
        say_wrapped(f"  {'':8}", remark)


def print_reason(reason: object) -> None:
    say_wrapped(f"  {'why':8}", reason)
    say_line()


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*(Column(Text(plain(header)), overflow="fold") for header in headers), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(plain("" if cell is None else cell)) for cell in row))
    # In a pipe no line is wrapped, so that grep finds it whole.
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None] | None]:
    """Yields a function that draws a bar for each site or step, or None if there is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        tasks: dict[str, TaskID] = {}

        def show(name: str, done: int, total: int) -> None:
            if name not in tasks:
                tasks[name] = bars.add_task(plain(name))
            bars.update(tasks[name], completed=done, total=total)

        yield show
