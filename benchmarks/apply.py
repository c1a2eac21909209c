"""`linmap apply` beside a bare chunked NumPy product over the same .npy file: time and memory.

`apply` also checks every row against both sides of the map and normalises it, as it does by
default for a target of unit length. Each runs as a process of its own, start-up included, and ends
with its output on the disk. The folder needs room for three copies of the vectors.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from benchmarks.timing import Row, agree
from linmap_core.maps import make_map
from linmap_core.spaces import unit

CHUNK = 16_384
BARE = f"""
import os, sys
import numpy as np
from safetensors.numpy import load_file

m, x = load_file(sys.argv[1]), np.load(sys.argv[2], mmap_mode="r")
with open(sys.argv[3], "wb") as file:
    shape = len(x), len(m["intercept"])
    header = dict(descr="<f4", fortran_order=False, shape=shape)
    np.lib.format.write_array_header_1_0(file, header)
    for start in range(0, len(x), {CHUNK}):
        file.write((x[start : start + {CHUNK}] @ m["weights"] + m["intercept"]).data)
    file.flush()
    os.fsync(file.fileno())
"""
# A child's peak starts at its parent's size, so a small process starts the one that is measured.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def measure(rows: int = 10_000_000, width: int = 384, repeats: int = 1) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        saved, source, ours, theirs = (
            Path(scratch, name) for name in ("map", "in.npy", "ours.npy", "theirs.npy")
        )
        x, y = np.random.default_rng(0).standard_normal((2, 4 * width, width), np.float32)
        make_map("ridge", alpha=1).fit(x, unit(x + y)).save(saved)
        apply = ["-m", "linmap_core", "apply", saved, source, "--out", ours]
        _write_vectors(source, rows // 10, width)
        small_peak = _run(apply, ours)[2]
        _write_vectors(source, rows, width)
        turns = [
            (*_run(apply, ours), *_run(["-c", BARE, saved, source, theirs], theirs))
            for _ in range(repeats)
        ]
        our_times, our_cpu, peaks, peer_times, peer_cpu, _ = zip(*turns, strict=True)
        a, b = (np.load(path, mmap_mode="r")[:: max(rows // 5000, 1)] for path in (ours, theirs))
        agreement = agree(np.allclose(a, unit(b), atol=1e-4), "sampled rows agree to 1e-4")
    memory = f"peak {max(peaks):,.0f} MiB, and {small_peak:,.0f} MiB for a tenth of the rows"
    by_cpu = f"{min(peer_cpu) / min(our_cpu):.2f}× in CPU time"
    return Row(
        f"Convert {rows:,} × {width} .npy ({memory}; {by_cpu})",
        "chunked NumPy",
        min(our_times),
        min(peer_times),
        "0.8×, under 1 GiB",
        agreement,
    )


def _write_vectors(path: Path, rows: int, width: int) -> None:
    block = np.random.default_rng(1).standard_normal((CHUNK, width), np.float32)
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (rows, width)}
        npy.write_array_header_1_0(file, header)
        for start in range(0, rows, CHUNK):
            file.write((block[: rows - start] + np.float32(start / rows / 10)).data)
        file.flush()
        os.fsync(file.fileno())


def _run(arguments: list[object], out: Path) -> tuple[float, float, float]:
    """Python's seconds, CPU seconds and peak MiB with these arguments."""
    out.unlink(missing_ok=True)
    start, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
    cpu, peak = map(float, subprocess.check_output([sys.executable, "-c", PEAK, *command]).split())
    return time.perf_counter() - start, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.apply", description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--width", type=int, default=384)
    parser.add_argument("--repeats", type=int, default=1)
    print(measure(**vars(parser.parse_args())))
