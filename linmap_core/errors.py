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
    def joined(cls, *sentences: str) -> Self:
        """Several sentences as one. Those that are no `Note` quote nothing."""
        present = [sentence for sentence in sentences if sentence]
        return cls(" ".join(present), " ".join(map(without_text, present)))

    @classmethod
    def of(cls, message: str, examples: Iterable[object] = ()) -> Self:
        """The message, followed by the first few examples."""
        quoted = ", ".join(repr(str(example)) for example in islice(examples, MOST_EXAMPLES))
        text = f"{message} For example: {quoted}." if quoted else message
        return cls(text, without_text(message))


def without_text(sentence: str) -> str:
    """A note or a finding, less what it quotes from the user's data."""
    return sentence.without_text if isinstance(sentence, Note) else sentence


def choose(what: str, value: str, choices: Collection[str]) -> None:
    """Refuse a value that is not among the choices, and list them."""
    if value not in choices:
        raise InputError(f"There is no {what} called {value!r}. Choose from: {', '.join(choices)}.")
