"""What a coreference study adds to a paper: its method, and the thesis's tables."""

from collections.abc import Iterator

import pandas as pd

from linmap_core.evaluation.winners import ON_TEST
from linmap_core.plots.paper_plots import PaperParts
from linmap_core.plots.thresholds import scores_at, slider_of, sweep_names
from linmap_core.study import Selection, Study
from linmap_core.tasks.coref.excerpts import marked, wording_of
from linmap_core.tasks.coref.views import Mentions, predicted_clusters, scored_mentions
from linmap_core.tasks.coref.wrong_links import wrong_links

_MOST_CLUSTERS, _EXAMPLE_CLUSTERS, _EXAMPLE_LINKS = 2000, 10, 3
_THRESHOLDS = {
    "dev-tuned": "Each result's threshold maximises CoNLL F1 on the dev mentions.",
    "train-tuned": "Each result's threshold maximises CoNLL F1 on the training mentions.",
    ON_TEST: "Each result's threshold is whichever of 0.6, 0.75 and 0.95 gives the best MUC F1 on "
    "the scored mentions themselves.",
    "untuned": "Each threshold gives about as many clusters as there are lemmas.",
}


def paper(selection: Selection, text: bool) -> PaperParts:
    study, tables = selection.study, {}
    has_gold = Mentions.of(study).has_gold
    if has_gold and sweep_names(study):
        caption = "B³ and MUC at three fixed thresholds. The baselines keep their reported scores."
        tables["muc-b3"] = caption, thesis_table(study)
    if text and selection.sweep is not None:
        clusters = cluster_table(study, predicted_clusters(selection)).head(_EXAMPLE_CLUSTERS)
        tables["clusters"] = f"The largest clusters of {selection.title}.", clusters
        if has_gold:
            caption = f"The worst false and missed links of {selection.title}."
            tables["links"] = caption, _worst_links(selection)
    return PaperParts(list(_methods(study)), "stories", _THRESHOLDS, tables)


def thesis_table(study: Study) -> pd.DataFrame:
    """The thesis's Tables 4.2 and 4.3: a row a result, and B³ and MUC at each of its thresholds."""
    columns = {}
    for threshold in slider_of(study).marks["thesis"]:
        scores = scores_at(study, threshold).set_index("Result")
        for scorer in ("B³", "MUC"):
            for part in ("P", "R", "F1"):
                columns[f"{threshold:g}", scorer, part] = scores[f"{scorer} {part}"]
    table = pd.DataFrame(columns)
    return table.set_axis(table.columns.to_flat_index(), axis=1).reset_index()


def cluster_table(study: Study, labels: pd.Series) -> pd.DataFrame:
    """The predicted clusters of two or more mentions, the largest first, with their words."""
    items, sizes = scored_mentions(study), labels.value_counts()
    sizes = sizes[sizes > 1].head(_MOST_CLUSTERS)
    groups, words = items.groupby(labels), items["label"].to_numpy()
    table = pd.DataFrame({"Cluster": sizes.index, "Mentions": sizes.to_numpy()})
    for heading, column in (("Documents", "doc_id"), ("Gold clusters", "cluster")):
        if column in items:
            table[heading] = groups[column].nunique()[sizes.index].to_numpy()
    table["Words"] = [wording_of(words[groups.indices[number]], 6) for number in sizes.index]
    return table


def _worst_links(selection: Selection) -> pd.DataFrame:
    links = wrong_links(selection).groupby("error").head(_EXAMPLE_LINKS)
    items = Mentions.of(selection.study).frame
    ends = {end.capitalize(): marked(items.iloc[links[end]]) for end in ("first", "second")}
    return pd.DataFrame({"Error": links["error"], "Score": links["score"]} | ends)


def _methods(study: Study) -> Iterator[str]:
    settings = study.settings
    if settings.get("using"):
        yield "The models, maps and thresholds are an earlier study's, and nothing was tuned here."
    elif study.maps and study.rules.holds_out:
        yield "The maps were fitted on the training documents, and the scores are held out."
    elif study.maps:
        yield "The maps were fitted on the scored mentions."
    if study.embeddings:
        yield (
            "Two mentions are linked if their cosine lies above a threshold, and the connected "
            "components are the clusters."
        )
    if variants := [r.variant for r in study.results if r.variant and r.kind != "baseline"]:
        yield f"Some results vary this, as their names say: {'; '.join(dict.fromkeys(variants))}."
    if learned := [result.name for result in study.results if result.kind == "learned"]:
        yield f"These systems were trained on gold clusters: {'; '.join(learned)}."
    if any(result.mode == "mixed" for result in study.results):
        yield (
            "A mixed result maps half of each story's documents, leaves the rest in the target "
            "space, and clusters them together."
        )
    if Mentions.of(study).has_gold:
        yield (
            "We report MUC (@muc), B³ (@bcubed), CEAF-e (@ceaf), their mean (CoNLL F1) and LEA "
            f"(@lea), {'with' if settings.get('singletons', True) else 'without'} singletons."
        )
