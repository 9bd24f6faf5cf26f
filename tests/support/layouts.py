"""Small shops and indexes in many kinds of markup, each with its true records.

In a template, `[[…]]` appears only for an item on sale, and `((…))` only for the others.
"""

import re
from dataclasses import dataclass

from pages.document import Document
from pages.page import Page
from segmentation.segment import segment

HOST = "https://shop.example"
_KINDS = ("Mug", "Teapot", "Apron", "Candle", "Lantern", "Basket", "Kettle", "Napkin", "Pitcher", "Tray", "Whisk")
_COLOURS = ("Amber", "Slate", "Ivory", "Moss", "Coral", "Indigo", "Ochre", "Pearl", "Russet", "Teal", "Umber", "Plum")
_MENU = "".join(f'<li><a href="/topic/{n}">{name} things</a></li>' for n, name in enumerate(_COLOURS + _KINDS))
FRAMES = {
    "semantic": (
        f'<p>Free shipping on orders over $50</p><header><a href="/">Hearth</a><nav><ul>{_MENU}</ul></nav>'
        '<a href="/cart">Cart $0.00</a></header><main>{}</main>'
        '<footer><ul><li><a href="/about">About</a></li><li><a href="/terms">Terms</a></li></ul></footer>'
    ),
    "divs": f'<div><h1><a href="/">Hearth</a></h1></div><div><div><ul>{_MENU}</ul></div><div>{{}}</div></div>',
    "table": (
        f'<table><tr><td colspan="2"><b>Hearth</b>'
        f"</td></tr><tr><td>{_MENU.replace('<li>', '').replace('</li>', '<br>')}"
        "</td><td>{}<br><br>All rights reserved.</td></tr></table>"
    ),
}


@dataclass(frozen=True)
class Item:
    number: int
    name: str
    blurb: str
    amount: int
    on_sale: bool

    @property
    def path(self):
        return f"/item/{self.number}"


def items(count):
    made = []
    for n in range(count):
        name = f"{_COLOURS[n % 12]} {_KINDS[n % 11]}" + f" {n // 132 + 1}" * (n >= 132)
        blurb = f"Made by hand in batches of {n + 20}, with a {_COLOURS[(n + 5) % 12].lower()} finish."
        made.append(Item(n, name, blurb, 12 + n * 7 % 23, n % 3 == 1))
    return made


@dataclass(frozen=True)
class Shop:
    record: str
    around: str = "<div>{}</div>"
    detail: str = "<h1>{name}</h1><p>[[<del>{old}</del>]] <span>{price}</span></p><p>{blurb}</p>"
    frame: str = "semantic"
    money: str = "${}.00"  # empty for a list with no prices
    between: str = ""  # before every fourth record, and part of none
    separator: str = ""
    row: str = ""  # around every three records
    language: str = "en"
    related: bool = True  # detail pages show two other items as the list does

    def price(self, amount):
        return self.money.format(f"{amount * 100:,}" if self.language == "ja" else amount) if self.money else None

    def fill(self, template, item):
        kept, dropped = (r"\[\[(.*?)]]", r"\(\((.*?)\)\)")[:: 1 if item.on_sale else -1]
        template = re.sub(kept, r"\1", re.sub(dropped, "", template))
        prices = {"price": item.amount, "old": item.amount + 5, "saved": 5, "net": item.amount - 2}
        values = {name: self.price(amount) for name, amount in prices.items()}
        picture = f'<img src="/{item.number}.jpg" alt="">'
        return template.format(name=item.name, blurb=item.blurb, url=item.path, n=item.number, img=picture, **values)

    def list_html(self, listed):
        parts = [self.between * (n % 4 == 0) + self.fill(self.record, item) for n, item in enumerate(listed)]
        if self.row:
            parts = [self.row.format("".join(parts[n : n + 3])) for n in range(0, len(parts), 3)]
        return self.around.format(self.separator.join(parts))

    def list_page(self, listed):
        return self.page("/list", "Kitchen", f"<h2>Kitchen</h2><p>All that we make.</p>{self.list_html(listed)}")

    def detail_page(self, item, others=()):
        related = f"<div><h2>From our shelves</h2>{self.list_html(others)}</div>" if self.related and others else ""
        return self.page(item.path, item.name, f"<div>{self.fill(self.detail, item)}</div>{related}")

    def page(self, path, title, body):
        head = f'<!doctype html><html lang="{self.language}"><meta charset="utf-8"><title>{title} - Hearth</title>'
        return Page(Document(HOST + path, (head + FRAMES[self.frame].format(body)).encode()))

    def text(self, item):
        """The visible text of its record, without spaces."""
        html = re.sub(r"<div[^>]*display: none.*?</div>", "", self.fill(self.record, item))
        return "".join(re.sub("<[^>]*>", "", html).split())

    def site(self, listed):
        """Its pages by address. Each detail page shows the next two items as well."""
        pages = [self.list_page(listed), self.page("/", "Home", "<p>Welcome</p>")]
        pages += [self.page(f"/topic/{n}", "Topic", "<p>Soon</p>") for n in range(len(_COLOURS + _KINDS))]
        pages += [self.detail_page(item, listed[n + 1 : n + 3]) for n, item in enumerate(listed)]
        return {page.url: page for page in pages}


