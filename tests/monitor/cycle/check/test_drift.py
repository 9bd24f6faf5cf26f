import pytest

from constraints.kinds import Kind, State
from monitor.cycle.check.leftovers import MOST_POSSIBLE
from monitor.findings.snapshot import Snapshot
from monitor.operations import actions
from tests.support.installation import site_table
from tests.support.site import html

PAGES = {
    "/admissions": html("<h1>Admissions</h1><p>Apply by 1 May</p>"),
    "/faq": html("<h1>Questions</h1><p>Applications close on May 1st.</p><p>We answer within a week.</p>"),
    "/apply": html("<h1>Apply</h1><p>Deadline: 2027-05-01</p>"),
}
NO_DISCOVERY = "[discovery]\nenabled = false\n[audit]\nbroken = false\nlagging = false\n"


@pytest.fixture
def site(serve):
    return serve(PAGES)


@pytest.fixture
def watch(install):
    def start(*tables):
        installation = install(NO_DISCOVERY + "".join(tables))
        assert installation.check() == []
        return installation

    return start


@pytest.fixture
def drifted(site, watch):
    """The deadline has moved on one page of three."""
    installation = watch(site_table(site))
    site.edit("/admissions", "1 May", "15 May")
    (installation.first,) = installation.check()
    return installation


def paths(quotes):
    return sorted({"/" + quote.url.split("/", 3)[3] for quote in quotes})


def test_one_edit_is_one_finding_that_names_both_values_and_every_stale_page(drifted):
    finding = drifted.first.finding
    assert finding.kind is Kind.DRIFT
    assert str(finding.summary).endswith("changed from “1 May” to “15 May”, and 2 pages still show the old one")
    assert [(quote.marked, quote.instead) for quote in finding.stale] == [
        (["2027-05-01"], ("15 May",)),
        (["May 1st"], ("15 May",)),
    ]
    (current,) = finding.current
    assert (current.marked, current.was, current.was_marks) == (["15 May"], "Apply by 1 May", ((9, 14),))


def test_it_lets_go_of_each_page_as_that_is_corrected(site, drifted):
    site.edit("/faq", "May 1st", "May 15th")
    (stored,) = drifted.check()
    assert (stored.id, paths(stored.finding.stale)) == (drifted.first.id, ["/apply"])
    site.edit("/apply", "05-01", "05-15")
    assert drifted.check() == []


def test_an_edit_that_is_taken_back_leaves_nothing_open(site, drifted):
    site.edit("/admissions", "15 May", "1 May")
    assert drifted.check() == []


def test_a_fact_that_changes_again_stays_one_finding_and_takes_in_pages_that_had_followed(site, drifted):
    site.edit("/faq", "May 1st", "May 15th")
    drifted.check()
    site.edit("/admissions", "15 May", "22 May")
    (stored,) = drifted.check()
    assert stored.id == drifted.first.id
    assert [(quote.marked, quote.instead) for quote in stored.finding.stale] == [
        (["2027-05-01"], ("22 May",)),
        (["May 15th"], ("22 May",)),
    ]
    assert [quote.marked for quote in stored.finding.current] == [["22 May"]]


def test_a_stale_page_stays_stale_while_it_is_edited_elsewhere(site, drifted):
    site.edit("/faq", "within a week", "promptly")
    site.edit("/apply", "<h1>Apply</h1>", "<h1>Joining us</h1>")
    (stored,) = drifted.check()
    assert (stored.id, paths(stored.finding.stale)) == (drifted.first.id, ["/apply", "/faq"])


def test_a_corrected_page_that_goes_back_brings_the_finding_back(site, drifted):
    site.edit("/faq", "May 1st", "May 15th")
    site.edit("/apply", "05-01", "05-15")
    assert drifted.check() == []
    site.edit("/faq", "May 15th", "May 1st")
    (stored,) = drifted.check()
    assert (stored.id, paths(stored.finding.stale)) == (drifted.first.id, ["/faq"])


def test_a_new_page_that_states_the_old_fact_joins_the_finding(site, drifted):
    site.pages["/visit"] = html("<p>Come and see us, then apply by 1 May.</p>")
    (stored,) = drifted.check()
    assert paths(stored.finding.stale) == ["/apply", "/faq", "/visit"]


def test_a_page_that_goes_back_while_the_finding_is_open_only_joins_it_again(site, drifted):
    site.edit("/apply", "05-01", "05-15")
    drifted.check()
    site.edit("/apply", "05-15", "05-01")
    (stored,) = drifted.check()
    assert (stored.id, paths(stored.finding.stale)) == (drifted.first.id, ["/apply", "/faq"])


