"""The life of one place of a drift: it leaves when it agrees, and not because its old text is out of sight."""

import random
from datetime import timedelta
from itertools import count

import pytest

import samepage
from constraints.kinds import Kind, State
from monitor.cycle.check.settle import settle
from monitor.cycle.crawl.sites import crawl_sites
from monitor.cycle.run import report, watch
from monitor.operations import actions
from monitor.store.pages import page_state, unchecked_pages
from tests.support.installation import email_table, site_table
from tests.support.mailbox import text_of
from tests.support.site import html

TOPICS = {
    "admissions": "Interviews follow within three weeks, either on campus or by video, whichever suits the candidate",
    "housing": "Rooms overlook the estuary, and kitchens are shared between neighbours along each corridor upstairs",
    "bursaries": "Grants depend upon household income, so please gather payslips, statements and proof of residence",
    "visas": "Embassies often require translated certificates, together with evidence of savings and insurance cover",
}


def deadline_page(name, day):
    return html(f"<h1>{name}</h1><p>The application deadline for new students is {day} May.<p>{TOPICS[name]}.", name)


def error_page(reference):
    return html(f"<p>Hups! Da ging etwas schief. Vorgang {reference}", "Hups")


def answers_once(page):
    """Makes a page that the crawl reads, and that fails from then on."""
    answers = iter([page])
    return lambda request: request.send_page(page) if next(answers, None) else request.reply(500)


def paths(quotes):
    return sorted("/" + quote.url.split("/", 3)[3] for quote in quotes)


@pytest.fixture
def site(serve):
    return serve({f"/{name}": deadline_page(name, 1) for name in TOPICS})


@pytest.fixture
def watched(install, site, mailbox):
    installation = install(email_table(mailbox) + site_table(site))
    assert installation.check() == []
    mailbox.take()
    return installation


@pytest.fixture
def drift(watched, site, mailbox):
    site.edit("/admissions", "1 May", "18 May")
    (stored,) = watched.check()
    assert (paths(stored.finding.stale), len(mailbox.take())) == (["/bursaries", "/housing", "/visas"], 1)
    return stored


def test_a_dismissal_during_the_confirming_fetch_is_not_overwritten(watched, site, drift, mailbox):
    site.edit("/housing", "1 May", "18 May")
    site.pages["/fees"] = html("<p>The application deadline for new students is 1 May.", "fees")
    crawl_sites(watched.monitor, watched.monitor.config.sites)
    pages = dict(site.pages)

    def dismissing(request):
        site.pages = pages
        actions.dismiss(watched.monitor, drift.id)
        request.send_page(pages["/fees"])

    site.pages["/fees"] = dismissing
    settle(watched.monitor)
    assert site.pages is pages
    assert not any({"/bursaries", "/visas"} & set(paths(stored.finding.stale)) for stored in watched.findings())
    with watched.monitor.store.read() as db:
        assert unchecked_pages(db) == []


@pytest.mark.parametrize("failing", [["/admissions"], ["/housing", "/bursaries", "/visas"]])
def test_an_error_page_in_unknown_words_resolves_nothing(watched, site, drift, mailbox, failing):
    pages = dict(site.pages)
    site.pages |= {path: error_page(number) for number, path in enumerate(failing)}
    assert [stored.finding for stored in watched.check()] == [drift.finding]
    site.pages = pages
    site.edit("/visas", "1 May", "18 May")
    (stored,) = watched.check()
    assert (stored.id, paths(stored.finding.stale), mailbox.take()) == (drift.id, ["/bursaries", "/housing"], [])


def test_it_follows_pages_that_move_with_no_redirect(watched, site, drift, mailbox):
    site.pages = {f"/study{path}": page for path, page in site.pages.items()}
    for _ in range(2):
        (stored,) = watched.check()
        assert (stored.id, paths(stored.finding.current)) == (drift.id, ["/study/admissions"])
        assert paths(stored.finding.stale) == ["/study/bursaries", "/study/housing", "/study/visas"]
        watched.wait("25h")
    assert mailbox.take() == []


