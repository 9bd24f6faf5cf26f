"""Turns objects into the JSON that the database keeps and back, under the names in `migrations/fields.toml`."""

import tomllib
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from pydantic_core import CoreSchema, SchemaSerializer, SchemaValidator

T = TypeVar("T")

FIELDS = files("migrations") / "fields.toml"


class Codec(Generic[T]):
    """Writes and reads one type. A field that has its default value is left out."""

    def __init__(self, shape: type[T]) -> None:
        self._shape = shape

    def to_json(self, value: T) -> bytes:
        return self._writer.to_json(value, by_alias=True, exclude_defaults=True)

    def from_json(self, text: str | bytes) -> T:
        value: T = self._reader.validate_json(text)
        return value

    def to_data(self, value: T) -> Any:
        """Returns the lists and dictionaries of `to_json`, for a value that is stored as a part of other JSON."""
        return self._writer.to_python(value, mode="json", by_alias=True, exclude_defaults=True)

    def from_data(self, data: object) -> T:
        value: T = self._reader.validate_python(data)
        return value

    @cached_property
    def schema(self) -> CoreSchema:
        schema: CoreSchema = _with_stored_names(TypeAdapter(self._shape).core_schema)
        return schema

    @cached_property
    def _writer(self) -> SchemaSerializer:
        return SchemaSerializer(self.schema)

    @cached_property
    def _reader(self) -> SchemaValidator:
        return SchemaValidator(self.schema)


def _with_stored_names(part: Any) -> Any:
    """Copies a part of a schema, and gives the fields of each dataclass in it their stored names."""
    if isinstance(part, list):
        return [_with_stored_names(each) for each in part]
    if not isinstance(part, dict):
        return part
    copy = {key: _with_stored_names(each) for key, each in part.items()}
    if owner := copy.get("dataclass_name"):
        for field in copy["fields"]:
            if not (name := stored_names().get(owner, {}).get(field["name"])):
                raise TypeError(f"{owner}.{field['name']} is stored, so it needs a name in migrations/fields.toml")
            field["validation_alias"] = field["serialization_alias"] = name
    return copy


@cache
def stored_names() -> dict[str, dict[str, str]]:
    """Returns the stored name of each field, by the names of its class and of the field."""
    return {
        owner: {entry.partition(":")[0]: entry.rpartition(":")[2] for entry in entries.split()}
        for owner, entries in tomllib.loads(FIELDS.read_text()).items()
    }
