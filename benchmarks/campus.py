"""Made-up sites of any size: a menu, prose with a natural spread of words, some values, links and a footer."""

import itertools
import random
from pathlib import Path

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_COMMON = "the of and to a in for is on that with are as at by from your you we our".split()  # noqa: SIM905
WORDS = _COMMON + ["".join(random.Random(rank).choices(_SYLLABLES, k=2 + rank % 3)) for rank in range(50_000)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
_MONTHS = ("January", "March", "May", "June", "September", "November")
_ICON = '<svg class="icon icon--chevron" viewBox="0 0 24 24" aria-hidden="true"><path d="M9 6l6 6-6 6"/></svg>'
DEADLINE = "Bursary applications close on 1 May 2027."


def write_site(folder: Path, seed: int, pages: int, other_site: str = "/") -> int:
    """Returns the bytes written. The first two pages state `DEADLINE`."""
    chance, size = random.Random(seed), 0

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, cum_weights=_ZIPF, k=count)).capitalize()

    def link(number: int, text: str) -> str:
        return f'<li class="menu__item"><a class="menu__link" href="/{path_of(number % pages)}">{text}{_ICON}</a></li>'

    titles = [words(4) for _ in range(pages)]
    menu = "".join(link(number, titles[number % pages]) for number in range(0, 400, 10))
    footer = (
        f'<p>{words(3)}, {seed + 1} Mill Road</p><p>Tel +44 20 7946 {seed:04}</p><a href="{other_site}">Partner</a>'
    )
    shared = [f"{words(12)} £{chance.randrange(20, 9000)}." for _ in range(pages // 10 + 1)]
    for number, title in enumerate(titles):
        lines = [f"{words(chance.randrange(20, 60))}." for _ in range(8)]
        lines[2] += f" {words(3)} {chance.randrange(1, 29)} {chance.choice(_MONTHS)} 2027."
        lines[5] += f" {words(3)} £{chance.randrange(20, 9000)}."
        lines += [chance.choice(shared)] * (number % 3 == 0) + [DEADLINE] * (number < 2 and seed == 0)
        prose = "".join(f'<div class="block block--text"><p>{line}</p></div>' for line in lines)
        related = "".join(link(child, titles[child]) for child in range(number * 8 + 1, min(number * 8 + 9, pages)))
        page = (
            f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title></head><body>'
            f'<nav><ul class="menu">{menu}</ul></nav><main><h1>{title}</h1>{prose}<ul>{related}</ul></main>'
            f"<footer>{footer}</footer></body></html>"
        )
        (file := folder / path_of(number)).parent.mkdir(parents=True, exist_ok=True)
        size += file.write_bytes(page.encode())
    return size


def path_of(number: int) -> str:
    return f"section-{number % 50}/page-{number}.html" if number else "index.html"
