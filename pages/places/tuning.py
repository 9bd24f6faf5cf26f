"""The thresholds of places."""

LONGEST_NEAR = 80  # characters on each side; enough to tell lines apart, and short enough to read in a config
LONGEST_STRETCH = 2000  # characters that a star can stand for; it bounds the search on a page of one huge line
NAMED_ANCESTORS = 3  # tried as the scope of a selector; farther ones hold most of the page
