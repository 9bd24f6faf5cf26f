"""The thresholds of suspects."""

# What is indexed.
MOST_CLAIMS = 30  # of a page, the most telling first; it bounds the index at 100,000 pages
EDGE_LINES = 25  # from the top or bottom of a page; bare numbers count only there, in its boilerplate
MOST_VALUES = 6  # in a sentence; more make it a row of data
KEY_WORDS = 6  # the longest of a sentence, so that a changed article or word order leaves its key alone
SHORTEST_KEY_WORD = 4  # letters
SENTENCE_WORDS = 6  # with this many, a statement says by itself what it is about
LONGEST_LABEL = 40  # characters of a line that labels the bare value below it

# Which claims are weighed.
MOST_VARIANTS = 4  # more are the attributes of products, courses or people
CLEAR_ODDS = 4  # usual pages for each odd one, at which a claim is boilerplate that someone mistyped or missed
MOST_CONTESTS = 400  # weighed in one pass, longest odds first; each costs two parses
ALIKE = 80  # of 100, for two wordings to be one

# Points of evidence. Set by reading what `python -m benchmarks.suspects` prints.
ODDS_STEPS = (2, CLEAR_ODDS, 10)  # a point for each that the odds reach
WORD_STEPS = (3, SENTENCE_WORDS, 12)  # and for each that the number of words reaches
TEMPLATE = 2  # both are in a footer or sidebar, which says one thing on all pages of a site
PARALLEL = 3  # against: both fill one slot on pages about different things
OWN_SECTION = 5  # against: the odd pages are a folder of their own
WORTH = {"phone": 1, "email": 1, "date": 1, "money": 1, "time": 0, "number": -1}  # what visitors act on counts most
BARE_WORTH = -2  # versions and numbers with no unit differ between like sentences all over a manual
COUNT_WORTH = -3  # one below SMALLEST_NUMBER counts reviews, steps or sections
SMALLEST_NUMBER = 10
ENOUGH = 3
CERTAIN = 9  # gives the highest weight

STALE_PAGES = 50  # quoted
CURRENT_PAGES = 3
