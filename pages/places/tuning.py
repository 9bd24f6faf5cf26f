"""Holds the limits, weights and thresholds by which places are written and found again."""

LONGEST_NEAR = 80  # characters on each side; enough to tell lines apart, and short enough to read in a config
LONGEST_STRETCH = 2000  # characters that a star can stand for; it bounds the search on a page of one huge line
NAMED_ANCESTORS = 3  # ancestors tried as the scope of a selector; farther ones hold most of the page

# These limit what a `Look` keeps. One is stored for every place, so it stays within a few kilobytes.
LONGEST_TEXT = 300  # characters of a line
LONGEST_CLUE = 80  # characters of a label, heading or neighbour
LONGEST_LEAD = 30  # characters kept before or after a spot in its line; farther ones belong to something else
SAMPLED_LINES = 24  # lines of a section or list
CARD_LINES = 10  # an element with more other lines is a section, whose first line labels none of them
MOST_FIELDS = 4  # an element with more children that are all alike is a list, not a card
TWINS = 3  # spots with the very same text as the place, which are kept besides the RIVALS
RIVALS = 5  # other spots that could be mistaken for the place: the rows above and below, and the cells to each side
KIND_MARKS = {"date": "¹#", "time": "²#", "money": "¤#", "phone": "☎#", "email": "@#"}

# These limit the spots that are scored, so that a long page costs little more than a short one.
SIMILAR_LINES = 8
SIMILAR_LABELS = 3
MOST_HITS = 30  # matches of a selector, or values in one line
MOST_GROWTH = 4  # times that a section may grow or shrink in one edit
LIKELIEST = 3  # candidates shown when the search is unsure

# The weight of each clue. Labels count most, since they stay when the value and the markup change together.
LABEL_WEIGHT = 2.5
TITLE_WEIGHT = 1.5
LEAD_WEIGHT = 2.5
TEXT_WEIGHT = 2.5
BLOCK_WEIGHT = 6  # replaces TEXT_WEIGHT for several lines, whose text tells a list from the wrapper around it
KIND_WEIGHT = 2.5
HEADING_WEIGHT = 1.5
NEIGHBOUR_WEIGHT = 1.0
NAMES_WEIGHT = 0.7
POSITION_WEIGHT = 0.5  # enough to tell twins apart on an unchanged page, and no more
STRAY_WORDS = 0.04  # taken off the likeness of a piece of a line, for each side on which the place had no words
INEXACT = 0.8  # the most that unequal texts score: "Room 101" is not nearly "Room 102"
SIZE_POWER = 0.25  # a line may double in length and stay itself; a block that doubles is its wrapper
CONTAINED = 0.85  # the share of the score that a text gets if it has all the words of the other, and more

# These decide when a spot is taken to be the place. They were set on `python -m benchmarks.places`.
SURE = 0.4  # the least likeness
MARGIN = 0.02  # the least advantage over the next best spot
PEER_MARGIN = 0.2  # replaces MARGIN where both spots are worded alike and neither has the old text
RIVAL_MARGIN = 0.02  # by which a spot must be more like the place than like anything else that was on the page
RIVAL_DOUBT = 0.1  # a rival may be any spot that is this near to its best match
NAME_MARGIN = 0.2  # by which another spot must beat the element that a selector names
RECOGNISED = 0.4  # the least likeness of a label or of its own words, without which position alone would decide
FAINTLY_RECOGNISED = 0.2  # replaces RECOGNISED for a line between its old neighbours
