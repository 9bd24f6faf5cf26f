import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from discovery import included
from discovery.audit.keys import audit_keys
from discovery.included import InclusionSearch, find_included
from discovery.proposal import LARGEST_WHOLE
from discovery.sketch import Form, Sketch, sketch_page, wording_of
from tests.support.pages import page

lines = st.lists(
    st.sampled_from([letter * 3 for letter in "abcdefghijklmn"]), min_size=6, max_size=10, unique=True
).map(" ".join)


def sketch(texts):
    """Of paragraphs alone, without the blocks around them."""
    whole = Sketch.of(page("".join(f"<p>{text}</p>" for text in texts)))
    return Sketch(whole.excerpts[whole.excerpts["form"] == Form.PASSAGE], whole.words).pack()


def search(sketches, partners, known=None, formers=None):
    return find_included(InclusionSearch(partners, sketches, 0.7, known or {}, formers or {}))


@given(st.lists(st.lists(lines, max_size=4), min_size=3, max_size=3))
def test_each_part_of_a_partner_gets_its_tightest_whole_as_by_brute_force(texts):
    partners = {0: [1], 1: [0, 2], 2: [1]}
    found = search(dict(enumerate(map(sketch, texts))), partners)
    for number, others in partners.items():
        expected = {}
        for part in {text for other in others for text in texts[other]} - set(texts[number]):
            words = set(part.split())
            wholes = [(len(own := text.split()), wording_of(text), len(words & set(own))) for text in texts[number]]
            if fitting := [w for w in wholes if w[2] / len(words) >= 0.7 and w[0] <= LARGEST_WHOLE * len(words)]:
                expected[wording_of(part)] = min(fitting)[1]
        assert dict(found[number].tolist()) == expected


def test_a_whole_without_the_value_of_the_part_does_not_include_it():
    text = "the yearly fee for all of our courses is {} in all"
    sketches = {
        0: sketch([text.format("£900")]),
        1: sketch([text.format("£950")]),
        2: sketch([text.format("now £900")]),
    }
    found = search(sketches, {1: [0], 2: [0]})
    assert (len(found[1]), len(found[2])) == (0, 1)


def test_a_whole_that_shares_only_the_small_words_of_the_part_does_not_include_it():
    text = "this is one of the {} that we have for you"
    sketches = {0: sketch([text.format("evening courses")]), 1: sketch([text.format("parking spaces")])}
    assert not len(search(sketches, {1: [0]})[1])


def test_a_whole_with_the_topic_words_of_the_part_must_have_enough_of_its_other_words_too():
    part = "these are the evening courses that we have for you"
    sketches = {0: sketch([part]), 1: sketch(["evening courses start in the autumn term"])}
    assert not len(search(sketches, {1: [0]})[1])


def test_a_list_needs_nearly_all_of_its_items_in_its_whole():
    items = [letter * 4 for letter in "abcdefgh"]
    sketches = {
        0: Sketch.of(page(f"<ul><li>{'<li>'.join(items)}</ul>")).pack(),
        1: sketch([" ".join([*items, "more"])]),
        2: sketch([" ".join([*items[1:], "more"])]),
    }
    found = search(sketches, {1: [0], 2: [0]})
    assert (len(found[1]), len(found[2])) == (1, 0)


def test_after_an_edit_only_the_parts_that_it_touches_are_searched_again(monkeypatch):
    texts = [" ".join(letter * size for size in range(3, 10)) for letter in "abcde"]
    before = {0: sketch(texts), 1: sketch([f"{text} more" for text in texts])}
    partners = {1: [0]}
    known = search(before, partners)
    after = {**before, 0: sketch([f"{texts[0]} less", *texts[1:]])}
    sizes, exact = [], included.inclusions
    monkeypatch.setattr(included, "inclusions", lambda *sets: sizes.append(min(map(len, sets[:2]))) or exact(*sets))
    result = search(after, partners, known, {0: before[0]})
    assert max(sizes) == 2
    assert np.array_equal(result[1], search(after, partners)[1])
    assert not np.array_equal(result[1], known[1])


def test_a_sketch_is_the_same_after_packing():
    for body in ("", "<h1>料金のご案内</h1><ul><li>Ada Quill pays 1,200円 on 1 May 2027<li>for a term of lessons</ul>"):
        made = Sketch.of(page(body))
        back = Sketch.unpack(made.pack())
        assert (back.excerpts.tolist(), back.words.tolist()) == (made.excerpts.tolist(), made.words.tolist())
        assert back.promises() == made.promises()


def test_a_page_too_large_for_a_proposal_has_an_empty_sketch(monkeypatch):
    large = page("<h1>Fees</h1><ul><li>The yearly fee for the course is <b>$900</b><li>Pay</ul>")
    assert sketch_page(large)[1] > audit_keys(large)
    monkeypatch.setattr("discovery.sketch.LARGEST_PAGE", 5)
    sketched, keys = sketch_page(large)
    assert (sketched.sketch, keys) == (Sketch().pack(), audit_keys(large))
