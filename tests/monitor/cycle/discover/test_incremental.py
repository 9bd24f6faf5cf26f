import random
import signal

import pytest
from sqlalchemy import select

from discovery import drafting, facts, included, sketch, values
from monitor.cycle import batches as job
from monitor.cycle.crawl.folder import store_folder
from monitor.cycle.discover import discover
from monitor.cycle.indexing import index_pages
from monitor.store import marks as postings
from monitor.store import sketches
from monitor.store.proposals import drafts, list_proposals, proposals
from monitor.store.sketches import repeats
from monitor.system.errors import SamepageError
from pages.page import Page
from tests.support.installation import Installation
from tests.support.site import html

WORDS = "river stone lamp garden window market bridge letter winter candle harbour meadow".split()  # noqa: SIM905
CONFIG = '[[site]]\nname = "{0}"\nurl = "https://{0}.example.edu/"\n'
PAGES = [(site, f"p{number}.html") for site in ("main", "other") for number in range(4)]


class Sites:
    """Two small sites in folders, whose lines come from so few words that they often repeat and include each other."""

    def __init__(self, installation, folder, seed):
        self.monitor, self.folder, self.chance = installation.monitor, folder, random.Random(seed)
        self.stock = [self.chance.sample(WORDS, self.chance.randint(6, 9)) for _ in range(5)]
        self.pages = {page: [self.line() for _ in range(4)] for page in PAGES}
        self.publish()

    def line(self):
        pick = self.chance.choice
        words = [*pick(self.stock), *self.chance.sample(WORDS, pick((0, 0, 1, 2)))]
        site, name = pick(PAGES)
        return pick(
            (
                f"<p>{' '.join(words)}</p>",
                f"<p>{' '.join(words)}</p>",
                f"<ul><li>{'<li>'.join(words)}</ul>",
                f"<p>The {pick(WORDS[:2])} costs £{pick((10, 20))}</p>",
                f'<a href="https://{site}.example.edu/{name}"></a>',
            )
        )

    def edit(self):
        page = self.chance.choice(PAGES)
        if page not in self.pages:
            self.pages[page] = [self.line(), self.line()]
        elif self.chance.random() < 0.15:
            del self.pages[page]
        else:
            start = self.chance.randrange(4)
            self.pages[page][start : start + self.chance.randint(0, 1)] = [self.line()]

    def publish(self):
        for site, name in PAGES:
            path = self.folder / site / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if (site, name) in self.pages:
                path.write_text(html("".join(self.pages[site, name]), f"{site}{name[1]}"))
        for site in self.monitor.config.sites:
            store_folder(self.monitor, site, self.folder / site.name)
        index_pages(self.monitor)

    def results(self):
        """All but the order and the reasons, which draw on a history that a full run does not have."""
        with self.monitor.store.read() as db:
            offered = {(each.proposal.constraint, each.proposal.quotes) for each in list_proposals(db)}
            return set(db.execute(select(sketches.inclusions))), set(db.scalars(select(repeats.c.key))), offered

    def full_run(self):
        with self.monitor.store.write() as db:
            for table in (sketches.inclusions, repeats, postings.marks, drafts, proposals):
                db.execute(table.delete())
        discover(self.monitor)
        return self.results()


@pytest.fixture
def make(install, tmp_path, monkeypatch):
    for factor in ("CHANGED_APART", "CHANGED_TOGETHER"):  # else history decides which variant of a list is the best
        monkeypatch.setattr(facts, factor, 1)

    def make(seed, extra=""):
        installation = install(CONFIG.format("main") + CONFIG.format("other") + extra)
        sites = Sites(installation, tmp_path / "sites", seed)
        sites.installation = installation
        discover(sites.monitor)
        return sites

    return make


@pytest.mark.parametrize("extra", ["", "[discovery]\nexhaustive = true"], ids=["by links", "exhaustive"])
@pytest.mark.parametrize("seed", (1, 2))
def test_after_any_edits_the_result_is_that_of_a_full_run(make, seed, extra):
    sites = make(seed, extra)
    for _ in range(4):
        for _ in range(sites.chance.randint(1, 3)):
            sites.edit()
        sites.publish()
        discover(sites.monitor)
        incremental = sites.results()
        assert incremental[2]
        assert incremental == sites.full_run()


@pytest.mark.parametrize(
    "step", ["Looking for repeats", "Pairing pages", "Comparing pages", "Matching repeats", "Writing proposals"]
)
def test_a_stop_at_any_step_loses_nothing_even_if_pages_change_meanwhile(make, step, monkeypatch):
    monkeypatch.setattr("monitor.cycle.discover.PAGES_PER_STEP", 2)
    sites = make(7)
    before = dict(sites.pages)
    sites.pages = {page: [sites.line() for _ in range(4)] for page in PAGES}
    sites.publish()
    discover(sites.monitor, lambda name, *_: name == step and sites.monitor.stopping.set())
    assert sites.monitor.stopping.is_set()
    sites.monitor.stopping.clear()
    sites.pages |= {page: before[page] for page in PAGES[::2]}
    sites.publish()
    discover(sites.monitor)
    assert sites.results() == sites.full_run()


@pytest.mark.parametrize(
    "extra", ["[discovery]\nmin_ratio = 1.0", "[discovery]\nexhaustive = true", 'archive = "/p1.html"', None]
)
def test_a_change_of_settings_or_a_removed_site_takes_effect_without_an_edit(make, extra):
    sites = make(1)
    before = sites.results()
    sites.installation.configure(CONFIG.format("main") + (CONFIG.format("other") + extra if extra else ""))
    discover(sites.monitor)
    assert before != (after := sites.results())
    assert after[2] == sites.full_run()[2]


