from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from linmap_core.diagnostics.curves import lambda_path, learning_curve
from linmap_core.diagnostics.geometry import geometry
from linmap_core.diagnostics.mapped_items import MappedItems
from linmap_core.diagnostics.methods import fit_results
from linmap_core.diagnostics.pair import pair_of
from linmap_core.plots.map_methods import MethodScores
from linmap_core.plots.maps import (
    journey_chart,
    lambda_chart,
    layer_chart,
    learning_chart,
    stretch_chart,
    variance_chart,
)
from linmap_core.plots.static import to_image
from linmap_core.tasks.runs import run_task

NAME = "<b>$a$"


@pytest.mark.slow
def test_every_figure_of_the_smallest_study_draws_with_names_as_typed():
    random = np.random.default_rng(0)
    study = run_task(
        "compare", vectors={NAME: random.normal(size=(15, 30)), "b": random.normal(size=(15, 1))}
    )
    pair = pair_of(study, NAME, "b")
    mapped = pair.fit("cca").transform(pair.source.test)
    mapped_items = MappedItems([NAME] * len(mapped), pair.source.test, mapped, pair.target.test)
    layers = pd.DataFrame({"source_layer": [0, 1], "target_layer": [0, 1], "r2": [0.1, 0.2]})
    figures = {
        "orthogonal": MethodScores.of_fits(study, fit_results(pair, ["orthogonal"]), "r2").chart(),
        "held-out R²": lambda_chart(lambda_path(pair), {"thesis": 1}, 1),
        "Training pairs": learning_chart(learning_curve(pair, "ridge")),
        "Singular value": stretch_chart(geometry(pair, "ridge")),
        "<b>$a$": variance_chart(geometry(pair, "ridge")),
        "Layer of <b>$a$": layer_chart(layers.assign(source=NAME, target="b"), "r2", "R²"),
        "true target": journey_chart(mapped_items.journey(), 0),
    }
    for text, figure in figures.items():
        if NAME in text:
            assert text in "".join(ElementTree.fromstring(to_image(figure, "svg")).itertext())
        else:
            assert text in str(figure.to_dict())
