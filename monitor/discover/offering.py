"""The last step: group the most promising keys into facts, rank them, and store the best as proposals."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from sqlalchemy import Connection

from discovery.catalogs import ListPage, propose_catalogs
from discovery.facts import Copy, Fact, facts_of, widest
from discovery.mentions import Form, Mention
from discovery.postings import POSTING, bucket_of, find_key
from discovery.ranking import Ranking
from discovery.search import Numbers
from discovery.sketch import Sketch
from monitor.catalogs.tracked import all_catalogs
from monitor.discover.drafter import MOST_ELEMENTS, Drafter
from monitor.discover.job import Job, batches
from monitor.snapshot import Snapshot
from monitor.store import sketches
from monitor.store.catalogs import watched_pages
from monitor.store.postings import load_buckets, promising_keys, set_marks
from monitor.store.proposals import Offer, decided, save_drafts, save_offers
from pages.urls import normalise
from pages.values import ValueKind

MOST_OPEN = 100  # a webmaster reads fifty; as those are decided, the next best take their place
KEYS_PER_PROPOSAL = 10  # that are looked at: most turn out to be chance, or part of a wider fact
DRAFTS_PER_PROPOSAL = 3  # that are tried, as each may parse pages
LARGEST_PAGE = MOST_ELEMENTS // 3  # elements; a larger page is a generated index or listing
LIST_PAGES = 200  # that are looked at


def offer(job: Job, decisions: str) -> int:
    now = job.monitor.now()
    with job.store.read() as db:
        settled = decided(db)
        copies = _copies(db, promising_keys(db, KEYS_PER_PROPOSAL * (MOST_OPEN + len(settled))))
        facts = _without_tracked_prices(job, db, (fact for key, own in copies.items() for fact in facts_of(key, own)))
        facts = widest(facts)
        drafter = Drafter(Snapshot(db, job.config, now), {page for fact in facts for page in fact.pages})
        offers = [*islice(_offers(job, facts, drafter, settled), MOST_OPEN), *_catalogs(job, db, settled)]
    with job.store.write() as db:
        save_drafts(db, drafter.changed, drafter.unused)
        set_marks(db, offering=decisions)
        return save_offers(db, offers, now)


def _without_tracked_prices(job: Job, db: Connection, facts: Iterable[Fact]) -> list[Fact]:
    """A catalog already holds its list against its detail pages, and two products at one price are not one fact."""
    tracked = {url for catalog in all_catalogs(db, job.config) for url in watched_pages(db, catalog.name)}
    return [f for f in facts if f.kind is not ValueKind.MONEY or any(copy.url not in tracked for copy in f.copies)]


def _offers(job: Job, facts: Sequence[Fact], drafter: Drafter, settled: set[str]) -> Iterator[Offer]:
    taken, ranking = set(settled), Ranking(facts)
    for done, (fact, score) in enumerate(islice(ranking, DRAFTS_PER_PROPOSAL * (MOST_OPEN + len(settled)))):
        job.advance("Writing proposals", done, len(facts))
        if fact.key in settled:
            ranking.show(fact)
        elif (proposal := drafter.proposal(fact)) and proposal.signature not in taken:
            ranking.show(fact)
            taken.add(proposal.signature)
            sites = frozenset(copy.site for copy in fact.copies if copy.url in proposal.urls)
            yield Offer(fact.key, score, sites, proposal)


def _catalogs(job: Job, db: Connection, settled: set[str]) -> Iterator[Offer]:
    tracked = {normalise(url) for catalog in all_catalogs(db, job.config) for url in catalog.url}
    lists = [ListPage(*row) for row in sketches.list_pages(db, LIST_PAGES)]
    for page, score, proposal in propose_catalogs(lists, tracked):
        if proposal.signature not in settled:
            yield Offer(proposal.signature, score, frozenset({page.site}), proposal)


def _copies(db: Connection, keys: Sequence[int]) -> dict[int, list[Copy]]:
    """The mentions of each key, and every copy of the wholes that include it, in order of pages."""
    postings = _look_up(db, keys)
    wholes = {key: np.unique(own["wording"][own["form"] == Form.WHOLE]).tolist() for key, own in postings.items()}
    postings |= _look_up(db, list({whole for own in wholes.values() for whole in own}.difference(postings)))
    mentions = _mentions(db, postings)
    copies = {}
    for key in keys:
        including = [
            copy._replace(mention=copy.mention._replace(form=Form.WHOLE))
            for whole in wholes[key]
            for copy in mentions[whole]
            if copy.mention.form < Form.NAME
        ]
        copies[key] = [*mentions[key], *including]
    return copies


def _look_up(db: Connection, keys: Sequence[int]) -> dict[int, Numbers]:
    found = {}
    for some in batches(keys, 256):
        numbers = bucket_of(np.array(some, np.int64)).tolist()
        buckets = load_buckets(db, numbers)
        for key, number in zip(some, numbers, strict=True):
            found[key] = find_key(np.frombuffer(buckets.get(number, b""), POSTING), key)
    return found


def _mentions(db: Connection, postings: dict[int, Numbers]) -> dict[int, list[Copy]]:
    keys_on: dict[int, set[int]] = defaultdict(set)
    for key, own in postings.items():
        for page in own["page"].tolist():
            keys_on[page].add(key)
    copies: dict[int, list[Copy]] = defaultdict(list)
    for ids in batches(sorted(keys_on), 256):
        packed = sketches.load_sketches(db, ids)
        for page, ((url, site, _), elements) in sorted(sketches.sketched_addresses(db, ids).items()):
            if elements > LARGEST_PAGE:
                continue
            mentions = Sketch.unpack(packed[page]).mentions
            wanted = [key in keys_on[page] for key in mentions["key"].tolist()]
            for mention in map(Mention._make, mentions[wanted].tolist()):
                copies[mention.key].append(Copy(page, url, site, mention))
    return copies