@pytest.mark.parametrize(
    ("edited", "old", "new", "other"),
    [
        (html("<h1>Harbour Walks</h1>", "Harbour Walks"), "Harbour", "Coastal", "<a href=/a>Harbour Walks</a>"),
        (html("<nav><ul><li>Home<li>Shop<li>Visit</ul></nav><h2>Shop</h2>"), "<li>Shop", "", None),
    ],
    ids=["a heading that is also the title", "a menu entry that is also a heading"],
)
def test_an_edit_counts_although_its_words_stand_twice_on_the_page(serve, watch, edited, old, new, other):
    site = serve({"/a": edited, "/b": html(other) if other else edited + "<p>More"})
    installation = watch(site_table(site))
    site.pages["/a"] = edited.replace(old, new)
    (stored,) = installation.check()
    assert paths(stored.finding.stale) == ["/b"]


def test_a_second_copy_on_the_edited_page_is_stale(serve, install):
    site = serve({"/a": html("<p>Apply by 1 May</p><p>We are by the river.</p><p>Applications close on May 1st.</p>")})
    installation = install(site_table(site))
    installation.check()
    site.edit("/a", "1 May", "15 May")
    (stored,) = installation.check()
    assert (stored.finding.kind, stored.finding.stale[0].marked) == (Kind.DRIFT, ["May 1st"])


def test_a_stale_page_is_followed_when_it_moves(site, drifted):
    site.pages["/questions"] = site.pages["/faq"]
    site.pages["/faq"] = lambda request: request.reply(301, headers={"Location": "/questions"})
    (stored,) = drifted.check()
    assert (stored.id, paths(stored.finding.stale)) == (drifted.first.id, ["/apply", "/questions"])


@pytest.mark.parametrize("gone", [["/admissions"], ["/faq", "/apply"]])
def test_it_resolves_once_a_side_has_been_gone_for_a_day(site, drifted, gone):
    for path in gone:
        site.pages[path] = lambda request: request.reply(404)
    assert len(drifted.check()) == 1
    drifted.wait("25h")
    assert drifted.check() == []


def test_pages_put_into_the_archive_are_let_go(site, drifted):
    drifted.configure(NO_DISCOVERY + site_table(site, extra='archive = ["/faq"]'))
    (stored,) = drifted.check()
    assert paths(stored.finding.stale) == ["/apply"]


def test_it_ends_when_every_stale_page_is_excluded(site, drifted):
    drifted.configure(NO_DISCOVERY + site_table(site, extra='exclude = ["/faq", "/apply"]'))
    assert drifted.check() == []


def test_a_change_made_everywhere_at_once_is_quiet(site, watch):
    installation = watch(site_table(site))
    site.edit("/admissions", "1 May", "15 May")
    site.edit("/faq", "May 1st", "May 15th")
    site.edit("/apply", "05-01", "05-15")
    assert installation.check() == []


def test_a_place_that_keeps_changing_is_learned_to_be_volatile(serve, watch):
    site = serve({path: html(f"<p>{path}</p><p>Swimmers in the main pool this hour: 110</p>") for path in ("/a", "/b")})
    installation = watch(site_table(site))
    counts = []
    for number in range(110, 116):
        site.edit("/a", str(number), str(number + 1))
        counts.append(len(installation.check()))
    assert counts == [1, 1, 1, 0, 0, 0]


def test_a_deadline_is_never_learned_to_be_volatile(site, drifted):
    for day in range(15, 21):
        site.edit("/admissions", f"{day} May", f"{day + 1} May")
        assert [stored.id for stored in drifted.check()] == [drifted.first.id]


def test_a_page_that_was_taken_down_with_the_edit_is_not_called_stale(site, watch):
    installation = watch(site_table(site))
    site.edit("/admissions", "1 May", "15 May")
    site.pages["/apply"] = lambda request: request.reply(404)
    (stored,) = installation.check()
    assert paths(stored.finding.stale) == ["/faq"]


def test_a_copy_that_departs_from_an_authority_is_the_stale_one(serve, watch):
    main, department = serve({"/faq": PAGES["/faq"]}), serve({"/admissions": PAGES["/admissions"]})
    installation = watch(site_table(main, "main", "authority = true"), site_table(department, "department"))
    department.edit("/admissions", "1 May", "15 May")
    (stored,) = installation.check()
    (place,) = stored.finding.stale
    assert (place.marked, place.instead, paths(stored.finding.current)) == (["15 May"], ("1 May",), ["/faq"])
    main.edit("/faq", "May 1st", "May 15th")
    assert installation.check() == []


