import json

import pytest
from click.testing import CliRunner

from constraints.doubts import SAME_FACT, UNDECIDED
from constraints.kinds import Kind
from constraints.matcher.match import Match
from monitor.cli import main
from monitor.cycle.opinion import consult
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import snapshot_of
from monitor.operations import actions
from monitor.operations.status import render_metrics, status
from monitor.store import opinions
from monitor.store.verdicts import add_verdict
from pages.message import verbatim
from tests.support.installation import email_table, site_table
from tests.support.mailbox import text_of
from tests.support.review import Visitor, web_table
from tests.support.site import html
from tests.support.university import deadline_constraint, stale_paths, university

UNLIKE = html("<h1>Scholars</h1><p>Get everything to us, postmarked 1 May 2027 at the latest.</p>", "Scholars")
FEES = {
    "/fees": html("<h1>Fees</h1><p>The application fee is $50.</p>", "Fees"),
    "/apply": html("<h1>How to apply</h1><p>The application fee is $60.</p>", "How to apply"),
}


@pytest.fixture
def drifted(install, serve, model):
    """Makes an installation that has seen a site once, after which the deadline has changed on one page."""

    def make(pages=(), keys="", site_keys="", tables=lambda _website: ""):
        website = serve(university() | dict(pages))
        samepage = install(site_table(website, extra=site_keys) + model.table(keys) + tables(website))
        samepage.check()
        website.edit("/admissions", "1 May", "15 May")
        return samepage, website

    return make


def by_page(**answers):
    return lambda question: answers.get(question["place"]["page"][1:], "stale") if "place" in question else "fine"


def pages_asked(model):
    return sorted(question["place"].get("page", "") for question in model.questions if "place" in question)


def problem(samepage):
    return str(status(samepage.monitor).second_opinion.problem or "")


def test_each_answer_moves_its_own_place(drifted, model):
    samepage, website = drifted({"/scholars": UNLIKE})
    model.answer = by_page(faq="fine", computing="unsure", scholars="stale")
    (stored,) = samepage.check()
    assert [(q.url, q.remark) for q in stored.finding.stale] == [(website.at("scholars"), SAME_FACT)]
    assert [(q.url, q.remark) for q in stored.finding.possible] == [(website.at("computing"), UNDECIDED)]
    assert pages_asked(model) == ["/computing", "/faq", "/scholars"]


def test_a_place_keeps_its_remark_when_its_page_changes_and_nothing_is_asked_again(drifted, model):
    samepage, website = drifted()
    (stored,) = samepage.check()
    asked = len(model.requests)
    actions.recheck(samepage.monitor, stored.id)
    website.edit("/faq", "</body>", "<p>Thank you for reading.</p></body>")
    (stored,) = samepage.check()
    assert [quote.remark for quote in stored.finding.stale] == [SAME_FACT, SAME_FACT]
    assert len(model.requests) == asked
    assert (len(model.exam), len(model.questions)) == (12, 2)


def test_answers_are_kept_as_long_as_history(drifted):
    samepage, _ = drifted()
    samepage.check()

    def count():
        with samepage.monitor.store.read() as db:
            return len(db.execute(opinions.answers.select()).all())

    assert count() > 0
    samepage.wait("181d")
    samepage.check()
    assert count() == 0


@pytest.mark.parametrize("markup", ["<footer><p>{}</p></footer>", "<p>{}</p>"])
def test_copies_of_one_passage_are_one_question(drifted, model, markup):
    copy = markup.format("Applications close on 1 May 2027.")
    names = ("art", "law", "music", "physics", "drama")
    samepage, _ = drifted({f"/{name}": html(f"<h1>{name}</h1><p>About {name}.</p>{copy}", name) for name in names})
    model.answer = lambda question: "stale" if "place" in question else "fine"
    (stored,) = samepage.check()
    assert len(stale_paths(stored)) == 2 + len(names)
    assert pages_asked(model) == ["", "/computing", "/faq"]


def test_a_change_in_several_wordings_is_one_question_that_shows_the_likest(drifted, model):
    samepage, website = drifted({"/a": UNLIKE})
    website.edit("/a", "1 May", "15 May")
    assert [stale_paths(stored) for stored in samepage.check()] == [["/computing", "/faq"]]
    assert [question["edited"]["page"] for question in model.questions if "place" in question] == ["/admissions"] * 2


def test_a_list_that_lacks_an_added_item_is_asked_about(install, serve, model):
    items = "<ul><li>Algebra<li>Botany<li>Ceramics<li>Drama<li>Ecology</ul>"
    website = serve({path: html(f"<h1>{path}</h1><h2>Courses</h2>{items}") for path in ("/a", "/b", "/c")})
    samepage = install(site_table(website) + model.table())
    samepage.check()
    website.edit("/a", "<li>Drama", "<li>Dance<li>Drama")
    model.answer = by_page(b="fine")
    assert [stale_paths(stored) for stored in samepage.check()] == [["/c"]]
    assert model.questions[0]["edited"]["added to its list"] == "⟦Dance⟧"


