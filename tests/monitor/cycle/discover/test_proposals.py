import pytest

from discovery import facts
from monitor.store.proposals import list_proposals, site_pairs
from tests.support.installation import site_table
from tests.support.site import html

FOOTER = (
    "<footer><p>Riverside College, 12 Mill Road</p><p>Tel. +44 20 7946 0958</p><p>Open to all visitors</p></footer>"
)
DIRECTIONS = "Take the bus from the central station on Saturday and get off at the college gate"
MOTTO = "We believe that learning together makes a town a better place to live"


def site(**bodies):
    return {f"/{name}.html": html(body, title=name) for name, body in bodies.items()}


def listed(installation):
    with installation.monitor.store.read() as db:
        return [stored.proposal for stored in list_proposals(db)]


def paths(proposal):
    return [quote.url.rpartition("/")[2].removesuffix(".html") for quote in proposal.quotes]


@pytest.fixture
def propose(serve, install):
    def run(config="", **bodies):
        installation = install(site_table(serve(site(**bodies)), extra=config))
        installation.check()
        return listed(installation)

    return run


def test_one_date_in_three_spellings_is_one_proposal_with_all_its_places(propose):
    (proposal,) = propose(
        a="<p>Application deadline: 1 May 2027</p>",
        b="<p>Applications close on May 1st.</p>",
        c="<table><tr><th>Apply by<td>2027-05-01</table>",
    )
    assert (proposal.kind, proposal.constraint.compare) == ("equal", "date")
    assert str(proposal.summary) == "Date: Application deadline"
    assert sorted(quote.marked[0] for quote in proposal.quotes) == ["1 May 2027", "2027-05-01", "May 1st"]
    assert "worded differently" in " ".join(map(str, proposal.reasons))


def test_a_shared_footer_is_one_proposal_and_not_one_for_each_line_or_pair_of_pages(propose):
    (proposal,) = propose(**{name: f"<p>{name}</p>{FOOTER}" for name in ("a", "b", "c", "d")})
    assert str(proposal.summary).startswith("Footer: Riverside College")
    assert [place.select for place in proposal.constraint.places] == ["footer"] * 4


def test_a_value_of_the_footer_that_a_page_also_states_in_its_own_words_is_offered_too(propose):
    proposals = propose(a=FOOTER, b=FOOTER, c="<p>Ring us on 020 7946 0958.</p>")
    assert {(p.constraint.compare, "".join(sorted(paths(p)))) for p in proposals} == {("phone", "abc"), ("text", "ab")}


def test_one_price_for_two_things_is_two_proposals(propose):
    proposals = propose(
        a="<p>The library card costs £40.</p>",
        b="<p>Library membership: £40</p>",
        c="<p>Parking is £40 a term.</p>",
        d="<p>Buy a parking permit for £40.</p>",
    )
    assert sorted(sorted(paths(proposal)) for proposal in proposals) == [["a", "b"], ["c", "d"]]


def test_one_day_in_two_years_or_one_number_of_two_things_is_no_proposal(propose):
    assert not propose(a="<p>Open day: 1 May 2027</p><p>14 rooms</p>", b="<p>Open day: 1 May 2026</p><p>14 tutors</p>")


def test_section_numbers_do_not_crowd_out_facts(propose, monkeypatch):
    monkeypatch.setattr("monitor.cycle.discover.MOST_OPEN", 1)
    sections = range(1, 9)
    headings = "".join(f"<h2>4.2.{number}. Rules</h2>" for number in sections)
    references = "".join(f"<p>The rules are in Section 4.2.{number}</p>" for number in sections)
    (proposal,) = propose(a=f"{headings}<h3>Ada Quill</h3>", b=f"{references}<p>Write to Ada Quill.</p>")
    assert "Ada Quill" in str(proposal.summary)


