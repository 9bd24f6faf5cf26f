from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentation.catalog import next_page
from segmentation.claims import check_claims, claims_of
from segmentation.lists import list_size
from tests.support.layouts import FRAMES, HOST, SHOPS, items, pages_wanted, segmented
from tests.support.pages import page

NAMES = ["Algebra", "Botany", "Chemistry", "Drama", "Economics", "French"]


def each(template, names=NAMES):
    return "".join(template.format(name=name, url=f"/c/{name}", n=n) for n, name in enumerate(names))


def records(body, details=(), **options):
    site = {f"https://example.edu{path}": page(text, path) for path, text in dict(details).items()}
    return [segment.record for segment in segmented(page(body), site, **options).segments]


def titles(body, **options):
    return [record.title for record in records(body, **options)]


CARD = '<div class="card"><h3><a href="{url}">{name}</a></h3><p>${n}5.00</p></div>'


@pytest.mark.parametrize("count", [5, 10])
@pytest.mark.parametrize("name", SHOPS)
def test_every_layout_gives_its_records(name, count):
    shop, listed = replace(SHOPS[name], frame=list(FRAMES)[count % 3]), items(count)
    site = shop.site(listed)
    found = [segment.record for segment in segmented(site[f"{HOST}/list"], site).segments]
    assert [(r.detail.partition("#")[0], r.title, r.price, "".join(r.text.split())) for r in found] == [
        (HOST + item.path, item.name, shop.price(item.amount), shop.text(item)) for item in listed
    ]


@pytest.mark.parametrize("name", SHOPS)
def test_a_list_is_segmented_when_no_detail_page_can_be_read(name):
    shop, listed = replace(SHOPS[name], frame="semantic"), items(7)
    assert [s.record.title for s in segmented(shop.list_page(listed)).segments] == [item.name for item in listed]


def test_only_a_few_detail_pages_of_a_long_list_are_wanted():
    listed = page(each(CARD, [f"Course {n}" for n in range(200)]))
    assert len(segmented(listed).segments) == 200
    assert len(pages_wanted(listed)) == 2


def test_a_detail_page_tells_a_records_note_from_a_stray_line():
    body = each('<li><a href="{url}">{name}</a></li>').replace("Botany</a></li>", "Botany</a></li><p>Held outdoors</p>")
    assert records(f"<ul>{body}</ul>", {"/c/Botany": "<h1>Botany</h1>"})[1].text == "Botany"
    confirming = {"/c/Botany": "<h1>Botany</h1><p>Held outdoors</p>"}
    assert records(f"<ul>{body}</ul>", confirming)[1].text == "Botany Held outdoors"


@pytest.mark.parametrize(
    "record",
    [
        CARD,
        '<dt><a href="{url}">{name}</a></dt><dd>Room {n}</dd>',
        '<h3><a href="{url}">{name}</a></h3><p>Room {n}</p>',
        '<li><a href="{url}">{name}</a></li>',
    ],
)
def test_a_record_without_a_link_is_a_record(record):
    found = records(each(record).replace('<a href="/c/Chemistry">Chemistry</a>', "Chemistry"))
    assert [(r.title, bool(r.detail)) for r in found] == [(name, name != "Chemistry") for name in NAMES]


@pytest.mark.parametrize(
    "body",
    [
        "<table><tr><th>Course</th><th>Fee</th></tr>" + each("<tr><td>{name}</td><td>${n}5</td></tr>") + "</table>",
        each('<div class="card"><h3>{name}</h3><p>${n}5</p><a href="/?add-to-cart={n}">Add to cart</a></div>'),
        "<p>Our fees<br>" + each("<b>{name}</b> ${n}5<br>") + "</p>",
    ],
)
def test_a_list_with_no_links_to_follow_has_records(body):
    assert [(r.title, r.price, r.detail) for r in records(body)] == [(t, f"${n}5", None) for n, t in enumerate(NAMES)]


@pytest.mark.parametrize(
    "strip", ["<h2>You may also like</h2><div>{}</div>", '<div class="recently-viewed">{}</div>', "<aside>{}</aside>"]
)
def test_a_longer_strip_of_related_items_is_not_the_list(strip):
    assert titles(f"<div>{each(CARD, NAMES[:3])}</div>" + strip.format(each(CARD, "UVWXYZ"))) == NAMES[:3]


