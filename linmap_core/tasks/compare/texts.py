"""The rows to compare on: a table, lines of text, a registered set or another study's items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from linmap_core.encoders import parse_model, stored_model
from linmap_core.errors import InputError
from linmap_core.files import DEMO_INPUTS
from linmap_core.inputs.batches import Data, open_texts
from linmap_core.inputs.join import Rows
from linmap_core.inputs.registry import DATA_SETS, data_folder
from linmap_core.inputs.tables import read_table
from linmap_core.study import Study, open_study

NAMES = ("demo", "sib200")
REQUIRED = ("text",)
OPTIONAL = ("id", "label", "split", "translation")
_DEMO_CREDIT = "Demo news: model-written and model-labelled articles on invented incidents"
# What a study's items call these columns.
ITEM_COLUMNS = {"text": "label", "label": "category", "translation": "context"}


@dataclass(frozen=True, eq=False)
class Texts:
    """The rows on which spaces are compared.

    rows: `text`, and any of `translation`, `label`, `group` and `split`.
    languages: what to call `text` and `translation`, when there are both.
    models: the models that the texts came with.
    origin: the rows of a table, as files of vectors are joined to them.
    has_text: False where there are only vectors, and `text` holds their ids or row numbers.
    """

    title: str
    rows: pd.DataFrame
    credits: tuple[str, ...] = ()
    languages: tuple[str, str] = ("text", "translation")
    models: tuple[str, ...] = ()
    origin: Rows | None = None
    has_text: bool = True


def read_texts(
    data: str | Path | pd.DataFrame | Study | Sequence[str],
    columns: Mapping[str, str] | None = None,
) -> Texts:
    if isinstance(data, pd.DataFrame):
        return _of_table("DataFrame", data, columns or {})
    if isinstance(data, Study):
        return _of_study(data)
    if not isinstance(data, str | Path):
        return Texts("Texts", pd.DataFrame({"text": [str(text) for text in data]}))
    if data in NAMES:
        return _demo() if data == "demo" else _sib200()
    path = Path(data).expanduser()
    if not path.exists():
        raise InputError(f"{data}: there is no such file. Give a path, or {' or '.join(NAMES)}.")
    if path.suffix == ".linmap":
        return _of_study(open_study(path).with_folders())
    return _of_table(path.name, path, columns or {})


def _of_table(title: str, source: Data, columns: Mapping[str, str]) -> Texts:
    text = columns.get("text") or "text"
    file = open_texts(source, [text, text.partition(".")[0]])
    # A second language changes what is compared, so its column has to be asked for.
    table = read_table(file, REQUIRED, OPTIONAL, columns={"translation": "", **columns})
    names = [name for name in table.frame if name != "id"]
    rows = pd.DataFrame({name: table.strings(name, blank=True) for name in names})
    if "split" in table:
        rows["split"] = table.splits()
    languages = (text, columns.get("translation", "translation"))
    return Texts(title, rows, languages=languages, origin=Rows.of(table, source, columns))


def _demo() -> Texts:
    table = read_table(DEMO_INPUTS / "sentences.csv", ["text", "label", "group"])
    return Texts("Demo sentences", table.frame.reset_index(drop=True).astype(str), (_DEMO_CREDIT,))


def _sib200() -> Texts:
    def language(code: str) -> pd.DataFrame:
        folder = data_folder("sib200") / code
        return pd.concat(
            read_table(folder / f"{split}.tsv", ["index_id", "category", "text"]).frame.assign(
                split=split
            )
            for split in ("train", "dev", "test")
        )

    bengali = language("ben_Beng")[["index_id", "text"]].rename(columns={"text": "translation"})
    rows = language("asm_Beng").merge(bengali, on="index_id", validate="one_to_one")
    rows = rows.drop(columns="index_id").rename(columns={"category": "label"})
    return Texts("SIB-200", rows, (DATA_SETS["sib200"].attribution,), ("asm", "ben"))


def _of_study(study: Study) -> Texts:
    if "items" not in study.tables:
        raise InputError(f"The study {study.title!r} has no items. Give a table of texts.")
    items = study.tables["items"]
    texts = items["label"].astype(str)
    rows = items[[name for name in ("group", "split") if name in items]].assign(text=texts)
    if "context" in items:
        rows["text"] = items["context"].where(items["context"].fillna("") != "", texts)
    if not {"train", "test"} <= set(rows["split"]):
        rows = rows.drop(columns="split")
    models = [e.space.model for e in study.embeddings.values() if e.space.layer is not None]
    given = study.settings.get("models") or ()
    known = given if len(given) == len(models) else dict.fromkeys(models)
    return Texts(
        study.title,
        rows.reset_index(drop=True),
        tuple(study.credits),
        models=tuple(map(stored_model, known)),
    )


def texts_in(study: Study, models: Sequence[str]) -> Texts:
    """The rows of a comparison, as its run had them. `models` begin with the study's own."""
    rows = study.tables["items"].rename(columns={v: k for k, v in ITEM_COLUMNS.items()})
    columns = study.settings.get("columns") or {}
    languages = [columns.get(name) or name for name in ("text", "translation")]
    if "translation" in rows and study.settings.get("models"):
        prefix = f"{parse_model(models[0]).name} "
        languages = [name.removeprefix(prefix) for name in study.embeddings]
    # Only a comparison can lack texts, so another task's study does not say.
    has_text = study.extras.get("has_text", True)
    return Texts(
        study.title, rows, tuple(study.credits), (languages[0], languages[1]), has_text=has_text
    )