@pytest.mark.parametrize(
    ("one", "other", "name"),
    [
        ("The library opens at 9:30 am", "Library doors: 9.30am", "Time: Library doors"),
        ("Install Quillpad version 2.4.1", "Get Quillpad v2.4.1 now", "Version: Get Quillpad …"),
        ("The hall has 240 seats", "240 seats fill the hall", "Number: The hall has …"),
        ("Graduation is in June 2027", "June 2027 brings graduation", "Date: Graduation is in …"),
    ],
)
def test_each_kind_of_value_is_named_by_its_label_or_the_words_that_lead_up_to_it(propose, one, other, name):
    assert [str(proposal.summary) for proposal in propose(a=f"<p>{one}</p>", b=f"<p>{other}</p>")] == [name]


def test_a_label_that_only_names_a_kind_of_fact_is_joined_by_its_subject(propose):
    fee = "<h2>Summer school</h2><p>Fee: £240</p>"
    (proposal,) = propose(a=fee, b="<p>A place at the summer school has a fee of £240.</p>")
    assert str(proposal.summary) == "Amount: Summer school · Fee"


def test_a_name_takes_no_stray_bracket_from_the_words_beside_the_value(propose):
    proposal, *_ = propose(a="<p>定期演奏会(大ホール) 2027年5月1日</p>", b="<p>2027年5月1日 定期演奏会(大ホール)</p>")
    assert str(proposal.summary).startswith("Date: ")
    assert not set("()") & set(str(proposal.summary))


@pytest.mark.parametrize(
    "byline",
    ['<div class="entry-meta">{}</div>', "<p>{} | by Ada</p>", "<p>By Ada, {}</p>", "<p>{}</p>"],
    ids=["class", "author after", "author before", "the post says so"],
)
def test_the_date_of_a_post_on_its_cards_is_no_proposal(propose, byline):
    card = f'<div><h3><a href="post.html">Harvest</a></h3>{byline}</div>'.format
    post = '<article itemtype="https://schema.org/BlogPosting"><h1>Harvest</h1><p>3 May 2026</p></article>'
    pages = {"a": "<p>a</p>" + card("3 May 2026"), "b": "<p>b</p>" + card("May 3, 2026")}
    assert not propose(**pages, **({"post": post} if byline == "<p>{}</p>" else {}))


def test_a_chapter_and_verse_is_no_time_but_an_hour_beside_it_is(propose):
    one = "<p>We read John 3:16 and Romans 8:30 together.</p><p>Evening prayer starts at 18:30</p>"
    other = "<p>Read John 3:16</p><p>Together we read Romans 8:30</p><p>Evening prayer: 18:30</p>"
    times = [each for each in propose(a=one, b=other) if each.constraint.compare == "time"]
    assert [each.quotes[0].marked for each in times] == [["18:30"]]


def test_the_date_in_an_old_citation_is_no_proposal(propose):
    cited = "<p>{}, Symposium on Rivers, October 7, Denver (2012)</p><p>{} 1 May 2027</p>".format
    proposals = propose(a=cited("Quill", "Open day:"), b=cited("A. Quill", "The open day is on"))
    assert [each.quotes[0].marked for each in proposals if each.constraint.compare == "date"] == [["1 May 2027"]]


@pytest.mark.parametrize(("later", "count"), [("", 1), ("<p>Open day: 4 March 2021</p>", 0)])
def test_a_past_date_is_no_proposal_once_the_site_has_moved_on(propose, later, count):
    assert len(propose(a="<p>Concert: 1 May 2020</p>", b="<p>The concert is on 1 May 2020</p>", c=later)) == count


def test_a_field_that_two_products_fill_in_alike_is_no_proposal(propose):
    prices = {"Kettle": 40, "Toaster": 40, "Blender": 55, "Mixer": 70}
    assert not propose(**{f"shop/{name}": f"<h1>{name}</h1><p>Price: £{fee}</p>" for name, fee in prices.items()})


