"""Whole-text vectors of published models beside those of sentence-transformers.

Run `python -m benchmarks.sentence_vectors [MODEL ...]`. It downloads the models.
"""

import sys
from dataclasses import asdict

import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks.timing import empty_cache
from linmap_core.context import within
from linmap_core.encoders import encode, parse_model
from linmap_core.encoders.prompts import prompts_by_name

MODELS = ("minilm-l6", "mpnet", "e5-small-v2", "labse")
_SENTENCES = (
    "The dam broke at dawn.",
    "  Where's my CARD? I ordered it 12 days ago…\n",
    "নদীৰ পানী বাঢ়িছে।",
    "किताब मेज़ पर है।",
    "Вода поднялась за ночь.",
    "大坝在黎明时决堤了。",
    "A naïve café owner typed [SEP] and </s> 🙂",
    "x",
)
# The last two are longer than any of these models reads.
TEXTS = [
    *_SENTENCES,
    *(f"{a} {b}" for a in _SENTENCES[:3] for b in _SENTENCES),
    *(" ".join(_SENTENCES * times) for times in (2, 9, 30)),
]


def largest_difference(model: str) -> float:
    """Over every number of every text, with no role and as a query, in single precision."""
    source = parse_model(model).source
    peer = SentenceTransformer(source, device="cpu", prompts=asdict(prompts_by_name(source)))
    with empty_cache(), within(device="cpu", precision="float32", notes=[]):
        plain, queries = (encode(model, TEXTS, role=role).vectors for role in (None, "query"))
    expected = peer.encode(TEXTS, batch_size=4)
    as_queries = peer.encode_query(TEXTS, batch_size=4) if peer.prompts["query"] else expected
    return float(np.abs([plain - expected, queries - as_queries]).max())


if __name__ == "__main__":
    for name in sys.argv[1:] or MODELS:
        print(f"{name}: {len(TEXTS)} texts differ by at most {largest_difference(name):.0e}")
