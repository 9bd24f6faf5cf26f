"""A page's versions, and what changed between them."""

from flask import Blueprint, abort, render_template, request

from constraints.edited import quote_pair
from monitor.snapshot import snapshot_of
from monitor.store.findings import load_findings, matching
from monitor.store.pages import page_versions
from monitor.web.asked import current_monitor, paging
from pages.context import context_of
from pages.edits.align import Pair, align
from pages.urls import normalise

CHANGES_PER_PAGE = 50
NEARBY_VERSIONS = 8  # listed on each side of the one that is shown
MOST_FINDINGS = 5
LONGEST_PASSAGE = 3000  # characters

blueprint = Blueprint("pages", __name__)


@blueprint.get("/page")
def show() -> str:
    with snapshot_of(current_monitor()) as snapshot:
        try:
            state = snapshot.state(normalise(request.args.get("url", ""))) or abort(404)
        except ValueError:
            abort(404)
        versions = page_versions(snapshot.db, state.id)
        ids = [version for version, _ in versions]
        at = ids.index(asked) if (asked := request.args.get("version", type=int)) in ids else 0
        new, old = (snapshot.version(state, ids[i]) if i < len(ids) else None for i in (at, at + 1))
        findings = load_findings(snapshot.db, *matching(urls=[state.url]), limit=MOST_FINDINGS)
    pairs = align(old, new) if old and new else [Pair(None, passage) for passage in (new.passages if new else ())]
    part = paging(len(pairs), CHANGES_PER_PAGE)
    return render_template(
        "page.html",
        state=state,
        findings=findings,
        versions=versions[max(at - NEARBY_VERSIONS, 0) : at + NEARBY_VERSIONS + 1],
        version_count=len(versions),
        shown=versions[at] if versions else None,
        is_first=old is None,
        changes=[(_about(pair), quote_pair(pair, state.url, LONGEST_PASSAGE)) for pair in pairs[part.start : part.end]],
        paging=part,
    )


def _about(pair: Pair) -> str:
    """Where on the page it is, since a changed cell or line says little by itself."""
    context = context_of(next(filter(None, (pair.new, pair.old))))
    return " › ".join(dict.fromkeys(filter(None, (context.heading, context.label, context.column))))
