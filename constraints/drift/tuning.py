"""The weights of evidence, in points, and the bounds on the look-up."""

SURE = 3.0  # from here a place is drift
LIKELY = 2.25  # from here it is a suspect, for the digest

# What it is worth that a place has the old value at all: the less likely by chance, the more.
UNIQUE = 3.0  # a phone number, an e-mail address or a file belongs to one thing
RARE = 2.0  # a day of the year, a name of several words, or an amount that is not round
UNUSUAL = 1.5  # an amount of money, a version, a number with a unit, a time with minutes
COMMON = 1.0  # a full hour, a weekday, or a name of one word
TRIVIAL = 0.5  # a bare number, a year, an everyday word

# A copy.
PER_COPIED_WORD = 0.6
MOST_COPIED = 3.0
WHOLE_PASSAGE = 0.5
WHOLE_STATEMENT = 1.0  # the whole sentence, if it says something and is no mere cell
SHORTEST_STATEMENT = 2  # terms besides the old text
PER_NEIGHBOUR = 0.75  # for each of these that is the same on both pages: a passage beside it, its link, its menu

# The same thing in other words.
PER_NEAR_WORD = 1.0  # in the clause, label or row of both
PER_CROSS_WORD = 0.5  # that near to one, and in the heading, title or neighbours of the other
PER_WIDE_WORD = 0.25
MOST_NEAR, MOST_CROSS, MOST_WIDE = 2.5, 1.5, 0.5
GENERIC_SHARE = 0.5  # what "price" or "date" counts for, beside a word that says which one
SUMMARY = 1.5  # a card or row that links to the other page
SAME_LINK = 2.0  # the same words with the same target
RENAMED = 1.5  # the name was changed wherever it stood
FORMER_CONTACT = 1.0
TRANSLATION = 1.5  # the same page in another language
UNOPPOSED = 0.5  # no label tells them apart, and the edited page has no other use for the old text
REPEATED = 1.0  # the same edit was made in several places, so it was meant to be made everywhere

# Lists.
PER_ITEM = 0.75
MOST_ITEMS = 3.0
MARKED_UP = 0.5
SAME_MENU = 1.75  # with which one shared entry is enough, as in a short submenu
LEAST_SHARED_ITEMS = 0.75
SIZE_TOLERANCE = 0.25  # a list much longer or shorter is a selection, not a copy

# Against.
CONTRAST = 1.5  # each place has a name that the other lacks
STRANGERS = 0.75  # they have no word of their clauses in common
EXPLAINED = 2.0  # something other than being stale accounts for the old value there
ALIKE = 2.0  # from here two places say much the same
SHORT_STATEMENT = 2.5  # shared words up to which a passage is a field that a template fills in

TYPO_DISTANCE = 2  # letters
SHORTEST_SLIP = 6  # letters; in a shorter word, one letter makes another word
LONG_WORD = 11  # letters, from which one word is as rare as two
ANCHOR_TERMS = 3  # on each side of inserted words, by which their place is found in a copy
COPY_TERMS = 4  # on each side, by which the index finds copies
BLOCK = 16  # lines of a page that are indexed as one; each is only looked at if its block matches
MOST_KEYS = 12  # in one query
MOST_RIVALS = 20  # other mentions on the edited page that are weighed
MOST_MENTIONS = 200  # weighed on one page; a table with more has the value as a default, not as a fact
MOST_EDITS = 20  # kept with a finding; more pages that made the same edit say nothing new
MOST_POINTS = 8  # at which a finding has its full weight
SEVERAL_SITES = 2  # from which one page that departs from them is the likelier mistake
MOST_WORDINGS = 20  # of one change that are each looked up
REVISION = 3  # changes from which a page was revised, and they are one finding
