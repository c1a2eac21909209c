"""Storing all of a study's pairs, so that a model that is added later is scored on the same."""

import pandas as pd

from linmap_core.study import Study
from linmap_core.study.views import TableView
from linmap_core.tasks.cognates.views import LanguagePair
from linmap_core.tasks.cognates.word_list import Language, Reflexes, WordList
from linmap_core.tasks.extension import refuse


class AllPairs(TableView):
    """What `build_pairs` gave. Its words are `word_first` and `word_second`."""

    key, columns = "all_pairs", ("word_first", "word_second", "label", "group", "split")


class Relatives(TableView):
    """`WordList.relatives`."""

    key, columns = "relatives", ("ipa", "ours", "kin")


_WORDS = {"first": "word_first", "second": "word_second"}


def stored_pairs(word_list: WordList, pairs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    tables = AllPairs(pairs.rename(columns=_WORDS)).stored()
    if rows := [(list(r.ipa), r.ours, sorted(r.kin)) for r in word_list.relatives]:
        tables |= Relatives(pd.DataFrame(rows, columns=Relatives.columns)).stored()
    return tables


def pairs_in(study: Study) -> tuple[WordList, pd.DataFrame]:
    """What `stored_pairs` was given. The word list comes without its own `pairs`."""
    if study.settings.get("using"):
        refuse(study, "applied the classifier of another")
    if AllPairs.key not in study.tables:
        refuse(study, "lacks its training pairs")
    first, second = (Language(**fields) for fields in LanguagePair.read(study.extras).languages)
    found = Relatives.find(study)
    rows = found.frame.itertuples() if found else ()
    word_list = WordList(
        study.title,
        (first, second),
        pairs=(),
        counts=study.counts,
        credits=tuple(study.credits),
        relatives=tuple(Reflexes(tuple(row.ipa), row.ours, frozenset(row.kin)) for row in rows),
    )
    return word_list, AllPairs.of(study).frame.rename(columns={v: k for k, v in _WORDS.items()})
