"""The command that comes with the coreference task: `linmap score`."""

from pathlib import Path
from typing import Annotated

import typer

from linmap_core.commands import common
from linmap_core.context import warn


@common.reads_text
def score(
    key: Annotated[Path, typer.Argument(help="The gold clusters, as CoNLL, CoNLL-U or JSON.")],
    response: Annotated[Path, typer.Argument(help="The predicted clusters.")],
    singletons: Annotated[bool, typer.Option(help="Whether clusters of one mention count.")] = True,
    as_json: common.Json = False,
) -> None:
    """Score predicted coreference clusters against gold ones."""
    from linmap_core.tasks.coref import PARTS, SCORERS
    from linmap_core.tasks.coref.read.alignment import read_pairs
    from linmap_core.tasks.coref.scoring.metrics import score_clusters

    pairs = read_pairs(key, response)
    if all(len(cluster) == 1 for gold, _ in pairs for cluster in gold):
        warn("Every gold cluster is a singleton, so MUC is 0/0, which the scorer counts as 0.")
    scores = score_clusters(pairs, singletons)
    if as_json:
        common.print_json(scores)
        return
    # Two decimals, as the reference scorer prints them.
    rows = [
        [name, *(f"{scores[f'{key}_{part}']:.2%}" for part in PARTS)]
        for key, (name, _) in SCORERS.items()
    ]
    rows.append(["CoNLL", "", "", f"{scores['conll_f1']:.2%}"])
    common.print_table(["Metric", "Precision", "Recall", "F1"], rows)


COMMANDS = (score,)
