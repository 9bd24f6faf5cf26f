"""Findings and their places as `--json` and the API give them."""

from constraints.dismissals import place_id
from constraints.findings import Quote
from constraints.kinds import PlaceState
from monitor.store.findings import StoredFinding
from pages.document import is_source


def finding_json(stored: StoredFinding) -> dict[str, object]:
    finding = stored.finding
    return {
        "id": stored.id,
        "kind": finding.kind,
        "state": stored.state,
        "summary": str(finding.summary),
        "reason": str(finding.reason),
        "opened": stored.opened_at,
        "unstable": stored.unstable,
        **{state: [{"id": place_id(q), **quote_json(q)} for q in getattr(finding, state)] for state in PlaceState},
        "unlisted": {state: count for state, count in finding.unlisted.items() if count},
    }


def quote_json(quote: Quote) -> dict[str, object]:
    optional = {"was": quote.was, "select": quote.select, "page": quote.page_number, "probability": quote.probability}
    optional["remark"] = str(quote.remark or "")
    optional["cell"] = quote.title if is_source(quote.url) else None
    always = {"url": quote.url, "text": quote.text, "marks": quote.marks, "label": quote.label}
    return always | {name: value for name, value in optional.items() if value}