def test_diff_finds_the_edit_of_a_page_that_moved(tmp_path):
    builds = {"old": {"a": ("admissions", 1), "b": ("visas", 1)}, "new": {"c": ("admissions", 18), "d": ("visas", 1)}}
    for build, pages in builds.items():
        (tmp_path / build).mkdir()
        for name, page in pages.items():
            (tmp_path / build / f"{name}.html").write_text(deadline_page(*page))
    (stored,) = samepage.diff(tmp_path / "old", tmp_path / "new", "https://example.edu/").findings
    assert (paths(stored.finding.current), paths(stored.finding.stale)) == (["/c.html"], ["/d.html"])


def test_a_third_value_stays_and_says_so(watched, site, drift, mailbox):
    site.edit("/housing", "1 May", "18 May")
    site.edit("/bursaries", "1 May", "18 May")
    site.edit("/visas", "1 May", "16 May")
    (stored,) = watched.check()
    (place,) = stored.finding.stale
    assert (stored.id, place.marked, place.instead) == (drift.id, ["16 May"], ("18 May",))
    assert "third value" in str(place.remark) and mailbox.take() == []
    assert str(stored.finding.summary).endswith("and 1 page still differs")
    site.edit("/visas", "16 May", "18 May")
    assert watched.check() == []


@pytest.mark.parametrize("wording", ["was 1 May, now extended to {} May", "{} May (was 1 May)"])
@pytest.mark.parametrize("day", [16, 18])
def test_a_correction_that_keeps_the_former_date_is_judged_by_the_new_one(pair, mailbox, wording, day):
    site, installation = pair()
    site.edit("/housing", "1 May", wording.format(day))
    stale = [place.marked for stored in installation.check() for place in stored.finding.stale]
    resolved = ["Resolved" in mail["Subject"] for mail in mailbox.take()]
    assert (stale, resolved) == (([], [True]) if day == 18 else ([["16 May"]], []))


def test_pages_that_are_deleted_close_it_without_a_word_of_agreement(watched, site, drift, mailbox):
    site.pages = {"/admissions": site.pages["/admissions"]}
    assert len(watched.check()) == 1
    watched.wait("25h")
    assert (watched.check(), mailbox.take()) == ([], [])


def test_it_does_not_move_to_another_cell_with_the_same_amount(serve, install):
    table = "<h1>Charges</h1><table><tr><td>Application fee<td>{}<tr><td>Locker hire<td>£75</table>"
    site = serve({"/apply": html("<p>The application fee is £75."), "/charges": html(table.format("£75"))})
    installation = install(site_table(site))
    installation.check()
    site.edit("/apply", "£75", "£90")
    (stored,) = installation.check()
    assert [quote.label for quote in stored.finding.stale] == ["Application fee"]
    site.pages["/charges"] = html(table.format("£90"))
    assert installation.check() == []


def test_testimonials_that_take_turns_are_no_drift(serve, install):
    sayings = [
        f"<blockquote><p>{words}<p>{who}, class of {2019 + at}</blockquote>"
        for at, (words, who) in enumerate(
            zip(TOPICS.values(), ["Ada Quill", "Ben Marsh", "Cy Dunn", "Di Lowe"], strict=True)
        )
    ]
    chance, own = random.Random(1), " ".join(f"word{letter}x" for letter in "abcdefghijklmnopqrstuvwxyz")
    site = serve({})
    installation = install("[discovery]\nenabled = false\n" + site_table(site))
    for _ in range(5):
        site.pages = {f"/p{n}": html(f"<h1>Page {n}</h1><p>{own}{chance.choice(sayings)}") for n in range(20)}
        assert installation.check() == []


