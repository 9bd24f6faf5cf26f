"""The thresholds and weights of discovery, with their reasons."""

from pages.values import ValueKind

# What is at stake if a copy goes stale, from 0 to 1: how much a visitor relies on it, and how often it changes.
VALUE_STAKES = {
    ValueKind.DATE: 1.0,
    ValueKind.MONEY: 1.0,
    ValueKind.PHONE: 0.95,
    ValueKind.EMAIL: 0.9,
    ValueKind.TIME: 0.8,
    ValueKind.VERSION: 0.7,
    ValueKind.LINK: 0.45,
    ValueKind.NUMBER: 0.45,
}
IDENTIFYING = frozenset({ValueKind.PHONE, ValueKind.EMAIL, ValueKind.LINK})  # the same thing wherever they stand
QUANTITY_STAKE = 0.62  # a number with a unit or decimals, or a month without a day
HIGH_STAKE = 0.7  # from here up, a value says which fact it is without a word beside it
PLACEHOLDER_STAKE = 0.7  # "to be announced" is sure to change
LIST_STAKE = 0.6  # lists and menus gain items, and their copies are forgotten
NAME_STAKE = 0.47  # people and venues are replaced every year or two
PROSE_STAKE = 0.4
LABEL_STAKE = 0.15  # "Read more", "Contact us"
BLOCK_BONUS = 1.05  # a block ranks just above its best line, which it makes needless

# Bounds on what one page adds to the index.
LARGEST_PAGE = 20_000  # elements; a larger page is a generated index or listing
MOST_MENTIONS = 2000  # those with most at stake; a page with more is a data dump
MOST_REPEATS = 6  # of one key on one page
LONGEST_NAME = 4  # words
COMPOUND_LENGTHS = range(5, 21)  # characters of a Japanese name; shorter runs are common nouns
LONGEST_PLACEHOLDER = 30  # characters
TOPIC_REACH = 70  # characters on each side of a value that say what it is about
TOPIC_WORDS = 14
LONGEST_TOPIC = 96  # bytes
SHORT_LINE = 60  # characters; a value in such a line takes its topic from the lines above it too

# The search for inclusions.
FEWEST_PART_WORDS = 6  # with fewer, function words alone reach the ratio
LARGEST_WHOLE = 4  # times its part's words; a larger element has any few words by chance
MOST_SEARCHED_WORDS = 600  # a longer element is compared by its parts
LIST_SUBSTANCE = 0.9  # the share of a list's topic words that its whole has, as it must have every item
MOST_WHOLES = 12  # of one proposal; a part that more include is a stock phrase
MOST_PARTNERS = 32  # pages that one page is compared with; menus would otherwise pair every page with every other

# Statements.
MOST_PAGES = 50  # of one proposal; on more, a program writes the copies, and drift watches them all anyway
MOST_ELEMENTS = 60_000  # on the pages of one proposal, which every check of its constraint would have to parse
PLACES_PER_PAGE = 3
FEW_WORDINGS = 6  # a value in more different sentences than this is common, and mostly shared by chance

# Ranking. Each factor multiplies what is at stake.
REWORDED = 1.4  # no template writes one fact in two ways
ACROSS_SITES = 1.5  # different people look after the copies
CHANGED_APART = 1.5  # it has changed before, by hand
CHANGED_TOGETHER = 0.3  # identical copies changed in one cycle, as a template's do
UNSURE = 0.6  # nothing but a rare value ties the places
LIKELY = 0.8  # one word ties them too
PER_DOUBLING = 1.06  # of its pages: one of many copies is more easily forgotten
OVERLAP = 0.35  # better proposals already show all of its passages
OVERLAP_POWER = 4  # of the share that they show: a few new places are reason enough to offer it
SEEN_BESIDE = 0.8  # what a copy counts for in that share if they watch something else in its passage
SAME_AGAIN = (
    0.85  # for each better proposal of its sort on the same pages, so that one long table does not fill the list
)
SAME_SORT = 0.975  # for each better proposal of its sort anywhere, so that dates do not crowd out names and lists
CATALOG_STAKE = 0.6  # for a list of ten records, and twice that from a hundred
MOST_CATALOGS = 10
COMMON_DECAY = 0.5  # the power of FEW_WORDINGS over its wordings by which a common value or name sinks

LONGEST_SUBJECT = 60  # characters of page text in a proposal's name
