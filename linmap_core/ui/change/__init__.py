"""The views of a semantic change study."""
