"""linmap for notebooks."""
