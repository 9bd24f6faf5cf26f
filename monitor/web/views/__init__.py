"""Has one module for each section of the review pages. A view reads the request, calls an operation and renders."""
