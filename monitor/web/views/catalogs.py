"""Shows the catalogs, their records, and the history of each record."""

from typing import Any

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection
from werkzeug.utils import secure_filename

from monitor.config import Catalog
from monitor.cycle.catalogs import all_catalogs, catalog_named, track, untrack
from monitor.findings.snapshot import Snapshot
from monitor.operations.queries import records_csv
from monitor.store.records import count_records, field_names, get_record, load_records, record_history
from monitor.system.errors import SamepageError
from monitor.web import plots
from monitor.web.forms import back, current_monitor, note, or_not_found, paging
from pages.message import say
from pages.urls import normalised

RECORDS_PER_PAGE = 50
MOST_COLUMNS = 4  # columns of fields; a record's own page and the CSV have them all

blueprint = Blueprint("catalogs", __name__, url_prefix="/catalogs")


@blueprint.get("")
def index() -> str:
    monitor = current_monitor()
    with monitor.store.read() as db:
        catalogs = all_catalogs(db, monitor.config)
        part = paging(len(catalogs))
        rows = [(catalog, count_records(db, catalog.name)) for catalog in catalogs[part.start : part.end]]
    return render_template("catalogs/index.html", catalogs=rows, paging=part)


@blueprint.post("")
def change() -> ResponseReturnValue:
    """Stops tracking a catalog, or takes that back."""
    monitor, name = current_monitor(), request.form["name"]
    with monitor.store.write() as db:
        if "undo" not in request.form:
            url = untrack(db, monitor.config, name)
            note(say("“{name}” is no longer tracked.", name=name), undo={"name": [name], "url": [url]})
            return back()
        url = normalised(request.form["url"]) or abort(400)
        if not Snapshot(db, monitor.config, monitor.now()).site_of(url):  # a form must not add a host to request
            raise SamepageError(say("“{name}” is on none of the sites, so only the config can name it.", name=name))
        note(say("“{name}” is tracked again.", name=track(db, monitor.config, name, url)))
    return back()


@blueprint.get("/records")
def records() -> str:
    """Shows one part of a catalog's records, filtered and sorted as the query says."""
    with current_monitor().store.read() as db:
        catalog = _asked_catalog(db)
        part = paging(count_records(db, catalog.name, **_filter()), RECORDS_PER_PAGE)
        found = load_records(db, catalog.name, **_filter(), **_order(), limit=part.size, offset=part.start)
        fields = field_names(db, catalog.name)[:MOST_COLUMNS]
    return render_template(
        "catalogs/records.html", catalog=catalog, records=found, fields=fields, paging=part, **_order()
    )


@blueprint.get("/records.csv")
def export() -> Response:
    """Sends a catalog's records as CSV, filtered and sorted as the query says."""
    with current_monitor().store.read() as db:
        catalog = _asked_catalog(db)
        body = records_csv(load_records(db, catalog.name, **_filter(), **_order()))
    name = secure_filename(catalog.name) or "records"
    return Response(body, mimetype="text/csv", headers={"Content-Disposition": f'attachment; filename="{name}.csv"'})


@blueprint.get("/records/<id:record_id>")
def record(record_id: int) -> str:
    """Shows one record with its history and a plot of its price."""
    monitor = current_monitor()
    with monitor.store.read() as db, or_not_found():
        stored, changes = get_record(db, record_id), record_history(db, record_id)
    prices = [(change.at, change.new.amount if change.new else None) for change in changes]
    part = paging(len(changes))
    return render_template(
        "catalogs/record.html",
        stored=stored,
        changes=changes[::-1][part.start : part.end],
        prices=plots.steps(prices, monitor.now()),
        paging=part,
    )


def _asked_catalog(db: Connection) -> Catalog:
    """Returns the catalog that the query names. A name may hold slashes, which proxies would rewrite in a path."""
    with or_not_found():
        return catalog_named(db, current_monitor().config, request.args.get("catalog", ""))


def _filter() -> dict[str, Any]:
    removed = {"removed": True, "all": None}.get(request.args.get("show", ""), False)
    return {"search": request.args.get("q", ""), "removed": removed}


def _order() -> dict[str, Any]:
    return {"sort": request.args.get("sort", "position"), "descending": request.args.get("order") == "down"}