def test_a_page_about_best_sellers_has_them_as_its_list():
    links = each('<li><a href="/t/{n}">Topic {name}</a> and what it is about</li>', "UVWXYZ")
    assert titles(f"<div><h1>Best sellers</h1>{each(CARD, NAMES[:3])}</div><ul>{links}</ul>") == NAMES[:3]


def test_a_carousel_is_the_list_where_there_is_no_better():
    banners = each('<p><a href="/t/{n}">Topic {name}</a> and what it is about</p>', "UVWXYZ")
    carousel = f'<div class="carousel">{each(CARD)}</div>'
    assert titles(f"<div>{banners}</div>{carousel}") == NAMES
    assert titles(f"<section>{each(CARD, 'XYZ')}</section>{carousel}<p>{'We teach. ' * 9}</p>") == list("XYZ")


def test_a_few_goods_outweigh_a_long_menu_that_nothing_marks():
    menu = each('<li><a href="/t/{n}">{name}</a></li>', [f"Topic {n}" for n in range(200)])
    assert titles(f"<ul>{menu}</ul><div>{each(CARD, NAMES[:3])}</div>") == NAMES[:3]


def test_a_table_of_contents_has_a_record_for_each_page():
    parts = "".join(f'<li><a href="{{url}}#{part}">Part {part} of {{name}}</a></li>' for part in range(40))
    assert titles("<ul>" + each(f'<li><a href="{{url}}">{{name}}</a><ul>{parts}</ul></li>') + "</ul>") == NAMES


def test_a_layout_tables_sidebar_and_a_header_that_sorts_are_no_records():
    row = '<tr><td><a href="{url}">{name}</a></td><td>${n}5</td></tr>'
    header = '<tr><td><a href="/by/name">Name</a></td><td><a href="/by/price">Price</a></td></tr>'
    cells = (f"<td><table>{rows}</table></td>" for rows in (each(row, ["Botany"]), header + each(row)))
    assert titles(f"<table><tr>{''.join(cells)}</tr></table>") == NAMES


def test_a_row_of_titles_above_a_row_of_prices_is_read_downwards():
    cells = '<td><a href="{url}"><img></a></td>', '<td><a href="{url}">{name}</a></td>', "<td>${n}5</td>"
    rows = "".join(f"<tr>{each(cell, names)}</tr>" for names in (NAMES[:3], NAMES[3:]) for cell in cells)
    found = [(r.title, r.price, r.text) for r in records(f"<table>{rows}</table>")]
    assert found == [(name, f"${n % 3}5", f"{name} ${n % 3}5") for n, name in enumerate(NAMES)]


BUTTON = '<div><h3>{name}</h3><p>${n}5</p><a class="btn" href="{url}">%s</a></div>'


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        (CARD, CARD.replace('"card"', '"reduced card"')),
        (CARD, f'<div class="featured">{CARD}</div>'),
        (BUTTON % "Choose", BUTTON % "Details"),
    ],
)
def test_cards_that_differ_in_class_wrapper_or_button_are_one_list(usual, other):
    names = [f"Course {letter}" for letter in "ABCDEFGHIJK"]
    body = "".join((usual if n % 3 else other).format(name=name, url=f"/c/{n}", n=n) for n, name in enumerate(names))
    assert titles(body) == names


def test_among_icons_the_one_that_differs_leads_to_the_detail_page():
    icons = "".join(f'<li><a href="{href}"><i></i></a></li>' for href in ("/liked.html", "{url}", "/basket.html"))
    found = records(each(f"<div><ul>{icons}</ul><h3>{{name}}</h3><p>${{n}}5</p></div>"))
    assert [(r.title, r.detail) for r in found] == [(name, f"https://example.edu/c/{name}") for name in NAMES]


def test_detail_pages_tell_the_title_from_a_like_part_before_it():
    body = each('<li><p><a href="{url}">Maker {n}</a></p><p><a href="{url}">{name}</a></p></li>')
    assert titles(body, details={f"/c/{name}": f"<h1>{name}</h1>" for name in NAMES}) == NAMES


DATED = '<div><h3><a href="{url}">1{n} May 2027</a></h3><p>{name}</p></div>'


def test_a_date_is_no_title_where_the_card_has_words():
    assert titles(each(DATED)) == NAMES


