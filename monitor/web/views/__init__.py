"""One module for each section. They read the request, call the functions that commands call, and render."""
