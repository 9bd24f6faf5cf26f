"""Defines the JSON API, with its inputs and the OpenAPI 3.1 description that is made from them.

It is an application of its own, so no cookie, form or page of HTML has a part in it.
"""

import logging
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from http import HTTPStatus
from importlib.metadata import version
from typing import Annotated, Any, TypeVar
from wsgiref.types import WSGIApplication

from flask import Blueprint, Flask, Response, abort, request
from flask.json.provider import DefaultJSONProvider
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field, ValidationError
from pydantic.json_schema import models_json_schema
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Conflict, HTTPException, ServiceUnavailable, TooManyRequests, Unauthorized
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from constraints.kinds import Kind, PlaceState, State
from monitor.app import Monitor
from monitor.config.fields import ConfigTable, Duration, Url
from monitor.cycle.quick import HookFullError, accept_published
from monitor.operations import actions
from monitor.operations.queries import finding_json
from monitor.store.findings import LIVE, count_findings, get_finding, load_findings, matching
from monitor.system.errors import SamepageError
from monitor.web.access import has_token
from monitor.web.forms import current_monitor, is_fault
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


log = logging.getLogger(__name__)

Input = TypeVar("Input", bound=BaseModel)

PREFIX = "/api/v1"
RETRY_SECONDS = 60  # after this time a full hook has room again, at the default rate
_FINDING = f"/findings/<int(max={(1 << 63) - 1}):id>"


class PublishedInput(ConfigTable):
    urls: list[Annotated[str, Field(max_length=LONGEST_URL)]] = Field(
        min_length=1, max_length=MOST_URLS, description="The whole addresses of pages that changed, came or went."
    )


class CrawlInput(ConfigTable):
    site: str | None = Field(None, min_length=1, description="The name of a site. The default is all.")


class FindingsInput(ConfigTable):
    site: str | None = Field(None, description="Only those with a stale page on the site of this name.")
    kind: list[Kind] = Field([], description="It may be repeated. The default is all.")
    state: list[State] = Field(list(LIVE), description="It may be repeated.")
    limit: int = Field(100, ge=1, le=MOST_LISTED)
    offset: int = Field(0, ge=0, lt=1 << 31)


class ActionInput(ConfigTable):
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


ACTIONS: dict[str, Callable[[Monitor, int, ActionInput], object]] = {
    "acknowledge": lambda monitor, id_, given: actions.acknowledge(monitor, id_, given.who),
    "snooze": lambda monitor, id_, given: actions.snooze(monitor, id_, given.duration, given.who),
    "dismiss": lambda monitor, id_, given: actions.dismiss(
        monitor, id_, given.always, given.who, site=given.site, owner=given.owner
    ),
    "reopen": lambda monitor, id_, given: actions.reopen(monitor, id_, given.who),
    "right": lambda monitor, id_, given: actions.mark_right(monitor, id_, given.url, given.who, given.place),
    "stale": lambda monitor, id_, given: actions.mark_stale(monitor, id_, given.url, given.who, given.place),
}

blueprint = Blueprint("api", __name__)


def create_api(monitor: Monitor) -> Flask:
    """Makes the API's application. The server in front of it limits the size of a request."""
    api = Flask(__name__, static_folder=None)
    api.extensions["monitor"] = monitor
    api.json = _IsoJson(api)
    api.url_map.merge_slashes = False  # its redirect would name the address behind the proxy
    api.register_blueprint(blueprint)
    return api


def with_api(pages: WSGIApplication, monitor: Monitor) -> WSGIApplication:
    """Hands the requests under the API's path to the API, and all others to the review pages."""
    return DispatcherMiddleware(pages, {PREFIX: create_api(monitor)})


class _IsoJson(DefaultJSONProvider):
    """Writes times as `--json` does, where Flask would write them as HTTP headers do."""

    sort_keys = False
    default = staticmethod(lambda value: value.isoformat() if isinstance(value, datetime) else str(value))


