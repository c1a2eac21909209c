"""The coreference task, from a corpus to a study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from linmap_core.coref import wording
from linmap_core.coref.corpus import Corpus, Mention
from linmap_core.coref.evaluation import THESIS_THRESHOLDS, Evaluation
from linmap_core.coref.items import mention_table
from linmap_core.coref.pairs import PAIRS_A_TYPE
from linmap_core.coref.readers import read_corpus
from linmap_core.coref.single_linkage import single_linkage
from linmap_core.coref.tree import Tree
from linmap_core.encoders import Passage, encode, resolve_device
from linmap_core.errors import InputError, warn
from linmap_core.inputs.splits import split_by_group
from linmap_core.inputs.vectors import given_vectors
from linmap_core.maps import LinearMap, fit_all_pairs
from linmap_core.progress import track
from linmap_core.runs import choose, study_run
from linmap_core.spaces import Array, Embeddings, by_name, mapped_name
from linmap_core.study import MapRecord, Study

DEFAULT_MODELS = ("minilm-l6", "bert-base")
MENTION_TYPES = {"event": "events", "entity": "entities"}
# Below this, the search takes less time than starting a GPU does.
_MENTIONS_WORTH_A_GPU = 5000


@study_run("coref")
def run(
    data: str,
    *,
    models: Sequence[str] | None = None,
    vectors: Mapping[str, str] | None = None,
    mentions: str | None = None,
    maps: Sequence[str] = ("ridge",),
    protocol: str = "held-out",
    singletons: bool = True,
    threshold: float | None = None,
    language: str = "en",
    columns: Mapping[str, str] | None = None,
    seed: int = 0,
    device: str = "auto",
    compact: bool = False,
) -> Study:
    """Cluster the mentions of one type in every native and mapped space, and score them."""
    if threshold is not None and not -1 <= threshold <= 1:
        raise InputError(f"A cosine threshold lies between -1 and 1, and {threshold} does not.")
    corpus = read_corpus(str(data), columns=columns, seed=seed)
    noun, chosen = _select(corpus, mentions, protocol, str(data))
    items = _assign_roles(mention_table(corpus, chosen, language), protocol, seed, str(data))
    models = (() if vectors else DEFAULT_MODELS) if models is None else models
    given = given_vectors(vectors or {}, corpus.rows)
    spaces = [_rows_of(embeddings, [m.row for m in chosen]) for embeddings in given]
    passages = [Passage(corpus.documents[m.doc_id].text, m.spans) for m in chosen]
    spaces += [encode(m, passages, markers=protocol == "paper", device=device) for m in models]
    natives = by_name([space.halved() if compact else space for space in spaces])
    for space in (e.space for e in spaces if e.space.pooling in ("first", "mean")):
        warn(f"With {space.pooling} pooling, {space.name} gives a document's mentions one vector.")

    evaluation = Evaluation(items, protocol, seed, singletons, threshold)
    _add_baselines(evaluation)
    fitted = _fit_maps(natives, items, maps, protocol)
    search = resolve_device(device) if len(evaluation.rows) >= _MENTIONS_WORTH_A_GPU else "cpu"
    cells = [(name, name, "") for name in natives] + list(fitted)
    for cell in track("Clustering", cells):
        _add_space(evaluation, natives, cell, fitted.get(cell), search)

    scored = items[items["scored"]]
    counts = {"documents": scored["doc_id"].nunique(), "mentions": len(scored)}
    texts = {doc: corpus.documents[doc].text for doc in scored["doc_id"].unique()}
    study = Study(
        task="coref",
        title=f"{corpus.title}, {noun}",
        headline="conll_f1",
        settings={"models": list(models)},
        counts=counts | ({"clusters": scored["cluster"].nunique()} if "cluster" in items else {}),
        results=evaluation.results,
        labels=wording.LABELS,
        embeddings=natives,
        maps={
            mapped_name(*cell): MapRecord.of(*cell[:2], m, compact and protocol != "paper")
            for cell, m in fitted.items()
        },
        tables=evaluation.tables() | {"documents": _documents(texts)},
        extras={
            "main_scores": wording.MAIN_SCORES,
            "slider": wording.slider("cluster" in items, THESIS_THRESHOLDS),
            "similarities_note": f"A stratified sample of up to {PAIRS_A_TYPE:,} pairs of scored "
            "mentions for each type. A pair takes the first type that fits it.",
        },
        credits=[corpus.credit] if corpus.credit else [],
    )
    study.finding = wording.finding(study)
    return study


def _select(
    corpus: Corpus, wanted: str | None, protocol: str, data: str
) -> tuple[str, list[Mention]]:
    """The mentions of one type: events, unless the data has none or another is asked for."""
    present = {mention.type for mention in corpus.mentions}
    if wanted is not None:
        choose("type of mention", wanted, tuple(MENTION_TYPES))
    elif present != {""}:
        wanted = "event" if "event" in present else "entity"
    chosen = [m for m in corpus.mentions if m.type == wanted or present == {""}]
    if not chosen:
        raise InputError(f"{data}: has no {wanted} mentions. Check --mentions and the type column.")
    if untyped := sum(m.type == "" for m in corpus.mentions) * (present != {""}):
        warn(f"{untyped:,} mentions have no type, and were left out.")
    if protocol == "paper" and corpus.given_splits:
        chosen = [m for m in chosen if m.split == "test"] or chosen
    return MENTION_TYPES.get(wanted or "", "mentions"), chosen


def _assign_roles(items: pd.DataFrame, protocol: str, seed: int, data: str) -> pd.DataFrame:
    if protocol == "paper":
        # The thesis fits and scores on the same mentions. This split serves only the Maps page.
        split = split_by_group(items["doc_id"], seed, {"train": 0.75, "test": 0.25})
        return items.assign(scored=True, split=split)
    if "cluster" not in items:
        return items.assign(scored=True)
    if not (items["split"] == "test").any():
        raise InputError(
            f"{data}: none of these mentions is in the test split. Mark some rows as test, or "
            "remove the split column."
        )
    return items.assign(scored=items["split"] == "test")


def _rows_of(embeddings: Embeddings, rows: list[int]) -> Embeddings:
    whole = rows == list(range(len(embeddings)))
    chosen = embeddings.vectors if whole else embeddings.vectors[rows]
    return replace(embeddings, vectors=np.asarray(chosen, np.float32))


def _add_baselines(evaluation: Evaluation) -> None:
    if evaluation.gold is not None:
        lemmas = pd.factorize(evaluation.items["lemma"].iloc[evaluation.rows])[0]
        evaluation.add_baseline("all-in-one", np.zeros_like(lemmas))
        evaluation.add_baseline("singletons", np.arange(len(lemmas)))
        evaluation.add_baseline("same-lemma", lemmas)


def _fit_maps(
    natives: dict[str, Embeddings], items: pd.DataFrame, methods: Sequence[str], protocol: str
) -> dict[tuple[str, str, str], LinearMap]:
    rows = np.flatnonzero(items["scored"] if protocol == "paper" else items["split"] == "train")
    if len(natives) > 1 and len(rows) < 2:
        warn("There are no training mentions, so no map was fitted.")
        return {}
    return fit_all_pairs(natives, rows, methods, protocol, items["group"].to_numpy()[rows])


def _add_space(
    evaluation: Evaluation,
    natives: dict[str, Embeddings],
    cell: tuple[str, str, str],
    linear_map: LinearMap | None,
    device: str,
) -> None:
    source, target, method = cell
    whole = len(evaluation.rows) == len(evaluation.items)
    scored = natives[source].vectors if whole else natives[source].vectors[evaluation.rows]
    details = {}
    if linear_map is not None:
        details = {"r2": linear_map.score(scored, natives[target].vectors[evaluation.rows])}
        details |= linear_map.tuned_
        scored = linear_map.transform(scored)

    def tree_of(rows: Array) -> Tree:
        if rows is evaluation.rows:
            return single_linkage(scored, device)
        other = natives[source].vectors[rows]
        return single_linkage(other if linear_map is None else linear_map.transform(other), device)

    add = partial(evaluation.add, source=source, target=target, method=method)
    if linear_map is None:
        add(source, "native", scored, tree_of)
    else:
        add(mapped_name(*cell), "mapped", scored, tree_of, details)


def _documents(texts: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame({"doc_id": list(texts), "text": list(texts.values())})
