"""Reads the config file, and words its errors."""

import re
import tomllib
import unicodedata
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from w3lib.encoding import read_bom

from monitor.config.root import Config
from monitor.system.errors import SamepageError


def _tables_in(table: type[BaseModel]) -> dict[str, type[BaseModel]]:
    """Maps each key that holds a table, at any depth, to the model of that table."""
    found: dict[str, type[BaseModel]] = {}
    for name, field in table.model_fields.items():
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                found |= {field.alias or name: inner, **_tables_in(inner)}
    return found


_TABLES = _tables_in(Config)
_LISTS = {field.alias for field in Config.model_fields.values() if get_origin(field.annotation) is tuple}


def load_config(path: Path) -> Config:
    """Reads a config file. Raises SamepageError with the place of each mistake and how to mend it."""
    try:
        body = path.read_bytes()
        text = body.decode(read_bom(body)[0] or "utf-8").removeprefix("\ufeff")
        data = tomllib.loads(text)
    except FileNotFoundError:
        raise SamepageError(f"There is no config at {path}. Write one with: samepage init URL") from None
    except OSError as error:
        raise SamepageError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = body.count(b"\n", 0, error.start) + 1
        raise SamepageError(f"{path} is not UTF-8 text (line {line}). Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SamepageError(f"{path} is not valid TOML: {error}.{_likely_cause(str(error), text)}") from None
    return make_config(data, path.parent, str(path))


def make_config(data: dict[str, Any], folder: Path, origin: str = "The config") -> Config:
    """Builds a config from its tables. Relative paths count from `folder`, and errors name `origin`."""
    try:
        return Config.model_validate(data, context={"folder": folder})
    except ValidationError as invalid:
        errors = [error for error in invalid.errors() if not _is_echo(error, invalid.errors(), data)]
        problems = "".join(dict.fromkeys(f"\n  {_describe(error, data)}" for error in errors))
        raise SamepageError(f"{origin} cannot be used:{problems}") from None


def _likely_cause(error: str, text: str) -> str:
    """Guesses the cause of a syntax error from the character at which reading stopped."""
    if not (at := re.search(r"line (\d+), column (\d+)", error)):
        return ""
    line, column = text.split("\n")[int(at[1]) - 1], int(at[2]) - 1
    before, found = line[:column], line[column : column + 1]
    if "\\" in before:
        return " Text with a backslash goes in single quotes: key = 'text'."
    if not found.isascii() and not found.isalpha():
        return f" It has a {unicodedata.name(found, 'control character').lower()} there; type the plain character."
    if found == "\r":
        return " Save it with Unix or Windows line ends."
    return ' Text goes in quotes: key = "text".' if "=" in before else ""


def _is_echo(error: ErrorDetails, errors: list[ErrorDetails], data: dict[str, Any]) -> bool:
    """Says whether an error follows from another, as when a bad item empties a list or a site has a bad default."""
    where = error["loc"]
    if error["type"] == "too_short":
        return any(other["loc"] != where and other["loc"][: len(where)] == where for other in errors)
    if len(where) > 2 and where[0] == "site" and isinstance(where[1], int) and error["type"] != "missing":
        return where[2] not in data["site"][where[1]]
    return False


def _describe(error: ErrorDetails, data: dict[str, Any]) -> str:
    path = list(error["loc"])
    key = str(path[-1]) if path else ""
    if error["type"] == "extra_forbidden":
        return f"{_locate(path[:-1], data)}unknown key “{key}”{_suggest(key, path[:-1])}"
    if error["type"] in ("missing", "too_short") and path == ["site"]:
        return 'there is no site; add [[site]] and, below it, url = "https://www.example.edu/"'
    if error["type"] == "missing":
        return f"{_locate(path[:-1], data)}the key “{key}” is missing"
    if error["type"] == "tuple_type" and key in _LISTS:
        return f"write [[{key}]] with double brackets, once for each {key}"
    if error["type"] == "tuple_type" and key == "section":
        return f"{_locate(path[:-1], data)}write [[site.section]] with double brackets, once for each section"
    if error["type"] == "model_type":
        shape = '{ url = "…", select = "…" }' if len(path) > 2 else "keys below its heading"
        return f"{_locate(path, data)}should be a table: {shape}"
    if error["type"] == "string_type":
        return f"{_locate(path, data)}should be text in quotes, not {error['input']!r}"
    if error["type"] in ("string_too_short", "too_short"):
        return f"{_locate(path, data)}cannot be empty"
    if error["type"] == "value_error":
        return f"{_locate(path, data)}{error['ctx']['error']}"
    return f"{_locate(path, data)}{error['msg'].removeprefix('Input ')}, not {error['input']!r}"


def _locate(path: list[int | str], data: dict[str, Any]) -> str:
    """Words where in the config an error is, such as `[[site]] “main”, schedule: `."""
    if not path:
        return ""
    head, *rest = path
    if head in _LISTS and rest and isinstance(rest[0], int):
        table = data[str(head)][rest[0]]
        name = isinstance(table, dict) and (table.get("name") or str(table.get("url", "")).rpartition("@")[2])
        head, rest = f"[[{head}]] {f'“{name}”' if name else rest[0] + 1}", rest[1:]
    elif head in _TABLES:
        head = f"[{head}]"
    return ", ".join([str(head), *(key for key in rest if isinstance(key, str) and key.isidentifier())]) + ": "


def _suggest(key: str, path: list[int | str]) -> str:
    """Words the advice for an unknown key: where it belongs, the nearest known key, or else all known keys."""

    def keys(table: type[BaseModel]) -> list[str]:
        return [field.alias or name for name, field in table.model_fields.items()]

    table = next((_TABLES[step] for step in reversed(path) if step in _TABLES), Config)
    if key == "section":
        return "; write [[site.section]] below its [[site]]"
    if key in keys(Config) and table is not Config:
        return "; it belongs at the top of the file, before any table"
    if nearest := get_close_matches(key.lower(), keys(table), 1, 0.5):
        return f"; did you mean “{nearest[0]}”?"
    return f"; the keys here are {', '.join(keys(table))}"
