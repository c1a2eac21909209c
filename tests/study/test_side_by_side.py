"""Studies put side by side, and the folder that keeps them."""

from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import linmap
from linmap_core.study import library
from linmap_core.study.side_by_side import side_by_side

WORDS = {"vectors": {"a": "wa.npy", "b": "wb.npy"}}


@pytest.fixture(scope="module")
def run(sample_folder):
    """`compare` on the sample words, whose file either fixes the test rows or leaves it open."""
    words = (sample_folder / "words.txt").read_text("utf-8").split()
    splits = ["train"] * 110 + ["dev"] * 30 + ["test"] * 60
    pd.DataFrame({"text": words, "split": splits}).to_csv(sample_folder / "fixed.csv", index=False)

    def made(data="fixed.csv", **options):
        with chdir(sample_folder):
            return linmap.run("compare", data, **WORDS | options)

    return made


def test_only_the_settings_that_differ_are_listed(run):
    found = side_by_side({"one": run(name="One"), "two": run(seed=1, name="Two")})
    assert found.settings.to_numpy().tolist() == [["seed", "0", "1"]]


def test_the_same_test_rows_give_paired_differences_under_any_seed(run):
    first, second = run(), run(seed=1, vectors={"a": "wa.npy", "b": "wa.npy"})
    scores = side_by_side({"one": first, "two": second}).scores.set_index("Result")
    name, key = first.leader("mapped").name, "r2"
    ours, theirs = second.result(name), first.result(name)
    low, high = np.percentile(ours.draws - theirs.draws, [2.5, 97.5])
    gain = ours.scores[key] - theirs.scores[key]
    assert scores.at[name, "two − first"] == pytest.approx(gain, abs=0.00051)
    assert scores.at[name, "two − first, 95% interval"] == f"{low:.3f} to {high:.3f}"
    assert low > 0


def test_other_test_rows_give_a_mean_over_seeds_and_no_difference(run):
    studies = {f"s{seed}": run("words.txt", seed=seed) for seed in range(3)}
    found = side_by_side(studies)
    name = studies["s0"].leader("mapped").name
    own = [study.result(name).scores["r2"] for study in studies.values()]
    row = found.scores.set_index("Result").loc[name]
    assert row["Mean over 3 seeds"] == pytest.approx(np.mean(own), abs=0.00051)
    assert row["SD over 3 seeds"] == pytest.approx(np.std(own, ddof=1), abs=0.00051)
    assert not any("first" in column for column in found.scores)
    assert "s1 has other test rows than s0, so no paired difference." in found.notes


def test_other_data_under_the_same_name_is_not_another_seed(run, sample_folder):
    words = (sample_folder / "words.txt").read_text("utf-8").split()
    studies = {}
    for seed, suffix in enumerate("xy"):
        (sample_folder / "namesake.txt").write_text("".join(f"{w}{suffix}\n" for w in words))
        studies[suffix] = run("namesake.txt", seed=seed)
    found = side_by_side(studies)
    assert not any("seeds" in column for column in found.scores)
    assert "content of the data" in found.settings["Setting"].tolist()


def test_a_study_that_only_adds_maps_shows_no_loss(fresh_study, sample_folder):
    with chdir(sample_folder):
        alone = linmap.run("coref", "mentions.csv", vectors={"a": "ma.npy"})
    both = fresh_study("coref")
    scores = side_by_side({"alone": alone, "both": both}).scores.set_index("Result")
    assert scores.at["a", "both − first"] == 0
    assert pd.isna(scores.at["Leading map", "both − first"])
    best = both.leader("native").scores["conll_f1"]
    assert scores.at["Leading native space", "both"] == pytest.approx(100 * best, abs=0.051)


def test_applied_studies_stand_side_by_side(cli):
    applied = Path(__file__).parents[1] / "release" / "format_2" / "cognates-applied.linmap"
    study = linmap.open_study(applied)
    found = side_by_side({"one": study, "two": replace(study, results=[], tables={})})
    assert found.scores["one"].notna().all()
    assert cli("studies", applied, applied.with_name("cognates.linmap")).code == 0


def test_studies_of_two_tasks_are_refused(run, fresh_study):
    with pytest.raises(linmap.InputError, match="Choose studies of one task"):
        side_by_side({"one": run(), "two": fresh_study("coref")})


def test_the_command_lists_studies_and_tells_namesakes_apart(run, cli, empty_cache):
    study = run(name="Mine")
    paths = [library.new_study_path(study) for _ in range(2)]
    for seed, path in enumerate(paths):
        replace(study, settings=study.settings | {"seed": seed}).save(path)
    listed = cli("studies", "--json").json["studies"]
    assert {row["Name"] for row in listed if row["Title"] == "Mine"} == {p.stem for p in paths}
    (row,) = cli("studies", *(path.stem for path in paths), "--json").json["settings"]
    assert list(row.values()) == ["seed", "0", "1"]


def test_the_csv_of_studies_side_by_side_names_the_paper_protocol(run, cli, tmp_path):
    paths, csv = [tmp_path / "held-out.linmap", tmp_path / "paper.linmap"], tmp_path / "both.csv"
    run().save(paths[0])
    run(protocol="paper").save(paths[1])
    assert cli("studies", *paths, "--csv", csv).code == 0
    assert set(pd.read_csv(csv)["caveat"]) == {"Not held out: paper protocol"}


def test_renaming_changes_nothing_but_the_title(run, empty_cache, tmp_path):
    study = run()
    study.save(tmp_path / "sent.linmap")
    path = library.add_study(tmp_path / "sent.linmap")
    assert path.read_bytes() == (tmp_path / "sent.linmap").read_bytes()
    library.rename_study(path, " New name ")
    renamed = linmap.open_study(path)
    assert renamed.title == "New name"
    assert renamed.scores().equals(study.scores())
    np.testing.assert_array_equal(renamed.vectors("a"), study.vectors("a"))
