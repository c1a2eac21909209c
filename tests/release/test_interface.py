"""What the user docs of the last release showed is still there, and its scores stand."""

import inspect
import json
from pathlib import Path

import pytest
import typer

import linmap
from linmap_core.cli import application

HERE = Path(__file__).parent
INTERFACE = json.loads((HERE / "interface.json").read_text("utf-8"))
# What the release gave on `tests.samples`, by the run, the result and the score.
SCORES = json.loads((HERE / "scores.json").read_text("utf-8"))


def is_corrected(run, name, key):
    """CHANGELOG.md: retrieval's maps are fitted in folds, which changes what each has not seen."""
    return run == "retrieval" and ("→" in name or key == "unseen_ndcg10")


def flags(command):
    found = {
        flag
        for place, p in enumerate(command.params)
        for flag in ([*p.opts, *p.secondary_opts] if p.opts[0][0] == "-" else [f"#{place}"])
    }
    for name, inner in getattr(command, "commands", {}).items():
        found |= {f"{name} {flag}" for flag in {"", *flags(inner)}}
    return found


def test_every_command_and_flag_is_there():
    assert set(INTERFACE["flags"]) <= flags(typer.main.get_command(application()))


def test_every_public_name_is_there_with_a_docstring():
    assert set(INTERFACE["names"]) <= set(linmap.__all__)
    docs = {name: getattr(linmap, name).__doc__ or "" for name in linmap.__all__ if name[0] != "_"}
    assert [name for name, doc in docs.items() if not doc or doc.startswith(f"{name}(")] == []


@pytest.mark.parametrize("name", INTERFACE["signatures"])
def test_a_public_function_takes_its_parameters_as_it_did(name):
    now = [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(getattr(linmap, name)).parameters.values()
    ]
    then = INTERFACE["signatures"][name]
    by_place = [p for p in then if p[1] == "POSITIONAL_OR_KEYWORD"]
    assert now[: len(by_place)] == by_place
    assert [p for p in then if p not in now] == []
    assert [p for p in now if p not in then and p[2] is None and "VAR" not in p[1]] == []


def test_a_protocol_is_named_exactly():
    with pytest.raises(linmap.InputError, match="no protocol called 'Paper'"):
        linmap.fit_map([[0, 1], [1, 0]], [[0, 1], [1, 0]], protocol="Paper")


@pytest.mark.parametrize("run", SCORES)
def test_a_seeded_run_gives_the_released_scores(run, fresh_study):
    # word2vec's sums differ from one processor to the next, and training carries that along.
    tolerance = 0.1 if run == "change" else 1e-4
    study = fresh_study(run)
    for name, released in SCORES[run].items():
        kept = {key: score for key, score in released.items() if not is_corrected(run, name, key)}
        if not kept:
            continue
        result = study.result(name)
        now = result.scores | {"threshold": result.threshold}
        if result.kind == "baseline":
            # A baseline's mixed score only ever repeated its plain one.
            kept.pop("mixed_conll_f1", None)
        assert {key: now[key] for key in kept} == pytest.approx(kept, abs=tolerance), name
