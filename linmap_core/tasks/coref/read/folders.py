"""A folder or zip of tokenised files, whose names give the splits and the types of mention."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from linmap_core.context import track, warn
from linmap_core.errors import InputError
from linmap_core.inputs.archives import members
from linmap_core.inputs.text import File, read_text
from linmap_core.tasks.coref.read.formats import reader_of
from linmap_core.tasks.coref.read.mention_json import read_mention_json, token_files
from linmap_core.tasks.coref.read.tokens import Source

_ENDINGS = (("conll",), ("conllu",), (".jsonlines", ".jsonl", ".json"))
_SPLITS = {"train": "train(ing)?", "dev": "dev(elopment)?|val(id(ation)?)?", "test": "test(ing)?"}
_TYPES = {"event": "events?", "entity": "entit(y|ies)"}


def read_folder(path: Path) -> list[Source]:
    every = members(path)
    kinds = [[file for file in every if file.name.lower().endswith(end)] for end in _ENDINGS]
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
        lists = [file for file in found if found[file][0] is read_mention_json]
        tokens = [other for file in lists for other in token_files(file)]
        _left_out(path, files, [*found, *tokens], "hold no clusters")
    splits = _named(path, list(found), _SPLITS, "name no split, while others do")
    types = _named(path, list(splits), _TYPES, "name no type of mention, while others do")
    sources = [
        Source(reader(file, text, "corpus"), splits[file], types[file])
        for file, (reader, text) in found.items()
        if file in types
    ]
    return _with_test(path, sources)


def _named(path: Path, files: list[File], names: Mapping[str, str], why: str) -> dict[File, str]:
    """What each file's path names first. Where the files do not differ in that, all get ""."""
    words = "|".join(f"(?P<{name}>{pattern})" for name, pattern in names.items())
    pattern = re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")
    paths = {file: Path(str(file)).relative_to(path).as_posix().lower() for file in files}
    # A folder that holds them all, as in a zip, says nothing of any one.
    while paths and len({p.partition("/")[0] for p in paths.values()}) == 1 and any(paths.values()):
        paths = {file: own.partition("/")[2] for file, own in paths.items()}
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


def _with_test(path: Path, sources: list[Source]) -> list[Source]:
    """CorefUD and PreCo keep their test annotations back."""
    marked = {source.split for source in sources if any(part.mentions for part in source.parts)}
    if "test" in marked or "dev" not in marked:
        return sources
    warn(f"{path.name}: no test file marks a mention, so the dev files serve as the test split.")
    return [replace(s, split="test") if s.split == "dev" else s for s in sources]
