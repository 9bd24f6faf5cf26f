"""Sources: reads each into a page, compares the sites with it, and says which rows the pages state."""
