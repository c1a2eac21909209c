"""A language model's loss over its training."""

import pandas as pd
import plotly.graph_objects as go

from linmap_core.plots.theme import GREY, SERIES, styled

_LINES = {
    "train": ("Train", {"color": SERIES[0]}),
    "held_out": ("Held out", {"color": SERIES[1]}),
    "unigram": ("Unigram model, held out", {"color": GREY, "dash": "dot"}),
}


def loss_curve(losses: pd.DataFrame) -> go.Figure:
    figure = go.Figure(layout={"xaxis_title": "Step", "yaxis_title": "Nats a masked token"})
    for column, (name, line) in _LINES.items():
        x, y = losses["step"].to_numpy(), losses[column].to_numpy()
        figure.add_scatter(x=x, y=y, name=name, mode="lines", line=line)
    return styled(figure, 340, top=40)
