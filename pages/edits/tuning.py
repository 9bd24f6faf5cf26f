"""The thresholds of comparing two versions."""

# Alignment. Likeness runs from 0 to 100.
ALIKE_NEARBY = 55  # two passages between the same neighbours are one passage, edited
ALIKE_ANYWHERE = 80  # the same for a passage that also moved, where its place says nothing
REACH = 40  # passages compared with each changed one, so that a rewritten page costs in step with its length
COMPARED_LENGTH = 1000  # characters of a passage that decide its likeness
LONGEST_BARE = 60  # characters; a longer passage says more than a value

MOST_TERMS = 5000  # that differ in one passage; the table for more would take megabytes, so they are one difference
