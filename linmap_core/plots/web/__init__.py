"""The scripts and styles that the dashboard and the offline report share."""

from functools import cache
from importlib.resources import files


@cache
def web_file(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
