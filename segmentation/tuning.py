"""Holds the thresholds and weights of segmentation, each with its reason."""

SHORT_LINE = 70  # characters of a caption, a field or the words beside a price; more is a sentence

# Anchors
FEWEST_RECORDS = 2  # one link alone shows no repetition
LINKS_PER_LINE = 2  # a title may follow an author's link; later links in a line are prose
LABEL_REPEATS = 3  # links with one text, such as "Details", before it counts as a button's label
LONGEST_PREFIX = 12  # characters before a link that still leads its line: a bullet, a date, "NEW"
BULLET = 3  # characters that may stand beside a link which still counts as having no text beside it
USUAL = 0.6  # a trait is typical of a list if this share of its records have it
STRAY = 0.2  # a trait that a smaller share of the records have is an accident
ROLE_SHARE = 0.3  # links that recur this often among the others play a part of their own, such as an author or a button
SAMPLE = 12  # records that are looked at to learn a list's markup

# Which list is the main one. A score is size ** SIZE_POWER * mean worth ** WORTH_POWER * the factors that apply.
SIZE_POWER = 0.75  # below 1, so that four products outweigh a menu of fifty links
WORTH_POWER = 1.5  # a record's worth is 1 for a bare link, plus those of the four worths below that apply
FULL_DESCRIPTION = 100  # characters beside the link, past which a record is worth no more
DESCRIPTION_WORTH = 1.5  # for a full description; a shorter one adds less
PRICE_WORTH = 3.0
PICTURE_WORTH = 1.0
HEADING_WORTH = 0.5
LONGEST_RECORD = 1500  # characters; more is a section of prose
# Each of the following multiplies a score, or the count of one record, where its case applies.
IN_PROSE = 0.25  # a link within a sentence
SAME_PAGE = 0.05  # a further link to a page that the list has led to already
SUBENTRY = 0.01  # a link to part of a page that has been listed whole, as in a table of contents
PART_OF_PAGE = 0.7  # a link with a fragment
OTHER_HOST = 0.4  # a link to another host
UNTITLED = 0.7  # anchors that are pictures or buttons; where titles link to the same pages, those win
UNLINKED = 0.2  # records without links
IN_FRAME = 0.03  # within nav, header, footer or aside
NAMED_MENU = 0.3  # only a class calls the list a menu, as some manuals call their index
BARE = 0.3  # links with nothing beside them, on a page that has goods with prices
RELATED = 0.15  # a list that a heading or class calls related or recommended items
SLIDING = 0.35  # a carousel is mostly an aside, but a shop's front page may have no other list
MIXED = 0.8  # sections in differing markup are one list only if the smaller is over a third of the larger
SCATTERED = 0.85  # of two listings of the same pages, the one in fewer sections wins
UNREADABLE = 0.4  # none of the pages that it leads to could be read
REPEATED = 0.02  # the pages that it leads to all show it too, as they do a menu
KNOWN_LAYOUT = 20.0  # the markup in which this catalog was found before
LEAST_SCORE = 0.6  # the least score of any list; two bare links in the content reach 1.7, and fifty in a menu 0.56
CONTENDER_SHARE = 0.12  # a list with this share of the best score could still win once detail pages are read
MOST_CONTENDERS = 3
PROPOSED_RECORDS = 6
LONG_INDEX = 200  # links; a page with more and no text beside them is not worth ranking for a proposal
PROPOSED_WORTH = 1.75  # a price, a picture or 25 characters of text; bare links have no field that could go stale

# Detail pages that are read as evidence. At two requests a second, a user waits half a second for each.
DOUBTFUL_PAGES = 6  # pages of records that are followed by something which the markup does not explain
CONTENDER_PAGES = 2  # pages of each list that could be the main one

# Edge weights. Leaving out an ordinary piece costs 1, and the others are set against that.
ALPHA = 0.04  # the paper's best weight for the features outside an interval
SKIP = 1.0  # leaving out an ordinary piece
SKIP_DIVIDER = 0.1  # leaving out a heading or an advertisement
SKIP_ANCHOR = 6.0  # leaving out a piece with an anchor
DIVIDER_INSIDE = 3.0  # taking a heading or an advertisement into a record
OPTIONAL = 0.6  # taking in a piece that some records have, which costs less than leaving it out
UNEXPECTED = 1.3  # taking in any other piece, which pays only if the detail page has its text too
MISSING = 0.5  # lacking the anchor, or a piece that most records have
BOUNDARY = 1.5  # spanning a stronger gap than the usual record does
BLOCK_CUT = 1.0  # leaving out a feature that only this record's detail page has
CONTIGUITY = 0.3  # the paper's weight, which alone must not outweigh the markup
LATE_ANCHOR = 0.01  # all else equal, a record begins with its link
LONGEST_HEAD = 4  # pieces before the anchor's
LONGEST_TAIL = 40  # pieces after it; with the head, this is the paper's s
TELLING_SHAPE = 3  # records with this many kinds of element are recognised even in another wrapper
OUTSIZE = 8  # among goods, a block in other markup that is this many times the usual length is a sidebar
RESEMBLANCE = 0.6  # the share of the usual markup that a record without a link must have

# Scores for and against a part of a record being its title
TITLE_REACH = 16  # the title is among this many runs from the record's start
LONGEST_TITLE = 200  # characters
TITLE_LINKED = 3.0  # it is the link to the detail page; a part of that link gets half
TITLE_IN_HEADING = 2.8
TITLE_NAMED = 1.5  # a class, schema.org or a column's header calls it a title
TITLE_IN_BOLD = 0.75
TITLE_USUAL = 1.5  # times the share of records that have such a part, as few have a badge
TITLE_CONFIRMED = 10.0  # the detail pages call their items so, which outweighs all markup
TITLE_REPEATED = 4.0  # against: many records say it, as they do "Details" or "New"
TITLE_UNFIT = 3.0  # against: it holds the price, is a button, or is too long
TITLE_WORDLESS = 1.0  # against: a time, a count or a code, though a book may be called "1984"
TITLE_LATER = 0.1  # against, for each part before it

# Fields
MOST_FIELDS = 30  # fields of one record

# Prices
LONGEST_LABEL = 30  # characters before and after an amount that can label it
LONGEST_SIGN = 3  # letters of a currency's sign that the value parser does not know
DEEPEST_CUT = 0.2  # of two bare amounts side by side, one below this share of the other is no reduction of it
HIGHEST_TAX = 0.28
LONGEST_TEASER = 700  # characters of another item's card on a detail page

# Mismatches
COMMON_CAUSE = 3  # records that must be off by the same share to be reported as one
ROUNDING = 1  # percent; prices are rounded after a discount
MOST_DATES = 4  # dates of one record
LIKE_TITLE = 50  # percent; a heading that is this like the listed title is the item's new name
USUAL_AGREEMENT = 0.75  # the share of titles, dates or availabilities that agree if the list means to repeat them

# Identity
LIKE_RECORD = 75  # percent of its text that a renamed record without a link must keep
MOST_RENAMED = 200  # each is compared with every missing record; more at once is a new list
