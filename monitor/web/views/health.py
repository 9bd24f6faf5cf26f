"""What other monitors ask: whether Samepage is well, and its figures."""

import logging

from flask import Blueprint, Response, abort
from prometheus_client import CONTENT_TYPE_LATEST

from monitor.operations.status import render_metrics, status
from monitor.system.errors import SamepageError
from monitor.web.access import has_token
from monitor.web.forms import current_monitor

log = logging.getLogger(__name__)

blueprint = Blueprint("health", __name__)


@blueprint.get("/healthz")
def healthz() -> Response:
    try:
        problems = [str(problem) for problem in status(current_monitor()).problems]
    except SamepageError as error:
        log.error("%s", error)
        problems = ["The database cannot be used."]
    return Response("\n".join(problems or ["ok"]) + "\n", 503 if problems else 200, mimetype="text/plain")


@blueprint.get("/metrics")
def metrics() -> Response:
    monitor = current_monitor()
    if not (variable := monitor.config.web and monitor.config.web.metrics_token_env):
        abort(404)
    if not has_token(variable):
        return Response("A bearer token is needed.\n", 401, {"WWW-Authenticate": "Bearer"}, mimetype="text/plain")
    return Response(render_metrics(monitor), content_type=CONTENT_TYPE_LATEST)
