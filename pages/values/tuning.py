"""The thresholds by which values are read and respelt."""

# Characters. No passage that people read is longer, and a dump of digits of this size already takes seconds.
LONGEST_READ = 200_000

DAY_REACH = 40  # characters from its month within which a day of a range or list stands
CENTURY_TURN = 70  # a year of two digits from here on is in the 1900s
FARTHEST_SHIFT = 8  # months; a date that seems to move farther within its year has probably left it
LONGEST_ABBREVIATION = 5  # letters, of September; a table with a longer name for it has full names

EARLIEST_OPENING = 6  # o'clock; an earlier bare time is in the afternoon, and `1.30-2.45` is a range of amounts

KEY_DIGITS = 7  # the end of a phone number, which its local, national and international forms all have
NATIONAL_DIGITS = range(9, 13)  # with the trunk prefix
USUAL_DIGITS = 10  # a group after this many digits and a space is something else
AREA_DIGITS = 3  # numbers that begin with the same ones are grouped alike
LABEL_REACH = 24  # characters before a number in which `Tel` or `Call us on` makes it a phone number