class Timeline:
    """A site whose pages people and servers treat at random, and what is true of it."""

    def __init__(self, seed, site, installation):
        self.chance, self.site, self.installation = random.Random(seed), site, installation
        self.days, self.paths = dict.fromkeys(TOPICS, 1), {name: f"/{name}" for name in TOPICS}
        self.copies, self.fresh = sorted(set(TOPICS) - {"admissions"}), count(2)
        self.stale = set()  # the pages that a finding has called stale, and that nobody has corrected or dismissed

    def step(self):
        """Returns the pages as they are served in the next cycle."""
        name = self.chance.choice(self.copies)
        behind = sorted(self.stale)
        steps = ["edit", *["correct"] * 3, "slip", "move", "error", "outage", "flaky", "dismiss", "kill"]
        match self.chance.choice(steps):
            case "edit":
                self.days["admissions"] = next(self.fresh)
            case "correct":
                self.days |= dict.fromkeys(self.chance.sample(behind, min(len(behind), 2)), self.days["admissions"])
            case "slip" if behind:
                self.days[self.chance.choice(behind)] = next(self.fresh)
            case "move":
                moved = self.chance.choice(sorted(TOPICS))
                self.paths[moved] = f"/{self.chance.getrandbits(24):x}/{moved}"
            case "error":
                return self.pages() | {
                    self.paths[self.chance.choice([name, "admissions"])]: error_page(self.chance.random())
                }
            case "outage":
                return dict.fromkeys(["/", *self.paths.values()], lambda request: request.reply(500))
            case "flaky":  # the crawl sees an edit, and the fetch that would confirm it fails
                self.days["admissions"] = next(self.fresh)
                return {path: answers_once(page) for path, page in self.pages().items()}
            case "dismiss" if found := self.installation.findings(kinds=[Kind.DRIFT]):
                actions.dismiss(self.installation.monitor, found[0].id)
                self.stale -= {quote.title for quote in found[0].finding.stale}
            case "kill":  # the daemon dies after the crawl, or after the check and before the mail
                self.days["admissions"] = next(self.fresh)
                self.site.pages, monitor = self.pages(), self.installation.monitor
                crawl_sites(monitor, monitor.config.sites)
                if self.chance.random() < 0.5:
                    settle(monitor)
        return self.pages()

    def pages(self):
        return {self.paths[name]: deadline_page(name, day) for name, day in self.days.items()}

    def disagreeing(self):
        return {name for name in self.stale if self.days[name] != self.days["admissions"]}


@pytest.mark.parametrize("seed", range(6))
def test_on_any_timeline_nothing_resolves_too_soon_and_no_mail_comes_without_news(watched, site, mailbox, seed):
    timeline, mailed = Timeline(seed, site, watched), 0
    for _ in range(14):
        site.pages = timeline.step()
        live = [stored for stored in watched.check() if stored.finding.kind is Kind.DRIFT]
        subjects = [message["Subject"] for message in mailbox.take()]
        mailed += len(subjects)
        named = {quote.title for stored in live for quote in stored.finding.stale}
        assert timeline.disagreeing() <= named, subjects
        for stored in watched.findings(kinds=[Kind.DRIFT], states=[State.RESOLVED]):
            if stored.closed_at == watched.time:
                assert timeline.disagreeing().isdisjoint(quote.title for quote in stored.finding.stale)
        timeline.stale = {name for name in named if timeline.days[name] != timeline.days["admissions"]}

        site.pages = timeline.pages()
        before = [(stored.id, stored.finding.stale_urls) for stored in watched.findings()]
        after = [(stored.id, stored.finding.stale_urls) for stored in watched.check()]
        mailed += len(later := mailbox.take())
        assert not later or before != after
    assert mailed


@pytest.fixture
def pair(serve, install, mailbox):
    """Makes a drift between two pages that have the same passage, and returns the site and the installation."""

    def make(passage="The application deadline is {}.", old="1 May", new="18 May"):
        said = f"<p>{passage.format(old)}</p>"
        site = serve({f"/{name}": html(f"{said}<p>{TOPICS[name]}.", name) for name in ("admissions", "housing")})
        installation = install(email_table(mailbox) + site_table(site))
        installation.check()
        site.edit("/admissions", old, new)
        (installation.drift,) = installation.check()
        mailbox.take()
        return site, installation

    return make


@pytest.mark.parametrize("failing", [["/admissions"], ["/housing", "/bursaries", "/visas"]])
def test_an_edit_waits_while_one_side_fails_to_confirm_it(watched, site, mailbox, failing):
    site.edit("/admissions", "1 May", "18 May")
    pages = dict(site.pages)
    site.pages |= {path: answers_once(pages[path]) for path in failing}
    watched.check()
    assert (watched.findings(kinds=[Kind.DRIFT]), mailbox.take()) == ([], [])
    site.pages = pages
    assert ([stored.finding.kind for stored in watched.check()], len(mailbox.take())) == ([Kind.DRIFT], 1)


