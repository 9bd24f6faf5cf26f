"""The constraints, and how each stands."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from monitor.constraints.accepted import remove_constraint
from monitor.constraints.listing import count_constraints, list_constraints
from monitor.web.asked import as_ids, back, current_monitor, note, paging
from pages.message import say

blueprint = Blueprint("constraints", __name__, url_prefix="/constraints")


@blueprint.get("")
def index() -> str:
    monitor = current_monitor()
    part = paging(count_constraints(monitor))
    return render_template(
        "constraints.html", constraints=list_constraints(monitor, part.size, part.start), paging=part
    )


@blueprint.post("")
def remove() -> ResponseReturnValue:
    name = remove_constraint(current_monitor(), *as_ids([request.form["remove"]]))
    note(say("“{name}” is removed.", name=name))
    return back()


def to_new_constraint() -> ResponseReturnValue:
    """It is the last in the list."""
    note(say("The constraint is in force from now on."))
    return redirect(url_for("constraints.index", page=paging(count_constraints(current_monitor())).last), 303)
