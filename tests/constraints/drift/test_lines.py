import random

from constraints.drift.lines import Lines
from pages.keys import index_keys, text_query

PIECES = ["1 May", "May 5th", "$1,200", "28万円", "9:30", "5", "01632 960123", "fee", "apply", "締切"]


def test_it_finds_the_lines_that_reading_each_one_would():
    chance = random.Random(1)
    texts = [" and ".join(chance.choices(PIECES, k=chance.randrange(3))) for _ in range(200)]
    lines = Lines(texts, "en")
    for query in map(text_query, [*PIECES, "apply 1 May"]):
        expected = [at for at, text in enumerate(texts) if all(group & index_keys(text, "en") for group in query)]
        assert lines.matching(query) == expected != []
