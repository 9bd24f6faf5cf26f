"""What each signal measures on small pages. No weight has a part in it, so a new fit changes nothing here."""

from dataclasses import replace
from math import log2

import pytest

from constraints.matcher.signals import SIGNALS
from tests.support.pairs import pair_of


def cases(table):
    return [
        pytest.param(name, row[1:], row[0], id=f"{name}-{at}") for name in table for at, row in enumerate(table[name])
    ]


LOCKER, DEARER = "<p>Locker fee: [£5]", "<p>Locker fee: [£6]"
RAISED = "<p>Locker fee: [£5→£6]"
BUS = "<p>Bus fare: [£6]"
POTTERY, WEAVING = "<title>Pottery</title>", "<title>Weaving</title>"
SENTENCE = "<p>The gym locker fee is [£5] for members."
FOOTER = "<footer><p>Locker fee: [£6]</footer>"
PRICES = "<p>Towel: £1<p>Sauna: £2<p>Racket: £3<p>Helmet: £4"
PROSE = "and so it goes on " * 15

# For each signal: what it gives, and the pages. These give the same whichever statement comes first.
MUTUAL = {
    "specific": [
        (5, "<p>Tel [01632 960123]", "<p>Tel [01632 960777]"),
        (4, "<p>[1 May 2027]", "<p>[2 May 2027]"),
        (3, "<p>[1 May 2027]", "<p>[2 May]"),
        (1.5, "<p>[May 2027]", "<p>[2 May]"),
        (3, "<p>[9:45]", "<p>[9:31]"),
        (2, "<p>[9:45]", "<p>[9:30]"),
        (1, "<p>[9:45]", "<p>[9:00]"),
        (1, "<p>[Tuesday]", "<p>[Monday]"),
        (1, "<p>Since [2019]", "<p>Since [2018]"),
        (0.75, "<p>[5] beds", "<p>[6] beds"),
        (1.25, "<p>[500] beds", "<p>[625] beds"),
        (1.75, LOCKER, DEARER),
        (3, "<p>[1,234,567] books", "<p>[1,234,568] books"),
        (2, "<p>[Ada Quill]", "<p>[Ben Marsh]"),
        (3, "<p>[12 Mill Lane]", "<p>[4 Quay Lane]"),
        (4, "<p>[Ely Fen Rowing Sailing Club]", "<p>[Ely Fen Rowing Sailing Guild]"),
    ],
    "scarce_kind": [
        (1, LOCKER, DEARER),
        (0.5, LOCKER, DEARER, "<p>Towel: £1<p>Sauna: £2"),
        (1, LOCKER, "<p>Fee: [£6]"),
        (1, "<p>Locker fee: [£5] a month", "<p>Parking fee: [£6] monthly"),
        (0, LOCKER, "<p>Parking fee: [£6]"),
        (0, LOCKER, "<p>Bus: [£6]"),
        (0, LOCKER, "<p>[£6]"),
        (0, "<p>Chair: [Ada Quill]", "<p>Chair: [Ben Marsh]"),
    ],
    "alike_but_for_label": [
        (1, "<p>Yoga starts at [6 pm]", "<p>Choir starts at [7 pm]"),
        (0, "<p>Yoga starts at [6 pm]", "<p>Hatha yoga starts at [7 pm]"),
        (0, "<p>Yoga starts at [6 pm]", "<p>Choir: [7 pm]"),
        (0, "<h1>Join</h1><p>The fee is [£5].", "<h1>Club rules</h1><p>The fee is [£6]."),
    ],
    "copied_sentence": [
        (1, SENTENCE, SENTENCE),
        (0, SENTENCE, SENTENCE, "<p>Gym locker fee for members: £7", "<p>Gym locker fee for members: £8"),
        (0, "<p>The fee is [£5].", "<p>The fee is [£5]."),
        (0, "<p>This locker costs [£5].", "<p>This locker costs [£5]."),
        (0, SENTENCE, LOCKER),
    ],
    "about_own_page": [
        (1, "<p>This course costs [£5].", "<p>[£6] pays for this class."),
        (1, "<p>この講座は[500円]です。", "<p>本講座は[600円]です。"),
        (0, "<p>This course costs [£5].", "<p>The course costs [£6]."),
    ],
    "field_of_other_page": [
        (1, f"{POTTERY}<p>Price: [£5]", f"{WEAVING}<p>Fee: [£6]"),
        (0, POTTERY + LOCKER, WEAVING + DEARER),
        (0, f"{POTTERY}<p>Price: [£5]", f"{POTTERY}<p>Price: [£6]"),
    ],
    "other_fields_differ": [
        (1, f"{POTTERY}{LOCKER}<p>Towel: £1", f"{WEAVING}{DEARER}<p>Towel: £2"),
        (0, f"{POTTERY}{LOCKER}<p>Towel: £1", f"{WEAVING}{DEARER}<p>Towel: £1"),
        (0, f"{POTTERY}{LOCKER}<p>Towel: £1", f"{POTTERY}{DEARER}<p>Towel: £2"),
    ],
    "other_card": [
        (1, f"<h2>Gym</h2>{LOCKER}<h2>Pool</h2>{DEARER}"),
        (0, f"<h2>Gym</h2>{LOCKER}{DEARER}"),
        (0, f"<h2>Gym</h2>{LOCKER}<h2>Pool</h2>{BUS}"),
    ],
    "same_period": [
        (1, "<p>Rent: [£5] a month", "<p>Monthly rent: [£6]"),
        (-1, "<p>Rent: [£5] a month", "<p>Rent: [£6] a week"),
        (-1, "<p>Rent: [£5] for each month", "<p>Rent: [£6]"),
        (0, "<p>Rent: [£5] if paid this month", "<p>Rent: [£6]"),
    ],
    "close_values": [
        (1, LOCKER, DEARER),
        (0.5, LOCKER, "<p>[£20]"),
        (1, "<p>[£0]", "<p>[£0]"),
        (1, "<p>[1 May 2027]", "<p>[9 June]"),
        (0, "<p>[1 May]", "<p>[9 July]"),
        (0, "<p>[1 May 2027]", "<p>[1 May 2028]"),
        (1, "<p>[Monday]", "<p>[Friday]"),
        (1, "<p>Tel [01632 960123]", "<p>Tel [01632 960777]"),
        (0, "<p>Tel [01632 960123]", "<p>Tel [020 7946 0958]"),
        (1, "<p>[9:00]", "<p>[11:00]"),
        (0, "<p>[9:00]", "<p>[12:00]"),
        (0, LOCKER, "<p>[Ada Quill]"),
    ],
    "established_values": [(0, LOCKER, DEARER, "<p>£5"), (1, LOCKER, DEARER, "<p>£5<p>£5<p>£6")],
    "usual_value": [
        (0, LOCKER, DEARER),
        (2, LOCKER, DEARER, "<p>£5<p>£5<p>£5<p>£6"),
        (5, LOCKER, DEARER, "<p>£5" * 40),
        (0, "<p>[Ada Quill]", "<p>[Ben Marsh]"),
    ],
    "street_address": [
        (1, "<p>[12 Mill Road]", "<p>[4 Quay Road]"),
        (0, "<p>[Mill Road]", "<p>[Quay Road]"),
        (0, "<p>[Fen Regatta 2026]", "<p>[Fen Regatta 2027]"),
        (0, "<p>Room [12]", "<p>Room [4]"),
        (0, "<p>Bring [12 red pens]", "<p>Bring [4 red pens]"),
    ],
    "only_value_of_label": [
        (1, LOCKER, DEARER, "<p>Parking fee: £7"),
        (0, LOCKER, DEARER, "<p>Locker fee: £7"),
        (0, LOCKER, "<p>Parking fee: [£6]"),
        (0, "<p>Chair: [Ada Quill]", "<p>Chair: [Ben Marsh]"),
    ],
    "same_spelling": [
        (1, LOCKER, "<p>[£60]"),
        (0, LOCKER, "<p>[6 GBP]"),
        (1, "<p>We have [four] boats", "<p>We have [six] boats"),
        (0, "<p>We have [four] boats", "<p>We have [6] boats"),
        (0, "<p>[Monday]", "<p>[Friday]"),
    ],
    "shared_label": [
        (0, LOCKER, "<p>Bus: [£6]"),
        (1, LOCKER, "<p>Locker: [£6]"),
        (1.5, LOCKER, DEARER),
        (4, "<p>Large steel gym locker key: [£5]", "<p>Large steel gym locker key: [£6]"),
    ],
    "label_covered": [
        (1, "<p>Gym locker: [£5]", "<p>Locker: [£6]"),
        (1, "<p>Pottery: [£5]", f"{POTTERY}<p>Clay: [£6]"),
        (0.5, "<p>Gym locker: [£5]", "<p>Pool locker: [£6]"),
    ],
    "labels_covered": [
        (0.5, "<p>Gym locker: [£5]", "<p>Locker: [£6]"),
        (1, "<p>Gym locker: [£5]", "<h1>Gym</h1><p>Locker: [£6]"),
    ],
    "rare_phrase": [
        (1, "<p>Gym locker: [£5]", "<p>Locker at the gym: [£6]", "<p>Gym locker: £7<p>Gym: £8"),
        (0, "<p>Gym locker: [£5]", "<p>Gym locker: [£6]", "<p>Gym locker: £7<p>Gym locker: £8"),
        (1, LOCKER, DEARER),
        (1, LOCKER, "<dl><dt>Locker fee<dd>[£6]</dl>"),
        (0, LOCKER, DEARER, "<p>Locker fee: £7"),
        (0, LOCKER, "<p>Fee for a locker: [£6]"),
        (0, "<p>The locker: [£5]", "<p>The locker: [£6]"),
    ],
    "other_step": [
        (1, "<p>Submission: [1 May]", "<p>Notification: [8 May]"),
        (0, "<p>Submission: [1 May]", "<p>Submission: [8 May]"),
        (0, "<p>Paper submission: [1 May]", "<p>Poster submission: [8 May]"),
        (0, "<p>Submission: [£5]", "<p>Notification: [£6]"),
    ],
    "short_labels_exclude": [
        (1, "<p>Big blue clay mug: [£5]", "<p>Red mug: [£6]"),
        (0, "<p>Big blue glazed clay mug: [£5]", "<p>Red mug: [£6]"),
        (0, "<p>Mug: [£5]", "<p>Red mug: [£6]"),
        (0, "<p>Blue mug: [£5]", "<h1>Blue</h1><p>Red mug: [£6]"),
        (0, "<p>Blue mugs cost [£5].", "<p>Red mug: [£6]"),
        (1, "<p>Blue mug: [£5].", "<p>Red mug: [£6]"),
        (0, "/shop <p>Blue mug: [£5]", "/de/shop <p>Blaue Tasse: [£6]"),
    ],
    "one_word_swapped": [
        (1, "<p>Blue mug: [£5]", "<p>Red mug: [£6]"),
        (0, "<p>Big blue mug: [£5]", "<p>Red mug: [£6]"),
        (0, "<p>Mug: [£5]", "<p>Red mug: [£6]"),
        (0, "<p>Mug: [£5]", "<p>Plate: [£6]"),
        (0, "<p>Blue mug: [£5]", "<h1>Blue</h1><p>Red mug: [£6]"),
    ],
    "label_lacking": [
        (0, "<p>Blue mug: [£5]", "<p>Mug: [£6]", "<p>Blue plate: £7"),
        (1, "<p>Blue mug: [£5]", "<p>Mug: [£6]", "<p>Blue plate: £7<p>Blue bowl: £8"),
        (3, "<p>Big blue glazed clay mug: [£5]", "<p>Mug: [£6]", "<p>Big blue glazed clay plate: £7" * 2),
        (0, "<p>Head chef: [Ada Quill]", "<p>Chef: [Ben Marsh]"),
    ],
    "one_is_due": [
        (1, "<p>Deadline: [1 May]", "<p>Regatta: [1 May]"),
        (0, "<p>Deadline: [1 May]", "<p>Submission: [1 May]"),
    ],
    "bare_heading": [
        (1, "<h2>[1 May]</h2>", "<p>Regatta: [1 May]"),
        (0, "<h2>Regatta on [1 May]</h2>", "<p>[1 May]"),
    ],
    "companion_named": [
        (1, "<div><p>Ada Quill<p>[ada@fen.org]</div>", "<p>Ask Ada Quill at [ada@fen.org]"),
        (0, "<div><p>Ada Quill<p>[ada@fen.org]</div>", "<p>Ask Ada Marsh at [ada@fen.org]"),
        (0, "<div><p>Ada Quill<p>[ada@fen.org]</div><p>Ask Ada Quill at [ada@fen.org]"),
    ],
    "in_sentences": [
        (2, SENTENCE, "<p>A locker costs [£5]!"),
        (1, SENTENCE, LOCKER),
        (1, "<p>ロッカーの料金は毎月[500円]です。", "<p>ロッカー：[500円]"),
        (0, SENTENCE, "<p>The bus fare is [£5]."),
    ],
    "word_for_word": [
        (1, f"{SENTENCE} Ask us.", f"{SENTENCE} Ask us."),
        (0, f"{SENTENCE} Ask us.", f"{SENTENCE} Ask them."),
        (0, "<p>[£5]", "<p>[£5]"),
    ],
    "said_twice": [
        (1, f"{SENTENCE}<p>A locker costs [£6]."),
        (0, f"{SENTENCE}<p>A locker costs [£6].", "<p>Locker fee: £7"),
        (0, SENTENCE, "<p>A locker costs [£6]."),
        (0, SENTENCE + DEARER),
    ],
    "strangers": [(1, LOCKER, BUS), (0, LOCKER, "<p>Fee: [£6]"), (0, LOCKER, f"<h1>Locker</h1>{BUS}")],
    "own_metadata": [
        (1.5, f'<meta name="description" content="Locker fee: [£5]">{DEARER}'),
        (1.5, f"<title>Locker fee: [£5]</title>{DEARER}"),
        (0, "<title>Locker fee: [£5]</title>", DEARER),
        (0, LOCKER + DEARER),
    ],
    "subject_in_label": [
        (0, POTTERY + LOCKER, DEARER),
        (1, POTTERY + LOCKER, "<p>Pottery: [£6]"),
        (2, f"<h1>Evening pottery studio</h1>{LOCKER}", "<p>Evening pottery studio: [£6]"),
    ],
    "page_named": [
        (1, f"/pottery {LOCKER}", "/fees <p>Pottery: [£6]"),
        (1, f"/arts/pottery {LOCKER}", f"/arts/fees <h2>Pottery</h2>{BUS}"),
        (0.5, f"/studio-pottery {LOCKER}", "/bus <p>Pottery: [£6]"),
    ],
    "headings_exclude": [
        (1, f"<h2>Pottery</h2>{LOCKER}", f"<h2>Weaving</h2>{DEARER}"),
        (0, f"<h2>Pottery</h2>{LOCKER}", f"<h2>Weaving</h2>{DEARER}<p>As for pottery"),
    ],
    "titles_exclude": [
        (1, POTTERY + LOCKER, WEAVING + DEARER),
        (0, POTTERY + LOCKER, f"{WEAVING}{DEARER}<p>As for pottery"),
    ],
    "like_label_other_title": [
        (0.5, f"{POTTERY}<p>Gym locker: [£5]", f"{WEAVING}<p>Locker: [£6]"),
        (0, POTTERY + LOCKER, POTTERY + DEARER),
    ],
    "same_label_other_subject": [
        (1, POTTERY + LOCKER, WEAVING + DEARER),
        (0, POTTERY + LOCKER, WEAVING + BUS),
        (0, f"/a {POTTERY}{LOCKER}", f"/b {POTTERY}{DEARER}"),
    ],
    "counted_alike": [
        (1, "<p>[5] beds", "<p>[6] new single beds"),
        (0, "<p>[5] beds", "<p>[6] rooms with single beds"),
        (0, "<p>[£5] beds", "<p>[£6] beds"),
    ],
    "like_titles": [
        (0.75, f"<title>Cats</title>{LOCKER}", f"<title>Bats</title>{DEARER}"),
        (0, LOCKER, DEARER),
        (0, POTTERY + LOCKER + DEARER),
    ],
    "parallel_pages": [
        (1, f"/arts/courses/a {LOCKER}", f"/arts/courses/b/ {DEARER}"),
        (0, f"/arts/courses/a {LOCKER}", "/arts/courses/b <li>Locker fee: [£6]"),
        (0, f"/arts/a {LOCKER}", f"/sport/b {DEARER}"),
        (0, f"/arts/a {LOCKER}{DEARER}"),
        (0, LOCKER, DEARER),
    ],
    "sister_sections": [
        (1, f"/arts/apply {LOCKER}", f"/sport/apply {DEARER}"),
        (0, f"/arts/apply {LOCKER}", f"/sport/join {DEARER}"),
        (0, f"/en/apply {LOCKER}", f"/de/apply {DEARER}"),
        (0, f"/arts/apply {LOCKER}", f"/sport/apply {FOOTER}"),
    ],
    "same_page": [(1, LOCKER + DEARER), (0, LOCKER, DEARER), (0, f"<title>Locker fee: [£5]</title>{DEARER}")],
    "same_list": [
        (1, "<ul><li>[£5]<li>[£6]</ul>"),
        (0, "<ul><li>[£5]</ul>", "<ul><li>[£6]</ul>"),
        (0, "<ul><li>[£5]</ul><div>[£6]</div>"),
        (0, LOCKER + DEARER),
    ],
    "translation": [
        (1, f"/fees.html {LOCKER}", f"/PT-BR/fees/index.html {DEARER}"),
        (1, f"/fees_e.html {LOCKER}", f"/fees?lang=ja {DEARER}"),
        (0, f"/en/fees {LOCKER}", f"/de/rules {DEARER}"),
        (0, LOCKER + DEARER),
    ],
    "card_of_page": [
        (1, LOCKER, "<p><a href=/p0>Lockers</a> [£6]"),
        (0, LOCKER, "<p><a href=/gym>Lockers</a> [£6]"),
        (0, LOCKER, "<footer><p><a href=/p0>Lockers</a> [£6]</footer>"),
    ],
    "other_links": [
        (1, "<p><a href=/a>Mug</a> [£5]", "<p><a href=/b>Mug</a> [£6]"),
        (0, "<p><a href=/a>Mug</a> [£5]", "<p><a href=/a>Mug</a> [£6]"),
        (0, "<p><a href=/a>Mug</a> [£5]", DEARER),
    ],
    "numbered_apart": [
        (1, "<p>Lab 2: [1 May]", "<h2>Lab 3</h2><p>Due [8 May]"),
        (0, "<p>Lab 2: [1 May]", "<h2>Lab 3</h2><p>Lab 2: [8 May]"),
        (0, "<p>Lab 2: [1 May]", "<p>Room 3: [8 May]"),
        (0, "<p>Lab [2]", "<p>Lab [3]"),
        (1, "<p>Lab 2 seats [20]", "<p>Lab 3 seats [30]"),
        (0, "<p>Regatta 2026: [£5]", "<p>Regatta 2027: [£6]"),
        (0, "<p>Lunch 12:00, [£5]", "<p>Lunch 13:00, [£6]"),
        (1, "<p>Lab 2: [1 May]", f"<p>{PROSE} Lab 3 is due on [8 May] {PROSE}"),
        (1, "<p>Lab 2: [1 May]", f"<p>{PROSE} on [8 May] comes Lab 3 {PROSE}"),
        (0, "<p>Lab 2: [1 May]", f"<p>Lab 3 {PROSE} until [8 May] {PROSE}"),
    ],
    "other_weekday": [
        (1, "<p>[3 May 2027]", "<p>[Sunday 3 May]"),
        (0, "<p>[3 May 2027]", "<p>[Monday 3 May]"),
        (0, "<p>[3 May 2027]", "<p>[3 May]"),
        (0, "<p>[Ada Quill]", "<p>[Ada Quill]"),
    ],
    "other_year": [
        (1, "<p>Regatta 2026: [£5]", "<h2>Regatta 2027</h2><p>[£6]"),
        (0, "<p>Regatta 2026: [£5]", "<h2>Regatta 2027</h2><p>As in 2026: [£6]"),
        (0, "<p>Regatta 2026: [£5]", DEARER),
        (1, f"/2026/fees <title>Regatta 2026</title>{LOCKER}", DEARER),
    ],
    "own_company": [
        (1, "<p>Concert on 1 May at 19:00, [£5]", "<p>Concert on 8 May, [£5]"),
        (0, "<p>Concert on 1 May at 19:00, [£5]", "<p>Concert on 1 May, [£5]"),
        (3, "<p>Hall 1 on 1 May at 19:00, £8 or [£5]", "<p>Hall 2 on 8 May at 20:00, £9 or [£5]"),
    ],
    "company_differs": [
        (1, "<p>Concert on 1 May, [£5]", "<p>Concert on 8 May, [£6]"),
        (0, "<p>Concert on 1 May, [£5]", "<p>Concert on 1 May, [£6]"),
        (0, "<p>Concert on 1 May, [£5]", "<p>Concert at 19:00, [£6]"),
        (0, "<p>Regatta 2026, [£5]", "<p>Regatta 2027, [£6]"),
        (1, "<p>Adults [£5], pupils £5, dogs £1", "<p>Adults [£5], pupils £5, dogs £2"),
        (2, "<p>Hall 1 on 1 May at 19:00, [£5]", "<p>Hall 2 on 8 May at 20:00, [£6]"),
    ],
    "same_range": [
        (1, "<p>9:00 to [17:00]", "<p>9:00-[18:00]"),
        (-1, "<p>9:00 to [17:00]", "<p>10:00 to [18:00]"),
        (-2, "<p>9:00 to [17:00]", "<p>[18:00] to 21:00"),
        (0, "<p>9:00 to [17:00]", "<p>9:00 lunch [18:00]"),
        (0, "<p>9:00 to [17:00]", "<p>1 May [18:00]"),
        (0, "<p>9:00 to [17:00]", "<p>9:00 and then at [18:00]"),
        (-1, "<p>Open [9:00] to 17:00", "<p>Open [9:00] to 18:00"),
    ],
    "day_of_range": [
        (1, "<p>Regatta: 1 May to [3 May]", "<p>Final: [3 May]"),
        (0, "<p>Regatta: 1 May to [3 May]", "<p>Final: 2 May to [3 May]"),
        (0, "<p>Regatta: 1 May to [3 May]", "<p>Deadline: [3 May]"),
        (0, "<p>9:00 to [17:00]", "<p>Final: [17:00]"),
    ],
    "in_each_others_company": [(1, "<p>Adults [£5], pupils £6", DEARER), (0, "<p>Adults [£5], pupils £4", DEARER)],
    "same_day": [
        (1, "<p>1 May, [9:00]", "<h2>May 1st</h2><p>[10:00]"),
        (1, "<p>Monday, [9:00]", "<p>Monday 3 May, [10:00]"),
        (-1, "<p>1 May, [9:00]", "<h2>1 May</h2><p>2 May, [10:00]"),
        (-1, "<p>Monday, [9:00]", "<p>Tuesday, [10:00]"),
        (0, "<p>Monday, [9:00]", "<p>2 May, [10:00]"),
        (0, "<p>[1 May]", "<p>[2 May]"),
    ],
    "parallel_values": [
        (2, f"<p>£1<p>£2<p>£3<p>£6{LOCKER}", f"<p>£1<p>£2<p>£4<p>£6{DEARER}"),
        (0, f"<p>£1{LOCKER}{DEARER}"),
    ],
    "crowded_page": [
        (1, PRICES + LOCKER, DEARER),
        (2, PRICES + LOCKER, f"<p>£1<p>£2<p>1 May{DEARER}"),
        (0, "<p>[Ada Quill]", "<p>[Ben Marsh]"),
    ],
}