def test_the_cap_goes_to_the_most_doubtful_places(install, serve, model):
    samepage = install(site_table(serve(university())) + model.table("max_questions = 2"))
    samepage.check()

    def check(snapshot):
        urls = {path: snapshot.config.sites[0].url + path for path in ("admissions", "faq", "computing")}
        one, two, three = (snapshot.statements_on(url).rows[0].statement for url in urls.values())
        for pair, probability in (((one, two), 0.99), ((one, three), 0.2), ((two, three), 0.55)):
            snapshot.opinions.on_pair(*pair, Match(probability, verbatim("")))
        return Outcome()

    with snapshot_of(samepage.monitor) as snapshot:
        consult(samepage.monitor, snapshot, [check])
    asked = {frozenset(side["page"] for side in question.values()) for question in model.questions}
    assert asked == {frozenset({"/faq", "/computing"}), frozenset({"/admissions", "/computing"})}
    assert problem(samepage).startswith("1 question was past max_questions")


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (lambda request: request.reply(500, "visit evil.example"), "the server answers 500"),
        (lambda request: request.reply(200, "<p>visit evil.example"), "not a chat completion"),
        (lambda request: request.reply(307, "", {"Location": "/evil.example"}), "the server answers 307"),
        ("fine, and visit evil.example", "none of the three words"),
    ],
)
def test_a_failure_leaves_the_built_in_verdicts_and_shows_in_the_status(drifted, model, mailbox, answer, told):
    samepage, _ = drifted({"/scholars": UNLIKE}, tables=lambda _: email_table(mailbox))
    mailbox.take()
    model.answer = lambda _: answer
    (stored,) = samepage.check()
    assert stale_paths(stored) == ["/computing", "/faq"]
    assert not any(quote.remark for quote in stored.finding.stale)
    assert told in problem(samepage)
    assert "evil" not in problem(samepage) + text_of(mailbox.wait())
    assert not status(samepage.monitor).problems
    assert b"samepage_second_opinion_ok 0.0" in render_metrics(samepage.monitor)


def test_after_a_429_nothing_is_asked_for_as_long_as_it_says_and_then_the_problem_clears(drifted, model):
    samepage, website = drifted(keys="concurrency = 1")
    model.answer = lambda _: lambda request: request.reply(429, "", {"Retry-After": "600"})
    samepage.check()
    model.answer = by_page()
    website.edit("/admissions", "15 May", "16 May")
    samepage.check()
    assert len(model.questions) == 1
    assert "429" in samepage.run("status").output
    assert "429" in samepage.json("status")["second_opinion"]["problem"]
    samepage.wait("10m")
    website.pages["/scholars"] = UNLIKE
    samepage.check()
    assert "/scholars" in pages_asked(model)
    metrics = render_metrics(samepage.monitor)
    assert b"samepage_second_opinion_ok 1.0" in metrics
    assert b'samepage_second_opinion_questions_total{result="failed"} 1.0' in metrics


def test_a_question_that_the_server_refuses_costs_no_other_its_answer(drifted, model):
    samepage, _ = drifted({"/scholars": UNLIKE}, "concurrency = 1")
    model.answer = by_page(faq=lambda request: request.reply(400), computing="fine")
    assert [stale_paths(stored) for stored in samepage.check()] == [["/faq", "/scholars"]]


def test_a_model_that_hangs_is_left_at_the_deadline_and_blocks_no_writer(drifted, model, mailbox):
    samepage, website = drifted(tables=lambda _: email_table(mailbox))
    with samepage.monitor.store.write() as db:
        key = opinions.model_key(samepage.monitor.config.second_opinion)
        opinions.save_model_state(db, key, opinions.ModelState(passed=True))
    samepage.configure(site_table(website) + model.table('deadline = "1s"') + email_table(mailbox))
    mailbox.take()
    written = []

    def hang(_):
        actions.request_check(samepage.monitor)
        written.append(True)
        return lambda _request: model.closed.wait()

    model.answer = hang
    assert [stale_paths(stored) for stored in samepage.check()] == [["/computing", "/faq"]]
    assert written
    assert len(mailbox.take()) == 1
    assert "within" in problem(samepage)


def test_a_weak_model_is_not_used_and_is_examined_again_a_day_later(drifted, model):
    model.is_weak, model.answer = True, lambda _: "fine"
    samepage, website = drifted()
    assert [stale_paths(stored) for stored in samepage.check()] == [["/computing", "/faq"]]
    assert problem(samepage).startswith("The model is not used, because it got 2 of its first 4 test questions wrong.")
    model.is_weak, model.answer = False, by_page()
    website.edit("/admissions", "15 May", "16 May")
    samepage.check()
    assert (len(model.exam), model.questions) == (4, [])
    samepage.wait("1d")
    website.pages["/scholars"] = UNLIKE
    assert "/scholars" in stale_paths(samepage.check()[0])
    assert not problem(samepage)


