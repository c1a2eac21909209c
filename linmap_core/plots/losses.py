"""A language model's loss over its training."""

import pandas as pd

from linmap_core.plots.printed import PrintedFigure
from linmap_core.plots.theme import BLUE, GREY, VERMILION

_LINES = {
    "train": ("Train", BLUE, "solid"),
    "held_out": ("Held out", VERMILION, "solid"),
    "unigram": ("Unigram model, held out", GREY, "dotted"),
}


def loss_curve(losses: pd.DataFrame) -> PrintedFigure:
    figure = PrintedFigure(figsize=(7, 3.5), layout="constrained")
    axes = figure.add_subplot(xlabel="Step", ylabel="Nats a masked token")
    for column, (name, colour, style) in _LINES.items():
        axes.plot(losses["step"], losses[column], label=name, color=colour, linestyle=style)
    axes.legend(frameon=False)
    return figure
