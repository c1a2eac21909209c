"""Saved maps: those that releases wrote in formats 1 and 2, and damaged ones."""

from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import linmap
from linmap_core.errors import InputError
from linmap_core.maps import file, load_map, make_map

OLD = Path(__file__).parent / "format_1"
OUTPUTS = load_file(OLD / "outputs.safetensors")


@pytest.mark.parametrize("name", ["ridge", "orthogonal", "cca", "steps"])
def test_a_format_1_file_gives_its_old_output_and_so_does_a_new_fit(name, tmp_path):
    old = load_map(OLD / f"{name}.safetensors")
    old.save(tmp_path / "again")
    new = linmap.fit_map(OUTPUTS["train_x"], OUTPUTS["train_y"], old.method, steps=old.steps)
    for fitted in (old, load_map(tmp_path / "again"), new):
        assert fitted.transform(OUTPUTS["x"]) == pytest.approx(OUTPUTS[name], abs=1e-5)
        prepared = fitted.prepare_target(OUTPUTS["y"])
        assert prepared == pytest.approx(OUTPUTS[f"{name}.target"], abs=1e-5)
    assert (old.source_.name, old.target_.name) == ("old", "new")


@pytest.mark.parametrize("name", ["ridge", "steps", "mlp"])
def test_a_format_2_file_gives_its_old_output_and_keeps_its_profile(name, tmp_path):
    folder = OLD.with_name("format_2")
    expected = load_file(folder / "outputs.safetensors")[name]
    load_map(folder / f"{name}.safetensors").save(tmp_path / "again")
    for fitted in (load_map(folder / f"{name}.safetensors"), load_map(tmp_path / "again")):
        assert fitted.transform(OUTPUTS["x"]) == pytest.approx(expected, abs=1e-5)
        assert fitted.source_profile_ and not fitted.target_profile_


@pytest.mark.parametrize("folder", ["format_1", "format_2"])
def test_apply_says_that_an_old_map_does_not_know_its_targets_length(folder, tmp_path):
    np.save(tmp_path / "in.npy", OUTPUTS["x"])
    saved = OLD.with_name(folder) / "ridge.safetensors"
    with pytest.warns(linmap.LinmapWarning, match="--normalise"):
        linmap.apply_map(saved, tmp_path / "in.npy", tmp_path / "out.npy")


@pytest.mark.slow
def test_damage_to_any_byte_is_refused(tmp_path):
    path = tmp_path / "map"
    make_map("ridge", steps=["centre"]).fit(OUTPUTS["train_x"], OUTPUTS["train_y"]).save(path)
    whole = path.read_bytes()
    for place in range(len(whole)):
        # 2 turns format 3 into format 1, and 41 the padding's spaces into tabs.
        for flip in (2, 41):
            path.write_bytes(whole[:place] + bytes([whole[place] ^ flip]) + whole[place + 1 :])
            with pytest.raises(InputError, match="not a whole linmap map"):
                load_map(path)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"whiten", b"whitem"),
        (b"source.1.mean", b"source.1.meam"),
        (b"[6,4]", b"[4,6]"),
        (b"F32", b"I32"),
        (b"folds", b"foldz"),
        (b"ridge", b"ridgf"),
        (b"pooling", b"poolinh"),
        (None, np.float32("nan").tobytes()),
        (None, np.float32(1e30).tobytes()),
    ],
)
def test_damage_that_format_1_can_show_is_refused(before, after, tmp_path):
    whole = (OLD / "steps.safetensors").read_bytes()
    before = before or load_file(OLD / "steps.safetensors")["weights"][0, 0].tobytes()
    (tmp_path / "map").write_bytes(whole.replace(before, after, 1))
    with pytest.raises(InputError, match="not a whole linmap map"):
        load_map(tmp_path / "map")


def test_a_newer_format_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(file, "MAP_FORMAT", 4)
        load_map(OLD / "ridge.safetensors").save(tmp_path / "map")
    with pytest.raises(InputError, match="Upgrade"):
        load_map(tmp_path / "map")
