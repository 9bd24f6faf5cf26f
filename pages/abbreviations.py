"""The words of addresses that are as often written short: `Mill Street` and `Mill St.` are one name."""

# `Dr`, `Ct` and `Pl` are left out, as they more often stand for something else.
_IN_FULL = {
    "st": "street",
    "rd": "road",
    "ave": "avenue",
    "blvd": "boulevard",
    "ln": "lane",
    "sq": "square",
    "hwy": "highway",
    "pkwy": "parkway",
    "bldg": "building",
    "rm": "room",
    "ste": "suite",
    "avda": "avenida",
}
_SHORT = {full: short for short, full in _IN_FULL.items()}


def usual_form(word: str) -> str:
    """Of a folded word. German joins the word for a street to its name, as in `Hauptstraße` and `Hauptstr.`"""
    return word.removesuffix("asse") if word.endswith("strasse") else _IN_FULL.get(word, word)


def spellings(word: str) -> frozenset[str]:
    """A folded word, in full and short."""
    usual = usual_form(word)
    return frozenset({usual, f"{usual}asse" if usual.endswith("str") else _SHORT.get(usual, usual)})
