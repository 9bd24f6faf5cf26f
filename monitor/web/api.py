"""Defines the JSON API. It is an application of its own, so no cookie, form or page of HTML has a part in it."""

import logging
from collections.abc import Callable
from datetime import datetime
from http import HTTPStatus
from typing import TypeVar
from wsgiref.types import WSGIApplication

from flask import Blueprint, Flask, Response, abort, request
from flask.json.provider import DefaultJSONProvider
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ValidationError
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Conflict, HTTPException, ServiceUnavailable, TooManyRequests, Unauthorized
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from monitor.app import Monitor
from monitor.cycle.quick import HookFullError, accept_published
from monitor.operations import actions
from monitor.operations.queries import finding_json
from monitor.store.findings import count_findings, get_finding, load_findings, matching
from monitor.system.errors import SamepageError
from monitor.web.access import has_token
from monitor.web.forms import current_monitor, is_fault
from monitor.web.openapi import ActionInput, CrawlInput, FindingsInput, PublishedInput, describe_api

log = logging.getLogger(__name__)

Input = TypeVar("Input", bound=BaseModel)

PREFIX = "/api/v1"
RETRY_SECONDS = 60  # after this time a full hook has room again, at the default rate
_FINDING = f"/findings/<int(max={(1 << 63) - 1}):id>"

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