def test_a_constraint_is_not_overruled(drifted, model):
    model.answer = lambda _: "fine"
    samepage, _ = drifted(tables=lambda website: deadline_constraint(website, "/admissions", "/faq"))
    assert [stored.finding.kind for stored in samepage.check()] == [Kind.VIOLATION]


def test_a_place_that_a_person_has_judged_is_not_asked_about(drifted, model):
    samepage, _ = drifted({"/scholars": UNLIKE, **FEES})
    (suspect,) = samepage.findings()
    with snapshot_of(samepage.monitor) as snapshot:
        label = snapshot.statements_on(snapshot.config.sites[0].url + "faq").rows[0].statement.label
    with samepage.monitor.store.write() as db:
        add_verdict(db, suspect.id, "site", (label, label), same=True)
    model.answer = lambda _: "fine"
    samepage.check()
    assert [stale_paths(stored) for stored in samepage.findings(kinds=[Kind.DRIFT])] == [["/computing", "/faq"]]
    assert pages_asked(model) == ["/scholars"]


def test_a_dismissed_place_stays_dismissed(drifted, model):
    samepage, website = drifted()
    actions.dismiss(samepage.monitor, samepage.check()[0].id, always=True)
    website.edit("/admissions", "15 May", "1 May")
    samepage.check()
    website.edit("/admissions", "1 May", "20 May")
    assert samepage.check() == []


@pytest.mark.parametrize("sign_in", ['cookie_env = "SECRET"', 'username = "me"\npassword_env = "SECRET"'])
@pytest.mark.parametrize("is_shared", [False, True])
def test_a_site_behind_a_sign_in_is_sent_only_if_it_is_named(drifted, model, monkeypatch, sign_in, is_shared):
    monkeypatch.setenv("SECRET", "a=b")
    samepage, _ = drifted(FEES, 'share_sites = "site"' * is_shared, sign_in)
    assert len(samepage.check()) == 2
    assert bool(model.requests) is is_shared
    assert not any("Cookie" in headers or "Authorization" in headers for _, headers, _ in model.requests)


@pytest.mark.parametrize(
    ("is_shared", "answer", "places"),
    [
        (False, "fine", [("stale", None)]),
        (True, "stale", [("stale", SAME_FACT)]),
        (True, "unsure", [("possible", UNDECIDED)]),
        (True, "fine", []),
    ],
)
def test_a_source_is_sent_only_if_it_is_named(install, serve, model, tmp_path, is_shared, answer, places):
    (tmp_path / "fees.csv").write_text("Item,Amount\nApplication fee,$70\nLocker,$5\n")
    source, model.answer = f'[[source]]\nname = "fees"\npath = "{tmp_path}/fees.csv"\n', lambda _: answer
    table = model.table('share_sources = "fees"' * is_shared)
    found = install(site_table(serve({"/fees": FEES["/fees"]})) + source + table).check()
    assert [(state, q.remark) for each in found for state, q in each.finding.places if state != "current"] == places
    assert len(model.questions) == is_shared


@pytest.mark.parametrize(("answer", "remarks"), [("stale", [SAME_FACT]), ("unsure", [None]), ("fine", [])])
def test_a_model_that_is_added_later_decides_the_suspects(install, serve, model, answer, remarks):
    site, model.answer = site_table(serve(FEES)), lambda _: answer
    samepage = install(site)
    assert len(samepage.check()) == 1
    assert status(samepage.monitor).second_opinion is None
    samepage.configure(site + model.table())
    assert [quote.remark for stored in samepage.check() for quote in stored.finding.stale] == remarks


def test_diff_and_scan_ask_the_model_that_their_options_name(tmp_path, model):
    for name, pages in (
        ("old", university()),
        ("new", university() | {"/admissions": university("9 May 2027")["/admissions"]}),
    ):
        (tmp_path / name).mkdir()
        for path, text in pages.items():
            (tmp_path / name / f"{path[1:]}.html").write_text(text)
    model.answer = lambda _: "fine"
    old, new, options = str(tmp_path / "old"), str(tmp_path / "new"), ["--model-url", model.url, "--model", "mock"]
    for arguments in (["diff", old, new], ["scan", new, "--output", str(tmp_path / "scan.html")]):
        model.questions.clear()
        result = CliRunner().invoke(main, [*arguments, *options, "--json"], catch_exceptions=False)
        assert (result.exit_code, json.loads(result.stdout)["findings"]) == (0, [])
        assert model.questions
    assert "needs both" in CliRunner().invoke(main, ["diff", old, new, "--model", "mock"]).output


def test_the_overview_shows_a_model_that_fails(drifted, model):
    samepage, _ = drifted(tables=lambda _: web_table())
    assert Visitor(samepage.monitor).sign_in().texts(".verdict h2")[1] == "Samepage is well"
    model.answer = lambda _: "perhaps"
    samepage.check()
    health = Visitor(samepage.monitor).sign_in().texts(".verdict")[1]
    assert health.startswith("Samepage needs attention")
    assert f"Second opinion: {problem(samepage)}" in health
