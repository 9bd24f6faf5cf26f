"""The bounds that several steps of discovery share, with their reasons."""

# The search for inclusions.
FEWEST_PART_WORDS = 6  # with fewer, function words alone reach the ratio
LARGEST_WHOLE = 4  # times its part's words; a larger element has any few words by chance
MOST_PARTNERS = 32  # pages that one page is compared with; menus would otherwise pair every page with every other

# The size of one proposal.
MOST_PAGES = 50  # pages; on more, a program writes the copies, and drift watches them all anyway
MOST_ELEMENTS = 60_000  # elements on its pages, which every check of its constraint would have to parse
PLACES_PER_PAGE = 3
