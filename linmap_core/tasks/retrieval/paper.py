"""What a retrieval study adds to a paper's methods."""

from linmap_core.plots.paper_plots import PaperParts
from linmap_core.study import Selection

_THRESHOLDS = {"dev-tuned": "Each cosine cut-off was tuned on the dev queries."}


def paper(selection: Selection, text: bool) -> PaperParts:
    study, methods = selection.study, []
    if study.maps and study.rules.holds_out:
        methods.append(
            "The index is dealt into folds, so that no document is searched through a map that "
            "saw it, and no scored map sees a query."
        )
    citation = " (@ndcg)" if study.headline == "ndcg10" else ""
    methods.append(f"We report {study.metric().label}{citation} on the test queries.")
    return PaperParts(methods, "queries", _THRESHOLDS)
