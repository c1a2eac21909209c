"""What holds for every task."""

import inspect
import json
import shlex
import shutil
import threading
from dataclasses import fields
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import linmap
from linmap_core.context import warn, within
from linmap_core.study import Selection
from linmap_core.study.file import plain
from linmap_core.study.views import Sweeps
from linmap_core.tasks.registry import TASKS
from tests.samples import RUNS


def as_json(value):
    return json.dumps(value, default=plain)


def test_every_task_has_a_sample():
    assert TASKS.keys() <= RUNS.keys()


@pytest.mark.parametrize("name", TASKS)
def test_each_function_that_is_imported_on_call_exists_and_takes_its_arguments(name):
    hooks = {field: getattr(TASKS[name], field.name) for field in fields(TASKS[name])}
    hooks = {field: hook for field, hook in hooks.items() if isinstance(hook, partial)}
    assert hooks
    for field, hook in hooks.items():
        declared = field.type if field.name == "run" else get_args(field.type)[0]
        arguments, _ = get_args(declared)
        inspect.signature(resolve_name(*hook.args)).bind(*arguments)


@pytest.mark.parametrize("name", RUNS)
def test_the_study_saves_and_opens_whole(name, fresh_study, sample_folder):
    study = fresh_study(name)
    copy = linmap.open_study(sample_folder / f"{name}.linmap")
    assert as_json(copy.summary()) == as_json(study.summary())
    assert (copy.settings, copy.extras, copy.labels) == (study.settings, study.extras, study.labels)
    for key, table in study.tables.items():
        pd.testing.assert_frame_equal(copy.tables[key], table, check_dtype=False)
    for space in [*study.embeddings, *study.maps]:
        assert np.array_equal(copy.vectors(space), study.vectors(space))
    for old, new in zip(study.results, copy.results, strict=True):
        np.testing.assert_equal((old.draws, old.other_draws), (new.draws, new.other_draws))


@pytest.mark.parametrize("name", RUNS)
def test_its_command_rebuilds_it(name, fresh_study, sample_folder, cli, monkeypatch):
    study = fresh_study(name)
    monkeypatch.chdir(sample_folder)
    again = cli(*shlex.split(study.command)[1:], "--json").json
    assert again == json.loads(as_json(study.summary()), parse_constant=lambda _: None)


# task: (its sample that is one table, how pandas reads that)
TABLES = {
    "coref": ("coref", {}),
    "cognates": ("cognates", {}),
    "change": ("change-usages", {"sep": "\t"}),
    "compare": ("compare", {"names": ["text"]}),
    "retrieval": ("retrieval", {}),
}


@pytest.mark.parametrize("task", TASKS)
def test_a_dataframe_gives_what_its_file_gives(task, fresh_study, sample_folder, monkeypatch):
    name, how = TABLES[task]
    from_file, (_, path, options) = fresh_study(name), RUNS[name]
    monkeypatch.chdir(sample_folder)
    # An index is as filtering leaves it.
    frame = pd.read_csv(path, **how).rename(index=lambda row: 1000 - 2 * row)
    untouched = frame.copy()
    study = linmap.run(task, frame, **options)
    pd.testing.assert_frame_equal(frame, untouched)
    pd.testing.assert_frame_equal(study.scores(), from_file.scores())
    pd.testing.assert_frame_equal(linmap.predictions(study), linmap.predictions(from_file))
    assert study.counts == from_file.counts
    assert study.title == from_file.title.replace(path, "DataFrame").replace(
        Path(path).stem, "DataFrame"
    )
    assert study.command == from_file.command.replace(path, "'<DataFrame>'")


def test_a_dataframes_digest_follows_its_content_alone(sample_folder, monkeypatch):
    monkeypatch.chdir(sample_folder)
    frame = pd.read_csv("words.txt", names=["text"]).assign(label=1)
    in_pieces = pd.concat([frame[:70], frame[70:]])
    vectors = RUNS["compare"][2]["vectors"]
    digests = [
        linmap.run("compare", data, vectors=vectors).data_digest
        for data in (frame, in_pieces, frame.assign(label=2))
    ]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize("name", RUNS)
def test_its_scores_and_baselines_are_those_that_it_declares(name, fresh_study):
    study = fresh_study(name)
    task = TASKS[study.task]
    assert {key for r in study.results for key in r.scores} <= {m.key for m in task.metrics}
    kinds = {r.method for r in study.results if r.kind == "baseline"}
    assert kinds
    assert kinds <= task.baselines.keys()
    assert study.leader("mapped", "native", "learned").interval


@pytest.mark.parametrize("name", RUNS)
def test_its_predictions_name_their_result_and_recount_to_its_scores(
    name, fresh_study, sample_folder
):
    study = fresh_study(name)
    recount = import_module(f"tests.tasks.{study.task}.recount").recount
    answering = [r for r in study.results if r.kind != "baseline" and r.scores]
    assert answering
    for result in answering:
        predictions = linmap.predictions(study, result.name)
        assert set(predictions["result"]) == {result.name}
        recounted = recount(Selection.of(study, result.name), predictions, sample_folder)
        assert recounted, result.name
        reported = {key: result.scores[key] for key in recounted}
        assert recounted == pytest.approx(reported, abs=1e-5), result.name


@pytest.mark.parametrize("name", RUNS)
def test_the_slider_at_a_results_own_threshold_gives_its_scores(name, fresh_study):
    study = fresh_study(name)
    for result in study.results:
        sweep = Selection.of(study, result.name).sweep
        if sweep is not None and result.threshold is not None:
            row = Sweeps(sweep).at(result.threshold).iloc[0].dropna()
            shared = [key for key in result.scores if key in row]
            reported = [result.scores[key] for key in shared]
            assert list(row[shared]) == pytest.approx(reported, abs=1e-6), result.name