def test_pages_that_go_while_the_search_is_exhaustive_leave_no_partners_behind(make):
    sites = make(1)
    for extra, pages in (("[discovery]\nexhaustive = true", PAGES[::2]), ("", PAGES[1::2])):
        sites.installation.configure(CONFIG.format("main") + CONFIG.format("other") + extra)
        for page in pages:
            del sites.pages[page]
        sites.publish()
        discover(sites.monitor)
    assert sites.results() == (set(), set(), set())


def test_worker_processes_give_the_same_result(make, monkeypatch):
    sites = make(2)
    alone = sites.results()
    monkeypatch.setattr(job, "TASKS_WORTH_WORKERS", 1)
    assert sites.full_run() == alone


def test_the_result_is_the_same_when_each_step_works_in_small_pieces(make, monkeypatch):
    sites = make(2)
    at_once = sites.results()
    monkeypatch.setattr(job, "TASKS_WORTH_WORKERS", 1000)
    monkeypatch.setattr("monitor.cycle.discover.PAGES_PER_STEP", 3)
    monkeypatch.setattr(included, "WHOLES_AT_ONCE", 3)
    monkeypatch.setattr("monitor.cycle.discover.KEPT_ELEMENTS", 1)
    assert sites.full_run() == at_once


def test_after_an_edit_only_the_pages_of_the_facts_on_it_are_drafted_from(make, monkeypatch):
    sites = make(2)
    sites.pages = {page: ["<p>office@example.edu</p>", f"<p>{page}</p>"] for page in PAGES}
    sites.publish()
    discover(sites.monitor)
    parsed = []
    monkeypatch.setattr("monitor.cycle.discover.Page", lambda document: parsed.append(document.url) or Page(document))
    sites.pages[PAGES[-1]].append("<p>Thanks</p>")
    sites.publish()
    discover(sites.monitor)
    assert parsed == ["https://main.example.edu/p0.html", "https://other.example.edu/p3.html"]
    assert [len(quotes) for _, quotes in sites.results()[2]] == [len(PAGES)]


def test_a_fact_that_cannot_be_drafted_is_left_out_and_the_others_are_not(make, monkeypatch, caplog):
    sites = make(2)
    name = drafting._name
    monkeypatch.setattr(drafting, "_name", lambda fact, *rest: 1 // (not fact.is_inclusion) and name(fact, *rest))
    before, after = sites.results()[2], sites.full_run()[2]
    assert 0 < len(after) < len(before)
    assert "leaves out a fact" in caplog.text


def test_a_stop_ends_the_workers_in_the_middle_of_a_task(make):
    monitor = make(2).monitor
    monitor.stopping.set()
    with job.WorkerRun(monitor, monitor.config) as running:
        list(running.map(signal.sigwait, [("endless", {signal.SIGUSR1})], lengthy=True))
        pytest.fail("The task ended by itself.")


def test_a_lost_worker_is_an_error_that_names_the_likely_cause(make):
    monitor = make(2).monitor
    with pytest.raises(SamepageError, match="lack of memory"), job.WorkerRun(monitor, monitor.config) as running:
        list(running.map(signal.raise_signal, [("fatal", signal.SIGKILL)], lengthy=True))


def test_a_page_that_cannot_be_sketched_is_left_out_and_the_others_are_not(make, monkeypatch, caplog):
    bad = "https://main.example.edu/p0.html"
    monkeypatch.setattr(sketch, "list_size", lambda page: 0 // (page.url != bad))
    urls = {quote.url for _, quotes in make(2).results()[2] for quote in quotes}
    assert urls
    assert bad not in urls
    assert bad in caplog.text


def test_after_an_edit_the_matcher_is_asked_only_about_the_values_of_the_edited_page(make, monkeypatch):
    sites = make(2)
    sites.pages = {page: [f"<p>{page[0]} rent: £{len(page[0])}0</p>", f"<p>{page}</p>"] for page in PAGES}
    sites.publish()
    discover(sites.monitor)
    asked, match = set(), values.match_if_edited
    monkeypatch.setattr(values, "match_if_edited", lambda one, *rest: asked.add(one.part) or match(one, *rest))
    sites.pages[PAGES[-1]].append("<p>Thanks</p>")
    sites.publish()
    discover(sites.monitor)
    assert asked == {"£50"}


def test_while_another_process_discovers_this_one_leaves_it_the_work(make):
    sites = make(2)
    before = sites.results()
    sites.pages.clear()
    sites.publish()
    with sites.monitor.store.lock("discover"):
        discover(sites.monitor)
    assert sites.results() == before


def test_proposals_do_not_depend_on_the_order_in_which_pages_were_stored(tmp_path, monkeypatch):
    monkeypatch.setattr(facts, "MOST_PAGES", 3)
    monkeypatch.setattr("monitor.cycle.discover.MOST_PAGES", 3)
    leads = ["Campus tour", "Come and visit on", "Tours start", "Guests are welcome on", "Doors open", "See us on"]
    pages = [(f"{n}.html", html(f"<p>{lead} 1 May 2027</p><p>{n}</p><p>Rent: £70</p>")) for n, lead in enumerate(leads)]

    def proposals_after(name, pages):
        (folder := tmp_path / name).mkdir()
        with Installation(folder, CONFIG.format("main")).monitor as monitor:
            for path, text in pages:
                (folder / path).write_text(text)
                store_folder(monitor, monitor.config.sites[0], folder)
            index_pages(monitor)
            discover(monitor)
            with monitor.store.read() as db:
                return [stored.proposal for stored in list_proposals(db)]

    forwards = proposals_after("forwards", pages)
    assert "Date: Campus tour …" in [str(proposal.summary) for proposal in forwards]
    assert proposals_after("backwards", pages[::-1]) == forwards
