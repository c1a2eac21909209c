"""What a cognate study of format 1 or 2 stored in its own way."""

from linmap_core.study.study import Study


def migrate(study: Study, format: int) -> None:
    """Change the study in place."""
