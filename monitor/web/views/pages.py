"""Shows a page's stored versions, and what changed between them."""

from flask import Blueprint, abort, render_template, request

from constraints.edited import LinkChange, page_changes, passage_of, quote_change
from monitor.findings.snapshot import snapshot_of
from monitor.store.findings import load_findings, matching
from monitor.store.pages import page_versions
from monitor.web.forms import current_monitor, paging
from pages.context import context_of
from pages.edits.align import PassagePair
from pages.urls import normalise

CHANGES_PER_PAGE = 50
NEARBY_VERSIONS = 8  # versions listed on each side of the one that is shown
MOST_FINDINGS = 5
LONGEST_PASSAGE = 3000  # characters

blueprint = Blueprint("pages", __name__)


@blueprint.get("/page")
def show() -> str:
    """Shows what changed in one version of a page, or the whole text of the oldest version."""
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
    passages = new.passages if new else []
    changes = page_changes(old, new) if old and new else [PassagePair(None, passage) for passage in passages]
    part = paging(len(changes), CHANGES_PER_PAGE)
    shown = changes[part.start : part.end]
    return render_template(
        "page.html",
        state=state,
        findings=findings,
        versions=versions[max(at - NEARBY_VERSIONS, 0) : at + NEARBY_VERSIONS + 1],
        version_count=len(versions),
        shown=versions[at] if versions else None,
        is_first=old is None,
        changes=[(_about(change), quote_change(change, state.url, LONGEST_PASSAGE)) for change in shown],
        paging=part,
    )


def _about(change: PassagePair | LinkChange) -> str:
    """Says where on the page a change is, since a changed cell or line says little by itself."""
    passage = passage_of(change.new) if isinstance(change, LinkChange) else next(filter(None, (change.new, change.old)))
    context = context_of(passage)
    return " › ".join(dict.fromkeys(filter(None, (context.heading, context.label, context.column))))