def test_one_page_that_departs_from_several_sites_is_put_to_its_own_owner_first(serve, watch):
    sites = [serve({path: text}) for path, text in PAGES.items()]
    installation = watch(*(site_table(site, f"site{number}") for number, site in enumerate(sites)))
    sites[0].edit("/admissions", "1 May", "15 May")
    (stored,) = installation.check()
    assert paths(stored.finding.stale) == ["/admissions"]
    actions.acknowledge(installation.monitor, stored.id, "owner")
    (turned,) = installation.check()
    assert (turned.id, turned.state, paths(turned.finding.stale)) == (stored.id, State.OPEN, ["/apply", "/faq"])


def test_weaker_evidence_is_a_suspect(serve, install):
    text = "<p>We welcom all new members to the autumn supper.</p>"
    site = serve({"/a": html(f"<h1>Club</h1>{text}"), "/b": html(f"<h1>Join</h1>{text}")})
    installation = install(site_table(site))
    installation.check()
    site.edit("/a", "welcom", "welcome")
    assert [stored.finding.kind for stored in installation.check()] == [Kind.SUSPECT]


def test_a_revised_table_is_one_finding(serve, watch):
    table = "<p>Abstracts: 3 May<p>Papers: 10 May<p>Reviews: 17 May"
    site = serve({"/a": html(f"<h1>Dates</h1>{table}"), "/b": html(f"<p>Welcome<h1>Dates</h1>{table}")})
    installation = watch(site_table(site))
    site.edit("/a", "May", "June")
    (stored,) = installation.check()
    assert len(stored.finding.stale) == 3
    assert "with 2 other changes" in str(stored.finding.summary)


def many_pages(count, footer):
    return {
        f"/p{number}": html(f"<p>Item {number} weighs 5 kg.</p><footer>{footer}</footer>") for number in range(count)
    }


@pytest.mark.parametrize("edited", [1, 79])
def test_every_stale_copy_of_a_template_is_found(serve, watch, edited):
    site = serve(many_pages(80, "Tel 01632 960123"))
    installation = watch(site_table(site))
    for number in range(edited):
        site.edit(f"/p{number}", "960123", "960777")
    (stored,) = installation.check()
    assert len(stored.finding.stale) == 80 - edited


def test_an_edit_of_a_common_value_reads_few_of_the_pages_that_have_it(serve, watch, monkeypatch):
    site = serve(many_pages(80, "") | {path: html(f"<p>{path}<p>The luggage limit is 5 kg.") for path in ("/a", "/b")})
    installation = watch(site_table(site))
    read, document = set(), Snapshot.document
    monkeypatch.setattr(Snapshot, "document", lambda self, state, v: read.add(state.url) or document(self, state, v))
    site.edit("/a", "5 kg", "7 kg")
    (stored,) = installation.check()
    assert paths(stored.finding.stale) == ["/b"]
    assert len(read) <= 2 + MOST_POSSIBLE


@pytest.fixture
def parsed(monkeypatch):
    """The paths of the pages whose elements the checks have asked for."""
    found, version = set(), Snapshot.version

    def noted(snapshot, state, number):
        found.add("/" + state.url.split("/", 3)[3])
        return version(snapshot, state, number)

    monkeypatch.setattr(Snapshot, "version", noted)
    return found


def by_chance(count):
    """Pages with the old date in a sentence about something else, and with the edit's words in their menu."""
    menu = "<nav><p>Apply<p>Harbour Regatta</nav>"
    prose = "<h1>Minutes {}</h1><p>{}<p>The gardeners mowed both lawns and cleared the pond for the ducks on 1 May."
    return {f"/a{number}": html(menu + prose.format(number, "Nothing more was said. " * 4)) for number in range(count)}