def test_an_edit_does_not_wait_for_one_of_several_stale_pages(watched, site):
    site.edit("/admissions", "1 May", "18 May")
    site.pages["/visas"] = answers_once(site.pages["/visas"])
    assert [stored.finding.kind for stored in watched.check()] == [Kind.DRIFT]


def test_a_correction_waits_for_its_second_fetch_but_not_beyond_the_next_crawl(pair, mailbox):
    site, installation = pair()
    corrected = site.pages["/housing"].replace("1 May", "18 May")
    for live, pause in (([installation.drift.id], "1m"), ([], "6h")):
        installation.wait(pause)
        site.pages["/housing"] = answers_once(corrected)
        assert ([stored.id for stored in installation.check()], len(mailbox.take())) == (live, 1 - len(live))


def test_a_page_that_is_copied_first_and_deleted_later_is_followed(pair):
    site, installation = pair()
    site.pages["/study"] = site.pages["/admissions"]
    installation.check()
    del site.pages["/admissions"]
    installation.check()
    installation.wait("25h")
    assert [paths(stored.finding.current) for stored in installation.check()] == [["/study"]]


def test_a_price_that_alternates_every_six_hours_is_soon_unstable_and_then_quiet(pair, mailbox):
    site, installation = pair("The application fee is {}.", "£75", "£90")
    mails = []
    for old, new in [("£90", "£75"), ("£75", "£90")] * 4:
        site.edit("/admissions", old, new)
        installation.wait("6h")
        installation.check()
        mails.append([text_of(message) for message in mailbox.take()])
    assert "Unstable" in mails[3][0] and not any(mails[4:])


@pytest.mark.parametrize("path", ["/admissions", "/housing"])
@pytest.mark.parametrize("failure", [None, error_page(7)], ids=["404", "200"])
def test_a_failure_of_days_is_no_agreement_and_the_finding_returns_with_the_page(pair, mailbox, path, failure):
    site, installation = pair()
    page, site.pages[path] = site.pages[path], failure
    installation.check()
    installation.wait("25h")
    installation.check()
    assert installation.findings(kinds=[Kind.DRIFT]) == []
    assert not any("Resolved" in message["Subject"] for message in mailbox.take())
    site.pages[path] = page
    installation.check()
    installation.wait("25h")  # the page's return loses most of the error's text, and is doubted in turn
    installation.check()
    assert [stored.id for stored in installation.findings(kinds=[Kind.DRIFT])] == [installation.drift.id]


def test_it_returns_with_a_passage_that_failed_to_load(pair):
    site, installation = pair()
    site.edit("/housing", "The application deadline is 1 May.", "Inhalt fehlt.")
    installation.check()
    site.edit("/housing", "Inhalt fehlt.", "The application deadline is 1 May.")
    assert [stored.id for stored in installation.check()] == [installation.drift.id]


@pytest.mark.parametrize(
    ("drift_of", "old", "slip"),
    [
        ((), "1 May", "16 Mya"),
        (("Get the <a href='https://example.org/{}.pdf'>application form</a>.", "form-a", "form-b"), "m-a", "m-c"),
    ],
)
def test_a_wrong_correction_in_any_form_stays(pair, mailbox, drift_of, old, slip):
    site, installation = pair(*drift_of)
    site.edit("/housing", old, slip)
    (stored,) = installation.check()
    assert (stored.id, mailbox.take()) == (installation.drift.id, [])
    assert "third value" in str(stored.finding.stale[0].remark)


def test_an_edit_that_is_taken_back_beside_a_third_value_is_no_agreement(pair, mailbox):
    site, installation = pair()
    site.edit("/housing", "1 May", "16 May")
    installation.check()
    site.edit("/admissions", "18 May", "1 May")
    installation.check()
    assert mailbox.take() == []


def test_a_finding_that_only_loses_a_page_causes_no_second_fetch(watched, site, drift):
    site.edit("/visas", "1 May", "18 May")
    site.requests.clear()
    watched.check()
    assert [path for path, _ in site.requests].count("/housing") == 1


