from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from discovery.reduction import pair_pages

PAGES = range(9)
SITES = {page: "abc"[page // 3] for page in PAGES}
graphs = st.fixed_dictionaries({page: st.lists(st.sampled_from(PAGES), max_size=3, unique=True) for page in PAGES})


def pairs(partners):
    return {(page, other) for page, others in partners.items() for other in others}


def reach(links, start, hops):
    found = {start}
    for _ in range(hops):
        found |= {target for page in found for target in links[page] if SITES[target] == SITES[start]}
    return found


def test_a_link_between_sites_pairs_the_pages_near_its_ends_as_in_the_paper():
    links = {0: [1, 3], 1: [2], 3: [4], 4: [5]}
    across = {(a, b) for a, b in pairs(pair_pages(links, SITES, 1, 1, 99)) if SITES[a] < SITES[b]}
    assert across == {(0, 3), (0, 4), (1, 3), (1, 4)}


@given(graphs, st.integers(0, 3), st.integers(0, 3))
def test_pairs_are_those_of_the_definition(links, source_hops, target_hops):
    expected = {(page, other) for page in PAGES for other in reach(links, page, target_hops) - {page}}
    for source, target in ((s, t) for s in PAGES for t in links[s] if SITES[s] != SITES[t]):
        expected |= set(product(reach(links, source, source_hops), reach(links, target, target_hops)))
    expected |= {(b, a) for a, b in expected}
    assert pairs(pair_pages(links, SITES, source_hops, target_hops, len(PAGES))) == expected


def test_under_a_menu_that_links_everything_a_page_keeps_few_partners_and_its_own_link_among_them():
    menu = list(range(20))
    links = {page: [*menu, *[page ^ 1] * (page >= 20)] for page in range(200)}
    partners = pair_pages(links, dict.fromkeys(links, "site"), 1, 2, 8)
    assert max(map(len, partners.values())) == 8
    assert all(page ^ 1 in partners[page] for page in range(20, 200))
    assert pairs(partners) == {(b, a) for a, b in pairs(partners)}
