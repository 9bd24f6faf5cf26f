"""The steps of a cycle, each in a folder or file of its own. `run` takes them in order."""
