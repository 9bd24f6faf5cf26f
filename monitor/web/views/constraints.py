"""Lists the constraints with the state of each, and removes those that were accepted."""

from itertools import takewhile

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from monitor.cycle.constraints.accepted import Addition, remove_constraint
from monitor.cycle.constraints.registry import constraint_keys, list_constraints
from monitor.web.forms import PER_PAGE, as_ids, back, current_monitor, note, paging
from pages.message import say

blueprint = Blueprint("constraints", __name__, url_prefix="/constraints")


@blueprint.get("")
def index() -> str:
    monitor = current_monitor()
    part = paging(len(constraint_keys(monitor)))
    return render_template(
        "constraints.html", constraints=list_constraints(monitor, part.size, part.start), paging=part
    )


@blueprint.post("")
def remove() -> ResponseReturnValue:
    name = remove_constraint(current_monitor(), *as_ids([request.form["remove"]]))
    note(say("“{name}” is removed.", name=name))
    return back()


def to_constraint(addition: Addition) -> ResponseReturnValue:
    """Answers a form that asked for a constraint with the page of the list that it is on."""
    if addition.is_new:
        note(say("The constraint is in force from now on."))
    else:
        name = addition.registered.constraint.name
        note(say("No constraint was added: “{name}” is the same rule, and is in force already.", name=name), "info")
    before = takewhile(lambda key: key != addition.registered.key, constraint_keys(current_monitor()))
    return redirect(url_for("constraints.index", page=len(list(before)) // PER_PAGE + 1), 303)
