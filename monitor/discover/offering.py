"""The last step: group the most promising keys into facts, rank them, and store the best as proposals."""

from collections.abc import Iterable, Iterator
from itertools import islice

from sqlalchemy import Connection

from discovery.catalogs import ListPage, propose_catalogs
from discovery.facts import Fact, facts_of, widest
from discovery.ranking import Ranking
from monitor.catalogs.tracked import all_catalogs
from monitor.discover.copies import load_copies
from monitor.discover.drafter import Drafter
from monitor.discover.job import Job
from monitor.store.catalogs import watched_pages
from monitor.store.postings import promising_keys, set_marks
from monitor.store.proposals import Offer, decided, save_drafts, save_offers
from monitor.store.sketched import list_pages
from pages.urls import normalise
from pages.values import ValueKind

MOST_OPEN = 100  # a webmaster reads fifty; as those are decided, the next best take their place
KEYS_PER_PROPOSAL = 10  # that are looked at: most turn out to be chance, or part of a wider fact
DRAFTS_PER_PROPOSAL = 3  # that are tried, as each may parse pages
LIST_PAGES = 200  # that are looked at


def offer(job: Job, decisions: str) -> None:
    with job.store.read() as db:
        settled = decided(db)
        copies = load_copies(db, promising_keys(db, KEYS_PER_PROPOSAL * (MOST_OPEN + len(settled))))
        facts = [fact for key, own in copies.items() for fact in facts_of(key, own)]
        drafter = Drafter(job, db)
        offers = _best(Ranking(widest(_without_tracked_prices(job, db, facts))), drafter, settled)
        offers += _catalogs(job, db, settled)
    with job.store.write() as db:
        save_drafts(db, drafter.stored, drafter.current)
        save_offers(db, offers, job.monitor.now())
        set_marks(db, offering=decisions)


def _without_tracked_prices(job: Job, db: Connection, facts: Iterable[Fact]) -> list[Fact]:
    """A catalog already holds its list against its detail pages, and two products at one price are not one fact."""
    tracked = {url for catalog in all_catalogs(db, job.config) for url in watched_pages(db, catalog.name)}
    return [f for f in facts if f.kind is not ValueKind.MONEY or any(copy.url not in tracked for copy in f.copies)]


def _best(ranking: Ranking, drafter: Drafter, settled: set[str]) -> list[Offer]:
    """Ranks on guesses and drafts what that reaches, until nothing is a guess.

    A fact's rank depends on which better ones make proposals, but drafting one by one would parse pages many times.
    """
    while True:
        offers, guessed = _rank(ranking, drafter, settled)
        if not guessed:
            return offers
        drafter.draft(guessed)


def _rank(ranking: Ranking, drafter: Drafter, settled: set[str]) -> tuple[list[Offer], list[Fact]]:
    """The offers, and the facts that are not yet drafted. Those count as last time, or else as a proposal."""
    offers: list[Offer] = []
    guessed, taken, room = [], set(settled), MOST_OPEN
    for fact, score in islice(ranking, DRAFTS_PER_PROPOSAL * (MOST_OPEN + len(settled))):
        if fact.key in settled:
            ranking.show(fact)
            continue
        if fact.key not in drafter.current:
            guessed.append(fact)
        if draft := drafter.current.get(fact.key) or drafter.stored.get(fact.key):
            if not draft.proposal or draft.proposal.signature in taken:
                continue
            taken.add(draft.proposal.signature)
            offers.append(Offer(fact.key, score, fact.only_on(draft.proposal.urls).sites, draft.proposal))
        ranking.show(fact)
        if not (room := room - 1):
            break
    return offers, guessed


def _catalogs(job: Job, db: Connection, settled: set[str]) -> Iterator[Offer]:
    tracked = {normalise(url) for catalog in all_catalogs(db, job.config) for url in catalog.url}
    lists = [ListPage(*row) for row in list_pages(db, LIST_PAGES)]
    for page, score, proposal in propose_catalogs(lists, tracked):
        if proposal.signature not in settled:
            yield Offer(proposal.signature, score, frozenset({page.site}), proposal)