@blueprint.before_app_request
def _require_token() -> None:
    web = current_monitor().config.web
    if not (web and web.api_token_env):
        abort(HTTPStatus.NOT_FOUND, "The API is off. Turn it on with api_token_env under [web].")
    try:
        is_known = has_token(web.api_token_env)
    except SamepageError as error:
        raise _fault(error) from None
    if not is_known:
        raise Unauthorized("Send the API’s token as: Authorization: Bearer TOKEN", None, WWWAuthenticate("bearer"))


@blueprint.get("/openapi.json")
def description() -> ResponseReturnValue:
    return describe_api(request.script_root, list(ACTIONS))


@blueprint.post("/published")
def published() -> ResponseReturnValue:
    """Takes the addresses of pages that were just published, so that they are checked at once."""
    try:
        accepted, refused = accept_published(current_monitor(), _body(PublishedInput).urls)
    except HookFullError as error:
        raise TooManyRequests(str(error), retry_after=RETRY_SECONDS) from None
    answer = {"accepted": accepted, "refused": [{"url": url, "reason": why} for url, why in refused.items()]}
    if accepted:
        return answer, HTTPStatus.ACCEPTED
    return {"error": "None of the addresses can be checked.", **answer}, HTTPStatus.UNPROCESSABLE_ENTITY


@blueprint.post("/crawls")
def crawl() -> ResponseReturnValue:
    monitor, site = current_monitor(), _body(CrawlInput).site
    actions.request_check(monitor, site)
    return {"sites": [site] if site else [each.name for each in monitor.config.sites]}, HTTPStatus.ACCEPTED


@blueprint.get("/findings")
def findings() -> ResponseReturnValue:
    """Lists one part of the findings that match the query, with their total."""
    monitor = current_monitor()
    query = {name: values if name in ("kind", "state") else values[-1] for name, values in request.args.lists()}
    given = FindingsInput.model_validate(query)
    wanted = matching(given.kind, given.state, given.site and monitor.config.require_site(given.site).name)
    with monitor.store.read() as db:
        listed = load_findings(db, *wanted, limit=given.limit, offset=given.offset)
        return {"findings": [finding_json(stored) for stored in listed], "total": count_findings(db, *wanted)}


@blueprint.get(_FINDING)
def finding(id: int) -> ResponseReturnValue:
    with current_monitor().store.read() as db:
        try:
            return finding_json(get_finding(db, id))
        except SamepageError:  # a fault of the database is raised as the transaction ends
            abort(HTTPStatus.NOT_FOUND, f"There is no finding {id}.")


@blueprint.post(f"{_FINDING}/<action>")
def handle(id: int, action: str) -> ResponseReturnValue:
    """Applies an action to a finding, and answers with the finding as it then is."""
    if action not in ACTIONS:
        abort(HTTPStatus.NOT_FOUND, f"There is no action “{action}”. The actions are: {', '.join(ACTIONS)}.")
    finding(id)
    try:
        ACTIONS[action](current_monitor(), id, _body(ActionInput))
    except SamepageError as error:
        raise _fault(error) if is_fault(error) else Conflict(str(error)) from None
    return finding(id)


def _body(model: type[Input]) -> Input:
    """Reads the body as JSON under any Content-Type, since curl and many webhooks name a wrong one."""
    return model.model_validate_json(request.get_data() or "{}")


def _fault(error: SamepageError) -> HTTPException:
    log.error("%s", error)
    return ServiceUnavailable("Samepage cannot answer now; its log says why.")


@blueprint.app_errorhandler(HTTPException)
def _http_error(error: HTTPException) -> ResponseReturnValue:
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    return {"error": error.description}, error.code or HTTPStatus.INTERNAL_SERVER_ERROR, headers


@blueprint.app_errorhandler(SamepageError)
def _user_error(error: SamepageError) -> ResponseReturnValue:
    return _http_error(_fault(error) if is_fault(error) else BadRequest(str(error)))


@blueprint.app_errorhandler(ValidationError)
def _bad_input(error: ValidationError) -> ResponseReturnValue:
    first = error.errors()[0]
    return _http_error(BadRequest(f"{'.'.join(map(str, first['loc'])) or 'The body'}: {first['msg']}"))


@blueprint.after_app_request
def _protect(response: Response) -> Response:
    response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
    return response
