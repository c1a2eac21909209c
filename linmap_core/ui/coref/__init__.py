"""Views of a coreference study."""
