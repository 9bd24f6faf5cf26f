"""Sets the threshold of the garbage collector, whose default slows parsing."""

GC_THRESHOLD = 50_000  # new objects; at the default of 700, parsing takes a tenth to a quarter longer
