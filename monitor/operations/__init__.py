"""Does what people and programs ask for. The command line, the review pages and both APIs call these functions."""
