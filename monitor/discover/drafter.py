"""Has facts drafted as proposals, and parses only the pages that have changed since a fact was last drafted."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection

from discovery.drafting import Order, draft_all
from discovery.facts import Fact
from monitor.constraints.in_force import all_constraints
from monitor.discover.job import Job
from monitor.discover.marks import digest
from monitor.store.pages import load_document
from monitor.store.proposals import Draft, load_drafts
from pages.document import Document

ELEMENTS_PER_TASK = 100_000  # of pages that are held parsed, about 80 MB


class Drafter:
    def __init__(self, job: Job, db: Connection) -> None:
        self._job, self._db = job, db
        self._constraints = [(c, {p.url for p in c.places}) for c in all_constraints(db, job.config)]
        self._ignored = {site.name: site.ignore for site in job.config.sites}
        self.stored = load_drafts(db)
        self.current: dict[str, Draft] = {}  # by the keys of the facts that were asked for

    def draft(self, facts: Sequence[Fact]) -> None:
        """Adds them to `current`."""
        orders = [order for fact in facts if (order := self._order(fact.affordable()))]
        done = 0
        for group, proposals in self._job.map(draft_all, self._tasks(orders)):
            for order, proposal in zip(group, proposals, strict=True):
                version = max(copy.version for copy in order.fact.copies)
                self.current[order.fact.key] = self.current[order.fact.key]._replace(version=version, proposal=proposal)
            done += len(group)
            self._job.advance("Writing proposals", done, len(orders))

    def _order(self, fact: Fact) -> Order | None:
        """Takes what is stored of it as current, and says what is left to do."""
        settings = self._job.config.discovery
        rivals = [constraint for constraint, watched in self._constraints if watched.issuperset(fact.sizes)]
        stated = [(c.url, c.site, c.mention.form, c.mention.wording, c.mention.since) for c in fact.copies]
        ignored = [self._ignored[site] for site in sorted(fact.sites)]
        basis = digest(stated, fact.confidence, [rival.signature for rival in rivals], settings, ignored)
        former = self.stored.get(fact.key)
        if not former or former.basis != basis:
            former = Draft(basis, 0, None)
        self.current[fact.key] = former
        edited = {copy.url for copy in fact.copies if copy.version > former.version}
        return Order(fact, settings.min_ratio, rivals, former.proposal, edited) if edited else None

    def _tasks(self, orders: Sequence[Order]) -> Iterator[tuple[list[Order], tuple[list[Order], dict[str, Document]]]]:
        for group in _sharing_pages(orders):
            copies = {copy.url: copy for order in group for copy in order.fact.copies}.values()
            documents = {copy.url: load_document(self._db, copy.version, self._ignored[copy.site]) for copy in copies}
            yield group, (group, documents)


def _sharing_pages(orders: Sequence[Order]) -> Iterator[list[Order]]:
    """Groups whose pages fit in memory together. Each grows by the order that it has most of already."""
    waiting = sorted(orders, key=lambda order: -sum(order.sizes.values()))
    group: list[Order] = []
    held: dict[str, int] = {}

    def share_held(order: Order) -> float:
        return sum(held.get(url, 0) for url in order.sizes) / sum(order.sizes.values())

    while waiting:
        best = max(waiting, key=share_held)
        if group and sum((held | best.sizes).values()) > ELEMENTS_PER_TASK:
            yield group
            group, held, best = [], {}, waiting[0]
        waiting.remove(best)
        group.append(best)
        held |= best.sizes
    if group:
        yield group
