"""The `[[source]]` table, and the addresses under which sources are stored."""

import codecs
import re
from typing import Annotated, Any, Self
from urllib.parse import quote

from pydantic import AfterValidator, Field, model_validator

from monitor.config.fields import ConfigTable, FilePath, Several, Url, web_address
from pages.document import SOURCE_SCHEME, is_source


def source_address(name: str) -> str:
    """Gives the address under which a source is stored as a page."""
    return SOURCE_SCHEME + quote(name, safe="")


def _encoding(name: str) -> str:
    try:
        b"\0\0\0\0".decode(name)
    except (LookupError, ValueError):
        raise ValueError(f"“{name}” is not an encoding; write one like windows-1252 or shift_jis") from None
    # What Windows saves as Shift_JIS has characters that the standard lacks.
    return "cp932" if codecs.lookup(name).name == "shift_jis" else name


def _language(tag: str) -> str:
    if not re.fullmatch(r"[a-zA-Z]{2,3}([-_]\w{2,8})*", tag):
        raise ValueError(f"“{tag}” is not a language tag; write one like en-GB, en-US or de")
    return tag


def _place_address(text: str) -> str:
    return text if is_source(text) else web_address(text)


PlaceAddress = Annotated[str, AfterValidator(_place_address)]  # of a web page, or `source:NAME`


class SourceTable(ConfigTable):
    """A spreadsheet or feed that is right by definition."""

    name: str = Field(min_length=1)
    path: FilePath | None = Field(None, description="A CSV, XLSX, ODS or JSON file.")
    url: Url | None = Field(None, description="The address of such a file, in place of path.")
    language: Annotated[str, AfterValidator(_language)] = Field(
        "", description="How it writes dates and numbers, such as en-GB, en-US or de."
    )
    encoding: Annotated[str, AfterValidator(_encoding)] = Field(
        "", description="Of CSV or JSON that is not UTF-8, UTF-16, Windows-1252 or Shift_JIS."
    )
    sheets: Several[str] = Field((), description="The sheets to read. The default is all that are not hidden.")
    header_row: int | None = Field(None, ge=1, description="The number of the row that holds the headers.")
    columns: Several[str] = Field((), description="The headers of the columns to compare. The default is all.")

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.path) == bool(self.url):
            raise ValueError("a source needs either path or url")
        return self

    @property
    def address(self) -> str:
        return source_address(self.name)


def with_source_addresses(data: dict[str, Any]) -> dict[str, Any]:
    """Rewrites the constraints of a config so that a source, named by its url or as `source:NAME`, has its address."""
    sources = data.get("source")
    addresses: dict[str, str] = {}
    for table in sources if isinstance(sources, list) else ():
        if isinstance(table, dict) and isinstance(name := table.get("name"), str):
            addresses |= dict.fromkeys((SOURCE_SCHEME + name, str(table.get("url"))), source_address(name))

    def rewritten(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {inner: rewritten(each, inner) for inner, each in value.items()}
        if isinstance(value, list):
            return [rewritten(each) for each in value]
        if key not in ("url", "source") or not isinstance(value, str):
            return value
        if is_source(value) and value not in (*addresses, *addresses.values()):
            raise ValueError(f"a [[constraint]] names “{value}”, and no [[source]] has that name")
        return addresses.get(value, value)

    return {**data, "constraint": rewritten(data["constraint"])} if "constraint" in data else data
