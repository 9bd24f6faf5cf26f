"""Lists the words that sites in many languages use for the parts of a list. They are hints, never conditions."""

import re

from pages.class_names import name_pattern
from pages.former import NOTE


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# These are looked for in class names and ids.
POSITION_NAME = name_pattern("odd|even|alt|first|last|active|current|selected|clearfix|clear|light|dark")
MENU_NAME = name_pattern(
    r"(?:sub|mega|main|top|side|g|global)?(?:menu|nav|navi)|navbar|navigation|side|sidebar|footer|breadcrumbs?"
    r"|pagination|pager|filters?|facets?|dropdown|minicart|tagcloud"
)
RELATED_NAME = name_pattern(
    r"related|up-?sells?|cross-?sell(?:s|ing)?|recommend(?:ed|ations?|s)?|similar|recently|viewed|ranking|seealso"
    r"|best-?sellers?"
)
SLIDER_NAME = name_pattern("carousel|slider")
ADVERT_NAME = name_pattern("ad|ads|adsbygoogle|advert|advertisement|sponsor|sponsored|promo|banner|pr")
TITLE_NAME = name_pattern(r"(?:product|item|goods)?(?:title|name)|ttl|heading|headline")
BUTTON_NAME = name_pattern("button|btn")
NEXT_NAME = name_pattern("next")
FIELD_NAME = name_pattern(
    "description|desc|summary|excerpt|brand|vendor|author|category|date|time|location|rating|reviews?|stock"
    "|availability|sku|code|size|colou?r|badge|label|status|tags?|note"
)

# These are looked for in text.
RELATED_TEXT = _any(
    r"\brelated\b|\bmay also\b|\bmight (?:also )?like\b"
    r"|\balso (?:like|bought|viewed)\b|\brecently viewed\b|\bsee also\b"
    r"|\brecommend|\bsimilar\b|\bbest ?sellers?\b|\bmost (?:popular|read)\b|\bother products\b|\bbought together\b"
    r"|ähnliche|zuletzt angesehen|aimerez aussi|similaires|relacionad|correlati|gerelateerd"
    r"|関連|おすすめ|オススメ|最近(?:見た|チェック)|ランキング|こちらも|相关|推荐"
)
ADVERT_TEXT = _any(
    r"\W*(?:advertisement|advert|ad|sponsored(?: \w+)?|anzeige|publicité|publicidad|pr|広告)(?:\s*[^\w\s]|$)"
)
NEXT_TEXT = _any(
    r"\W*(?:(?:go to )?(?:the )?next|older|(?:load|show) more|weiter|nächste|(?:page )?suivante?|siguiente|successiv"
    r"|próxim|volgende|далее|次|もっと見る|下一|다음)|[>›»→▶▸❯〉＞]$"
)
LABELLED = re.compile(r"([^\W\d][\w .'/]{0,24}?)\s?(?::(?:\s+|$)|：\s*)")  # as in "Room: 12"
NAVIGATION_TEXT = _any(
    r"\W*(?:(?:go )?(?:back|return)(?: to [\w ]+)?|home(?: ?page)?|(?:to |page )?top|main(?: page)?|next(?: page)?|up"
    r"|prev(?:ious)?(?: page)?|contents|parent directory"
    r"|(?:view|see|show) all[\w ]*|\w{0,12}(?:戻|もど)る|トップ\w{0,4}"
    r"|ホーム\w{0,4}|[次前](?:のページ)?へ?|目次)\W*"
)
TITLE_LABEL = _any(r"\b(?:name|title|product|item)\b|商品名|品名|名称|名前|タイトル|書名|科目名")

# These are looked for around a price: those named BEFORE in the text before it, and those named AFTER just after it.
PRICE_NAME = name_pattern(r"(?:product|item|goods|sale|sell|selling)?price|amount|cost|fee|preis|prix|precio|kakaku")
PRICE_LABEL = _any(
    r"\b(?:prices?|tuition|preis|prix|precio|prezzo|preço|prijs|pris|cena|цена)\b|価格|値段|単価|受講料|价格|가격"
    r"|(?P<any_charge>\b(?:costs?|fees?)\b|料金|金額)"  # with another word, these may name a deposit or a surcharge
)
FREE_AFTER = _any(r"((?: entry| admission)?)[.!。]?\s*")  # all that may follow "free" in a line that gives a price
# These mark an amount that is never the price: a saving, a delivery charge, a threshold, a surcharge, the tax.
EXTRA_BEFORE = _any(
    r"(?:\b(?:save(?: up to)?|savings?|discount|deposit"
    r"|(?<!free )(?<!incl\. )(?<!including )(?:shipping|delivery|postage)(?: cost| fee| from)?"
    r"|(?:orders?|shipping|delivery|purchases?) (?:over|above|of)|spend|sparen|versand(?:kosten)?|subtotal)"
    r"|(?:^|[(（])\s?(?:(?:tax|vat)(?: amount)?|(?:うち|内)?(?:消費)?税額?)"
    r"|送料|手数料|割引額?|値引き?)\W{0,4}$|(?:^|[\s(（])[-−+＋]$|(?:\(\s*[-−+]|^[+＋]|\badd)\s$"
)
EXTRA_AFTER = _any(r"\s?(?:off\b|discount\b|cashback|or more|引き?|以上|オフ|割引|相当|分)")
# These mark an amount that is the price only if there is no other: by the unit, in instalments or for members.
# A class such as "shipping" is among them, and not among the extras, because "price-and-shipping" holds the price.
SECOND_NAME = name_pattern("save|saving|savings|shipping|delivery|postage")
SECOND_BEFORE = _any(
    r"(?:\b(?:unit price|or more|over|above|under|(?:payments|instal+ments) of"
    r"|members?'?s?(?: price)?|grundpreis)|会員(?:特別)?価格|月々)\W{0,4}$"
)
SECOND_AFTER = _any(r"\*?\s?(?:/|per\b|pro\b)\s?\d*\s?(?:k?g|[mc]?l|lb|oz|m|m2|m²|litre|liter|unit|mo|month)\b")
FROM_BEFORE = _any(r"\b(?:from|starting at|starts at|as low as|ab|dès|à partir de|desde|vanaf)\W{0,3}$")
FROM_AFTER = _any(rf"{NOTE}\s?(?:[~〜～]|\+\s*$|から|より|起|and up\b)")
RANGE_BETWEEN = _any(rf"{NOTE}\s?(?:[-–—~〜～]|to|through|bis|à|から)\s?")

SOLD_OUT = _any(
    r"\b(?:out of stock|sold out|not in stock|(?:currently|temporarily) unavailable|fully booked"
    r"|no longer (?:available|in stock)|ausverkauft|nicht auf lager|épuisé|rupture de stock"
    r"|agotado|esaurito)\b|在庫(?:なし|切れ|無し)|売り?切れ?|品切れ?|完売|満席"
)
IN_STOCK = _any(
    r"(?<!not )(?<!back )(?<!nicht )(?<!longer )\b(?:in stock|auf lager|en stock|(?:places|seats) available)\b"
    r"|^available$|在庫(?:あり|有り)|空席あり"
)
