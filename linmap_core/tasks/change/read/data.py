"""The periods, targets and gold that a run works on."""

from dataclasses import dataclass, field

import pandas as pd

from linmap_core.encoders.word2vec import WordVectors
from linmap_core.tasks.change.periods import PeriodPair, pairs_of
from linmap_core.tasks.change.read.corpora import Corpus
from linmap_core.tasks.change.read.usages import Usage
from linmap_core.tasks.change.words import Lexicon, Spelling


@dataclass(frozen=True, eq=False)
class ChangeData:
    """`gold` and `dev_gold` are as written. `gold_sign` turns them into change."""

    title: str
    periods: list[str]
    corpora: dict[str, Corpus] = field(default_factory=dict)
    usages: list[Usage] = field(default_factory=list)
    pretrained: dict[str, WordVectors] = field(default_factory=dict)
    targets: list[str] = field(default_factory=list)
    gold: pd.DataFrame | None = None
    dev_gold: pd.DataFrame | None = None
    gold_sign: int = 1
    credits: list[str] = field(default_factory=list)
    spelling: Spelling = field(default_factory=Spelling)

    @property
    def pairs(self) -> list[PeriodPair]:
        return pairs_of(self.periods)

    def lexicon(self, lemmatise: str, language: str | None) -> Lexicon:
        return Lexicon(lemmatise, language, self.targets, self.spelling)
