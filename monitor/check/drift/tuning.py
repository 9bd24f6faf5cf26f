"""The bounds on the work for one edit, and on what is learned from history."""

from datetime import timedelta

SAMPLE = 30  # pages read for one query; if it has more, they are read only when these show that it is worth it
MOST_NARROWED = 60  # pages read for an edit's narrower queries together
WORTH_READING = 3  # stale pages in a sample
KEPT_CANDIDATES = 60  # pages whose passages stay indexed
PEERS = 8  # pages read for each query to learn whether a template fills a place in

# A place that changed this often within so long changes by itself. Three values in a row can still be a person's.
VOLATILE_CHANGES = 4
VOLATILE_WITHIN = timedelta(days=7)
VOLATILE_VERSIONS = 10  # of a page, looked back on

RELAPSE_WITHIN = timedelta(days=7)  # a corrected page that goes back later than this is taken to be a new edit