@pytest.mark.parametrize(
    ("edited", "path", "other"),
    [
        (
            "<p>Apply by 1 May",
            "/z",
            "<p>Applications\nfrom overseas students are taken in any form until May\n1st.",
        ),
        ("<h1>Boat Race</h1><p>1 May", "/z", "<p>Come down to the river with your family for the boat race on 1 May."),
        (
            "<p>Bursary: 1 May",
            "/z",
            "<h2>Bursary</h2><p>It will be with you, as it is with all the others, by 1 May.",
        ),
        ("<a href=/ja/edited>日本語</a><p>Open day: 1 May", "/ja/edited", "<p>見学会 5月1日"),
        ("<p>Coming soon<div><a href=/z><img src=a.png></a><p>1 May</div>", "/z", "<p>1 May"),
    ],
    ids=["another form", "the edit's heading", "its own heading", "a translation", "a card's page"],
)
def test_a_page_comes_first_among_many_that_have_the_date_by_chance(serve, install, edited, path, other):
    language = "ja" if "ja" in path else "en"
    site = serve(by_chance(40) | {"/edited": html(edited), path: html(other, lang=language)})
    installation = install(site_table(site))
    installation.check()
    site.edit("/edited", "1 May", "15 May")
    (stored,) = installation.check()
    assert paths(stored.finding.flagged[:1]) == [path]


def test_pages_that_only_have_the_digits_or_scattered_words_of_an_edit_are_not_parsed(serve, watch, parsed):
    fee = {path: html(f"<p>{path}<p>The yearly fee is $1,200.") for path in ("/a", "/b")}
    site = serve(fee | {"/c": html("<p>The fee<p>It is yearly<h2>Timers</h2><p>Wait for 1200 seconds")})
    installation = watch(site_table(site))
    site.edit("/a", "1,200", "1,350")
    assert len(installation.check()) == 1
    assert parsed == {"/a", "/b"}


def test_a_price_that_a_template_fills_in_is_each_pages_own(serve, watch):
    course = "<h1>{}</h1><p>The full fee for this evening course, with all\nmaterials, is {}."
    fees = {"Pottery": "$200", "Weaving": "$200", "Drawing": "$90"}
    site = serve({f"/{name}": html(course.format(name, fee)) for name, fee in fees.items()})
    installation = watch(site_table(site))
    site.edit("/Pottery", "$200", "$220")
    assert installation.check() == []


def test_a_date_that_many_pages_state_in_their_own_words_is_found_on_all(serve, watch):
    wordings = ["<p>Apply by 1 May", "<p>Applications close on May 1st.", "<p>Deadline: 2027-05-01"]
    site = serve({f"/p{number}": html(f"<p>{number}{wordings[number % 3]}") for number in range(100)})
    installation = watch(site_table(site))
    site.edit("/p0", "1 May", "15 May")
    (stored,) = installation.check()
    assert len(stored.finding.stale) >= 66
    listed = stored.finding.stale + stored.finding.possible
    assert {quote.marked[0] for quote in listed} == {"1 May", "May 1st", "2027-05-01"}


def test_a_page_that_takes_the_old_value_on_in_the_same_cycle_was_not_left_behind(serve, watch):
    site = serve({"/a": html("<h1>A</h1><p>Apply by 1 May"), "/b": html("<h1>B</h1><p>Apply by 3 April")})
    installation = watch(site_table(site))
    site.edit("/a", "1 May", "15 May")
    site.edit("/b", "3 April", "1 May")
    assert installation.check() == []


def test_a_place_that_goes_to_and_fro_between_two_texts_is_not_volatile(serve, watch):
    site = serve({path: html(f"<p>{path}</p><p>Swimmers allowed in the main pool: 110</p>") for path in ("/a", "/b")})
    installation = watch(site_table(site))
    counts = []
    for old, new in [("110", "120"), ("120", "110")] * 3:
        site.edit("/a", old, new)
        counts.append(len(installation.check()))
    assert counts == [1, 0, 1, 0, 1, 0]


def test_an_edit_in_the_archive_sets_no_example(site, watch):
    installation = watch(site_table(site, extra='archive = ["/admissions"]'))
    site.edit("/admissions", "1 May", "15 May")
    assert installation.check() == []


def test_a_stale_passage_stays_stale_when_its_page_no_longer_says_what_it_is_about(serve, watch):
    site = serve({"/a": html("<p>Junior chess club: 18:15"), "/b": html("<dl><dt>Junior chess club<dd>18:15</dl>")})
    installation = watch(site_table(site))
    site.edit("/a", "18:15", "19:00")
    (first,) = installation.check()
    site.edit("/b", "Junior chess club", "Board games")
    assert [stored.id for stored in installation.check()] == [first.id]


def test_hiding_the_stale_text_lets_go_of_the_page(site, drifted):
    site.edit("/faq", "<p>Applications", "<p hidden>Applications")
    (stored,) = drifted.check()
    assert paths(stored.finding.stale) == ["/apply"]


