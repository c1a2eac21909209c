"""JSON Lines and arrays of JSON objects, as typed columns.

pyarrow's own JSON reader is not used. It turns long ids into floats and strings into dates, and
stops at a field whose type changes.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from linmap_core.errors import InputError
from linmap_core.inputs import limits
from linmap_core.inputs.grids import as_cell
from linmap_core.inputs.text import File, read_blocks, read_lines, read_text

# An object with more keys holds data in them, as a sparse vector does, and stays JSON text.
_MOST_FIELDS = 256


@dataclass
class _Seen:
    """What has stood at one place in the records: which types, and the largest whole number."""

    types: set[type] = field(default_factory=set)
    largest: int = 0
    fields: dict[str, "_Seen"] = field(default_factory=dict)
    items: "_Seen | None" = None

    def add(self, value: Any, depth: int = 0) -> None:
        if depth > limits.JSON_DEPTH:
            raise RecursionError
        if value is None:
            return
        self.types.add(type(value))
        if type(value) is int:
            self.largest = max(self.largest, abs(value))
        elif isinstance(value, dict):
            for key, inner in value.items():
                if key not in self.fields:
                    self.fields[key] = _Seen()
                self.fields[key].add(inner, depth + 1)
        elif isinstance(value, list):
            self.items = self.items or _Seen()
            are_floats = set(map(type, value)) == {float}
            for item in value[:1] if are_floats else value:
                self.items.add(item, depth + 1)

    def arrow_type(self) -> pa.DataType:
        """The type that holds every value exactly. Where there is none, values become text."""
        if self.types == {bool}:
            return pa.bool_()
        if self.types == {int} and self.largest < 2**63:
            return pa.int64()
        if self.types in ({float}, {int, float}) and self.largest <= 2**53:
            return pa.float64()
        if self.types == {list} and self.items:
            return pa.list_(self.items.arrow_type())
        if self.types == {dict} and 0 < len(self.fields) <= _MOST_FIELDS:
            return pa.struct({key: seen.arrow_type() for key, seen in self.fields.items()})
        return pa.string()


def read_records(file: File) -> Iterator[tuple[int, dict[str, Any], int]]:
    """Each object, with its row number and about how many characters it takes."""
    if next(read_blocks(file), b"").lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"["):
        text = read_text(file)
        values = _parsed(text, str(file))
        rows: Any = ((n, value, len(text) // len(values)) for n, value in enumerate(values, 1))
    else:
        lines = ((n, line) for n, line in enumerate(read_lines(file), 1) if line.strip())
        rows = ((n, _parsed(line, f"{file}, row {n}"), len(line)) for n, line in lines)
    for number, record, size in rows:
        if not isinstance(record, dict):
            raise InputError(f'{file}, row {number}: not an object such as {{"text": "…"}}.')
        yield number, record, size


def survey(file: File) -> tuple[pa.Schema, int]:
    """The columns and the number of rows. Any line may bring a new key, so all are read."""
    seen, rows = _Seen(), 0
    for number, record, _ in read_records(file):
        try:
            seen.add(record)
        except RecursionError:
            raise _too_deep(f"{file}, row {number}") from None
        limits.check_shape(file, columns=len(seen.fields))
        rows += 1
    if not seen.fields:
        raise InputError(f"{file}: the table is empty. Add some rows.")
    return pa.schema({key: inner.arrow_type() for key, inner in seen.fields.items()}), rows


def as_table(records: list[dict[str, Any]], schema: pa.Schema) -> pa.Table:
    columns = [
        pa.array([_conformed(record.get(f.name), f.type) for record in records], f.type)
        for f in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def _conformed(value: Any, kind: pa.DataType) -> Any:
    if value is None:
        return None
    if pa.types.is_string(kind):
        return as_cell(value)
    if pa.types.is_struct(kind):
        return {f.name: _conformed(value.get(f.name), f.type) for f in kind}
    if pa.types.is_list(kind) and not pa.types.is_primitive(kind.value_type):
        return [_conformed(item, kind.value_type) for item in value]
    return value


def _parsed(text: str, place: str) -> Any:
    try:
        value = json.loads(text)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(value, ensure_ascii=False).encode()
    except RecursionError:
        raise _too_deep(place) from None
    except UnicodeEncodeError as error:
        raise InputError(f"{place}: holds half of a \\u surrogate pair. Remove it.") from error
    except ValueError as error:
        raise InputError(
            f"{place}: not valid JSON by itself ({error}). Write one object a line, or an array of "
            "objects."
        ) from error
    return value


def _too_deep(place: str) -> InputError:
    return limits.LimitError(f"{place}: nests over {limits.JSON_DEPTH} deep. Flatten it.")