def test_a_page_that_words_a_value_itself_is_kept_among_more_footers_than_a_proposal_holds(propose, monkeypatch):
    monkeypatch.setattr(facts, "MOST_PAGES", 3)
    monkeypatch.setattr("monitor.cycle.discover.MOST_PAGES", 3)
    monkeypatch.setattr("monitor.cycle.discover.MOST_STATEMENTS", 4)
    pages = {name: f"<p>{name}</p>{FOOTER}" for name in "abcdef"}
    proposals = propose(**pages, z="<p>Ring us on 020 7946 0958.</p>")
    assert ["z" in paths(each) for each in proposals if each.constraint.compare == "phone"] == [True]


def test_values_in_code_and_titles_in_capitals_are_no_facts(propose):
    one = "<p>Run <code>wait 09:30</code> or use $1</p><pre>fee = $900</pre><p>See Opening Hours for opening hours</p>"
    other = "<p>To wait, pass $1 or <kbd>09:30</kbd></p><pre>let fee $900</pre><p>Our Opening Hours are short</p>"
    assert not propose(a=one, b=other)


def test_a_copy_that_the_check_would_not_pass_is_left_out(propose):
    (proposal,) = propose(a="<p>Tuition: £900</p>", b="<p>Tuition: £900</p>", c="<p>Tuition: $900</p>")
    assert paths(proposal) == ["a", "b"]


def test_a_proposal_keeps_its_first_page_and_as_many_of_the_smallest_as_a_check_can_afford(propose, monkeypatch):
    monkeypatch.setattr(facts, "MOST_ELEMENTS", 60)
    fee = "<p>Tuition: £900</p>"
    (proposal,) = propose(a=fee + "<hr>" * 30, b=fee + "<hr>" * 20, c=fee, d=fee)
    assert paths(proposal) == ["a", "c", "d"]


def test_many_facts_of_one_sort_do_not_crowd_out_another(propose, monkeypatch):
    monkeypatch.setattr("monitor.cycle.discover.MOST_OPEN", 8)
    pages = {f"{side}{day}": f"<p>Concert on {day} May 2027</p>" for day in range(1, 10) for side in "ab"}
    proposals = propose(**pages, c="<p>Write to office@example.edu</p>", d="<p>Write to office@example.edu</p>")
    assert sum("office@" in proposal.quotes[0].text for proposal in proposals) == 1


def test_a_name_is_tied_to_the_sentences_that_use_it(propose):
    (proposal,) = propose(a="<h3>Ada Quill</h3>", b="<p>Send your questions to Ada Quill, who keeps the accounts.</p>")
    assert (paths(proposal), proposal.quotes[1].marked) == (["a", "b"], ["Ada Quill"])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("<h3>Ada Quill</h3>", "<p>The bridge was drawn by Ada Quill long ago.</p>"),
        ("<h3>Northfield College</h3>", "<p>Send your questions to Northfield College.</p>"),
        ("<p>© Riverside Trust and its members, all rights reserved</p>",) * 2,
        ("<p>Quill A., Marsh H., On the tides of rivers and of lakes, 3 May 2026</p>",) * 2,
        ('<p><a href="https://video.example.org/us">Watch</a></p>', '<p><a href="https://video.example.org/us">TV</a>'),
        (
            "<h3>Ada Quill</h3>",
            "<p>Long ago she studied under Dr. Ada Quill, who had drawn the bridge over the river.</p>",
        ),
        ("<p>The campus network has 5G</p>", "<p>5G is on the campus network</p>"),
        ('<h2>Publications</h2><p><a href="tides.pdf">On tides</a></p>', '<p>Read <a href="tides.pdf">this</a></p>'),
    ],
    ids=["a name with no role", "an institution", "copyright", "a citation", "a profile", "a title", "5G", "a paper"],
)
def test_what_never_changes_is_no_proposal_even_where_there_is_no_other(propose, one, other):
    assert not propose(a=f"{one}<p>a</p>", b=f"<p>b</p>{other}")