def test_a_removed_item_that_is_put_back_elsewhere_in_its_list_leaves_nothing_open(serve, watch):
    subjects = "<h2>Subjects</h2><ul><li>Art<li>Biology<li>Law<li>Music</ul>"
    site = serve({"/a": html(subjects), "/b": html(subjects + "<p>More")})
    installation = watch(site_table(site))
    site.edit("/a", "<li>Law", "")
    assert len(installation.check()) == 1
    site.edit("/a", "<li>Music", "<li>Law")
    site.edit("/b", "<li>Music", "")
    assert installation.check() == []


def test_a_suspect_that_gains_a_stale_place_becomes_drift_and_keeps_its_possible_ones(serve, install):
    site = serve({"/a": html("<p>Notification: 3 June"), "/b": html("<p>Authors will be informed by June 3.")})
    installation = install(site_table(site))
    installation.check()
    site.edit("/a", "3 June", "10 June")
    (weak,) = installation.check()
    assert (weak.finding.kind, weak.finding.stale, paths(weak.finding.possible)) == (Kind.SUSPECT, (), ["/b"])
    site.pages["/c"] = html("<p>Notification: 3 June<p>Good luck")
    (stored,) = installation.check()
    assert (stored.id, stored.finding.kind) == (weak.id, Kind.DRIFT)
    assert (paths(stored.finding.stale), paths(stored.finding.possible)) == (["/c"], ["/b"])


def test_an_authority_that_departs_from_several_sites_is_right(serve, watch):
    main, *others = (serve({path: text}) for path, text in PAGES.items())
    tables = (site_table(site, f"site{number}") for number, site in enumerate(others))
    installation = watch(site_table(main, "main", "authority = true"), *tables)
    main.edit("/admissions", "1 May", "15 May")
    (stored,) = installation.check()
    assert paths(stored.finding.stale) == ["/apply", "/faq"]


def test_two_changes_in_one_passage_are_one_place_with_two_marks(serve, watch):
    site = serve({path: html(f"<p>{path}<p>The tour leaves on 3 May and costs $215.") for path in ("/a", "/b")})
    installation = watch(site_table(site))
    site.edit("/a", "3 May and costs $215", "9 May and costs $230")
    (stored,) = installation.check()
    assert [(quote.marked, quote.instead) for quote in stored.finding.stale] == [(["3 May", "$215"], ("9 May", "$230"))]


def test_a_link_that_changed_is_quoted_with_both_targets(serve, watch):
    link = "<a href='https://files.example/{}.pdf'>Entry form</a>"
    site = serve({path: html(f"<p>{path}<p>{link.format('old')}") for path in ("/a", "/b")})
    installation = watch(site_table(site))
    site.edit("/a", "old.pdf", "new.pdf")
    (current,) = installation.check()[0].finding.current
    assert current.marked == ["https://files.example/new.pdf"]
    assert current.was == "Entry form https://files.example/old.pdf"


def test_a_phone_number_is_stale_on_many_pages_that_share_no_word_with_the_edit(serve, watch):
    site = serve(many_pages(40, "01632 960123") | {"/a": html("<h1>Desk</h1><p>Bookings: 01632 960123", "Desk")})
    installation = watch(site_table(site))
    site.edit("/a", "960123", "960777")
    (stored,) = installation.check()
    assert len(stored.finding.stale) == 40


def test_a_new_stale_page_joins_the_finding_among_many_new_ones(site, drifted):
    site.pages |= by_chance(40) | {"/visit": html("<p>Come and see us, then apply by 1 May.</p>")}
    (stored,) = drifted.check()
    assert paths(stored.finding.stale) == ["/apply", "/faq", "/visit"]


def test_a_site_in_a_folder_is_judged_as_it_would_be_at_the_root_of_its_host(serve, install):
    fee = "<p>The yearly fee for supporting members is $1,200.</p>"
    found = []
    for folder in ("/", "/friends/"):
        website = serve({f"{folder}{name}": html(f"<h1>{name}</h1>{fee}") for name in ("join", "giving")})
        website.pages[folder] = html('<a href="join">Join</a> <a href="giving">Giving</a>')
        installation = install(
            NO_DISCOVERY + site_table(website, folder.strip("/") or "root").replace('/"', f'{folder}"')
        )
        installation.check()
        website.edit(f"{folder}join", "$1,200", "$1,350")
        found += [quote for each in installation.check() for quote in each.finding.stale if website.url in quote.url]
    at_root, in_folder = found
    assert in_folder.probability == pytest.approx(at_root.probability, abs=0.03)