@pytest.mark.parametrize(
    ("heading", "title"),
    [("<h1>{}</h1>", ""), ("<h1>Example College</h1>", "{} | Example College"), ("<h1>Events</h1><h2>{}</h2>", "")],
)
def test_the_detail_page_s_own_title_decides_against_the_card_s_markup(heading, title):
    listed = page(each('<div><h3><a href="{url}">Evening {n}, doors at six</a></h3><p>{name}</p><i>Events</i></div>'))
    site = {f"https://example.edu/c/{n}": page(heading.format(n), f"/c/{n}", title.format(n)) for n in NAMES}
    assert [segment.record.title for segment in segmented(listed, site).segments] == NAMES


def test_a_date_is_the_title_where_the_detail_page_says_so():
    details = {f"/c/{name}": f"<h1>1{n} May 2027</h1>" for n, name in enumerate(NAMES)}
    assert titles(each(DATED), details=details) == [f"1{n} May 2027" for n in range(6)]


@pytest.mark.parametrize("inside", ["", "<img>"])
@pytest.mark.parametrize("empty", [("Algebra", "French"), ("Botany", "Economics")])
def test_a_definition_list_keeps_the_records_whose_links_are_empty(empty, inside):
    body = each('<dt><a href="{url}">{name}</a></dt><dd>Room {n}</dd>')
    for name in empty:
        body = body.replace(f">{name}<", f">{inside}<")
    assert [record.detail for record in records(f"<dl>{body}</dl>")] == [f"https://example.edu/c/{n}" for n in NAMES]


def test_a_list_that_shows_no_text_gives_way_to_the_next():
    pictures = each('<li><a href="/gallery/{n}"><img></a></li>', range(40))
    assert (
        titles(f"<p>Our year</p><ul>{pictures}</ul><dl>" + each('<dt><a href="{url}">{name}</a></dt>') + "</dl>")
        == NAMES
    )


def test_a_price_and_its_note_are_no_part_of_the_title():
    assert titles(each('<li><a href="{url}">{name} - ${n}5 (incl. tax)</a></li>')) == NAMES


def test_priced_lines_and_blocks_of_the_same_tag_are_separate_lists():
    lines = each("<b>{name}</b> ${n}5<br>")
    assert (
        titles(f"<section><div>{lines}</div></section><section>{each('<div>{name}</div>', 'XYZ')}</section>") == NAMES
    )


def test_sections_under_headings_are_one_list():
    sections = (
        f"<section><h2>Term {n}</h2>{each(CARD, names)}</section>" for n, names in enumerate([NAMES[:5], NAMES[5:]])
    )
    assert [r.text for r in records("".join(sections))][-2:] == ["Economics $45.00", "French $05.00"]


def test_a_page_that_lists_its_items_twice_gives_them_once():
    line = '<a href="{url}">{name}</a> meets in room {n}<br>'
    by_topic = f"<h2>Arts</h2>{each(line, NAMES[3:])}<h2>Sciences</h2>{each(line, NAMES[:3])}"
    assert titles(f"{by_topic}<h2>By name</h2>{each(line)}") == NAMES


def test_an_advertisement_and_the_way_back_are_no_records():
    line = '<p><a href="{url}">{name}</a> in room {n}</p>'
    advert = '<p class="ad"><a href="https://ads.example/">Fly south</a> today</p>'
    found = records(each(line, NAMES[:3]) + advert + each(line, NAMES[3:]) + '<p><a href="/up">Back to top</a></p>')
    assert [record.text for record in found] == [f"{name} in room {n % 3}" for n, name in enumerate(NAMES)]


def test_a_page_with_only_menus_has_no_records():
    menu = each('<li><a href="{url}">{name}</a></li>')
    assert records(f"<nav><ul>{menu}</ul></nav><main><h1>About</h1><p>We have taught here since 1950.</p></main>") == []


def test_select_narrows_the_region():
    assert titles(f'<main>{each(CARD)}</main><aside id="new">{each(CARD, "XY")}</aside>', select="#new") == ["X", "Y"]


def test_a_known_layout_finds_a_single_record():
    layout = segmented(page(f"<main>{each(CARD)}</main>")).layout
    assert [r.text for r in records(f"<main>{each(CARD, ['Greek'])}</main>", known=layout)] == ["Greek $05.00"]


