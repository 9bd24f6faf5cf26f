"""Compares what pages state with the cells of a source, whose rows are subjects and whose headers are labels."""
