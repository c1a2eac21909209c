"""The lines that a model is trained on, and those that are held out."""

import random
from pathlib import Path

from linmap_core.errors import InputError
from linmap_core.inputs.batches import TABLE_ENDINGS, open_texts
from linmap_core.inputs.registry import data_folder
from linmap_core.inputs.tables import read_table
from linmap_core.inputs.text import ending, read_text

_REGISTERED = {"sib200:asm": "asm_Beng", "sib200:ben": "ben_Beng", "sib200": "asm_Beng"}
# In a folder, a .json file is more often a note on the corpus than a part of it.
_ENDINGS = {".txt", *TABLE_ENDINGS} - {".json"}
_FEWEST_LINES, _MOST_HELD_OUT = 20, 2000


def read_lines(corpus: str | Path) -> list[str]:
    """A `.txt` file, a table with a `text` column, a folder of either, or `sib200[:LANGUAGE]`."""
    if language := _REGISTERED.get(str(corpus)):
        path = data_folder("sib200") / language
    else:
        path = Path(corpus).expanduser()
    files = [path]
    if path.is_dir():
        found = (file for file in path.rglob("[!.]*") if file.suffix.lower() in _ENDINGS)
        # Beside each language's tables, SIB-200 keeps a list of its labels.
        files = sorted(file for file in found if not language or file.suffix == ".tsv")
    lines = (" ".join(line.split()) for file in files for line in _text(file).splitlines())
    # A repeated line could stand on both sides of the split.
    distinct = list(dict.fromkeys(filter(None, lines)))
    if len(distinct) < _FEWEST_LINES:
        raise InputError(
            f"{corpus}: has {len(distinct)} distinct lines of text. Give {_FEWEST_LINES} or more, "
            "with a sentence or a paragraph on each."
        )
    return distinct


def split_lines(lines: list[str], seed: int) -> tuple[list[str], list[str]]:
    """Those to train on, and a tenth to hold out."""
    count = min(len(lines) // 10, _MOST_HELD_OUT)
    held = set(random.Random(seed).sample(range(len(lines)), count))
    train = [line for at, line in enumerate(lines) if at not in held]
    return train, [lines[at] for at in sorted(held)]


def _text(file: Path) -> str:
    # Corpora are often named by their language, as in train.as, and such a file is plain lines.
    if ending(file) not in (".txt", *TABLE_ENDINGS):
        return read_text(file)
    return "\n".join(read_table(open_texts(file), ["text"]).strings("text", blank=True))
