from collections import Counter
from dataclasses import replace

import pytest

from segmentation.claims import check_claims, claims_of
from segmentation.mismatches import Disagreement, find_mismatches
from segmentation.reading import Aspect
from tests.support.layouts import HOST, SHOPS, items, segmented
from tests.support.pages import page

PRICED = [name for name, shop in SHOPS.items() if shop.money]


def first_segment(fields, title="Blue Mug", lang="en"):
    cards = [(title, fields), ("Red Jar", "$1.00"), ("Oak Tray", "$2.00")]
    body = "".join(
        f'<li><h3><a href="/p/{n}">{name}</a></h3><div>{rest}</div></li>' for n, (name, rest) in enumerate(cards)
    )
    return segmented(page(body, lang=lang)).segments[0]


def agrees(aspect, listed, shown, title="Blue Mug", lang="en"):
    """True or False, or None where there is no verdict."""
    detail = page(shown if "<h1>" in shown else f"<main><h1>Blue Mug</h1>{shown}</main>", "/p/0", lang=lang)
    verdicts = check_claims(claims_of(first_segment(listed, title, lang)), detail)
    return next((verdict.agrees for verdict in verdicts if verdict.aspect is aspect), None)


@pytest.mark.parametrize(
    ("fields", "price"),
    [
        ("<del>$30.00</del> $24.00", "$24.00"),
        ('<span class="now">$24.00</span> <span class="price-old">$30.00</span>', "$24.00"),
        ("<span>$30.00</span> <span>$24.00</span>", "$24.00"),
        ("Was $30.00, now $24.00. Save $6.00", "$24.00"),
        ("Was $20.00, now $24.00", "$24.00"),
        ("$6.00 off<br>$24.00", "$24.00"),
        ("Regular price $24.00<br>or 4 payments of $6.00", "$24.00"),
        ("$2.40 / 100 g<br>$24.00", "$24.00"),
        ("$20.00 ex. VAT<br>$24.00 inc. VAT", "$24.00"),
        ("$24.00<br>Ex Tax: $20.00", "$24.00"),
        ("Free shipping $24.00", "$24.00"),
        ("$9.00 – $24.00", "$9.00 – $24.00"),
        ("<span>$</span><span>24.00</span>", "$24.00"),
        ('<span class="price">24.00</span>', "24.00"),
        ('<div class="price-and-shipping">$24.00</div>', "$24.00"),
        ('<p class="shipping">$4.00</p><p>Only $24.00</p>', "$24.00"),
        ('Guarantee for $4.00<br>This week <b class="price">$24.00</b>', "$24.00"),
        ("Price: $30.00<br>Sale price: $24.00", "$24.00"),
        ("$30.00 -20% $24.00", "$24.00"),
        ("3,300円(税込) → 2,200円(税込)", "2,200円"),
        ("Price incl. shipping: $24.00", "$24.00"),
        ("As low as $24.00<br>Regular price $30.00", "$24.00"),
        ("(2,40 €* / 100 g)<br>30,00 €* 24,00 €*", "24,00 €"),
        ('<b class="regular">3,300円(税300円)</b> <i>2,200円(税200円)</i>', "2,200円"),
        ("\\2,400（税込）", "\\2,400"),
        ("<div>$</div><div>24.00</div>", "24.00"),
        ("<div>24.00</div><div>zł</div>", "24.00"),
        ("<div>7</div><div>$</div><div>24.00</div>", "24.00"),
        ('<p class="price">900 Ft</p>', "900 Ft"),
        ("<p>6 Ft</p>", None),
        ("<p>Two years of cover $9.00</p><p>Was $30.00 Now $24.00</p>", "$24.00"),
        ("<p>Two years of cover $9.00</p><p><del>$30.00</del> $24.00</p>", "$24.00"),
        ("<p>Free delivery on all goods over $50.00</p><p>$24.00</p>", "$24.00"),
        ("Offers over $24.00", "$24.00"),
        ("<p>Engraving (add $3.00)</p><p>+ $5.00 for carriage</p><p>$24.00</p>", "$24.00"),
        ("Replace \\1 by \\177", None),
        ("24 reviews", None),
        ("Free", "Free"),
        ("Course fee: free of charge", "free of charge"),
        ("<del>$24.00</del> 無料", "無料"),
        ("<p>Free</p><p>$24.00</p>", "$24.00"),
        ("Free entry!", "Free entry"),
        ("Eintritt frei", "Eintritt frei"),
        ("Бесплатно", "Бесплатно"),
        ("Gluten free", None),
        ("<dl><dt>Parking<dd>Free</dl>", None),
    ],
)
def test_the_price_is_the_one_charged(fields, price):
    assert first_segment(fields).record.price == price


