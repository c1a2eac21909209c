"""A Python function and an OpenAI-compatible endpoint as encoders."""

import subprocess
import sys
import traceback
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import linmap
from linmap import InputError, Passage, encode
from linmap_core.encoders import external, parse_model, stored_model
from linmap_core.encoders.specs import model_list
from linmap_core.spaces import Prompts

pytestmark = pytest.mark.usefixtures("empty_cache")
TEXTS = [f"text {i}" for i in range(300)]
KEY = "sk-not-a-real-key"


@pytest.fixture
def served(server):
    return f"mine=embed-1[url={server.url}]"


def test_a_function_is_never_served_from_a_cache():
    weights = np.ones(3)

    def embed(texts):
        return [len(text) * weights for text in texts]

    assert encode(embed, ["a", "bb", "a"]).vectors.tolist() == [[1] * 3, [2] * 3, [1] * 3]
    weights[0] = 5
    found = encode(embed, ["a"])
    assert (found.vectors.tolist(), found.space.name) == ([[5, 1, 1]], "embed")


@pytest.mark.slow
def test_a_function_needs_no_torch():
    code = "import sys, linmap; linmap.encode(lambda t: [[1]], ['a']); "
    subprocess.run([sys.executable, "-c", code + "assert 'torch' not in sys.modules"], check=True)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ([[1.0]], r"shape \(1, 1\)"),
        ([1.0, 2.0], r"shape \(2,\)"),
        ([[1.0], [1.0, 2.0]], "no array of numbers"),
        (None, "one row of numbers for each of the 2 texts"),
        ([[1.0], [np.nan]], "NaN or infinity for the text 'b'"),
    ],
)
def test_a_functions_wrong_answer_is_named(answer, cause):
    with pytest.raises(InputError, match=cause):
        encode(lambda _: answer, ["a", "b"])


def test_a_stored_function_asks_to_be_given_again(server):
    (named,) = model_list({"mine": server.vectors})
    assert encode(named, ["a"]).space.name == "mine"
    with pytest.raises(InputError, match="mine was a Python function"):
        encode("".join(named), ["a"])


def test_both_refuse_mentions_layers_and_poolings_before_any_call(server, served):
    for model in (server.vectors, served):
        for passage, named in [
            (Passage("a b", ((0, 1),)), {}),
            ("a", {"layer": 3}),
            ("a", {"pooling": "mean"}),
        ]:
            with pytest.raises(InputError, match="gives one vector for a whole text"):
                encode(model, [passage], **named)
    assert server.batches == []


@pytest.mark.parametrize("base64", [True, False])
def test_an_endpoint_that_fails_throttles_and_reorders_gives_each_text_its_vector(
    server, served, base64
):
    server.statuses, server.base64 = [429, 500, 200, 503, 429], base64
    assert np.array_equal(encode(served, TEXTS), server.vectors(TEXTS))
    assert [len(batch) for batch in server.batches] == [256] * 3 + [44] * 3


def test_batches_keep_within_the_servers_limits(server, served):
    server.most_texts = 32
    assert np.array_equal(encode(served, TEXTS), server.vectors(TEXTS))
    assert [len(batch) for batch in server.batches] == [256, 128, 64, *[32] * 9, 12]
    server.batches.clear()
    encode(served, [f"{i}" + "ক" * 8000 for i in range(25)])
    assert max(len("".join(batch).encode()) for batch in server.batches) < 300_000


def test_a_failed_run_goes_on_from_its_last_batch(server, served):
    server.statuses = [200] + [500] * (external.RETRIES + 1)
    with pytest.raises(InputError, match="kept failing"):
        encode(served, TEXTS)
    server.batches.clear()
    assert np.array_equal(encode(served, TEXTS), server.vectors(TEXTS))
    assert server.batches == [TEXTS[256:]]


@pytest.mark.parametrize(
    ("status", "cause"),
    [
        (401, "refused the key. Set OPENAI_API_KEY"),
        (404, "Check the model's name"),
        (400, "refused the text 'a'"),
        (lambda data: data[1:], "one embedding for each text"),
        (lambda data: [data[0]] * len(data), "one embedding for each text"),
        (lambda data: None, "one embedding for each text"),
    ],
)
def test_a_servers_error_is_named_without_the_key(server, served, monkeypatch, status, cause):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.statuses = [status] * 2
    with pytest.raises(InputError, match=cause) as raised:
        encode(served, ["a", "b"])
    assert server.keys[0] == KEY
    assert KEY not in "".join(traceback.format_exception(raised.value))


def test_a_server_that_is_gone_is_named_and_its_cache_still_serves(server, served, monkeypatch):
    monkeypatch.setattr(external, "RETRIES", 0)
    before = encode(served, ["a"])
    server.__exit__()
    assert np.array_equal(encode(served, ["a"]), before)
    with pytest.raises(InputError, match="does not answer"):
        encode(served, ["b"])


def test_another_model_under_the_same_name_gets_a_revision(server, served):
    before, server.width = encode(served, ["a"]), 8
    with pytest.raises(InputError, match="revision"):
        encode(served, ["a", "b"])
    after = encode(f"{served}[revision=2]", ["a", "b"])
    assert after.shape == (2, 8) and not after.space.same_as(before.space)


