"""Extraction on real Dask workers, on loopback."""

import os
import signal

import numpy as np
import pytest
from distributed import LocalCluster

from linmap_core.context import within
from linmap_core.encoders import cluster, encode
from linmap_core.encoders.cache import clear_cache
from linmap_core.errors import InputError

TEXTS = [f"text {i} " + "word " * (i % 23) for i in range(1500)]


@pytest.mark.slow
def test_workers_give_a_local_runs_vectors_though_one_is_killed(
    tiny_bert, empty_cache, passes, monkeypatch
):
    expected = encode(tiny_bert, TEXTS).vectors
    clear_cache()
    passes.clear()
    monkeypatch.setattr(cluster, "_IN_FLIGHT", 8)
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as workers:
        victims = [workers.workers[0].pid]

        def kill_one(stage, done, total):
            if stage.startswith("Encoding") and done > total / 4 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        with within(scheduler=workers.scheduler_address), within(progress=kill_one):
            found = encode(tiny_bert, TEXTS).vectors
    assert victims == []
    assert np.array_equal(found, expected)
    assert np.array_equal(encode(tiny_bert, TEXTS).vectors, expected)
    assert passes == [], "the workers' vectors filled the local cache"


def test_a_scheduler_that_does_not_answer_is_named(tiny_bert, monkeypatch):
    import socket

    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with (
            within(scheduler=address),
            pytest.raises(InputError, match="No Dask scheduler answers"),
        ):
            encode(tiny_bert, ["text"])


@pytest.mark.slow
def test_a_lost_scheduler_is_named_and_finished_batches_are_kept(
    tiny_bert, empty_cache, passes, monkeypatch
):
    monkeypatch.setattr(cluster, "_IN_FLIGHT", 2)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **options) as workers:

        def stop(stage, done, total):
            if stage.startswith("Encoding") and done > total / 4:
                workers.close()

        with (
            within(scheduler=workers.scheduler_address, progress=stop),
            pytest.raises(InputError, match=r"scheduler at tcp:.* was lost"),
        ):
            encode(tiny_bert, TEXTS)
    passes.clear()
    encode(tiny_bert, TEXTS)
    assert 0 < len(passes) < len(TEXTS)
