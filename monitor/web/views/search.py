"""Finds a text or value on all sites, and makes a constraint of the places that are ticked."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter

from constraints.constraint import Comparison
from monitor.constraints.accepted import constraint_from_places, forbid_text
from monitor.errors import SamepageError
from monitor.find import Position, find
from monitor.web.asked import as_ids, current_monitor
from monitor.web.views.constraints import to_new_constraint
from pages.places import Place

PLACES_PER_PAGE = 25

blueprint = Blueprint("search", __name__, url_prefix="/search")

_PLACE = TypeAdapter(Place)


@blueprint.get("")
def index(problem: str | None = None) -> str:
    text = request.args.get("q", "").strip()
    start = Position(*as_ids(request.args.get("from", "0").split("-", 1)))
    found = None
    if text:
        try:
            found = find(current_monitor(), text, PLACES_PER_PAGE, start)
        except SamepageError as error:
            problem = str(error)
    places = [_PLACE.dump_json(place, exclude_defaults=True).decode() for place in found.places] if found else []
    return render_template("search.html", text=text, found=found, places=places, problem=problem)


@blueprint.post("")
def constrain() -> ResponseReturnValue:
    text, form = request.args.get("q", "").strip(), request.form
    name = form.get("name", "").strip()
    try:
        places = [_PLACE.validate_json(place) for place in form.getlist("place")]
        compare = Comparison(form["compare"]) if form.get("compare") else None
    except ValueError:
        abort(400)
    try:
        if form.get("do") == "forbid":
            forbid_text(current_monitor(), name, text)
        else:
            constraint_from_places(current_monitor(), name or text, places, compare)
    except SamepageError as error:
        # Shown in place, not after a redirect, so that the ticks stay.
        return index(str(error)), 422
    return to_new_constraint()
