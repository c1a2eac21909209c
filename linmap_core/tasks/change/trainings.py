"""Which word2vec spaces a run needs. They wait in the cache, and load one run at a time."""

from dataclasses import dataclass, replace
from itertools import product

from linmap_core.encoders.cache import content_key
from linmap_core.encoders.word2vec import Settings, TokenFile, Training, train
from linmap_core.errors import InputError
from linmap_core.evaluation.comparison import CONTROL_DRAWS
from linmap_core.tasks.change.options import ChangeOptions
from linmap_core.tasks.change.read.data import ChangeData
from linmap_core.tasks.change.token_files import pooled, shuffled, token_files

_TOKENS_TO_SEE = 8_000_000


@dataclass(frozen=True)
class Run:
    """One space for each period. A control's periods are shuffled, anew for each `number`."""

    lemmatise: str
    width: int
    number: int = 0
    control: bool = False


def train_spaces(data: ChangeData, options: ChangeOptions) -> dict[Run, list[Training]]:
    """Each run's trainings, the main run first. Whatever the cache lacks is trained."""
    # A score against gold needs several shuffles. A noise band pools many words, so one will do.
    shuffles = 0
    if options.control:
        shuffles = 1 if data.gold is None else CONTROL_DRAWS
    trainings = {}
    for way in options.lemmatise:
        files = token_files(data, way, options.language)
        corpora = {(n, False): files for n in range(options.runs)}
        corpora |= {(n, True): shuffled(files, options.seed + n) for n in range(shuffles)}
        whole = pooled(files) if options.warm_start else None
        for width, (draw, own) in product(options.widths, corpora.items()):
            run = Run(way, width, *draw)
            start = None
            if whole:
                pool = _training("all periods", whole, replace(run, control=False), options)
                start = replace(pool, is_start=True)
            trainings[run] = [
                replace(_training(period, file, run, options), start=start)
                for period, file in zip(data.periods, own, strict=True)
            ]
    train([training for own in trainings.values() for training in own])
    return trainings


def default_epochs(tokens: int) -> int:
    """The slides' 5, and up to 25 for a small corpus, which 5 leave half trained."""
    return min(max(round(_TOKENS_TO_SEE / tokens), 5), 25)


def _training(period: str, file: TokenFile, run: Run, options: ChangeOptions) -> Training:
    if len(file.vocabulary(options.min_count)) < 2:
        raise InputError(
            f"The period {period!r} has {file.tokens:,} tokens, and hardly a word that occurs "
            f"{options.min_count} times. Add text, or lower --min-count."
        )
    key = content_key(options.seed, period, run.width, run.number, run.control)
    settings = Settings(
        seed=int(key[:7], 16),
        width=run.width,
        epochs=options.epochs or default_epochs(file.tokens),
        window=options.window,
        min_count=options.min_count,
        architecture=options.architecture,
    )
    return Training(period, file, settings)