def segmented(page, site=(), **options):
    """The list page, with `site` as its detail pages by address."""
    return segment(page, lambda urls: map(dict(site).get, urls), **options)


def pages_wanted(page):
    """The addresses of the detail pages that segmenting it asks for."""
    wanted = []
    segment(page, lambda urls: wanted.extend(urls) or [None] * len(urls))
    return wanted


_TWIN_PRICES = (
    '<div class="cost"><div class="cost__regular"><span class="sr">Regular price</span> <span class="amt amt--regular">'
    '{price}</span></div><div class="cost__sale">'
    '<span class="sr">Regular price</span> <span><s class="amt">[[{old}]]</s>'
    '</span><span class="sr">Sale price</span> <span class="amt amt--sale">{price}</span></div>'
    '<small class="per"><span class="sr">Unit price</span> <span>/</span> per</small></div>'
)
_SPOKEN_PRICES = (
    '<span class="price">[[<del><bdi><span class="sign">$</span>99.00</bdi></del> <span class="sr">Original price was: '
    '$99.00.</span><ins>{price}</ins><span class="sr">Current price is: {price}.</span>]](({price}))</span>'
)
_LABELLED_PRICES = (
    '<div class="box">[[<span class="special"><span class="tag">Special Price</span> <span>{price}</span></span> '
    '<span class="old-price"><span class="tag">Regular Price</span> <span>{old}</span></span>]]'
    '((<span class="tag">As low as</span> <span>{price}</span>))</div>'
)
_TAXED_PRICES = (
    '<div class="part" style="display: none">MSRP: {old}</div>[[<div class="part">Was: <span>{old}</span></div>]]'
    '<div class="part">[[Now: ]]<span>{price}</span> <abbr>(Inc. Tax)</abbr></div>'
    '<div class="part"><span>{net}</span> <abbr>(Ex. Tax)</abbr></div>'
)
_STYLED_PRICES = '<div class="x9f"><span class="k2">{price}</span>[[<span class="q7">{old}</span>]]</div>'

