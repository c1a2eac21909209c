"""Readers for what users bring, and the registry of public data sets."""
