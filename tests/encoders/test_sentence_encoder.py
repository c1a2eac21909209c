"""Whole texts beside sentence-transformers itself, on a tiny model of each layout."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules as st
from tokenizers import normalizers, processors
from transformers import AutoTokenizer

import linmap
from linmap import InputError, Passage, encode
from linmap_core.context import within
from linmap_core.encoders.prompts import prompt_notes
from linmap_core.spaces import cosines

pytestmark = pytest.mark.usefixtures("empty_cache", "full_precision")
TEXTS = ["The Dam broke", " a", "one [SEP] two ", "café কুল", "a long text goes on " * 30]
PROMPTS = {"query": "ask: ", "document": "read this: "}


def theirs(folder):
    return SentenceTransformer(str(folder), device="cpu")


def agree(ours, expected):
    return ours.vectors == pytest.approx(expected, abs=2e-5)


def saved(base, folder, pooling, *after, **settings):
    transformer = st.Transformer(base, max_seq_length=50)
    model = SentenceTransformer(modules=[transformer, pooling, *after], device="cpu", **settings)
    model.save(str(folder), create_model_card=False)
    return str(folder)


@pytest.fixture(scope="module")
def ends_with_eos(make_model):
    folder = make_model("tiny-embedder", "gpt2")
    tokenizer = AutoTokenizer.from_pretrained(folder, pad_token="[PAD]", eos_token="[SEP]")
    template = processors.TemplateProcessing("$A [SEP]", special_tokens=[("[SEP]", 3)])
    tokenizer.backend_tokenizer.post_processor = template
    tokenizer.save_pretrained(folder)
    return folder


@pytest.mark.parametrize("include_prompt", [True, False])
def test_every_pooling_mode_agrees(tiny_bert, tmp_path, include_prompt):
    pooling = st.Pooling(32, st.Pooling.POOLING_MODES[::-1], include_prompt)
    folder = saved(tiny_bert, tmp_path, pooling, prompts=PROMPTS, default_prompt_name="query")
    assert agree(encode(folder, TEXTS), theirs(folder).encode(TEXTS))


def test_every_module_after_the_pooling_agrees(tiny_bert, tmp_path):
    torch.manual_seed(0)
    norm = st.LayerNorm(20)
    torch.nn.init.normal_(norm.norm.bias)
    after = [
        st.Dense(32, 32, use_residual=True),
        st.Dense(32, 20, bias=False, activation_function=torch.nn.GELU(), use_residual=True),
        st.Dropout(0.5),
        norm,
        st.Dense(20, 16, activation_function=torch.nn.Identity()),
        st.Normalize(),
    ]
    folder = saved(tiny_bert, tmp_path, st.Pooling(32), *after, truncate_dim=10)
    assert agree(encode(folder, TEXTS), theirs(folder).encode(TEXTS))


@pytest.mark.parametrize("variant", ["as LaBSE", "pickled", "in a subfolder", "lower-cased"])
def test_the_published_layouts_agree(tiny_bert, with_modules, edit_json, variant):
    folder = with_modules(tiny_bert)
    if variant == "pickled":
        dense = folder / "2_Dense" / "model.safetensors"
        torch.save(load_file(dense), dense.with_name("pytorch_model.bin"))
        dense.unlink()
    if variant == "in a subfolder":
        modules = json.loads((folder / "modules.json").read_text())
        modules[0]["path"] = "0_Transformer"
        (folder / "0_Transformer").mkdir()
        for file in [f for f in folder.iterdir() if f.is_file()]:
            shutil.move(file, folder / "0_Transformer")
        (folder / "modules.json").write_text(json.dumps(modules))
    if variant == "lower-cased":
        tokenizer = AutoTokenizer.from_pretrained(folder)
        tokenizer.backend_tokenizer.normalizer = normalizers.NFC()
        tokenizer.save_pretrained(folder)
        edit_json(folder / "sentence_bert_config.json", do_lower_case=True)
    assert agree(encode(str(folder), TEXTS), theirs(folder).encode(TEXTS))


def test_the_last_token_of_a_whole_text_is_the_end_of_text_token(ends_with_eos, tmp_path):
    folder = saved(ends_with_eos, tmp_path, st.Pooling(32, "lasttoken"))
    expected = theirs(folder).encode(TEXTS)
    assert agree(encode(folder, TEXTS), expected)
    assert agree(encode(f"{ends_with_eos}:last", TEXTS[:2]), expected[:2])


def test_a_named_layer_or_pooling_and_a_mention_ignore_the_modules(tiny_bert, with_modules):
    folder, mention = str(with_modules(tiny_bert)), [Passage(TEXTS[0], ((4, 7),))]
    plain = encode(tiny_bert, TEXTS).vectors
    assert agree(encode(f"{folder}:mean", TEXTS), plain)
    assert agree(encode(folder, TEXTS, layer=-1), plain)
    assert agree(encode(folder, mention, role="query"), encode(tiny_bert, mention).vectors)


def test_queries_and_documents_get_their_prompts_and_share_a_space(tiny_bert, tmp_path):
    folder = saved(tiny_bert, tmp_path, st.Pooling(32), prompts=PROMPTS)
    queries, documents = (encode(folder, TEXTS, role=role) for role in PROMPTS)
    assert agree(queries, theirs(folder).encode_query(TEXTS))
    assert agree(documents, theirs(folder).encode_document(TEXTS))
    assert queries.space == documents.space
    assert agree(encode(folder, TEXTS, prompt="ask: ").in_space(queries.space), queries.vectors)


def test_a_static_model_agrees_and_has_no_tokens_to_pool(tiny_bert, tmp_path):
    torch.manual_seed(0)
    static = st.StaticEmbedding(AutoTokenizer.from_pretrained(tiny_bert), embedding_dim=8)
    SentenceTransformer(modules=[static, st.Normalize()], device="cpu").save(
        str(tmp_path / "static"), create_model_card=False
    )
    folder = str(tmp_path / "static")
    with within(precision="bfloat16"):
        found = encode(folder, TEXTS)
    assert agree(found, theirs(folder).encode(TEXTS))
    assert (found.space.layer, found.unknown_share) == (None, None)
    with pytest.raises(InputError, match="no vectors for mentions"):
        encode(folder, [Passage(TEXTS[0], ((4, 7),))])
    with pytest.raises(InputError, match="nothing that the model can read"):
        encode(folder, ["a", "\u200b"])


def test_queries_and_documents_take_their_own_routes(tiny_bert, tmp_path):
    torch.manual_seed(0)
    router = st.Router.for_query_document([st.Dense(32, 8)], [st.Dense(32, 8)])
    folder = saved(tiny_bert, tmp_path, st.Pooling(32), router)
    queries = encode(folder, TEXTS, role="query")
    assert agree(queries, theirs(folder).encode_query(TEXTS))
    assert agree(encode(folder, TEXTS, role="document"), theirs(folder).encode_document(TEXTS))
    weights = next(tmp_path.glob("*Router/query*/model.safetensors"))
    save_file({k: -v for k, v in load_file(weights).items()}, weights)
    assert agree(encode(folder, TEXTS, role="query"), -queries.vectors)


def test_the_makers_similarity_is_read_where_it_is_not_cosine(tiny_bert, tmp_path):
    for after, expected in (([], "dot"), ([st.Normalize()], "cosine")):
        folder = tmp_path / expected
        saved(tiny_bert, folder, st.Pooling(32), *after, similarity_fn_name="dot")
        assert encode(str(folder), TEXTS).space.similarity == expected


def test_half_precision_stays_close_to_full(tiny_bert, with_modules):
    folder = str(with_modules(tiny_bert))
    with within(precision="bfloat16"):
        half = encode(folder, TEXTS)
    assert 0.995 < cosines(half, encode(folder, TEXTS)).min() < 1 - 1e-6


@pytest.mark.parametrize("pooling", ["", ":mean"])
def test_the_users_prompts_win_and_are_part_of_the_space(tiny_bert, with_modules, pooling):
    model = f"{with_modules(tiny_bert)}{pooling}"
    bare, by_hand = encode(model, TEXTS), encode(model, [f"a, b: {text}" for text in TEXTS])
    query = encode(f"{model}[query=a%2C b: ][document=d: ]", TEXTS, role="query")
    prompted = encode(f"{model}[prompt=a%2C b: ]", TEXTS)
    assert agree(query, by_hand.vectors) and agree(prompted, by_hand.vectors)
    assert prompted.in_space(query.space) is prompted
    with pytest.raises(InputError, match="prompt 'a, b: '"):
        prompted.in_space(bare.space)
    with pytest.raises(InputError, match="query prompt 'a, b: ', document prompt 'd: '"):
        encode(model, TEXTS, role="query").in_space(query.space)


@pytest.mark.parametrize("role", ["query", "document", None])
def test_a_saved_map_gives_texts_the_prompts_that_it_was_fitted_with(
    tiny_bert, with_modules, tmp_path, role
):
    folder = str(with_modules(tiny_bert))
    model, texts = f"{folder}[query=q: ][prompt=p: ]", [f"text {i * 37}" for i in range(60)]
    linmap.fit_map(encode(model, texts, role="document"), encode(tiny_bert, texts)).save(
        tmp_path / "a.map"
    )
    space = linmap.load_map(tmp_path / "a.map").source_
    again = encode(folder, TEXTS, role=role, prompt=space.prompt_for(role)).in_space(space)
    assert agree(again, encode(model, TEXTS, role=role).vectors)


@pytest.mark.parametrize("known_by", ["hub", "name", "card"])
def test_e5_gets_the_prompts_of_its_card(tiny_bert, with_modules, hub, known_by):
    model = with_modules(tiny_bert)
    if known_by == "hub":
        hub("intfloat/e5-small-v2", "a" * 40, model)
        model = "e5-small-v2"
    elif known_by == "name":
        model = model.rename(model.with_name("intfloat_multilingual-e5-base"))
    else:
        (model / "README.md").write_text('# Each text should start with "query: " or "passage: ".')
    for role, prompt in {"query": "query: ", "document": "passage: "}.items():
        expected = encode(str(model), [prompt + text for text in TEXTS]).vectors
        assert agree(encode(str(model), TEXTS, role=role), expected)


def test_a_run_can_say_which_prompt_each_model_got(tiny_bert):
    with within(model_runs=[]) as context:
        for role in ("document", "query"):
            encode(f"A={tiny_bert}[query=q: ]", TEXTS, role=role)
            encode(f"B={tiny_bert}", TEXTS, role=role)
        encode(f"C={tiny_bert}", [Passage(TEXTS[0], ((4, 7),))])
    assert prompt_notes(context.model_runs) == [
        "A got the prompt 'q: ' before queries and no prompt before documents.",
        "B got no prompt.",
    ]


def test_a_prompt_passes_through_the_command_line(tiny_bert, with_modules, cli):
    folder = with_modules(tiny_bert)
    done = cli("compare", "demo", "--models", f"{folder},{folder}[prompt=q%2C]")
    assert done.code == 0, done.err
    assert "sentences[prompt=q%2C]" in done.out


def test_cut_texts_and_dropped_vowel_signs_are_counted_even_from_the_cache(
    tiny_bert, with_modules, notes
):
    folder = str(with_modules(tiny_bert))
    for _ in range(2):
        notes.clear()
        encode(folder, TEXTS)
        assert [note[:16] for note in notes] == ["In 1 of 5 texts,"] * 2
        assert "maximum length" in notes[0] and "vowel signs" in notes[1]


def test_a_map_serves_vectors_that_sentence_transformers_made(tiny_bert, with_modules):
    folder, texts = with_modules(tiny_bert), [f"text {i * 37}" for i in range(60)]
    fitted = linmap.fit_map(encode(str(folder), texts), encode(tiny_bert, texts))
    expected = np.asarray(fitted.transform(encode(str(folder), TEXTS)))
    assert fitted.transform(theirs(folder).encode(TEXTS)) == pytest.approx(expected, abs=1e-2)


def test_modules_that_cannot_be_followed_are_refused(tiny_bert, with_modules, edit_json):
    def replace_in_list(folder, old, new):
        path = folder / "modules.json"
        path.write_text(path.read_text().replace(old, new))

    dense = Path("2_Dense")
    spoilers = {
        "module mine.Dense": lambda f: replace_in_list(
            f, "sentence_transformers.models.D", "mine.D"
        ),
        "outside": lambda f: replace_in_list(f, "2_Dense", "../2_Dense"),
        "cannot be read": lambda f: replace_in_list(f, "]", ""),
        "cannot be loaded": lambda f: shutil.rmtree(f / "1_Pooling"),
        "code of mine.Act": lambda f: edit_json(
            f / dense / "config.json", activation_function="mine.Act"
        ),
        "linear.bias": lambda f: save_file(
            {"linear.weight": torch.ones(12, 32)}, f / dense / "model.safetensors"
        ),
    }
    for cause, spoil in spoilers.items():
        spoil(folder := with_modules(tiny_bert))
        with pytest.raises(InputError, match=cause):
            encode(str(folder), TEXTS)


def exported_map_agrees(folder, model, tmp_path):
    """Whether a map from this model gives the same vectors from texts, as a file and as a model."""
    texts = [f"the dam {number} broke" for number in range(40)]
    source = encode(model, texts)
    fitted = linmap.fit_map(source, source.vectors[:, ::-1] * 2)
    (tmp_path / "texts.txt").write_text("\n".join(texts))
    linmap.apply_map(fitted, tmp_path / "texts.txt", tmp_path / "out.npy", model=str(folder))
    linmap.export_sentence_transformer(fitted, tmp_path / "exported", model=str(folder))
    expected = pytest.approx(fitted.transform(source), abs=1e-3)
    exported = theirs(tmp_path / "exported").encode(texts)
    return np.load(tmp_path / "out.npy") == expected and exported == expected


def test_a_map_from_the_end_of_text_token_can_be_taken_away(ends_with_eos, tmp_path):
    assert exported_map_agrees(ends_with_eos, f"{ends_with_eos}:last", tmp_path)


def test_a_map_from_a_transformer_in_a_subfolder_can_be_taken_away(tiny_bert, tmp_path):
    folder = tmp_path / "model"
    shutil.copytree(tiny_bert, folder / "0_Transformer")
    kind = "sentence_transformers.models.Transformer"
    (folder / "modules.json").write_text(json.dumps([{"path": "0_Transformer", "type": kind}]))
    assert exported_map_agrees(folder, f"{folder}:mean", tmp_path)
