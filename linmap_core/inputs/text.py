"""A file's bytes and text, whether it lies on disk or in a zip, whole or a line at a time."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import chardet

from linmap_core.context import current, report, warn
from linmap_core.errors import InputError
from linmap_core.files import DEMO_INPUTS, protect
from linmap_core.inputs import limits

File = Path | zipfile.Path
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
BLOCK_BYTES = 2**20
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251")
# The demos and the registered data sets, which `--encoding` is not meant for.
BUILT_IN_FOLDERS = {DEMO_INPUTS}


def as_file(path: str | File) -> File:
    return path if isinstance(path, zipfile.Path) else Path(path).expanduser()


def check_file(file: File, limit: int | None = None) -> int:
    """The size of a file that exists, is not empty and is within `limit` bytes.

    The file joins the run's inputs, which nothing may write over.
    """
    try:
        if not file.is_file():
            what = "is not a file" if file.exists() else "there is no such file"
            raise InputError(f"{file}: {what}. Check the path.")
        size = file.stat().st_size if isinstance(file, Path) else _packed_size(file)
    except OSError as error:
        raise InputError(f"{file}: cannot be read ({error.strerror}). Check the path.") from error
    on_disk = file if isinstance(file, Path) else file.root.filename
    if on_disk:
        protect(Path(on_disk))
    if not size:
        raise InputError(f"{file}: the file is empty. Save or copy it again.")
    if limit is not None and size > limit:
        raise InputError(
            f"{file}: {limits.size_in_words(size)} is over the limit of "
            f"{limits.size_in_words(limit)}. Use a part of it."
        )
    return size


def ending(file: File) -> str:
    """The ending that says a file's format, in lower case: ".csv" for "Data.CSV.gz"."""
    return Path(file.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: str | File) -> bytes:
    """All that a plain or gzipped file holds."""
    file, data = as_file(path), bytearray()
    check_file(file, limits.FILE_BYTES)
    for block in read_blocks(file):
        data += block
        limits.check_unpacked(file, len(data), limits.FILE_BYTES)
    return bytes(data)


def read_text(path: str | File) -> str:
    """The text with no BOM. Line ends stay as they are, so that character offsets hold."""
    return decode(read_bytes(path), str(path))


def decode(data: bytes, name: str) -> str:
    """The bytes as text. `name` is what messages call them."""
    return "".join(_decoded([data], name))


def read_lines(
    path: str | File, *, wrap: bool = False, keep_ends: bool = False, errors: str = "strict"
) -> Iterator[str]:
    """Every line of a plain or gzipped file of any size. Reports progress.

    wrap: give a very long line in pieces, cut at spaces, where a whole corpus may stand on one.
    keep_ends: leave each line its end as it was written, which the csv module needs.
    errors: as for `bytes.decode`.
    """
    file = as_file(path)
    if file.suffix.lower() == ".gz":
        # This finds a bomb before the caller has spent any work on its content.
        deque(islice(read_blocks(file), limits.SMALL_BYTES // BLOCK_BYTES + 1), maxlen=0)
    # It holds back a block's last "\r", which the next block may continue with "\n".
    newlines = io.IncrementalNewlineDecoder(None, translate=False)
    ends_to_strip = "" if keep_ends else "\r\n"
    done, rest = 0, ""
    for part in _decoded(read_blocks(file), str(file), errors):
        lines = io.StringIO(rest + newlines.decode(part), newline="").readlines()
        rest = lines.pop() if lines and not lines[-1].endswith(("\n", "\r")) else ""
        done += len(lines)
        yield from (line.rstrip(ends_to_strip) for line in lines)
        if wrap and len(rest) > BLOCK_BYTES and (cut := max(map(rest.rfind, " \t"))) > 0:
            yield rest[:cut]
            rest = rest[cut + 1 :]
        if len(rest) > limits.LINE_CHARACTERS:
            raise limits.LimitError(
                f"{file}, line {done + 1}: over the limit of {limits.LINE_CHARACTERS:,} "
                "characters. Break it into shorter lines."
            )
    if last := rest + newlines.decode("", final=True):
        yield last.rstrip(ends_to_strip)


def read_blocks(file: File) -> Iterator[bytes]:
    """The bytes of a plain or gzipped file, in blocks of `BLOCK_BYTES`. Reports progress."""
    size = check_file(file)
    try:
        with file.open("rb") as raw:
            is_packed = raw.read(2) == b"\x1f\x8b"
            raw.seek(0)
            stream, unpacked = gzip.GzipFile(fileobj=raw) if is_packed else raw, 0
            while block := stream.read(BLOCK_BYTES):
                unpacked += len(block)
                if unpacked > max(limits.SMALL_BYTES, limits.PACKING_RATIO * raw.tell()):
                    raise limits.LimitError(
                        f"{file}: unpacks past the limit of {limits.PACKING_RATIO} times its "
                        "packed size. If you trust it, unpack it first."
                    )
                yield block
                if size > BLOCK_BYTES:
                    report(f"Reading {file.name}", raw.tell(), size)
    except (OSError, *ZIP_ERRORS) as error:
        raise InputError(f"{file}: damaged or cut short ({error}). Copy it again.") from error


def _decoded(blocks: Iterable[bytes], name: str, errors: str = "strict") -> Iterator[str]:
    """The text of each block. The first block that is not plain ASCII decides the encoding."""
    blocks, lines = iter(blocks), 0
    for first in blocks:
        if current().encoding or not first.isascii() or b"\0" in first:
            break
        lines += first.count(b"\n")
        yield first.decode()
    else:
        return
    encoding = _encoding(first, name, lines)
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    try:
        for block in chain([first], blocks, [b""]):
            text = decoder.decode(block, final=not block)
            yield text.removeprefix("\ufeff") if block is first else text
            lines += text.count("\n")
    except UnicodeError as error:
        raise _not_valid(name, lines, encoding, error) from error


def _encoding(data: bytes, name: str, lines_before: int) -> str:
    if (given := current().encoding) and BUILT_IN_FOLDERS.isdisjoint(Path(name).parents):
        try:
            "a".encode(given)
        except (LookupError, ValueError):
            raise InputError(
                f"There is no text encoding {given!r}. Name one such as utf-8, utf-16 or cp1252."
            ) from None
        return given
    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError(f"{name}: this is not a text file. Save it as UTF-8, or give --encoding.")
    if found.startswith("Windows") and (
        stray := re.search("[\udc80-\udcff]", data.decode(errors="surrogateescape"))
    ):
        line = lines_before + stray.string.count("\n", 0, stray.start()) + 1
        warn(
            f"{name} was read as {found}: line {line} holds a byte that is not UTF-8. If letters "
            "look wrong, mend that line, or give --encoding."
        )
    # Of a stream, only a part is seen. UTF-8 reads ASCII, and whatever may follow it.
    return "utf-8" if data.isascii() and not found.lower().startswith("utf") else found


def _not_valid(name: str, lines_before: int, encoding: str, error: UnicodeError) -> InputError:
    sound = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
    line = lines_before + sound.decode(encoding, "replace").count("\n") + 1
    return InputError(
        f"{name}, line {line}: not valid {encoding} text. Mend that line, or name the file's "
        "encoding with --encoding."
    )


def _packed_size(file: zipfile.Path) -> int:
    return file.root.getinfo(file.at).file_size
