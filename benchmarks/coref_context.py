"""What each `--context` scores on ECB+'s dev topics, and the CPU time that encoding them takes.

python -m benchmarks.coref_context [MODEL ...]
"""

import sys
import time

import numpy as np
import pandas as pd

from benchmarks.timing import empty_cache
from linmap_core.context import within
from linmap_core.encoders import encode
from linmap_core.tasks.coref.clustering.single_linkage import single_linkage
from linmap_core.tasks.coref.options import DEFAULT_MODELS
from linmap_core.tasks.coref.passages import passages_of
from linmap_core.tasks.coref.read.corpora import read_corpus
from linmap_core.tasks.coref.scoring.sweep import sweep


def main() -> None:
    corpus = read_corpus("ecbplus")
    dev = [mention for mention in corpus.mentions if mention.split == "dev"]
    gold, types = (
        pd.factorize(np.array([m.cluster for m in dev]))[0],
        np.array([m.type for m in dev]),
    )
    for model in sys.argv[1:] or DEFAULT_MODELS:
        for context in ("sentence", "passage", "document"):
            passages = passages_of(corpus, dev, context)
            with empty_cache(), within(precision="float32"):
                encode(model, passages[:1])
                start = time.process_time()
                vectors = encode(model, passages).vectors
                seconds = time.process_time() - start
            sweeps = (
                sweep(single_linkage(vectors[types == t]), gold[types == t])
                for t in ("event", "entity")
            )
            scores = " / ".join(f"{100 * table['conll_f1'].max():.1f}" for table in sweeps)
            print(f"{model}, {context}: {scores} CoNLL F1, {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main()
