"""Views that work for a study of any task."""