def test_hidden_text_and_hidden_records_are_left_out():
    body = each(CARD.replace("<p>", "<div hidden>$1.00</div><p>")) + f"<div hidden>{each(CARD, 'XY')}</div>"
    assert [(r.text, r.price) for r in records(body)] == [(f"{t} ${n}5.00", f"${n}5.00") for n, t in enumerate(NAMES)]


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        (
            "<table><tr><th>Course</th><th>Room</th><th>Day</th></tr>"
            + each('<tr><td><a href="{url}">{name}</a></td><td>R{n}</td><td>Monday</td></tr>'),
            {"Room": "R1", "Day": "Monday"},
        ),
        (
            each('<li><a href="{url}">{name}</a><br><b>Room:</b> R{n}<br>Day: Monday</li>'),
            {"Room": "R1", "Day": "Monday"},
        ),
        (each('<li><a href="{url}">{name}</a><dl><dt>Room</dt><dd>R{n}</dd></dl></li>'), {"Room": "R1"}),
        (
            each('<li><a href="{url}">{name}</a> <span itemprop="sku">R{n}</span><button>Book</button></li>'),
            {"sku": "R1"},
        ),
        (
            each('<script type="application/ld+json">{{"courseCode": "R{n}"}}</script>')
            + '<script type="application/ld+json">{broken</script>'
            + each('<li><a href="{url}">{name}</a><p>R{n}</p></li>'),
            {"courseCode": "R1"},
        ),
    ],
)
def test_fields_are_named_by_headers_labels_and_schema_org(body, fields):
    assert records(body)[1].fields == fields


def test_a_field_without_a_label_is_named_by_its_value_its_caption_or_the_detail_page():
    body = each(
        '<li><a href="{url}">{name}</a><p>1{n} May 2027</p><p>{n}2 weeks</p><div><p>1{n}</p><p>Seats</p></div>'
        '<p>Dr {name}son</p><p>Blue {name}</p><p>Red {name}</p><p><a href="/ask?{n}">Ask us</a></p></li>'
    )
    details = {f"/c/{name}": f"<h1>{name}</h1><dl><dt>Tutor<dd>Dr {name}son</dl>" for name in NAMES}
    assert records(body, details)[0].fields == {
        "date": "10 May 2027",
        "duration": "02 weeks",
        "Seats": "10",
        "Tutor": "Dr Algebrason",
        "details": "Blue Algebra · Red Algebra",
    }


def test_a_missing_field_shifts_no_other():
    body = each('<li><a href="{url}">{name}</a><p class="author">Dr {n}</p><p class="location">Room {n}</p></li>')
    found = records(body.replace('<p class="author">Dr 1</p>', ""))
    assert [record.fields for record in found[:2]] == [{"author": "Dr 0", "location": "Room 0"}, {"location": "Room 1"}]


@pytest.mark.parametrize(
    ("pager", "following"),
    [
        ('<a href="?page=2" rel="next">more</a>', "/list?page=2"),
        ('<b>1</b> <a href="/x7">2</a> <a href="/x8">3</a>', "/x7"),
        ('<a href="/list/page/2/">Next »</a>', "/list/page/2/"),
        ('<a href="/list2.html"><img alt="次へ"></a>', "/list2.html"),
        ('<link rel="next" href="/list?p=2">', "/list?p=2"),
        ('<a href="/installing.html" rel="next">Next</a>', None),
        ('Show <a href="?limit=2">2</a>', None),
        ('<a href="https://other.example/list?page=2">Next</a>', None),
    ],
)
def test_the_following_page_is_the_pagers_and_not_the_next_chapter(pager, following):
    listed = segmented(page(f"<div>{each(CARD)}</div><p>{pager}</p>", "/list"))
    assert next_page(listed.page, listed.segments, 1) == (following and f"https://example.edu{following}")


