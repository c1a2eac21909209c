"""What linmap raises and warns with."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import Self

MOST_EXAMPLES = 5


class InputError(ValueError):
    """Something the user can mend. The message names the file, the place and the remedy."""


class LinmapWarning(UserWarning):
    """A caveat on a result. Those raised during a run become the study's notes."""


class Note(str):
    """A sentence that may quote the user's data, and knows how it reads without the quotations.

    `--no-text` writes `without_text` in its place.
    """

    without_text: str

    def __new__(cls, text: str, without_text: str | None = None) -> Self:
        note = super().__new__(cls, text)
        note.without_text = text if without_text is None else without_text
        return note

    @classmethod
    def of(cls, message: str, examples: Iterable[object] = ()) -> Self:
        """The message, followed by the first few examples."""
        quoted = ", ".join(repr(str(example)) for example in islice(examples, MOST_EXAMPLES))
        return cls(f"{message} For example: {quoted}." if quoted else message, message)


def choose(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"There is no {what} called {value!r}. Choose from: {', '.join(choices)}.")
