"""How large and how deep an input may be. docs/formats.md states the same figures."""

from linmap_core.errors import InputError

GIB = 2**30

FILE_BYTES = GIB  # a file that is read whole: a text, a workbook or a JSON array
UNPACKED_BYTES = 2 * GIB  # a zip, a workbook, or the columns that are loaded of a table
VECTOR_BYTES = 16 * GIB  # vectors that must be loaded; .npy is memory-mapped and has no limit
# Real data packs about 10 to 1, and a zip bomb about 1,000 to 1.
PACKING_RATIO = 200
SMALL_BYTES = 64 * 2**20  # below this unpacked size, any ratio is harmless
FILES = 200_000
FOLDER_DEPTH = 32
JSON_DEPTH = 32
ROWS = 5_000_000
COLUMNS = 20_000
CELL_CHARACTERS = 10_000_000
LINE_CHARACTERS = 32_000_000  # in a file that is streamed


class LimitError(InputError):
    """An input is past one of these limits."""


def check_shape(name: object, rows: int = 0, columns: int = 0) -> None:
    if rows > ROWS or columns > COLUMNS:
        limit = f"{ROWS:,} rows" if rows > ROWS else f"{COLUMNS:,} columns"
        raise LimitError(f"{name}: over the limit of {limit}. Use a part of it.")


def check_unpacked(name: object, size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(
            f"{name}: over the limit of {size_in_words(limit)} unpacked. Use a part of it."
        )


def check_files(folder: object, count: int) -> None:
    if count > FILES:
        raise LimitError(
            f"{folder}: holds over {FILES:,} files, which is the limit. Name a smaller folder."
        )


def check_depth(folder: object, depth: int) -> None:
    if depth > FOLDER_DEPTH:
        raise LimitError(f"{folder}: folders nest over {FOLDER_DEPTH} deep. Flatten them.")


def size_in_words(size: int) -> str:
    return f"{size / GIB:,.1f} GiB" if size >= GIB else f"{size / 2**20:,.0f} MiB"
