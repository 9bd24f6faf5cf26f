"""Finds the messages in the source, and brings a language's .po file up to date with them."""

from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

FOLDER = Path(__file__).parent
_PACKAGES = ("pages", "constraints", "segmentation", "discovery", "monitor")
_KEYWORDS = {"say": (1,), "say_count": (1, 2)}


def source_messages() -> Catalog:
    catalog = Catalog(project="Samepage")
    for path, method in _sources():
        for _, message, _, _ in extract_from_file(method, path, _KEYWORDS, options={"silent": "false"}):
            catalog.add(message)
    return catalog


def refresh(path: Path) -> list[str]:
    """Adds new messages and drops unused ones, and compiles the .mo file. Returns those that have no translation."""
    with path.open("rb") as source:
        catalog = read_po(source)
    catalog.update(source_messages(), no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as target:
        write_po(target, catalog, width=120, no_location=True, ignore_obsolete=True)
    with path.with_suffix(".mo").open("wb") as compiled:
        write_mo(compiled, catalog)
    return [str(message.id) for message in catalog if not any(message.string or ())]


def _sources() -> Iterator[tuple[Path, str]]:
    for package in _PACKAGES:
        for path in sorted((FOLDER.parents[1] / package).rglob("*.*")):
            if path.suffix == ".py":
                yield path, "python"
            elif "templates" in path.relative_to(FOLDER.parents[1]).parts:
                yield path, "jinja2.ext:babel_extract"
