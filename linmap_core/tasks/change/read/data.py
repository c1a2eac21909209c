"""From what the user names to the periods, targets and gold that a run works on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from linmap_core.context import warn
from linmap_core.encoders.word2vec import WordVectors
from linmap_core.errors import InputError
from linmap_core.inputs.archives import members
from linmap_core.inputs.batches import Data
from linmap_core.inputs.join import word_rows
from linmap_core.inputs.registry import DATA_SETS, data_folder
from linmap_core.inputs.text import File
from linmap_core.inputs.vectors import Vectors, load_vectors
from linmap_core.spaces import Embeddings, Space, unit
from linmap_core.tasks.change.options import ChangeOptions
from linmap_core.tasks.change.periods import PeriodPair, assign_periods, pairs_of
from linmap_core.tasks.change.read.corpora import Corpus, TableCorpus, TextCorpus, UsageCorpus
from linmap_core.tasks.change.read.folders import VECTOR_SUFFIXES, Folder, read_folder, suffix
from linmap_core.tasks.change.read.gold import GoldFile, read_gold, read_targets
from linmap_core.tasks.change.read.usages import Usage, has_usages, read_dated_texts, read_usages
from linmap_core.tasks.change.words import Lexicon, Spelling, plain

_REGISTERED = {"demo": "sotu", "sotu": "sotu", "rushifteval": "rushifteval"}
_RUSHIFTEVAL_PERIODS = ["1700-1916", "1918-1990", "1992-2016"]
Source = str | File | None
# Unit vectors that differ by less differ by rounding.
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class ChangeData:
    """The periods, targets and gold that a run works on.

    `gold` and `dev_gold` are as written. Multiplied by `gold_sign`, a high score means change.
    """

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


def read_data(options: ChangeOptions) -> ChangeData:
    """Read all that the options name.

    `--columns gold=…` names the gold file's column, and its other names are the data's columns.
    """
    columns, vectors = dict(options.columns or {}), options.vectors
    targets: Source = options.targets
    gold: Source = options.gold
    dev_gold: Source = options.dev_gold
    gold_column, measures, gold_periods = columns.pop("gold", None), options.gold_measures, None
    if registered := _REGISTERED.get(str(options.data)):
        home, data_set = data_folder(registered), DATA_SETS[registered]
        archive = home / ("sotu.zip" if registered == "sotu" else "durel.zip")
        data, folder = _read_periods(archive, options, set(), {})
        data = replace(data, title=data_set.title, credits=[data_set.attribution])
        if registered == "rushifteval" and not gold:
            gold, dev_gold = home / "annotated_testset.tsv", home / "annotated_devset.tsv"
            measures, gold_periods = "similarity", _RUSHIFTEVAL_PERIODS
    elif options.data is not None:
        source = options.data
        source = source if isinstance(source, pd.DataFrame) else Path(source).expanduser()
        besides = {Path(str(p)).expanduser().resolve() for p in (targets, gold, dev_gold) if p}
        data, folder = _read_periods(source, options, besides, columns)
        targets, gold = targets or folder.targets, gold or folder.gold
        if not vectors and _has_vectors(folder):
            vectors = _vector_files(source, folder)
    elif vectors:
        periods = assign_periods(vectors, options.periods or list(vectors), "--vectors")
        data, folder = ChangeData("Pre-trained vectors", list(periods)), Folder({})
    else:
        raise InputError("Give DATA (demo, sotu, rushifteval or a path), or --vectors PERIOD=FILE.")

    test, dev = (
        read_gold(path, gold_periods or data.periods, measures, gold_column) if path else None
        for path in (gold, dev_gold)
    )
    judged = [word for file in (test, dev) if file for word in file.scores.index]
    listed, lemmas = read_targets(targets) if targets else [], [u.word for u in data.usages]
    spelling = Spelling(options.language, as_written=folder.is_lemmatised and not vectors)
    for words in (listed, judged, set(lemmas)):
        spelling = spelling.telling_apart(words)
    if vectors:
        pretrained, spelling = _read_pretrained(_for_periods(vectors, data.periods), spelling)
        data = replace(data, pretrained=pretrained)
    data = _with_gold(_spelled(data, spelling), test, dev, options)
    if data.gold is None:
        judged = []
    return _with_targets(data, listed or judged, lemmas)


def _read_periods(
    source: Path | pd.DataFrame, options: ChangeOptions, besides: set[Path], columns: dict[str, str]
) -> tuple[ChangeData, Folder]:
    if isinstance(source, pd.DataFrame):
        return _read_table(source, "DataFrame", options, columns), Folder({})
    if not source.exists():
        raise InputError(
            f"{source}: there is no such file or folder. Give a path, or one of: "
            f"{', '.join(_REGISTERED)}."
        )
    title = source.resolve().stem
    if not source.is_dir() and source.suffix.lower() != ".zip":
        return _read_table(source, title, options, columns), Folder({})
    if tables := members(source, "uses.*"):
        return _of_usages(read_usages(tables, columns), title, options), Folder({})
    folder = read_folder(source, options.periods, besides)
    corpora: dict[str, Corpus] = {
        name: TextCorpus(name, tuple(files), options.language, folder.is_lemmatised)
        for name, files in folder.periods.items()
        if not _has_vectors(folder)
    }
    return ChangeData(title, list(folder.periods), corpora), folder


def _read_table(
    source: Data, title: str, options: ChangeOptions, columns: dict[str, str]
) -> ChangeData:
    if has_usages(source, columns):
        return _of_usages(read_usages([source], columns), title, options)
    by_year = read_dated_texts(source, columns)
    corpora: dict[str, Corpus] = {}
    left = sum(map(len, by_year.values()))
    for name, years in assign_periods(by_year, options.periods, title).items():
        texts = tuple(text for year in years for text in by_year[year])
        corpora[name] = TableCorpus(name, texts, options.language)
        left -= len(texts)
    if left:
        warn(f"{left:,} texts are of other years, and were left out.")
    return ChangeData(title, list(corpora), corpora)


def _of_usages(usages: list[Usage], title: str, options: ChangeOptions) -> ChangeData:
    periods = assign_periods({usage.period for usage in usages}, options.periods, title)
    period_of = {label: name for name, labels in periods.items() for label in labels}
    kept = [replace(u, period=period_of[u.period]) for u in usages if u.period in period_of]
    if left := len(usages) - len(kept):
        warn(f"{left:,} of the {len(usages):,} usages are of other periods, and were left out.")
    return ChangeData(title, list(periods), usages=kept)


def _has_vectors(folder: Folder) -> bool:
    return any(
        suffix(f.name) in VECTOR_SUFFIXES for files in folder.periods.values() for f in files
    )


def _vector_files(path: Path, folder: Folder) -> dict[str, str]:
    for name, files in folder.periods.items():
        if len(files) > 1 or suffix(files[0].name) not in VECTOR_SUFFIXES or not path.is_dir():
            raise InputError(
                f"{path}: the period {name!r} is not one unzipped vectors file. Keep texts and "
                "vectors in separate folders, or give the vectors as --vectors PERIOD=FILE."
            )
    return {name: str(files[0]) for name, files in folder.periods.items()}


def _for_periods(files: Mapping[str, str], periods: Sequence[str]) -> dict[str, str]:
    if missing := [name for name in periods if name not in files]:
        raise InputError(
            f"The period {missing[0]!r} has no vectors. Add --vectors {missing[0]}=FILE."
        )
    if left := len(files) - len(periods):
        warn(f"{left:,} files of vectors are of other periods, and were left out.")
    return {name: files[name] for name in periods}


def _read_pretrained(
    files: Mapping[str, str], spelling: Spelling
) -> tuple[dict[str, WordVectors], Spelling]:
    """The spaces by period, and the spelling of their words.

    If any file has both Bank and bank, they are two words in all, so that one period's Bank is
    never compared with another's bank.
    """
    loaded = {period: load_vectors(path) for period, path in files.items()}
    for file in loaded.values():
        spelling = spelling.telling_apart(list(compress(file.keys or (), ~file.is_zero)))
    return {
        period: _word_vectors(period, file, spelling) for period, file in loaded.items()
    }, spelling


def _word_vectors(period: str, file: Vectors, spelling: Spelling) -> WordVectors:
    rows = word_rows(file, spelling)
    vectors = file.matrix[list(rows.values())]
    if np.ptp(unit(vectors), axis=0).max() < _ROUNDING:
        raise InputError(
            f"{file.origin}: the space is constant: all its vectors point the same way, so "
            "no word differs from another. Export the vectors again."
        )
    return WordVectors(list(rows), Embeddings(Space(period), vectors))


def _spelled(data: ChangeData, spelling: Spelling) -> ChangeData:
    usages: list[Usage] = [replace(u, word=spelling(u.word)) for u in data.usages]
    corpora = data.corpora
    if usages:
        corpora = {
            name: UsageCorpus(name, tuple(u for u in usages if u.period == name))
            for name in data.periods
        }
    return replace(data, corpora=corpora, usages=usages, spelling=spelling)


def _with_gold(
    data: ChangeData, test: GoldFile | None, dev: GoldFile | None, options: ChangeOptions
) -> ChangeData:
    if test is None:
        if dev:
            raise InputError("--dev-gold chooses among options for --gold. Give --gold too.")
        return data
    scores = _spelled_scores(test, data)
    if scores.columns.empty:
        warn("The gold scores are for other periods, so nothing is scored against them.")
        return data
    if dev and dev.measures != test.measures:
        raise InputError(
            f"--gold measures {test.measures}, and --dev-gold {dev.measures}. Name a column that "
            "both have, as in --columns gold=COMPARE."
        )
    dev_scores = _spelled_scores(dev, data) if dev else None
    if dev_scores is not None and len(both := dev_scores.index.intersection(scores.index)):
        raise InputError(f"{both[0]!r} is a dev word and also a test word. Keep it in one file.")
    is_dated = all(any(map(str.isdigit, period)) for period in data.periods)
    if len(data.periods) > 2 and not options.periods and not is_dated:
        raise InputError(
            f"The names of the periods {', '.join(data.periods)} do not show their order, on which "
            "the gold's columns depend. Give it with --periods, the earliest first."
        )
    sign = -1 if test.measures == "similarity" else 1
    return replace(data, gold=scores, dev_gold=dev_scores, gold_sign=sign)


def _spelled_scores(gold: GoldFile, data: ChangeData) -> pd.DataFrame:
    return gold.scores.rename(index=data.spelling).filter(list(map(str, data.pairs)))


def _with_targets(data: ChangeData, listed: list[str], lemmas: list[str]) -> ChangeData:
    spelling, written = data.spelling, listed or sorted(set(lemmas))
    words = list(dict.fromkeys(map(spelling, written)))
    if repeats := len(written) - len(words):
        warn(f"{repeats:,} of the {len(written):,} targets repeat an earlier one, and count once.")
    if twins := [word for word in words if word in spelling.apart]:
        warn(
            f"{len(twins):,} targets differ from another word only by letter case or by ё. Each "
            "counts only where it is written just so.",
            twins,
        )
    lowered = [word for word in written if spelling(word) != plain(word)]
    if lowered and not data.usages and not data.pretrained:
        warn(
            f"Texts are read in lower case, so {len(lowered):,} targets with capitals count "
            "together with their lower-case forms. To tell the two apart, list both as targets.",
            lowered,
        )
    dotless = [word for word in written if "ı" in word or "İ" in word]
    if dotless and spelling.language is None and not data.usages:
        warn("Some targets look Turkish. Give --language tr, which lowers I to ı.", dotless)
    return replace(data, targets=words if listed else sorted(words))
