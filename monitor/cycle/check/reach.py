"""Says when a site is not being watched as its owner believes: unread, drawn by scripts, or too large."""

from constraints.findings import Finding, Quote
from constraints.kinds import Kind
from monitor.config import Site
from monitor.cycle.constraints.registry import named_pages
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.catalogs import catalog_states, watched_pages
from monitor.store.pages import CYCLES_UNREAD, PageState, failed_pages, page_counts, shell_counts, unread_counts
from monitor.store.sites import SiteState, site_state
from pages.message import Message, say, say_count
from pages.urls import normalise

_KEY = "reach:"
_OUTAGE = f"{_KEY}outage"


def check(snapshot: Snapshot) -> Outcome:
    """Makes an `unchecked` finding for each site, or set of pages, that is not being read."""
    sites = snapshot.config.sites
    states = {site.name: site_state(snapshot.db, site.name) for site in sites}
    live = {stored.finding.key for stored in snapshot.findings(Kind.UNCHECKED) if stored.finding.key.startswith(_KEY)}
    outage = _outage(sites, states, _OUTAGE in live)
    found = [outage] if outage else []
    unread, shells = unread_counts(snapshot.db, CYCLES_UNREAD), shell_counts(snapshot.db)
    totals = page_counts(snapshot.db) if unread or shells else {}
    for site in sites:
        state = states[site.name]
        half = totals.get(site.name, 0) / 2
        if state.failures >= CYCLES_UNREAD and not outage:
            found.append(_unread(site, state.error or ""))
        elif unread.get(site.name, 0) > half and not state.failures:
            found.append(_unread(site, failed_pages(snapshot.db, site.name, limit=1)[0].error or ""))
        elif unread.get(site.name) and not state.failures and (pages := _failing_pages(snapshot, site)):
            found.append(_unread_pages(site, pages))
        if shells.get(site.name, 0) > half:
            found.append(_shells(site))
        if state.truncated:
            found.append(_truncated(site))
    ended = live - {finding.key for finding in found}
    # Only a site that is read again is good news. While its crawls fail, its finding stays as it is.
    unreadable = {_key(problem, site): states[site.name] for site in sites for problem in ("unread", "pages")}
    failing = {key for key, state in unreadable.items() if state.failures}
    grown = {_key("pages", site) for site in sites if unread.get(site.name)}  # into the finding for the whole site
    cleared = ended & (unreadable.keys() - failing - grown | {_OUTAGE})
    return Outcome(found, cleared, ended - cleared - failing)


def _outage(sites: tuple[Site, ...], states: dict[str, SiteState], is_known: bool) -> Finding | None:
    """Makes one finding for all sites if no server answers. A site that was not tried since does not count."""
    down = [state for state in states.values() if state.unreachable]
    if len(down) < 2 or not (is_known or max(state.failures for state in down) >= CYCLES_UNREAD):
        return None
    latest = min(state.finished_at for state in down if state.finished_at)
    if any(not state.unreachable and state.finished_at and state.finished_at >= latest for state in states.values()):
        return None
    return Finding(
        Kind.UNCHECKED,
        _OUTAGE,
        say("No site can be reached"),
        say(
            "No server answers: {error}. The fault may be in this machine’s network, and nothing is checked meanwhile.",
            error=down[0].error or "",
        ),
        tuple(map(_place, sites)),
        weight=1,
    )


def _unread(site: Site, error: Message | str) -> Finding:
    summary = say("{site} cannot be read", site=site.name)
    reason = say("It has failed on {count} or more crawls running: {error}.", count=CYCLES_UNREAD, error=error)
    return _finding("unread", site, summary, reason)


def _failing_pages(snapshot: Snapshot, site: Site) -> list[PageState]:
    """Lists the watched pages that keep failing, without those whose constraint or catalog reports that itself."""
    db = snapshot.db
    lists = (url for name in catalog_states(db) for url, is_list in watched_pages(db, name).items() if is_list)
    reported = {*named_pages(db, snapshot.config), *lists}
    failing = (page for page in failed_pages(db, site.name) if page.failures >= CYCLES_UNREAD and not page.gone_since)
    return [page for page in failing if page.version and page.url not in reported]


def _unread_pages(site: Site, pages: list[PageState]) -> Finding:
    summary = say_count(
        "{count} page of {site} cannot be read", "{count} pages of {site} cannot be read", len(pages), site=site.name
    )
    reason = say("An edit there would go unnoticed. Mend the cause, or exclude pages that are closed on purpose.")
    places = tuple(Quote(page.url, "", title=page.title, remark=page.error) for page in pages)
    return Finding(Kind.UNCHECKED, _key("pages", site), summary, reason, places, weight=0.8)


def _shells(site: Site) -> Finding:
    summary = say("The pages of {site} are empty without JavaScript", site=site.name)
    reason = say("They hold no text to check. Set render = true for the site, and script_hosts if it needs others.")
    return _finding("shells", site, summary, reason)


def _truncated(site: Site) -> Finding:
    summary = say("{site} has more than {count} pages", site=site.name, count=site.max_pages)
    reason = say("The rest are not checked. Raise max_pages, or exclude endless parts such as a calendar.")
    return _finding("truncated", site, summary, reason)


def _finding(problem: str, site: Site, summary: Message, reason: Message) -> Finding:
    return Finding(Kind.UNCHECKED, _key(problem, site), summary, reason, (_place(site),), weight=0.9)


def _key(problem: str, site: Site) -> str:
    return f"{_KEY}{problem}:{site.prefix}"  # which outlasts a new name


def _place(site: Site) -> Quote:
    return Quote(normalise(site.url), "", title=site.name)
