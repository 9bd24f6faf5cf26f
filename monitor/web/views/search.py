"""Finds a text or value on all sites, and makes a constraint of the places that are ticked."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter

from constraints.constraint import Comparison
from monitor.cycle.constraints.accepted import constraint_from_places, forbid_text
from monitor.operations.find import Position, find
from monitor.system.errors import SamepageError
from monitor.web.forms import as_ids, current_monitor, reason_of
from monitor.web.views.constraints import to_constraint
from pages.message import Message
from pages.places import Place

PLACES_PER_PAGE = 25

blueprint = Blueprint("search", __name__, url_prefix="/search")

_PLACE = TypeAdapter(Place)


@blueprint.get("")
def index(problem: Message | None = None) -> str:
    """Shows one part of the results. The form carries the ticks, and the trail of the parts shown so far."""
    text = request.args.get("q", "").strip()
    trail = (request.form.get("go") or request.form.get("trail", "")).split() or ["0"]
    found = None
    if text:
        try:
            found = find(current_monitor(), text, PLACES_PER_PAGE, Position(*as_ids(trail[-1].split("-", 1))))
        except SamepageError as error:
            problem = reason_of(error)
    places, ticked = found.places if found else [], _ticked_places()
    return render_template(
        "search.html",
        text=text,
        found=found,
        problem=problem,
        trail=trail,
        ticked=ticked,
        ticked_elsewhere=[place for place in ticked if place not in places],
        as_value=lambda place: _PLACE.dump_json(place, exclude_defaults=True).decode(),
    )


@blueprint.post("")
def constrain() -> ResponseReturnValue:
    """Turns the page of the results, forbids the text, or makes a constraint of the ticked places."""
    text, form = request.args.get("q", "").strip(), request.form
    if "go" in form:
        return index()
    name = form.get("name", "").strip()
    try:
        compare = Comparison(form["compare"]) if form.get("compare") else None
    except ValueError:
        abort(400)
    try:
        if form.get("do") == "forbid":
            return to_constraint(forbid_text(current_monitor(), name, text))
        return to_constraint(constraint_from_places(current_monitor(), name or text, _ticked_places(), compare))
    except SamepageError as error:
        # Shown in place, not after a redirect, so that the ticks stay.
        return index(reason_of(error)), 422


def _ticked_places() -> list[Place]:
    try:
        return list(dict.fromkeys(map(_PLACE.validate_json, request.form.getlist("place"))))
    except ValueError:
        abort(400)