def menu(*names):
    return "<ul>" + "".join(f'<li><a href="{name}.html">{name}</a>' for name in names) + "</ul>"


def test_plain_prose_is_proposed_only_between_sites(serve, install, propose):
    pages = {name: f"<p>{name}</p><p>{MOTTO}</p>" for name in "abc"}
    assert not propose(**pages)
    installation = install("".join(site_table(serve(site(**{name: pages[name]})), name) for name in "ab"))
    installation.check()
    assert [proposal.quotes[0].text for proposal in listed(installation)] == [MOTTO]


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("<p>Founded in 1998</p>", 0),
        ("<p>Open from 9:30 am</p>", 1),
        ("<p>Northfield 40312</p>", 1),
        ("<p>Treasurer: Quill</p>", 1),
        ("<ul><li>Rowing<li>Chess<li>Drama</ul>", 1),
    ],
)
def test_a_section_is_proposed_if_it_holds_something_that_is_kept_up_to_date(propose, line, count):
    assert len(propose(**{name: f"<p>{name}</p><div><p>{MOTTO}</p>{line}</div>" for name in "ab"})) == count


def test_of_the_variants_of_a_menu_only_the_best_is_offered(propose):
    usual, other = menu("Home", "Fees", "Staff", "Visit"), menu("Start", "Preis", "Team", "Orte")
    (proposal,) = propose(**{name: f"<p>{name}</p>{usual if name < 'd' else other}" for name in "abcde"})
    assert (str(proposal.summary), paths(proposal)) == ("Menu: Home · Fees · Staff · Visit", ["a", "b", "c"])


def test_a_list_with_little_that_a_better_one_lacks_is_not_offered_beside_it(propose):
    clubs, rooms = "<ul><li>Rowing club<li>Chess circle<li>Drama society", "<ul><li>Main hall<li>Old library<li>Chapel"
    lists = {"a": f"{clubs}<li>Choir", "b": f"{clubs}<li>Choir", "c": clubs, "d": clubs, "e": rooms, "f": rooms}
    proposals = propose(**{name: f"<p>{name}</p>{items}</ul>" for name, items in lists.items()})
    assert sorted(map(paths, proposals)) == [["a", "b"], ["e", "f"]]


def test_a_sentence_is_not_offered_beside_the_value_in_it(propose):
    line = "<p>To apply for a place, write to office@example.edu</p>"
    (proposal,) = propose(a=f"<p>a</p>{line}", b=f"<p>b</p>{line}", c="<p>E-mail: office@example.edu</p>")
    assert proposal.constraint.compare == "email"


def test_a_japanese_name_is_tied_to_the_sentences_that_use_it(propose):
    (proposal,) = propose(a="<p>学生支援センターは北門の近くです。</p>", b="<p>ご質問は学生支援センターまで。</p>")
    assert [quote.marked for quote in proposal.quotes] == [["学生支援センター"]] * 2


def test_links_to_one_form_are_compared_by_their_target(propose):
    form = "https://forms.example.org/apply"
    (proposal,) = propose(a=f'<p><a href="{form}">Apply</a> soon</p>', b=f'<p>Use <a href="{form}">the form</a></p>')
    assert proposal.constraint.compare == "link"
    assert all(quote.text.endswith(form) for quote in proposal.quotes)


def test_what_two_pages_leave_open_about_one_thing_is_tied(propose):
    (proposal,) = propose(a="<p>Keynote speaker: TBA</p>", b="<p>The keynote: TBA</p>", c="<p>Menu: TBA</p>")
    assert sorted(paths(proposal)) == ["a", "b"]


def test_an_inclusion_runs_from_the_part_to_the_tightest_whole(propose):
    whole = (
        f'<div><p>Visit us.</p><p id="way">{DIRECTIONS}, which is opposite a bakery.</p></div><a href="a.html">a</a>'
    )
    (proposal,) = propose(a=f"<p>{DIRECTIONS}.</p>", b=whole)
    assert (proposal.kind, paths(proposal), proposal.constraint.places[1].select) == ("inclusion", ["a", "b"], "#way")


