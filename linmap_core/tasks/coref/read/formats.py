"""Which tokenised format a file has, and which splits and types a folder's files hold."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from linmap_core.context import track, warn
from linmap_core.errors import InputError
from linmap_core.inputs import parquet
from linmap_core.inputs.archives import members
from linmap_core.inputs.grids import WORKBOOKS
from linmap_core.inputs.text import File, ending, read_text
from linmap_core.tasks.coref.read import conll, corefud, jsonlines, mention_json
from linmap_core.tasks.coref.read.parts import Part, Role
from linmap_core.tasks.coref.read.records import records
from linmap_core.tasks.coref.read.tokens import TokenFile

Reader = Callable[[File, str, Role], list[Part]]
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_HEAD = 20_000
_ENDINGS = (("conll",), ("conllu",), (".jsonlines", ".jsonl", ".json"))
_ONLY_TABLES = (".csv", ".xls", *WORKBOOKS, *parquet.ENDINGS)
_SPLITS = {"train": "train(ing)?", "dev": "dev(elopment)?|val(id(ation)?)?", "test": "test(ing)?"}
_TYPES = {"event": "events?", "entity": "entit(y|ies)"}


def reader_of(file: File, text: str) -> Reader | None:
    """The reader for this content, or None if it is not a tokenised corpus."""
    name, head = file.name.lower(), text[:_HEAD].replace("\r", "\n")
    if _JSON_START.match(text):
        first = next(records(file, text))
        if first.first("start") and first.first("end") and first.first("text"):
            return None
        if first.first(*mention_json.NUMBERS):
            return mention_json.read_mention_json
        if first.first(*jsonlines.WORDS) and first.first(*jsonlines.GOLD, *jsonlines.PREDICTED):
            return jsonlines.read_jsonlines
        return None
    if conll.BEGIN.search(head):
        return conll.read_conll
    if name.endswith("conllu") or corefud.SIGN.search(head):
        return corefud.read_corefud
    return conll.read_conll if name.endswith("conll") else None


def reader_for(file: File) -> Reader | None:
    """The reader for a tokenised file, or None for a table or plain text."""
    return None if ending(file) in _ONLY_TABLES else reader_of(file, read_text(file))


def files_by_format(path: Path) -> list[list[File]]:
    """The files of a folder or zip that end as CoNLL does, as CoNLL-U does, and as JSON does."""
    every = members(path)
    return [[file for file in every if file.name.lower().endswith(end)] for end in _ENDINGS]


def read_folder(path: Path) -> list[TokenFile]:
    """The tokenised files of a folder or zip, whose names give the splits and the types."""
    kinds = files_by_format(path)
    files = next(filter(None, kinds), [])
    # OntoNotes has each file as gold and as auto, and GVC has two more beside gold.conll.
    files = [file for file in files if re.search(r"gold[._]conll", file.name)] or files
    _left_out(path, [f for kind in kinds for f in kind], files, "are not the gold files in use")
    found = {}
    for file in track("Reading", files):
        text = read_text(file)
        if reader := reader_of(file, text):
            found[file] = reader, text
    if not found:
        raise InputError(
            f"{path}: holds no ECB+ articles, and no CoNLL, CoNLL-U or JSON file of clusters. For "
            "a mention table, name the file itself. Plain articles need --using STUDY, with a "
            "study that was made with --find-mentions."
        )
    if len(found) < len(files):
        lists = [file for file in found if found[file][0] is mention_json.read_mention_json]
        tokens = [other for file in lists for other in mention_json.token_files(file)]
        _left_out(path, files, [*found, *tokens], "hold no clusters")
    splits = _named(path, list(found), _SPLITS, "name no split, while others do")
    types = _named(path, list(splits), _TYPES, "name no type of mention, while others do")
    sources = [
        TokenFile(reader(file, text, "corpus"), splits[file], types[file])
        for file, (reader, text) in found.items()
        if file in types
    ]
    return _with_test(path, sources)


def _named(path: Path, files: list[File], names: Mapping[str, str], why: str) -> dict[File, str]:
    """Which of `names` stands first in each file's path. If all have the same, each gets ""."""
    words = "|".join(f"(?P<{name}>{pattern})" for name, pattern in names.items())
    pattern = re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")
    paths = {file: Path(str(file)).relative_to(path).as_posix().lower() for file in files}
    # A folder that holds them all, as in a zip, says nothing of any one.
    while paths and len({p.partition("/")[0] for p in paths.values()}) == 1 and any(paths.values()):
        paths = {file: rest.partition("/")[2] for file, rest in paths.items()}
    found = {f: match.lastgroup or "" for f, p in paths.items() if (match := pattern.search(p))}
    if len(set(found.values())) < 2:
        return dict.fromkeys(files, "")
    _left_out(path, files, list(found), why)
    return found


def _left_out(path: Path, files: list[File], kept: list[File], why: str) -> None:
    names = set(map(str, kept))
    if others := [file for file in files if str(file) not in names]:
        warn(
            f"{path.name}: {len(others):,} file(s) {why}. They are left out.",
            (file.name for file in others),
        )


def _with_test(path: Path, sources: list[TokenFile]) -> list[TokenFile]:
    """CorefUD and PreCo keep their test annotations back."""
    marked = {source.split for source in sources if any(part.mentions for part in source.parts)}
    if "test" in marked or "dev" not in marked:
        return sources
    warn(f"{path.name}: no test file marks a mention, so the dev files serve as the test split.")
    return [replace(s, split="test") if s.split == "dev" else s for s in sources]