def test_reopening_a_finding_loses_no_edit_that_waits_on_its_stale_page(watched, site, drift):
    site.edit("/housing", "the estuary", "the harbour")
    crawl_sites(watched.monitor, watched.monitor.config.sites)
    with watched.monitor.store.read() as db:
        waiting = page_state(db, site.at("/housing"))
    actions.reopen(watched.monitor, drift.id)
    with watched.monitor.store.read() as db:
        assert page_state(db, site.at("/housing")) == waiting


@pytest.mark.parametrize("saying", ["Superb {}!", "{}の先生方が親切です。"])
def test_short_testimonials_that_take_turns_are_no_drift(serve, install, saying):
    sayings = [saying.format(name) for name in ("Law", "Art", "Music", "Physics", "History", "Nursing")]
    chance, site = random.Random(2), serve({})
    installation = install("[discovery]\nenabled = false\n" + site_table(site))
    for _ in range(3):
        site.pages = {
            f"/p{n}": html(f"<h1>Page {n}</h1><p>{TOPICS['visas']}<p>{chance.choice(sayings)}") for n in range(20)
        }
        assert installation.check() == []


@pytest.fixture
def list_drift(watched, site, mailbox):
    """A list gains an item, and its doubtful copy is called stale."""
    items = "<li>Pottery</li><li>Weaving</li><li>Joinery</li>"
    site.edit("/admissions", "</h1>", f"</h1><h2>Workshops</h2><ul>{items}</ul>")
    site.edit("/housing", "</h1>", f"</h1><h2>Evening workshops</h2><ul>{items}</ul>")
    watched.check()
    site.edit("/admissions", "<li>Joinery", "<li>Glassblowing</li><li>Joinery")
    (stored,) = watched.check()
    assert (stored.finding.kind, paths(stored.finding.possible)) == (Kind.SUSPECT, ["/housing"])
    actions.mark_stale(watched.monitor, stored.id, site.at("/housing"))
    watched.check()
    mailbox.take()
    return stored


def test_a_list_that_lacks_an_item_stays_stale_when_it_is_read_again(list_drift, watched, site, mailbox):
    site.edit("/housing", "estuary", "harbour")
    assert [(each.id, paths(each.finding.stale)) for each in watched.check()] == [(list_drift.id, ["/housing"])]
    assert mailbox.take() == []
    site.edit("/housing", "<li>Joinery", "<li>Glassblowing</li><li>Joinery")
    assert watched.check() == []
    assert mailbox.take()[0]["Subject"].startswith("Resolved")


def test_a_drift_that_ends_although_no_page_changed_is_not_mailed_as_resolved(install, serve, mailbox):
    post = deadline_page("housing", 1).replace("<title>", '<meta property="og:type" content="article"><title>')
    post = post.replace("</h1>", "</h1><p>Posted on <time>3 March 2019</time></p>")
    website = serve({"/admissions": deadline_page("admissions", 1), "/news/2019/03/rooms": post})
    watched = install(email_table(mailbox) + site_table(website, extra='current = "/news/*"'))
    watched.check()
    website.edit("/admissions", "1 May", "18 May")
    assert [each.finding.kind for each in watched.check()] == [Kind.DRIFT]
    mailbox.take()
    watched.configure(email_table(mailbox) + site_table(website))
    assert watched.check() == []
    assert mailbox.take() == []


def test_a_resolution_waits_for_the_finding_that_the_same_check_opened(drift, watched, site, mailbox):
    grace = timedelta(minutes=30)
    for name in TOPICS:
        site.edit(f"/{name}", "</h1>", "</h1><p>Telephone: 020 7946 0101</p>")
    watched.check()
    for name in TOPICS.keys() - {"admissions"}:
        site.edit(f"/{name}", "1 May", "18 May")
    site.edit("/visas", "0101", "0202")
    watch(watched.monitor, watched.monitor.config.sites, grace)
    assert mailbox.take() == []
    watched.wait("30m")
    report(watched.monitor, grace)
    (mail,) = mailbox.take()
    assert "0202" in mail["Subject"]
    assert "One finding is resolved" in text_of(mail)
