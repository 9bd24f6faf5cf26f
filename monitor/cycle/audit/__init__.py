"""The audit's pass: looks at the pages that changed since the last one for what is wrong as they stand."""
