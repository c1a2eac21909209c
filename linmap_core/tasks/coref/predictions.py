"""A result's clusters as a table, beside the user's own columns."""

import pandas as pd

from linmap_core.errors import InputError
from linmap_core.inputs.tables import column_key
from linmap_core.spaces import Array
from linmap_core.study import Study
from linmap_core.tasks.coref import MIXED
from linmap_core.tasks.coref.mentions import baseline_labels
from linmap_core.tasks.coref.views import (
    MIXED_LABEL,
    FoundMentions,
    OwnColumns,
    scored_mentions,
    threshold_of,
    tree_of,
)


def predictions(
    study: Study, name: str | None = None, threshold: float | None = None
) -> pd.DataFrame:
    """A row for each clustered mention, in the input's order. By default, the leader's clusters.

    A column of the user's that has one of our names gets `own_` before it.
    """
    leader = study.leader("learned", "native") or study.leader("baseline")
    if not (name := name or (leader.name if leader else None)):
        raise InputError("This study clustered nothing. Run it again with --models or --vectors.")
    result = study.result(name.removesuffix(MIXED_LABEL))
    if result.facts.scored_on:
        if threshold is not None:
            raise InputError(f"A study keeps {name} at one threshold only. Leave --threshold out.")
        found = FoundMentions.of(study)[result.name]
        return found.drop(columns="result").reset_index(drop=True)
    mentions = scored_mentions(study)
    table = mentions[["doc_id", "start", "end"]].assign(
        mention=mentions["label"],
        cluster=clusters_of(study, name, threshold),
        sentence=mentions["context"],
    )
    if "cluster" in mentions:
        # The names that linmap gave to singletons end in a space, which no input's do.
        table["gold_cluster"] = mentions["cluster"].mask(mentions["cluster"].str.endswith(" "), "")
    if own := OwnColumns.find(study):
        for column, cells in own.frame.iloc[mentions.index].items():
            heading = str(column)
            if column_key(heading) == "cluster" and cells.equals(table.get("gold_cluster")):
                continue
            while column_key(heading) in map(column_key, table.columns):
                heading = f"own_{heading}"
            table[heading] = cells
    return table.reset_index(drop=True)


def clusters_of(study: Study, name: str, threshold: float | None, mixed: bool = False) -> Array:
    """A cluster number for each of `scored_mentions`, by default at the result's own threshold.

    A name that ends in `MIXED_LABEL` means the mixed space too.
    """
    result = study.result(name.removesuffix(MIXED_LABEL))
    if (mixed := mixed or name.endswith(MIXED_LABEL)) and MIXED not in result.scores:
        raise InputError(
            f"{result.name} has no mixed space. Name a map's result, or leave that out."
        )
    if threshold is not None and not -1 <= threshold <= 1:
        raise InputError(f"A cosine threshold lies between -1 and 1, and {threshold} does not.")
    if result.facts.scored_on:
        raise InputError(f"{name} found its own mentions. Export them with --predictions.")
    if result.kind != "baseline":
        cut = threshold_of(result, mixed) if threshold is None else threshold
        return tree_of(study, result.name, mixed).cut(cut)
    labels = baseline_labels(scored_mentions(study)).get(result.name)
    if labels is None:
        raise InputError(f"A study keeps no clusters for the control {name}. Name another result.")
    if threshold is not None:
        raise InputError(f"The baseline {name} has no threshold. Leave it out, or name a space.")
    return labels
