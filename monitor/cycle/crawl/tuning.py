"""The crawler's limits and thresholds. Those of a single page are in `pages.document`."""

from datetime import timedelta

# Requests
MOST_REDIRECTS = 10  # RFC 9309 asks for at least five
ATTEMPTS = 2  # a second try gets past a connection that the server had closed, and most passing faults
ATTEMPTS_WHEN_TOLD_TO_WAIT = 4
WAIT_AFTER_429 = 2  # seconds, where the server names none; doubled at each further attempt
ROBOTS_LIFE = timedelta(hours=24)  # RFC 9309, 2.4; every crawl reads its own anew
LARGEST_SITEMAP = 50 << 20  # bytes; this and the next are the sitemap protocol's
MOST_SITEMAP_ENTRIES = 50_000
MOST_SITEMAPS = 500
ENTRIES_PER_PAGE = 5  # times `max_pages`: no more sitemaps are read once they have listed so many addresses

# Validators can lie, so a page is fetched whole after this time or this many 304s, or up to twice as many:
# spread by address, so that not all pages fall due in one crawl.
LONGEST_TRUST = timedelta(days=7)
MOST_TAKEN_ON_TRUST = 8

# Pages
GONE_AFTER = timedelta(days=1)  # a deployment that loses pages is usually mended sooner
DOUBTED_FOR = timedelta(days=1)  # a server that shows an error in a page's place is usually mended sooner
STAND_IN_PAGES = 3  # different pages that come to have one text are showing a notice in their place
EDITS_HELD = 50  # edits wait this many others before they are saved, in case they turn out to be such a notice
LONGEST_STAND_IN = timedelta(days=7)  # after this it is what the pages say now
LOST_TO_NOTICE = 0.6  # share of its words that a page loses when a notice replaces it; edits lose far fewer
FEWEST_LOST = 6  # different words; a shorter page loses most of them in any edit
NOTICE_WORDS = 60  # different words that an error message may have, however short the page that it replaces
NOTICE_LINKS = 3  # a start page with more is a real one, whatever its title
SAME_START = 256  # bytes at the start that show two documents to come from one template
SHELL_WORDS = 3  # a page with scripts and no more words than this has yet to be drawn
LONGEST_SHELL = 400  # characters of menu and footer around an empty mount point
FORGET_SINGLE_AFTER = timedelta(days=7)  # a page outside all sites that nothing has asked for is no longer named

# A crawl
FAILURES_BEFORE_PROBE = 8  # failed pages in a row, after which the start page shows if the site is down
LONGEST_PLAIN_CHAIN = 3  # links in a row between look-alike addresses; calendars and facets go on for ever
MOST_REPEATS = 5  # repeated folder names in one path; a relative link on a catch-all page makes ever longer ones
VISITS_AHEAD = 200  # handed to the fetching threads, so that they stay busy while a batch is saved
BATCH_PAGES = 1000  # saved in one transaction
BATCH_BYTES = 4 << 20  # the last batch is saved while the workers stand idle
BATCH_SECONDS = 5
STOP_POLL = 0.1  # seconds between looks at whether to stop
CHECK_EVERY = timedelta(minutes=2)  # how often a long crawl checks the edits that it has found so far

# A quick look. Six hours hold 35 of them, so these shares come to 70% and 3.5% of a crawl.
GUESSES = 0.02  # the share of a site's pages that each look asks for with no sign that they changed
GUESSES_WITH_LASTMOD = 0.001
FEWEST_GUESSES = 0.5  # one page in every other look
MOST_PER_LOOK = 200  # guesses, and as many announced pages; each takes 100 seconds at the default rate
WEIGHT_OF_SIGN = 4  # how much more often the home page is asked for, and one whose doubtful date has moved
WEIGHT_OF_FINDING = 2  # how much more often a page is asked for that a finding ties to others
SHORTEST_QUIET = timedelta(days=1)  # added to the time since a page's last edit, so that no page takes all guesses
UNKNOWN_QUIET = timedelta(days=90)  # assumed for a page that was stored before edits were timed
MOST_FOLLOWED = 5  # new links of edited pages, in one look
MOST_FEEDS = 3  # feeds that are read, of those that the home page names
LONGEST_SITEMAP_TRUST = timedelta(days=1)  # after which a look asks for a file whole, even one with no dates
FORGET_SITEMAP_AFTER = timedelta(days=40)  # longer than a monthly schedule

# Whether the dates in sitemaps can be trusted
LASTMOD_MEMORY = timedelta(days=3)
LASTMOD_LAG = timedelta(days=1)  # between an edit and the move of its date; sitemaps are often made nightly
LASTMOD_SLIPS = 3  # mistakes of each sort that prove nothing
FALSE_PER_TRUE = 3  # a needless request costs little
MISSED_PER_TRUE = 0.25  # a missed edit costs hours
FEWEST_IN_FLOOD = 10  # dates that move at once; one person may well edit most of a smaller site


# Rendering
TABS = 2  # pages drawn at once; each keeps a core busy
REQUESTS_PER_TAB = 6  # open at once, as in a browser
SCRIPT_SECONDS = 4  # by which a page's timers are wound forward, for content that they put off
QUIET_SECONDS = 0.05  # with no new request, for a script to act on the last reply
MOST_SCRIPT_REQUESTS = 300  # requests of one page