def test_an_amount_in_the_title_is_not_the_price():
    assert first_segment("$45.00", title="$50 gift card").record.price == "$45.00"
    assert agrees(Aspect.PRICE, "$45.00", "<h1>$50 gift card</h1><p>Ask us</p>", title="$50 gift card") is None


def test_an_item_called_free_has_no_price():
    assert first_segment("Shows the memory in use", title="free").record.price is None


def reported(shown, others="<p>Ask us</p>", listed="$24.00"):
    """What a mismatch says that the first detail page shows, where another item's page shows `others`."""
    verdicts = [
        check_claims(claims_of(first_segment(price, name)), page(f"<main><h1>{name}</h1>{body}</main>", "/p/0"))
        for name, price, body in (("Blue Mug", listed, shown), ("Tin Cup", "$7.00", others))
    ]
    disagreements = [Disagreement("mug", "Blue Mug", verdict) for verdict in verdicts[0] if not verdict.agrees]
    agreed = Counter(agreement for verdict in verdicts[1] for agreement in verdict.agreements)
    return [finding.current[0].marked[0] for finding in find_mismatches("shop", disagreements, agreed)]


@pytest.mark.parametrize(
    "shown",
    [
        "<p>Kaution: $50.00</p>",
        "<p>Application fee: $50.00</p>",
        '<p>Anzahlung <span class="price">$50.00</span></p>',
        "<p>$50.00 de caution</p>",
        "<dl><dt>入学金<dd>$50.00</dl>",
        "<table><tr><th>Fianza<td>$50.00</table>",
        "<div><div>Kaucja</div><div>$50.00</div></div>",
        "<h2>Залог</h2><p>$50.00</p>",
        "<dl><dt>Parking<dd>Free</dl>",
    ],
)
def test_an_amount_under_another_label_is_not_taken_for_a_price_that_is_not_found(shown):
    assert reported(shown, others=f"<p>$7.00</p>{shown}") == []


@pytest.mark.parametrize(
    "price",
    ["$26.00", "Fee: $26.00", "Our price $26.00", "Now $26.00", "$26.00 inc. VAT", "Blue Mug $26.00", "from $26.00"],
)
def test_the_price_is_compared_though_a_deposit_stands_before_it(price):
    assert reported(f"<p>Kaution: $50.00</p><p>{price}</p>") == ["$26.00"]


def test_a_label_means_the_price_where_the_list_has_it_or_another_record_agrees_under_it():
    shown = "<p>Kaution: $50.00</p><p>Kaltmiete: ${}.00</p>".format
    assert reported(shown(26)) == []
    assert reported(shown(26), listed="Kaltmiete $24.00") == ["$26.00"]
    assert reported(shown(26), others=shown(7)) == ["$26.00"]


def test_raised_cents_are_cents():
    assert first_segment("$24<sup>99</sup>").record.amount == 24.99


@pytest.mark.parametrize(("listed", "verdict"), [("$24.00", True), ("$19.00", False)])
def test_a_price_counts_though_a_link_ends_its_line(listed, verdict):
    shown = '<p>$24.00 plus <a href="/help/terms">carriage</a></p><p>Gift wrap $2.00</p>'
    assert agrees(Aspect.PRICE, listed, shown) is verdict