def test_each_server_may_have_its_own_key_and_prompts(server, served, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(InputError, match="is not set"):
        encode(f"{served}[key=OTHER_KEY]", ["a"])
    monkeypatch.setenv("OTHER_KEY", "other")
    encode(f"intfloat/e5-large[url={server.url}][key=OTHER_KEY]", ["a"], role="query")
    assert (server.keys, server.batches) == (["other"], [["query: a"]])


def test_openais_key_and_headers_go_to_another_service_only_if_asked(server, served, monkeypatch):
    monkeypatch.setattr(external, "THIS_MACHINE", ())  # The server stands in for that service.
    for variable in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nauthorization: Bearer {KEY}")
    server.statuses = [401]
    with pytest.raises(InputError, match=r"needs a key.*\[key="):
        encode(served, ["a"])
    assert KEY not in server.headers[0]
    encode(f"{served}[key=OPENAI_API_KEY]", ["b"])
    assert server.headers[1].count(KEY) == 1
    monkeypatch.delenv("OPENAI_CUSTOM_HEADERS")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    encode(served, ["c"])
    assert server.keys == ["none", KEY, KEY]


def test_openais_key_is_for_the_server_that_the_official_client_would_call(monkeypatch):
    """Only the addresses are compared. None is called."""
    gets_key, official = external.gets_openai_settings, external.OPENAI_URL
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    assert gets_key(official) and gets_key("http://localhost:11434/v1")
    assert not gets_key(official.replace("https", "http"))
    assert not gets_key("https://other.invalid/v1")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://other.invalid/v1/")
    assert gets_key("https://other.invalid/v1") and not gets_key(official)


@pytest.mark.parametrize(
    "model",
    [
        "m[url=http://me:SECRET@127.0.0.1/v1]",
        "m[url=http://127.0.0.1/v1?api_key=SECRET]",
        "m[url=http://me:SECRET@127.0.0.1/v1",
        "m[URL=http://me:SECRET@127.0.0.1/v1]",
        "http://me:SECRET@127.0.0.1/v1",
        "m[url=http://127.0.0.1/v1][key=sk-SECRET]",
        "m[url=me:SECRET]",
    ],
)
def test_a_secret_in_a_models_name_is_refused_and_not_repeated(model):
    with pytest.raises(InputError) as raised:
        model_list([model])
    assert "SECRET" not in str(raised.value)


def test_a_name_from_a_file_may_hold_no_address(served):
    assert stored_model("labse") == "labse"
    assert parse_model(served.removeprefix("mine=")).name == "embed-1"
    with pytest.raises(InputError, match="calls none that it found in a file"):
        stored_model(served)


def test_a_map_calls_a_server_only_when_it_is_named(server, served, tmp_path, cli):
    source, path = encode(served, TEXTS), tmp_path / "a.map"
    (tmp_path / "texts.txt").write_text("\n".join(f"new {text}" for text in TEXTS))
    apply = ("apply", path, tmp_path / "texts.txt", "--out", tmp_path / "out.npy")
    with_address = replace(source.space, model=served, pooling="")
    for space in (with_address, source.space):
        linmap.fit_map(replace(source, space=space), source.vectors[:, ::-1]).save(path)
        server.batches.clear()
        done = cli(*apply)
        assert (done.code, server.batches) == (2, [])
        assert "served at an address" in done.err
    assert b"127.0.0.1" not in path.read_bytes()
    done = cli(*apply, "--model", served)
    assert done.code == 0, done.err
    assert np.load(tmp_path / "out.npy").shape == (300, 16)


@pytest.mark.parametrize("task", ["compare", "retrieval"])
def test_a_task_runs_on_both_and_its_study_holds_no_key(
    task, server, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level("DEBUG", "openai")
    served = f"embed-1[url={server.url}][query=q: ][prompt=p: ]"

    def mine(texts):
        return server.vectors([f"p: {text}" for text in texts])[:, :8]

    models = {"mine": mine, "served": served}
    study = linmap.run(task, "demo", models=models, maps=["ridge"])
    study.save(tmp_path / "a.linmap")
    with zipfile.ZipFile(tmp_path / "a.linmap") as archive:
        assert not any(KEY.encode() in archive.read(name) for name in archive.namelist())
    assert KEY not in caplog.text and set(server.keys) == {KEY}
    opened = linmap.open_study(tmp_path / "a.linmap")
    assert opened.map("served → mine").source_.prompts == Prompts("p: ", "q: ", "p: ")
    assert "mine got no prompt." in opened.notes
    assert any(note.startswith("served got the prompt") for note in opened.notes)
    assert "mine=<function>" in opened.command


def test_a_task_that_needs_spans_refuses_both(server, served, cli):
    with pytest.raises(InputError, match="mine gives one vector for a whole text"):
        linmap.run("coref", "demo", models={"mine": server.vectors})
    done = cli("coref", "demo", "--models", served)
    assert (done.code, server.batches) == (2, [])
    assert "mine gives one vector for a whole text" in done.err
