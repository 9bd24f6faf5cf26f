"""The times and sizes of reports, each with its reason."""

from datetime import timedelta

from constraints.kinds import Kind

# An unstable finding counts as resolved once it has stayed so through a day's cycles.
STEADY_FOR = timedelta(days=1)
# Each site has its own cycle, so one edit's findings open moments apart. Within this share of the grace, they wait
# for each other and are one mail.
BUNCHED_WITHIN = 0.2
# A summary waits for other new sites and for discovery, but not for ever.
LONGEST_SUMMARY_WAIT = timedelta(hours=1)
# Weekly reports arrive as the working week begins.
MORNING_HOUR = 8
# A digest so soon after the first summary, or a late digest, would repeat it.
SHORTEST_DIGEST_GAP = timedelta(days=3)

FIRST_RETRY = timedelta(seconds=30)  # most failures are a restart of the mail server
LONGEST_RETRY = timedelta(minutes=30)  # RFC 5321, 4.5.4.1
GIVE_UP_AFTER = timedelta(days=5)  # on one recipient; the same section
TRIES_BEFORE_OVERTAKING = 3  # a report that is refused this often has met more than a passing fault
MOST_OVERTAKEN = 5  # if more reports in a row are refused, their content is not the cause
GREETING_SECONDS = 30  # for each whole reply up to signing in
SENDING_SECONDS = 120  # for each later one; giving up on a server that is still scanning a mail would repeat it

LARGEST_MAIL = 70_000  # bytes of text and HTML; encoded, that stays under the 100 KB at which Gmail clips
LARGEST_CHAT = 3_500  # characters, unless the service takes fewer; Slack advises at most 4,000
LARGEST_FILE = 1_000_000  # bytes
LONGEST_SUBJECT = 150  # characters
MOST_ALIKE = 3  # places of one page with the same fault; of more, a report shows one and a count
BEST_SHOWN = 5  # proposals in a summary, and proposals and new findings in a digest
BEST_IN_SUMMARY = 10  # findings; that is an hour's work
BEST_IN_SCAN = 50  # a webmaster will read fifty
# A weight ranks a finding within its kind. A wrong fee or date misleads a visitor, a past event only shows neglect,
# and at a dead link they at least see that something is wrong. Other kinds count in full.
HARM = {Kind.SUSPECT: 0.9, Kind.LAGGING: 0.8, Kind.EXPIRED: 0.7, Kind.BROKEN: 0.6}
ROOMS = (200, 60, 30, 20, 12, 8, 5, 3, 2, 1, 0)  # the lengths to which lists are cut, until a report fits
