"""Cross-document coreference: cluster mentions by the cosine of their vectors."""

from typing import TYPE_CHECKING

from linmap_core.evaluation.metrics import Metric
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.task import Task, imported_on_call

if TYPE_CHECKING:
    from linmap_core.study import Study

# Each scorer's name, and what it counts.
SCORERS = {
    "muc": ("MUC", "counts the links that hold each cluster together, so it favours large ones"),
    "b3": ("B³", "asks of each mention how far its predicted and its gold cluster overlap"),
    "ceafe": ("CEAF-e", "pairs predicted and gold clusters one to one, and weighs each alike"),
    "ceafm": ("CEAF-m", "pairs predicted and gold clusters one to one, and counts their mentions"),
    "lea": ("LEA", "counts the pairs within each cluster, and weighs a cluster by its size"),
    "blanc": ("BLANC", "averages over the pairs that corefer and the pairs that do not"),
}
PARTS = {
    "p": ("P", "Precision falls when clusters are wrongly joined."),
    "r": ("R", "Recall falls when gold clusters are split."),
    "f1": ("F1", "F1 balances precision and recall."),
}
CONLL, MIXED, MENTION_F1 = "conll_f1", "mixed_conll_f1", "mention_f1"
NO_MAP = "no map"
METRICS = (
    *(
        Metric(
            f"{key}_{part}",
            f"{name} {short}",
            f"{name} {counts}. {about}",
            main=part == "f1" and key not in ("ceafm", "blanc"),
            unit="points",
        )
        for key, (name, counts) in SCORERS.items()
        for part, (short, about) in PARTS.items()
    ),
    Metric(
        CONLL,
        "CoNLL F1",
        "How well the clusters match the gold ones, out of 100: the mean of MUC, B³ and CEAF-e.",
        main=True,
        unit="points",
    ),
    Metric(
        MIXED, "Mixed CoNLL F1", "That of the map's mixed result.", unit="points", repeated=True
    ),
    Metric("mention_p", "Mention P", "The share of the found spans that are gold.", unit="points"),
    Metric("mention_r", "Mention R", "The share of gold mentions that were found.", unit="points"),
    Metric(
        MENTION_F1,
        "Mention F1",
        "How well the found mentions match the gold ones, out of 100. Only exact spans count.",
        unit="points",
    ),
    Metric(
        "clusters",
        "Clusters",
        "How many clusters the mentions form, singletons included.",
        unit="count",
    ),
)
# Every wrong link is of exactly one of these kinds.
LINK_KINDS = tuple(
    f"{lemma} lemma, {place}"
    for lemma in ("Same", "Other")
    for place in ("other document", "same document", "other topic")
)


def _can_apply(study: "Study") -> bool:
    return study.rules.holds_out


TASK = Task(
    name="coref",
    title="Coreference",
    summary="Cluster coreferent mentions in every native and mapped space.",
    options=CorefOptions,
    run=imported_on_call(__name__, "run:run"),
    metrics=METRICS,
    baselines={
        "all-in-one": "Puts every mention in one cluster.",
        "singletons": "Leaves every mention alone.",
        "same-lemma": "Joins the mentions that have the same lemma.",
        "seen-lemmas": "Finds its own mentions, by tagging the lemmas that were mentions in "
        "training, and joins those that have the same lemma, within any document groups.",
        NO_MAP: "Mixes the two models' vectors as they are, which works only if their spaces "
        "already line up.",
        "shuffled": "The same map, fitted on mentions paired at random, and scored mixed. "
        "It is the median of five draws.",
    },
    extension_options=("vectors", "linkage", "group_documents", "singletons", "threshold"),
    data_sets={"demo": "Demo news", "ecbplus": "ECB+"},
    first_run="It downloads ECB+ and two models once, about 550 MB, and then takes about 3 "
    "minutes on a laptop CPU.",
    columns=(("doc_id", "text", "start", "end"), ("cluster", "type", "split", "topic")),
    pages=("model_pairs", "thresholds", "changes", "errors", "reader", "projections", "maps"),
    columns_to_apply=("text",),
    colours={
        "coreferent": "blue",
        "link": "blue",
        "same lemma": "vermilion",
        "same lemma, other document": "vermilion",
        "same lemma, same document": "vermilion",
        "same lemma, other topic": "vermilion",
        "same document": "green",
        "other lemma, same document": "green",
        "other lemma, other topic": "pink",
        "other": "grey",
        "other lemma, other document": "grey",
    },
    terms={
        "mixed": "Half the documents go through the map, and the rest keep the target's vectors, "
        "which a shared map moves too. The score is high only if the two spaces can be "
        "interchanged.",
        "mapped": "Every document goes through the map. This shows only that the map keeps the "
        "source's shape, as any rotation would.",
        "untuned": "There were no labels to choose it on.",
        "thesis": "One of the three fixed thresholds of the thesis whose method linmap follows.",
    },
    predictions=imported_on_call(__name__, "predictions:predictions"),
    paper=imported_on_call(__name__, "paper:paper"),
    conll=imported_on_call(__name__, "predictions:clusters_as_conll"),
    errors=imported_on_call(__name__, "wrong_links:wrong_links"),
    links=imported_on_call(__name__, "wrong_links:kinded_links"),
    with_weights=imported_on_call(__name__, "training.weights:with_weights"),
    can_apply=_can_apply,
)
