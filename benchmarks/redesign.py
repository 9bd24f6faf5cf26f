"""Seeded redesigns of a page. Marked elements keep their mark, so where each went is known."""

import random
import re

from bs4 import BeautifulSoup, NavigableString, Tag

MARK = "data-truth"
BLOCKS = ["p", "div", "section", "ul", "ol", "li", "table", "dl", "h1", "h2", "h3", "h4", "article", "footer"]
MONTHS = ["January", "February", "March", "April", "June", "July", "August", "September", "October", "November"]


def redesign(soup: BeautifulSoup, rng: random.Random) -> None:
    """Renames every class and id, turns tables into cards, and wraps, unwraps, retags, reorders and adds elements."""
    for table in reversed(soup.find_all("table")):
        if not table.find("table") and rng.random() < 0.7:
            _to_cards(soup, table, rng)
    _rename(soup, rng)
    for element in soup.find_all(BLOCKS):
        roll = rng.random()
        if roll < 0.2 and element.name != "li":
            element.wrap(soup.new_tag("div", attrs={"class": f"w{rng.randrange(9)}"}))
        elif roll < 0.3 and element.name == "div" and MARK not in element.attrs and _holds_only_blocks(element):
            element.unwrap()
        elif roll < 0.4 and element.name in ("p", "div"):
            element.name = "div" if element.name == "p" else "section"
    for parent in soup.find_all(["body", "main", "div", "section", "ul", "ol"]):
        if rng.random() < 0.3 and _holds_only_blocks(parent):
            _reorder(parent, rng)
    for text in ("We use cookies to improve this site.", "Subscribe to our newsletter", "Share this page"):
        banner = soup.new_tag("p", string=text)
        outside = [element for element in soup.find_all(BLOCKS) if not element.find_parent(attrs={MARK: True})]
        rng.choice(outside or [soup.body.contents[0]]).insert_before(banner)


def change_value(element: Tag, taken: str, rng: random.Random) -> None:
    """Changes its last number, and its month if it names one, to a text that is not in `taken`."""
    texts = [text for text in element.find_all(string=re.compile(r"[0-9]")) if type(text) is NavigableString]
    for text in texts[-1:]:
        for _ in range(20):
            new = re.sub(r"[0-9](?=[^0-9]*$)", lambda _: str(rng.randrange(1, 10)), text)
            new = re.sub("|".join(MONTHS), lambda _: rng.choice(MONTHS), new, count=1)
            if new.strip() not in taken:
                text.replace_with(new)
                return
        text.replace_with(re.sub(r"[0-9]+(?=[^0-9]*$)", lambda _: str(rng.randrange(100, 999)), text))


def _holds_only_blocks(element: Tag) -> bool:
    return all(child.name in BLOCKS if isinstance(child, Tag) else not child.strip() for child in element.children)


def _rename(soup: BeautifulSoup, rng: random.Random) -> None:
    names: dict[str, str] = {}

    def renamed(name: str) -> str:
        return names.setdefault(name, "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=6)))

    for element in soup.find_all(True):
        if element.get("class"):
            element["class"] = [renamed(name) for name in element["class"]]
        if element.get("id"):
            element["id"] = renamed(element["id"])


def _reorder(parent: Tag, rng: random.Random) -> None:
    """Sections move with their headings. Without headings, the children themselves change places."""
    children = [child.extract() for child in parent.find_all(recursive=False)]
    by_heading = any(child.name[0] == "h" for child in children)
    groups: list[list[Tag]] = []
    for child in children:
        if not groups or not by_heading or child.name[0] == "h":
            groups.append([])
        groups[-1].append(child)
    rng.shuffle(groups)
    parent.extend([child for group in groups for child in group])


def _to_cards(soup: BeautifulSoup, table: Tag, rng: random.Random) -> None:
    """A row's first cell becomes a card's title, and a column's header goes before each of its values."""
    rows = [row.find_all(["td", "th"], recursive=False) for row in table.find_all("tr")]
    has_header = len(rows) > 1 and rows[0] and all(cell.name == "th" and MARK not in cell.attrs for cell in rows[0])
    has_header = has_header and not any(cell.find(attrs={MARK: True}) for cell in rows[0])
    headers = [cell.get_text(" ", strip=True) for cell in rows.pop(0)] if has_header else []
    title, inline = rng.choice(["h3", "div"]), rng.random() < 0.5
    cards = []
    for cells in rows:
        cards.append(card := soup.new_tag("div", attrs={"class": "card"}))
        for position, cell in enumerate(cells):
            cell.name = "div" if position else title
            if position and len(headers) == len(cells) and headers[position]:
                cell.name = "span" if inline else "div"
                field = soup.new_tag("div", attrs={"class": "field"})
                field.extend([soup.new_tag(cell.name, string=f"{headers[position]}: "), cell.extract()])
                card.append(field)
            else:
                card.append(cell.extract())
    kept = [caption.extract() for caption in table.find_all("caption")]
    table.clear()
    table.name = "div"
    table.extend([*kept, *cards])
