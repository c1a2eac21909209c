"""The objects of a JSON file, whether they stand in a list or one after another."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from linmap_core.errors import InputError
from linmap_core.inputs.text import File

_BETWEEN = re.compile(r"[\s,\ufeff]*")
_DIGITS = re.compile(r"[0-9]{1,18}")
_LIST = re.compile(r"\s*\[")


@dataclass(frozen=True)
class JsonObject:
    """An object's fields, and its place in its file for messages."""

    file: File
    place: str
    fields: dict[str, Any]

    def first(self, *names: str) -> str:
        """The first of these fields that has a value, or ""."""
        return next((name for name in names if self.fields.get(name) is not None), "")

    def get(self, *names: str) -> Any:
        return self.fields.get(self.first(*names))

    def nested(self, name: str, kind: type, depth: int, example: str) -> Any:
        """A field that holds `kind` inside `depth` levels of lists."""

        def checked(value: Any, depth: int) -> Any:
            if depth and isinstance(value, list):
                return [checked(inner, depth - 1) for inner in value]
            if not depth and type(value) is kind:
                return value
            if not depth and kind is int and _DIGITS.fullmatch(str(value)):
                return int(value)
            raise self.error(f"{name} must look like {example}, but has {str(value)[:40]!r}.")

        return checked(self.fields.get(name), depth)

    def error(self, message: str) -> InputError:
        return InputError(f"{self.file}, {self.place}: {message}")


def records(file: File, text: str) -> Iterator[JsonObject]:
    """The file's objects. Each is parsed when it is asked for, so the first comes quickly."""
    opening, number = _LIST.match(text), 0
    decoder = json.JSONDecoder(parse_float=_number, parse_constant=lambda _: None)
    at, end = opening.end() if opening else 0, len(text.rstrip())
    if opening and text[end - 1] == "]":
        end -= 1
    elif opening:
        raise InputError(f"{file}: its list has no final ]. Is the file cut short?")
    while (gap := _BETWEEN.match(text, at)) and gap.end() < end:
        number += 1
        try:
            fields, at = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{file}, row {number}: not valid JSON ({error}). Mend it, or copy the file again."
            ) from error
        if not isinstance(fields, dict):
            raise InputError(f'{file}, row {number}: not an object. Write it as {{"name": …}}.')
        yield JsonObject(file, f"row {number}", fields)


def _number(text: str) -> int | str:
    """pandas writes a column of ids with blanks as 7.0 and NaN."""
    return int(text[:-2]) if text.endswith(".0") else text