@pytest.mark.parametrize("name", RUNS)
def test_the_ends_of_its_pairs_are_positions_among_all_items(name, fresh_study):
    study = fresh_study(name)
    for key, table in study.tables.items():
        if {"first", "second"} <= set(table):
            ends = table[["first", "second"]].to_numpy()
            assert ends.dtype.kind in "iu", key
            assert ends.max() < len(study.tables["items"]), key
            if "scored" in study.tables["items"]:
                assert study.tables["items"]["scored"].to_numpy()[ends].all(), key


def test_what_the_paper_protocol_gives_is_labelled(fresh_study, sample_folder, cli, tmp_path):
    study, files = fresh_study("coref-paper"), ("csv", "latex", "predictions", "html")
    arguments = [word for kind in files for word in (f"--{kind}", tmp_path / f"{kind}.csv")]
    assert cli("export", sample_folder / "coref-paper.linmap", *arguments).code == 0
    for kind in files:
        assert "paper protocol" in (tmp_path / f"{kind}.csv").read_text("utf-8").lower(), kind
    assert "paper protocol" in study.scores()["caveat"][0]
    for name, figure in linmap.figures(study).items():
        assert "paper protocol" in figure.to_json().lower(), name


def noise_in_test_rows(study, folder):
    for path in study.settings["vectors"].values():
        vectors, rows = np.load(folder / path), study.rows("test")
        vectors[rows] = np.random.default_rng(0).normal(size=vectors[rows].shape)
        np.save(folder / path, vectors)


def give_splits(folder):
    pairs = pd.read_csv(folder / "pairs.csv").drop(columns="pair_type")
    pairs["split"] = np.where(pairs.index < 90, "train", "test")
    pairs.to_csv(folder / "pairs.csv", index=False)


def flip_test_labels(_study, folder):
    pairs = pd.read_csv(folder / "pairs.csv")
    pairs.loc[pairs["split"] == "test", "label"] ^= 1
    pairs.to_csv(folder / "pairs.csv", index=False)


def reverse_gold(_study, folder):
    gold = pd.read_csv(folder / "gold.tsv", sep="\t", header=None)
    gold[1] *= -1
    gold.to_csv(folder / "gold.tsv", sep="\t", header=False, index=False)


def noise_in_test_queries(_study, folder):
    for path in (folder / "qa.npy", folder / "qb.npy"):
        vectors = np.load(path)
        vectors[240:] = np.random.default_rng(0).normal(size=vectors[240:].shape)
        np.save(path, vectors)


# task: (what prepares its sample, what spoils only the test rows)
SPOILERS = {
    "coref": (None, noise_in_test_rows),
    "cognates": (give_splits, flip_test_labels),
    "change": (None, reverse_gold),
    "compare": (None, noise_in_test_rows),
    "retrieval": (None, noise_in_test_queries),
}


@pytest.mark.parametrize("task", TASKS)
def test_no_test_row_reaches_a_fit_or_a_choice(task, fresh_study, sample_folder, tmp_path):
    folder = Path(shutil.copytree(sample_folder, tmp_path / "own", symlinks=True))
    (prepare, spoil), (_, data, options) = SPOILERS[task], RUNS[task]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        if prepare:
            prepare(folder)
        clean = linmap.run(task, data, **options) if prepare else fresh_study(task)
        spoil(clean, folder)
        spoilt = linmap.run(task, data, **options)
    assert [r.scores for r in spoilt.results] != [r.scores for r in clean.results]
    assert [r.threshold for r in spoilt.results] == [r.threshold for r in clean.results]
    assert clean.maps
    for name in clean.maps:
        np.testing.assert_equal(spoilt.map(name).state(), clean.map(name).state())
    for kind in ("native", "mapped", "learned"):
        if (winner := clean.winner(kind)) and winner.basis != "picked on test":
            assert spoilt.winner(kind) == winner


@pytest.mark.parametrize("task", TASKS)
def test_every_option_comes_back_from_its_command(task, monkeypatch, cli):
    kind = TASKS[task].options
    given = {"data": "my data", "columns": {"label": "", "text": "A b"}}
    for name, option in kind.described().items():
        number = option.bounds[1] if option.bounds else 3
        usual = {bool: not option.default, int: number, float: 0.5}.get(option.kind, "all")
        value = option.allowed[-1] if option.allowed else usual
        given.setdefault(name, {"n": value} if option.shape == "named" else value)
    given["scheduler"], seen = None, []
    monkeypatch.setattr("linmap_core.commands.run._execute", lambda *all: seen.append(all[1]))
    assert cli(*shlex.split(kind.of(**given).command(task))[1:]).code == 0
    assert kind.of(**seen[0]) == kind.of(**given)


def test_a_mistyped_or_impossible_option_is_named():
    with pytest.raises(linmap.InputError, match=r"no option 'modles'\. Did you mean models"):
        linmap.run("coref", "demo", modles=["x"])
    with pytest.raises(linmap.InputError, match="--seed must lie between"):
        linmap.run("coref", "demo", seed=-1)


def test_notes_stay_in_their_own_thread():
    both, found = threading.Barrier(2), {"a": [], "b": []}

    def note(name):
        with within(notes=found[name]):
            both.wait()
            warn(name)
            both.wait()

    threads = [threading.Thread(target=note, args=[name]) for name in found]
    for action in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            action(thread)
    assert found == {"a": ["a"], "b": ["b"]}