# These look at an edit, or at one of the two statements only.
DIRECTED = {
    "close_values": [(0, RAISED, LOCKER)],
    "established_values": [(0, RAISED, LOCKER, LOCKER)],
    "usual_value": [(0, RAISED, LOCKER, LOCKER)],
    "in_each_others_company": [(0, RAISED, "<p>Adults [£5], pupils £5")],
    "crowded_page": [(log2(6), RAISED, PRICES + LOCKER), (1, RAISED + PRICES, LOCKER)],
    "parallel_values": [(1, f"<p>Towel: [£1→£2]{RAISED}", f"<p>Towel: £1{LOCKER}")],
    "lagging_translation": [
        (1, f"/fees {RAISED}", f"/de/fees {LOCKER}"),
        (0, f"/fees {RAISED}<p>Towel: £5", f"/de/fees {LOCKER}"),
        (0, RAISED, LOCKER),
    ],
    "other_year": [(0, "<p>Regatta: [1 May 2026→1 May 2027]", "<h2>Regatta 2027</h2><p>[1 May]")],
    "dated_record": [
        (1, RAISED, f"/news/lockers <article><time datetime=2024-03-02>Posted on 2 March 2024</time>{LOCKER}"),
        (0, RAISED, LOCKER),
    ],
    "everyday_words": [
        (1, "<p>Join the [Chess Club]", "<p>We run a [chess club]"),
        (0, "<p>Join the [Chess Club]", "<p>We run the [Chess Club]"),
        (0, "<p>Join the [chess club]", "<p>We run a [chess club]"),
    ],
    "hour_of_deadline": [
        (1, "<p>Deadline: 1 May, [17:00]", "<p>[17:00]"),
        (0, "<p>Concert: 1 May, [17:00]", "<p>[17:00]"),
        (0, "<p>Deadline: [17:00] in room 4", "<p>[17:00]"),
        (0, "<p>Deadline: 1 May, [£5]", LOCKER),
    ],
    "value_on_first_page": [
        (0, LOCKER + DEARER),
        (1, f"{LOCKER}<p>Towel: £6", DEARER),
        (3, LOCKER + "<p>£6" * 4, DEARER),
        (0, f'<meta name="description" content="Lockers: [£6]">{LOCKER}<img src=a alt="Lockers: £6">'),
        (1, f'<meta name="description" content="Lockers: [£6]">{LOCKER}<p>Towel: £6'),
        (1, f'{LOCKER}{DEARER}<img src=a alt="Lockers: £6">'),
        (1, f'{LOCKER}<img src=a alt="Lockers: £6">', '<img src=a alt="Lockers: [£6]"><p>Welcome'),
    ],
    "partner_on_first_page": [
        (0, LOCKER, DEARER),
        (1, f"{LOCKER}<p>Locker fee: £6", DEARER),
        (1.8, f"{LOCKER}<p>Bus: £6<p>Tram: £6", "<p>Bus: [£6]"),
    ],
    "partner_on_other_page": [
        (0, RAISED, LOCKER),
        (1, RAISED, f"{LOCKER}<p>Bus: £6"),
        (1.8, RAISED, f"{LOCKER}<p>Bus: £6<p>Locker fee: £6"),
    ],
    "better_partner": [(0, RAISED, f"{LOCKER}<p>Bus: £6"), (1, RAISED, f"{LOCKER}<p>Locker fee: £6")],
    "words_lost": [
        (0, RAISED, LOCKER),
        (0, LOCKER, DEARER),
        (1, "<p>The [steel→wooden] gym locker fee is [£5→£6].", LOCKER),
        (4, "<h2>[Large grey steel changing cubicles→Storage]</h2><p>Locker fee: [£5→£6]", LOCKER),
        (0, "<p>The [attic→hostel] by the river has [5→6] beds.", "<p>[5] beds"),
    ],
    "title_changed": [
        (0, POTTERY + RAISED, LOCKER),
        (1, f"<title>[Pottery→Weaving]</title>{RAISED}", LOCKER),
        (1, f"<h2>[Pottery→Weaving]</h2>{RAISED}", LOCKER),
        (0, "<h1>[Mill Hall→Quay Hall]</h1><p>Welcome", "<p>[Mill Hall]"),
    ],
    "next_in_series": [
        (1, "<p>Next meeting: [1 May]", "<p>Meeting: [1 May]"),
        (0, "<p>Next meeting: [1 May]", "<p>Next meeting: [1 May]"),
        (0, "<p>Meeting: [1 May]", "<p>Next meeting: [1 May]"),
    ],
    "renamed": [
        (2, "<p>Chair: [Ada Quiller→Ada Quillor]", "<p>[Ada Quiller]"),
        (1, "<p>Venue: [Mill Hall→Quay Hall]", "<p>[Mill Hall]"),
        (0, "<p>Chair: [Ada Quill→Ben Marsh]", "<p>[Ada Quill]"),
        (0, "<p>Dogs are [welcom→welcome] here", "<p>Dogs are [welcom] here"),
        (0, "<p>Choir: [Tuesday→Thursday]", "<p>[Tuesday]"),
        (0, "<p>[Mill Hall]", "<p>[Quay Hall]"),
    ],
}


@pytest.mark.parametrize(("name", "pages", "expected"), cases(MUTUAL))
def test_a_signal_of_two_statements_gives_the_same_whichever_comes_first(name, pages, expected):
    pair, measure = pair_of(*pages), SIGNALS[name].measure
    assert [measure(pair), measure(replace(pair, one=pair.other, other=pair.one))] == pytest.approx([expected] * 2)


@pytest.mark.parametrize(("name", "pages", "expected"), cases(DIRECTED))
def test_a_signal_of_an_edit_or_of_one_side_measures_what_it_names(name, pages, expected):
    assert SIGNALS[name].measure(pair_of(*pages)) == pytest.approx(expected)


def test_an_edit_counts_for_more_in_up_to_three_passages():
    pair = pair_of(RAISED, LOCKER)
    assert [SIGNALS["repeated_edit"].measure(replace(pair, repeats=count)) for count in (1, 2, 3, 4)] == [0, 1, 2, 2]
