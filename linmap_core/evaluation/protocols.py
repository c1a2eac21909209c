"""How a run splits, fits and chooses. Code reads a protocol's fields, and never its name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Protocol:
    """The rules that a run follows.

    holds_out: nothing is scored on the rows that it was fitted on.
    tunes: thresholds, λ and options are chosen on dev or in folds, not fixed as in the papers.
    marks_mentions: a mention is encoded between markers and a word by its first token, as in the
        thesis.
    caveat: is shown wherever the scores are.
    """

    name: str
    holds_out: bool = True
    tunes: bool = True
    marks_mentions: bool = False
    caveat: str = ""


HELD_OUT = Protocol("held-out")
PAPER = Protocol(
    "paper",
    holds_out=False,
    tunes=False,
    marks_mentions=True,
    caveat="Paper protocol: this study follows the paper's own evaluation, which can score on "
    "what was fitted or tuned. Do not read its figures as held-out results.",
)
PROTOCOLS = {protocol.name: protocol for protocol in (HELD_OUT, PAPER)}