def test_a_price_before_a_link_to_another_item_hides_no_mismatch():
    assert agrees(Aspect.PRICE, "$19.00", '<p>$24.00</p><p>$19.00 <a href="/p/7">Tin Cup</a></p>') is False


TEASER = '<div><a href="/p/7">Tin Cup</a> <span>{}</span></div>'
SCHEMA = '<script type="application/ld+json">{{"@type": "Offer", "price": "{}"}}</script>'


@pytest.mark.parametrize(
    ("listed", "shown", "verdict"),
    [
        ("$24.00", "<p>$24</p>", True),
        ("$24.00", "<p>$26.00</p>", False),
        ("$24.00", "<p>Ask us</p>", None),
        ("$24.00", "<p>€22.00</p>", None),
        ("Free", "<p>Price: free</p>", True),
        ("Free", "<p>$5.00</p>", False),
        ("$5.00", "<p>Free</p>", False),
        ("$5.00", "<p>$0.00</p>", None),
        # The list has the full price, and the page a reduced one beside it.
        ("$30.00", "<p><s>$30.00</s> $24.00</p>", False),
        ("$30.00", "<p>RRP: $30.00</p><p>$24.00</p>", False),
        ("$20.00", "<p>$24.00 (was $20.00)</p>", False),
        ("$30.00", "<p>Regular price $30.00</p><p>Members: $24.00</p>", True),
        # Other items neither cause nor hide a mismatch.
        ("$24.00", f"<p>$24.00</p>{TEASER.format('$9.00')}", True),
        ("$24.00", f"<p>$26.00</p>{TEASER.format('$24.00')}", False),
        ("$24.00", "<p>$26.00</p><h2>Related products</h2><p>Tin Cup $24.00</p>", False),
        ("$24.00", f"<p>Ask us</p><div>{TEASER.format('$8.00')}{TEASER.format('$9.00')}</div>", None),
        ("$24.00", "<p>$26.00</p><p>Free delivery on orders over $24.00</p>", False),
        ("$24.00", "<p>$26.00</p><p>Pay monthly from $4.00</p>", False),
        # The item's own price may stand in a button, or under a heading that recommends it.
        ("$24.00", '<a class="btn" href="https://pay.example/7">Pay $26.00</a>', False),
        ("$24.00", "<h2>Recommended for tea</h2><p>It keeps a drink warm for an hour.</p><p>$26.00</p>", False),
        # Variants.
        ("$12.00", "<select><option>Small - $9.00<option>Large - $12.00</select>", True),
        ("from $9", "<ul><li>Small: $9.00<li>Large: $12.00</ul>", True),
        ("from $8", "<ul><li>Small: $9.00<li>Large: $12.00</ul>", False),
        ("from $9", "<p>$12.00</p><select><option>Large<option>Small</select>", None),
        ("$9.00 – $12.00", "<p>$12.00</p>", True),
        ("$10.00", "<p>$9.00 – $12.00</p>", True),
        ("$9.00 – $12.00", "<p>$10.00 – $14.00</p>", False),
        # The price shown is the one compared.
        ("$24.00", f"<p>$24.00</p>{SCHEMA.format('26.00')}", True),
        ("$24.00", f"<p>$26.00</p>{SCHEMA.format('24.00')}", False),
        # Tax.
        ("£20.00 ex VAT", "<p>£24.00 inc VAT</p>", None),
        ("£24.00", "<p>£20.00 + VAT</p>", None),
        ("£20.00 ex VAT", "<p>£24.00 inc VAT (£20.00 ex VAT)</p>", True),
        ("£24.00 inc VAT", "<p>£28.80 inc VAT (£24.00 ex VAT)</p>", False),
        ("1,100円(税込)", "<p>1,000円(税込1,100円)</p>", True),
        ("1,100円(税込)", "<p>1,100円(税込1,210円)</p>", False),
    ],
)
def test_a_price_is_compared_with_the_one_charged_for_that_item(listed, shown, verdict):
    assert agrees(Aspect.PRICE, listed, shown) is verdict


