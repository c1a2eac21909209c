"""The views of a cognate study."""
