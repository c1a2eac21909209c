"""A study, typed views of what it holds, a selection within it, and its file."""

from linmap_core.study.library import open_study
from linmap_core.study.results import MapRecord, Result
from linmap_core.study.selection import Selection
from linmap_core.study.study import Study

__all__ = ["MapRecord", "Result", "Selection", "Study", "open_study"]