@pytest.mark.parametrize(
    ("listed", "shown", "lang", "verdict"),
    [
        ("1.250 €", "1250,00 €", "de", True),
        ("1.250 €", "1,25 €", "de", False),
        ("1.250 KWD", "1250 KWD", "en", False),
        ("1.250 KWD", "1250 KWD", "", None),
        ("1.150 €", "1.15 €", "", None),
        ("1.15 €", "1.150 €", "", None),
        ("1.150 €", "1.250 €", "", False),
    ],
)
def test_three_digits_after_a_point_are_read_by_the_language_or_not_at_all(listed, shown, lang, verdict):
    assert agrees(Aspect.PRICE, listed.replace("KWD", "KWD</div><div>"), f"<p>{shown}</p>", lang=lang) is verdict


@pytest.mark.parametrize("name", PRICED)
def test_in_every_layout_a_changed_price_is_noticed_though_a_related_item_has_the_old_one(name):
    shop, listed = SHOPS[name], items(5)
    site = shop.site(listed)
    for item, segment in zip(listed[:3], segmented(site[f"{HOST}/list"], site).segments, strict=False):
        others = [replace(listed[3], amount=item.amount), listed[4]][: item.number % 2 + 1]
        raised = shop.detail_page(replace(item, amount=item.amount + 10), others)
        for detail, price_agrees in ((site[HOST + item.path], True), (raised, False)):
            verdicts = {verdict.aspect: verdict.agrees for verdict in check_claims(claims_of(segment), detail)}
            assert verdicts == {Aspect.TITLE: True, Aspect.PRICE: price_agrees}


@pytest.mark.parametrize(
    ("title", "heading", "verdict"),
    [
        ("Blue Mug", "<h1>Blue mug, 300 ml</h1>", True),
        ("Blue Mug with a Han…", "<h1>Blue Mug with a Handle</h1>", True),
        ("Blue Mug", "<h1>Our shop</h1><h2>Blue Mug</h2>", True),
        ("Blue Mug", '<h1>Navy Mug</h1><p>Better than a blue mug.</p><h3><a href="/p/9">Blue Mug</a></h3>', False),
    ],
)
def test_a_title_is_compared_with_the_items_heading(title, heading, verdict):
    assert agrees(Aspect.TITLE, "$5", heading, title) is verdict


@pytest.mark.parametrize(
    ("aspect", "listed", "shown", "verdict"),
    [
        (Aspect.DATE, "Starts 1 May 2027", "<p>Apply by 2 April 2027.</p><p>Starts May 1st</p>", True),
        (Aspect.DATE, "Starts 1 May 2027", "<p>Starts 15 May 2027</p>", False),
        (Aspect.DATE, "Starts 1 May 2027", "<p>Starts 15 May 2027 (was 1 May 2027)</p>", False),
        (Aspect.DATE, "Starts 15 May 2027 (was 1 May 2027)", "<p>Starts 15 May 2027. Ends 2 June 2027.</p>", True),
        (Aspect.DATE, "Starts 1 May 2027", "<p>Last updated 3 January 2027</p>", None),
        (Aspect.AVAILABILITY, "In stock", "<p>Sold out</p>", False),
        (Aspect.AVAILABILITY, "Out of stock", "<p>Sold out</p>", True),
        (Aspect.AVAILABILITY, "在庫あり", "<p>売り切れ</p>", False),
        (Aspect.AVAILABILITY, "In stock", "<p>Small: sold out</p><p>Large: in stock</p>", None),
        (Aspect.AVAILABILITY, "$5", "<p>Sold out</p>", None),
    ],
)
def test_dates_and_availability_are_compared_where_both_pages_are_clear(aspect, listed, shown, verdict):
    assert agrees(aspect, listed, shown) is verdict
