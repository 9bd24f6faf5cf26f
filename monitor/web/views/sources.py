"""The rows of each source, with the pages that state them."""

from flask import Blueprint, abort, render_template, request

from monitor.cycle.sources.coverage import RowState, coverage_of, covered_rows
from monitor.findings.snapshot import snapshot_of
from monitor.web.forms import current_monitor, paging

ROWS_PER_PAGE = 50

blueprint = Blueprint("sources", __name__, url_prefix="/sources")


@blueprint.get("")
def index() -> str:
    monitor = current_monitor()
    sources = {source.name: source for source in monitor.config.sources}
    if not sources:
        return render_template("sources.html")
    source = sources.get(request.args.get("source") or next(iter(sources))) or abort(404)
    state = next((state for state in RowState if state == request.args.get("state")), None)
    with snapshot_of(monitor) as snapshot:
        coverage = coverage_of(snapshot, source)
        keys = coverage.keys(state)
        part = paging(len(keys), ROWS_PER_PAGE)
        rows = covered_rows(snapshot, coverage, keys[part.start : part.end])
    return render_template(
        "sources.html", names=[(name, name) for name in sources], coverage=coverage, rows=rows, paging=part
    )
