"""Projections, coloured by gold cluster, predicted cluster or document."""

import pandas as pd

from linmap_core.study import Selection, Study
from linmap_core.tasks.coref.views import Mentions
from linmap_core.ui.coref.clusters import labels_of
from linmap_core.ui.shared import projections


def render(study: Study) -> None:
    colourings = {}
    if Mentions.of(study).has_gold:
        colourings["Gold cluster"] = projections.by_column(study, "cluster")
    colourings["Predicted cluster"] = projections.Colouring(_predicted, named_by_words=True)
    colourings["Document"] = projections.by_column(study, "doc_id")
    projections.render(study, colourings)


def _predicted(selected: Selection | None) -> pd.Series:
    return labels_of(selected) if selected else pd.Series(dtype=int)
