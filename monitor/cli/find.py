"""The command that finds a text on all sites."""

from dataclasses import asdict
from pathlib import Path

import click

from monitor.cli.options import NUMBER, config_option, json_option, open_monitor
from monitor.cli.output import print_json, print_quote, say_line


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--limit", type=NUMBER, default=50, show_default=True, help="The most places to list.")
@click.option("--all", "everywhere", is_flag=True, help="List every place, however long that takes.")
@config_option
@json_option
def find(words: tuple[str, ...], limit: int, everywhere: bool, config: Path, as_json: bool) -> None:
    """List the places that state a text, in any spelling of its values."""
    from monitor.constraints.toml import place_toml
    from monitor.find import find

    text = " ".join(words)
    found = find(open_monitor(config), text, None if everywhere else limit)
    if as_json:
        places = [
            {**{key: value for key, value in asdict(place).items() if value}, "text": quote.text, "marks": quote.marks}
            for place, quote in zip(found.places, found.quotes, strict=True)
        ]
        print_json({"places": places, "complete": found.next is None})
        return
    for number, quote in enumerate(found.quotes, start=1):
        print_quote(str(number), quote)
    if found.places:
        say_line("\nplaces = [\n" + "".join(f"  {place_toml(place)},\n" for place in found.places) + "]")
    if found.gave_up:
        say_line("Many pages have these words, and not all were read. Add a rarer word, or read them all with --all.")
    elif found.next:
        say_line("There are more places. List them all with --all.")
    elif not found.places:
        say_line(f"No page that has been crawled says “{text}”.")