def test_reworded_text_on_unlinked_pages_is_found_only_by_the_exhaustive_search(propose):
    bodies = {"a": f"<p>{DIRECTIONS}.</p>", "b": f"<p>{DIRECTIONS}, which is opposite a bakery.</p>"}
    assert not propose(**bodies)
    assert [proposal.kind for proposal in propose("[discovery]\nexhaustive = true", **bodies)] == ["inclusion"]


def test_two_entries_written_from_one_form_are_no_inclusion(propose):
    entry = "<p>This course in {} is taught in the evening and is open to all of our students</p>"
    assert not propose("[discovery]\nexhaustive = true", a=entry.format("Botany"), b=entry.format("Welsh"))


def test_stamps_archives_and_earlier_editions_give_no_proposals(propose):
    fee, stamp = "<p>The fee is £900.</p>", "<p>Last updated: 3 March 2027</p>"
    pages = {"2027/a": f"<p>2027{fee}{stamp}", "b": stamp, "kept": fee, "2026/a": f"<p>2026{fee}"}
    pages["news/fees"] = f"<p>3 May 2026{fee}"
    assert not propose('archive = "/kept.html"', **pages)


def test_values_rank_above_prose_and_a_fact_on_two_sites_above_its_like_on_one(serve, install):
    main = serve(
        site(a=f"<p>{DIRECTIONS}</p><p>Tuition: £900</p><hr>a<p>Rent: £70</p>", b=f"<p>Rent: £70</p>b<p>{DIRECTIONS}")
    )
    installation = install(site_table(main, "main") + site_table(serve(site(c="<p>Tuition: £900</p>")), "other"))
    installation.check()
    assert [proposal.quotes[0].text for proposal in listed(installation)] == ["Tuition: £900", "Rent: £70", DIRECTIONS]
    with installation.monitor.store.read() as db:
        assert site_pairs(db) == [("main", "other", 1)]
        assert len(list_proposals(db, site="other")) == 1


def test_copies_that_change_in_one_cycle_sink_and_those_that_change_apart_rise(serve, install):
    lines = "<p>Rent: £70</p>{0}<p>Tuition: £900</p>{0}{0}<p>Laundry: £3</p>"
    website = serve(site(a=lines.format("x"), b=lines.format("y")))
    installation = install(site_table(website))
    installation.check()
    for path, old, new in (("a", "£70", "£75"), ("b", "£70", "£75"), ("a", "£3", "£4")):
        website.edit(f"/{path}.html", old, new)
    installation.check()
    website.edit("/b.html", "£3", "£4")
    installation.check()
    proposals = listed(installation)
    assert [proposal.quotes[0].text for proposal in proposals] == ["Laundry: £4", "Tuition: £900", "Rent: £75"]
    assert "one template" in str(proposals[-1].reasons[-1])


def test_the_prices_of_a_tracked_catalog_are_not_proposed_unless_another_page_states_one(serve, install):
    prices = {"Algebra": 110, "Botany": 120, "Chemistry": 130, "Drama": 140}
    cards = "".join(f'<li><a href="{name}.html">{name}</a> Course fee: ${fee}</li>' for name, fee in prices.items())
    details = {name: f"<h1>{name}</h1><p>{name} course fee: ${fee}</p>" for name, fee in prices.items()}
    website = serve(site(list=f"<ul>{cards}</ul>", faq="<p>The Drama course fee is $140.</p>", **details))
    installation = install(site_table(website) + f'[[catalog]]\nname = "courses"\nurl = "{website.at("list.html")}"')
    installation.check()
    assert [proposal for proposal in listed(installation) if "faq" in paths(proposal)] == listed(installation) != []
