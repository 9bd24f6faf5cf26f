"""Defines what a request to the JSON API may hold, and makes the OpenAPI 3.1 description from that."""

from collections.abc import Sequence
from datetime import timedelta
from importlib.metadata import version
from typing import Annotated, Any

from pydantic import Field
from pydantic.json_schema import models_json_schema

from constraints.kinds import Kind, PlaceState, State
from monitor.config.fields import Duration, Table, Url
from monitor.store.findings import LIVE
from pages.document import LONGEST_URL

MOST_URLS = 1000  # addresses in one request
MOST_LISTED = 1000  # findings in one answer

Schema = dict[str, Any]

_SCHEMAS = "#/components/schemas/"
_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_REFUSALS = {
    "400": "The request is not understood.",
    "401": "The token is missing or wrong.",
    "404": "There is no such thing, or the API is off.",
    "503": "The database cannot be used, or the token’s environment variable is not set.",
}


class PublishedInput(Table):
    urls: list[Annotated[str, Field(max_length=LONGEST_URL)]] = Field(
        min_length=1, max_length=MOST_URLS, description="The whole addresses of pages that changed, came or went."
    )


class CrawlInput(Table):
    site: str | None = Field(None, min_length=1, description="The name of a site. The default is all.")


class FindingsInput(Table):
    site: str | None = Field(None, description="Only those with a stale page on the site of this name.")
    kind: list[Kind] = Field([], description="It may be repeated. The default is all.")
    state: list[State] = Field(list(LIVE), description="It may be repeated.")
    limit: int = Field(100, ge=1, le=MOST_LISTED)
    offset: int = Field(0, ge=0, lt=1 << 31)


class ActionInput(Table):
    who: str = Field("API", pattern=r"^[^\x00-\x1f\x7f]{1,100}$", description="For the finding's history.")
    duration: Duration = Field(timedelta(days=7), gt=timedelta(), description="Of a snooze, such as 12h or 2w.")
    always: bool = Field(False, description="Whether a dismissal holds for every later fact at these places too.")
    site: str | None = Field(None, min_length=1, description="Limits a dismissal to the site of this name.")
    owner: str | None = Field(None, min_length=1, description="Limits a dismissal to the pages of this owner.")
    url: Url = Field("", description="The page, for an action on one place.")
    place: str | None = Field(None, description="The id of one place of that page. The default is all its places.")


def describe_api(base: str, actions: Sequence[str]) -> Schema:
    """Describes the API that is served under this path."""
    models = [(model, "validation") for model in (PublishedInput, CrawlInput, FindingsInput, ActionInput)]
    inputs = models_json_schema(models, ref_template=_SCHEMAS + "{model}")[1]["$defs"]  # type: ignore[arg-type]
    query = inputs.pop(FindingsInput.__name__)["properties"]
    return {
        "openapi": "3.1.0",
        "info": {"title": "Samepage", "version": version("samepage")},
        "servers": [{"url": base}],
        "security": [{"token": []}],
        "paths": _paths(query, actions),
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": inputs | _outputs(),
        },
    }


def _paths(query: Schema, actions: Sequence[str]) -> Schema:
    """Describes each route of the API."""
    id_ = {"name": "id", "in": "path", "required": True, "schema": _NUMBER}
    action = {"name": "action", "in": "path", "required": True, "schema": _TEXT | {"enum": list(actions)}}
    filters = [{"name": name, "in": "query", "schema": schema} for name, schema in query.items()]
    publish = _operation(
        "publish",
        "Check these pages at once.",
        {
            "202": _answer("At least one address was taken.", "Receipt"),
            "422": _answer("No address was taken.", "Receipt"),
            "429": _answer("Too many addresses are waiting, so none was taken.", "Error"),
        },
        requestBody=_json("PublishedInput") | {"required": True},
    )
    crawl = _operation(
        "crawl",
        "Crawl a site, or all, now.",
        {"202": _answer("The sites that are now due.", "Crawls")},
        requestBody=_json("CrawlInput"),
    )
    listing = _operation(
        "listFindings",
        "List findings, most important first.",
        {"200": _answer("The findings, and how many match in all.", "Findings")},
        parameters=filters,
    )
    show = _operation("getFinding", "Show one finding.", {"200": _answer("The finding.", "Finding")}, parameters=[id_])
    handle = _operation(
        "handleFinding",
        "Act on a finding.",
        {"200": _answer("The finding as it is now.", "Finding"), "409": _answer("Its state forbids that.", "Error")},
        parameters=[id_, action],
        requestBody=_json("ActionInput"),
    )
    describe = _operation("describe", "Give this description.", {"200": {"description": "The description."}})
    return {
        "/published": {"post": publish},
        "/crawls": {"post": crawl},
        "/findings": {"get": listing},
        "/findings/{id}": {"get": show},
        "/findings/{id}/{action}": {"post": handle},
        "/openapi.json": {"get": describe},
    }


def _outputs() -> Schema:
    """Describes the objects that the API answers with."""
    places = _list(_named("Place"))
    span = _list(_NUMBER) | {"minItems": 2, "maxItems": 2}
    return {
        "Place": _object(
            {"url": _TEXT, "text": _TEXT, "marks": _list(span)},
            dict.fromkeys(("id", "label", "was", "select", "remark", "cell"), _TEXT)
            | {"page": _NUMBER, "probability": {"type": "number"}},
        ),
        "Finding": _object(
            {
                "id": _NUMBER,
                "kind": _named("Kind"),
                "state": _named("State"),
                "summary": _TEXT,
                "reason": _TEXT,
                "opened": _TEXT | {"format": "date-time"},
                "unstable": {"type": "boolean"},
                "stale": places,
                "current": places,
            },
            {state.value: places for state in PlaceState}
            | {"unlisted": {"type": "object", "additionalProperties": _NUMBER}},
        ),
        "Findings": _object({"findings": _list(_named("Finding")), "total": _NUMBER}),
        "Receipt": _object(
            {"accepted": _list(_TEXT), "refused": _list(_object({"url": _TEXT, "reason": _TEXT}))}, {"error": _TEXT}
        ),
        "Crawls": _object({"sites": _list(_TEXT)}),
        "Error": _object({"error": _TEXT}),
    }


def _operation(name: str, summary: str, answers: Schema, **more: object) -> Schema:
    refusals = {status: _answer(meaning, "Error") for status, meaning in _REFUSALS.items()}
    return {"operationId": name, "summary": summary, **more, "responses": answers | refusals}


def _answer(meaning: str, schema: str) -> Schema:
    return {"description": meaning} | _json(schema)


def _json(schema: str) -> Schema:
    return {"content": {"application/json": {"schema": _named(schema)}}}


def _named(schema: str) -> Schema:
    return {"$ref": _SCHEMAS + schema}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _object(required: Schema, optional: Schema | None = None) -> Schema:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}
