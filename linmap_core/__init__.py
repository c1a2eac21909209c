"""The implementation of linmap. Notebooks import the `linmap` package instead."""

__version__ = "0.3.0"
