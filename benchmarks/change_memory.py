"""Peak memory of `linmap change` as the corpus grows and its vocabulary does not.

    python benchmarks/change_memory.py [MILLIONS_OF_TOKENS ...]

Each run has an empty cache and two gzipped periods, whose words follow Zipf's law. It trains for
one epoch, since memory does not depend on how many there are.
"""

import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

VOCABULARY = 20_000
SENTENCE = 20
OPTIONS = ["--architecture", "cbow", "--epochs", "1", "--runs", "1", "--maps", "orthogonal"]


def write_period(path: Path, tokens: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    words = np.array([f"w{rank}" for rank in range(VOCABULARY)], dtype=object)
    shares = 1 / np.arange(50, 50 + VOCABULARY)
    with gzip.open(path, "wt", compresslevel=1) as out:
        for _ in range(tokens // (1000 * SENTENCE)):
            block = rng.choice(words, (1000, SENTENCE), p=shares / shares.sum())
            out.writelines(" ".join(row) + "\n" for row in block)


def measure(tokens: int) -> tuple[float, float]:
    """Peak resident MiB, and seconds of CPU."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "periods")
        folder.mkdir()
        for seed, period in enumerate(("1900", "2000")):
            write_period(folder / f"{period}.txt.gz", tokens // 2, seed)
        process = subprocess.Popen(
            [sys.executable, "-m", "linmap_core", "change", str(folder), *OPTIONS],
            env=os.environ | {"LINMAP_CACHE": scratch},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"linmap change failed on {tokens:,} tokens.")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_maxrss / unit, usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    print("| Tokens | Peak memory | CPU time |\n|---|---|---|")
    for millions in map(float, sys.argv[1:] or ["2", "20"]):
        memory, seconds = measure(int(millions * 1e6))
        print(f"| {millions:g} million | {memory:,.0f} MiB | {seconds:,.0f} s |", flush=True)