def test_only_lists_with_fields_are_worth_proposing():
    bare = each('<li><a href="{url}">{name}</a></li>')
    prose = each('<p>As the handbook explains, <a href="{url}">{name}</a> is taught in room {n}.</p>')
    bodies = (each(CARD), each(CARD, NAMES[:3]), bare, prose, f"<footer>{each(CARD)}</footer>")
    assert [list_size(page(body)) for body in bodies] == [6, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("record", "size"),
    [
        ('<li><a href="{url}">{name} in the evening, for $15</a> new</li>', 60),
        ('<li><a href="{url}"><h3>{name}</h3><p>Taught in the evening by our staff in room {n}</p></a></li>', 60),
        ('<li><a href="{url}">{name}</a> new</li>', 0),
    ],
)
def test_a_page_of_little_but_links_is_proposed_only_if_they_hold_fields(record, size):
    menu = each('<li><a href="/t/{n}">T{n}</a></li>', range(300))
    listed = each(record, [f"Course {n}" for n in range(60)])
    assert list_size(page(f"<nav><ul>{menu}</ul></nav><main><ul>{listed}</ul></main>")) == size


def test_goods_are_proposed_however_long_the_menu_is():
    menu = each('<li><a href="/t/{n}">Department {n}</a></li>', range(200))
    goods = each('<li><h3><a href="{url}">{name}</a></h3><p>Hardback ${n}5.00</p></li>')
    assert list_size(page(f"<nav><ul>{menu}</ul></nav><ul>{goods}</ul>")) == len(NAMES)
    assert list_size(page(f"<p>{'A long story. ' * 200}</p><ul>{goods}</ul>")) == 0


def test_a_sidebar_in_the_markup_of_the_goods_is_no_record():
    bands = each("<p>Show what costs up to ${n}00 in this department</p>", range(1, 9))
    sidebar = f'<div><div><p><a href="/sizes">By size</a></p>{bands}</div></div>'
    goods = each('<div><p class="name"><a href="{url}">{name}</a></p><b>Ames</b> <i class="cost">${n}5</i></div>')
    wordy = goods.replace("Ames", "Ames, " * 50, 1)
    assert titles(f"{sidebar}<div>{wordy}</div>") == NAMES


def test_each_cell_of_a_grid_without_links_is_a_record():
    cell = "<td><h3>{name}</h3><p>${n}5.00</p></td>"
    names = [f"{name} {level}" for level in ("I", "II") for name in NAMES][:-2]
    rows = "".join(f"<tr>{each(cell, names[at : at + 3])}</tr>" for at in range(0, len(names), 3))
    assert titles(f"<table>{rows}</table>") == names


def test_a_row_without_links_is_one_record_though_its_cells_have_prices():
    row = "<tr><td>{name}</td><td>Term<br>${n}5.00</td><td>Year<br>${n}95.00</td></tr>"
    assert titles(f"<table>{each(row)}</table>") == NAMES


def test_a_time_before_the_name_is_not_the_title():
    assert titles(each('<a href="{url}"><div>1{n}:30</div><div>{name}</div></a>')) == NAMES


def test_goods_priced_in_abbreviated_roubles_outweigh_a_long_menu():
    menu = each('<li><a href="/t/{n}">Department {n}</a></li>', range(60))
    goods = each('<div><p><a href="{url}">{name}</a></p><p>{n}50 руб.</p></div>')
    assert titles(f"<ul>{menu}</ul><div>{goods}</div>") == NAMES


_TAGS = ["div", "p", "li", "td", "tr", "table", "h1", "h3", "dt", "dd", "span class=a", "b", "s", "div hidden", "nav"]
_SOUP = [
    *(f"<{tag}>" for tag in _TAGS),
    *(f"</{tag.split()[0]}>" for tag in [*_TAGS, "a"]),
    *(f'<a href="/{n}">{text}' for n in range(4) for text in ("", f"Item {n}</a>", "<img></a>")),
    *["<br>", "<hr>", "$5 ", "- $9", "1 May 2027", "Room: ", "Next", "sold out", '<a href="http://[">x</a>'],
]


@given(st.lists(st.sampled_from(_SOUP), max_size=14), st.integers(1, 4))
def test_any_markup_gives_records_in_order_that_do_not_overlap(parts, repeats):
    soup = page("".join("".join(parts).replace('href="/', f'href="/{n}') for n in range(repeats)))
    segments = segmented(soup, {link.url: soup for link in soup.links}).segments
    edges = [edge for segment in segments for edge in (segment.extent.start, segment.extent.end)]
    assert edges == sorted(edges)
    for segment in segments:
        assert all(verdict.listed.marks for verdict in check_claims(claims_of(segment), soup))