SHOPS = {
    "cards that say everything twice": Shop(
        '<li class="grid__item"><div class="card"><div class="card__inner">{img}<div class="card__content"><div>'
        '<h3 class="card__heading"><a href="{url}">{name}</a></h3></div><div class="badge">[[<span>Sale</span>]]</div>'
        '</div></div><div class="card__content"><div><h3 class="card__heading h5"><a href="{url}">{name}</a></h3>'
        f'<div class="info">{_TWIN_PRICES}</div></div></div></div></li>',
        '<ul class="grid">{}</ul>',
        f'<p>Hearth</p><div><h1>{{name}}</h1><a href="{{url}}"><h2>{{name}}</h2></a></div><div>{_TWIN_PRICES}'
        "<span>Sale</span> <span>Sold out</span>"
        '</div><div><a href="/shipping">Shipping</a> calculated at checkout.</div>',
    ),
    "cards within one link, with a button that acts": Shop(
        '<li class="product post-{n} [[sale]]"><a href="{url}">[[<span class="flag">Sale!</span>]]{img}'
        f"<h2>{{name}}</h2>{_SPOKEN_PRICES}</a>"
        f'<a href="?add-to-cart={{n}}" class="button" rel="nofollow">Add to cart</a></li>',
        '<ul class="products">{}</ul>',
        f"<h1>{{name}}</h1><p>{_SPOKEN_PRICES}</p>",
    ),
    "cards with ratings and labelled prices": Shop(
        '<li class="item"><div class="info"><a href="{url}" class="photo"><span>{img}</span></a><div class="details">'
        '<strong class="name"><a href="{url}">{name}</a></strong>[[<div class="rating"><span>Rating:</span> 60%'
        f'<div><a href="{{url}}#reviews">{{n}} Reviews</a></div></div>]]{_LABELLED_PRICES}'
        '<button>Add to Cart</button><a href="#">Add to Wish List</a></div></div></li>',
        '<div><a href="?sort=name">Name</a> <a href="?sort=price">Price</a></div><ol>{}</ol>',
        f"<div><h1><span>{{name}}</span></h1></div>"
        f"<div>{_LABELLED_PRICES}<div>In stock</div><div>SKU 24-{{n}}</div></div>",
    ),
    "cards with a brand, and prices with and without tax": Shop(
        '<li><article class="card"><figure><a href="{url}">{img}</a>'
        '<figcaption><a href="/quick/{n}" class="button">Quick '
        'view</a></figcaption></figure><div><p><a href="/brand">Hearth</a></p><h4><a href="{url}">{name}</a></h4>'
        f"<div>{_TAXED_PRICES}</div></div></article></li>",
        "<ul>{}</ul>",
        f'<h1>{{name}}</h1><div><h2><a href="/brand">Hearth</a>'
        f"</h2>{_TAXED_PRICES}[[<div>(You save {{saved}})</div>]]</div>",
    ),
    "cards in euros with a discount between the prices": Shop(
        '<div class="col-4"><article><div><a href="{url}#/size-s">{img}</a><div><h2 class="h3"><a href="{url}#/size-s">'
        '{name}</a></h2><div>[[<span class="regular-price">{old}</span> <span class="discount">-20%</span> ]]'
        '<span class="price">{price}</span></div></div><ul>[[<li>-20%</li>]]<li>Neu</li></ul></div></article></div>',
        detail='<h1>{name}</h1><div>[[<div><span class="regular-price">{old}</span></div>]]<div><span>{price}</span>'
        '[[ <span>Sie sparen {saved}</span>]]</div><div>inkl. MwSt. zzgl. <a href="/versand">Versand</a></div></div>',
        money="{},90 €",
        language="de",
    ),
    "a site builder's nameless blocks": Shop(
        '<li data-hook="i"><div class="ETPb c{n}x"><a href="{url}"><div>{img}[[<div class="rb3">Sale</div>]]</div>'
        '<button>Quick View</button></a><div class="Cz1"><a href="{url}"><div><p class="s4_">{name}</p></div><div>'
        '[[<span class="i3">Regular Price</span><span class="e5">{old}</span><span class="i3">Sale Price</span>]]'
        '((<span class="i3">Price</span>))<span class="f1">{price}</span></div></a></div></div></li>',
        "<section><ul>{}</ul></section>",
        f"<div><h2>{{name}}</h2></div><div>SKU: 00{{n}}</div>{_STYLED_PRICES}",
        "divs",
    ),
    "an empty link laid over each card": Shop(
        '<div class="grid-item"><a href="{url}" aria-label="{name}"></a><figure>{img}</figure><section><div class="t">'
        f"{{name}}</div>{_STYLED_PRICES}</section>[[<div>sale</div>]]</div>",
        detail=f"<h1>{{name}}</h1>{_STYLED_PRICES}",
    ),
    "links of spans side by side": Shop(
        '<a class="tile" href="{url}">{img}<span class="a">{name}</span> <span class="b">{price}</span></a>',
        frame="divs",
    ),
    "rows of three cards whose price is the heading": Shop(
        '<div class="col-sm-4"><div class="wrap"><div class="info">{img}<h2>{price}</h2><p>{name}</p>'
        '<a href="{url}" class="btn">View</a></div></div></div>',
        row='<div class="row">{}</div>',
        detail="<h2>{name}</h2><p>Web ID: 108{n}</p><span><span>{price}</span><label>Quantity:</label></span>",
        frame="divs",
    ),
    "cards with a category above the title, between advertisements": Shop(
        '<div class="product"><div><p><a href="/topic/((1))[[2]]">((Pottery))[[Linen]]</a>'
        '</p><p><a href="{url}">{name}</a>'
        "</p><p>{price}[[ <s>{old}</s>]]</p></div></div>",
        between='<div class="tile"><div><p><a href="https://ads.example/">Fly south this winter</a></p></div></div>',
    ),
    "Japanese cards with tax and points": Shop(
        '<li class="shelf"><a href="{url}"><p>{img}</p><p>{name}</p><p class="price02">[[<span>通常価格 {old}</span> ]]'
        "{price}<span>(税込)</span></p></a><p>{n}ポイント 送料 500円</p><button>カートに入れる</button></li>",
        "<ul>{}</ul>",
        "<h2>{name}</h2><table>[[<tr><th>定価</th><td>{old}(税込)</td></tr>]]<tr><th>販売価格</th><td>{price}(税込)</td></tr>"
        "<tr><th>送料</th><td>500円</td></tr></table><p>5,000円以上で送料無料</p>",
        "divs",
        "{}円",
        language="ja",
    ),
    "a grid of table cells": Shop(
        '<td><a href="{url}">{img}</a><br><font size="2"><a href="{url}">{name}</a><br>{net}(税込{price})</font></td>',
        "<table>{}</table>",
        "<font size=4><b>{name}</b></font><br>価格：{net}(税込{price})<br>{blurb}",
        "table",
        "{}円",
        row="<tr>{}</tr>",
        language="ja",
    ),
    "table rows with a maker's link and a button": Shop(
        '<tr class="((odd))[[even]]"><td><a href="{url}">{img}</a></td><td><a href="{url}">{name}</a></td>'
        '<td><a href="/maker?id={n}">Works no. {n}</a></td><td>[[<s>{old}</s> ]]{price}</td>'
        '<td><a href="?action=buy_now&id={n}">{img}</a></td></tr>',
        "<table><tr><th></th><th>Product</th><th>Maker</th><th>Price</th><th></th></tr>{}</table>",
        "<table><tr><td>{name}</td><td>[[<s>{old}</s> ]]{price}</td></tr></table><p>{blurb}</p>",
        "table",
        between='<tr><td colspan="5">More for the table</td></tr>',
    ),
    "table rows with bare prices and a link that says details": Shop(
        '<tr><td>K-{n}</td><td>{name}</td><td>{price}</td><td><a href="{url}">Details</a></td></tr>',
        "<table><tr><th>Code</th><th>Name</th><th>Price (USD)</th><th></th></tr>{}</table>",
        "<h1>{name}</h1><dl><dt>Code</dt><dd>K-{n}</dd><dt>Price</dt><dd>{price}</dd></dl>",
        money="{}.50",
        related=False,
    ),
    "three table rows for each record": Shop(
        '<tr><td rowspan="3"><a href="{url}">{img}</a></td><td><b>{name}</b></td></tr><tr><td>{blurb}</td></tr>'
        '<tr><td>{price} <a href="{url}">more</a></td></tr>',
        "<table>{}</table>",
        frame="table",
        separator='<tr><td colspan="2"><hr></td></tr>',
    ),
    "two table rows, the link in the second": Shop(
        '<tr><td>Lot {n}</td><td>{price}</td></tr><tr><td colspan="2"><a href="{url}">{name}</a> {blurb}</td></tr>',
        "<table>{}</table>",
        frame="table",
    ),
    "a table for each record": Shop(
        '<table><tr><td>{img}</td><td><a href="{url}">{name}</a>'
        "</td></tr><tr><td>Price:</td><td>{price}</td></tr></table>",
        "{}",
        frame="table",
        separator="<br>",
    ),
    "terms and definitions, some with two": Shop(
        '<dt><a href="{url}">{name}</a></dt><dd>{blurb}</dd>[[<dd>Only a few are left.</dd>]]',
        "<dl>{}</dl>",
        money="",
        detail="<h1>{name}</h1><p>{blurb}</p>",
    ),
    "siblings with no wrapper, between headings": Shop(
        '<h4><a href="{url}">{name}</a></h4><p>{blurb}</p>[[<p class="note">Reduced this week</p>]]<div>{price}</div>',
        "{}<p>Prices may change.</p>",
        between="<h3>More for the table</h3>",
    ),
    "siblings that begin with a picture and end with the link": Shop(
        '<p>{img}</p><h3>{name}</h3><p>{blurb}</p><p>{price}</p><p><a href="{url}">Read more</a></p>', frame="divs"
    ),
    "a date before each link": Shop(
        '<div class="when">{n}th week</div><div class="what">'
        '<a href="{url}">{name}</a></div><div class="why">{blurb}</div>',
        money="",
        detail="<h1>{name}</h1><p>{blurb}</p>",
    ),
    "one line for each record": Shop(
        '・<a href="{url}">{name}</a> - {blurb} {price}<br>',
        "{}",
        frame="table",
        between="<b>More for the table</b><br>",
    ),
    "lines between blank lines": Shop(
        'No. {n}<br><a href="{url}"><b>{name}</b></a><br>{blurb}[[<br>Reduced!]]<br>{price}',
        "{}",
        frame="table",
        separator="<br><br>",
    ),
    "lines between rules": Shop(
        '<font size="4">{name}</font><br>{blurb}<br>Price: {price}<br><a href="{url}">details</a>',
        "<hr>{}<hr>",
        frame="table",
        separator="<hr>",
    ),
    "paragraph marks between records": Shop(
        '<a href="{url}"><b>{name}</b></a><br><font color="red">{price}</font> {blurb}', frame="table", separator="<p>"
    ),
    "an optional second row": Shop(
        '<tr><td>class</td><td><a href="{url}">{name}</a>'
        '</td></tr>[[<tr><td></td><td>{blurb} <a href="{url}#more">More</a>'
        '</td></tr>]]<tr><td colspan="2"> </td></tr>',
        '<table><tr><td colspan="2"><h2>Classes</h2></td></tr>{}</table>',
        "<h1>{name}</h1><p>{blurb}</p>",
        money="",
        related=False,
    ),
    "a title and its price in one link": Shop('<li><a href="{url}">{name} - {price}</a></li>', "<ul>{}</ul>"),
    "preformatted lines": Shop(
        '<a href="{url}">{name}</a>     {blurb}\n', "<pre>{}</pre>", "<h1>{name}</h1>", "divs", money=""
    ),
    "bare links beside a longer menu": Shop(
        '<li><a href="{url}">{name}</a></li>', "<ol>{}</ol>", "<h1>{name}</h1>", "divs", money="", related=False
    ),
    "posts with an author and tags": Shop(
        '<article><header><h2><a href="{url}">{name}</a>'
        '</h2><p>by <a href="/staff">the staff</a></p></header><p>{blurb}'
        '</p><footer><a href="/tag/{n}">tag{n}</a> <a href="{url}#comments">Comments</a></footer></article>',
        detail="<h1>{name}</h1><p>{blurb}</p>",
        money="",
    ),
}
