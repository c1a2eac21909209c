"""What only a comparison's study holds, and its answers as a table."""

import pandas as pd

from linmap_core.diagnostics.mapped_items import MappedItems
from linmap_core.errors import InputError
from linmap_core.study import Study
from linmap_core.study.views import ByResult, Items


class Translations(ByResult):
    """Each test word's ten best candidates by CSLS, and whether the dictionary lists them."""

    key, columns = "translations", ("result", "word", "rank", "candidate", "correct")


def predictions(study: Study, name: str | None, threshold: float | None) -> pd.DataFrame:
    """A map's translations, or else where each test row lands, the worst first."""
    result = study.result(name) if name else study.leader("mapped")
    if threshold is not None or result is None or result.kind != "mapped":
        raise InputError(
            "A comparison's predictions are those of a map, and have no threshold. Name one of: "
            f"{', '.join(study.maps)}."
        )
    if translations := Translations.find(study):
        return translations[result.name].drop(columns="result").reset_index(drop=True)
    fitted, rows = study.map(result.name), study.rows("test")
    source, target = (study.embeddings[end][rows] for end in (result.source, result.target))
    labels = Items.of(study).labels.iloc[rows].tolist()
    ends = source.vectors, fitted.transform(source), fitted.prepare_target(target)
    return (
        MappedItems(labels, *ends).table().rename(columns={"item": "text"}).reset_index(drop=True)
    )
