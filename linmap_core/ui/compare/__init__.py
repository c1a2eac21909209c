"""The views that are particular to a comparison of spaces."""
