"""OLD, to be deleted once the linked view takes `Task.links`."""

from linmap_core.tasks.coref.wrong_links import kinds_of as false_kinds

__all__ = ["false_kinds"]
