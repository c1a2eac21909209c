"""Tiny models in the files that real ones are published as."""

import json
import shutil
import string
from pathlib import Path

import numpy as np
import pytest
import sentencepiece
import torch
import transformers
from safetensors.torch import load_file, save_file

from linmap import InputError, Passage, encode

pytestmark = pytest.mark.usefixtures("empty_cache", "full_precision")
TEXT = "The dam broke"
LETTERS = list(string.ascii_letters)
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}


def word_pieces(folder):
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    (folder / "vocab.txt").write_text(
        "\n".join([*specials, "The", *LETTERS, *(f"##{c}" for c in LETTERS)])
    )


def byte_pairs(folder, pieces, merges):
    (folder / "vocab.json").write_text(json.dumps({p: i for i, p in enumerate(pieces)}))
    (folder / "merges.txt").write_text(merges)


def sentence_pieces(folder, **options):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([TEXT, TEXT.lower(), "কল কুল"] * 5),
        model_prefix=folder / "spiece",
        vocab_size=40,
        hard_vocab_limit=False,
        minloglevel=2,
        num_threads=1,
        **options,
    )


def pickled(folder, kind, head=transformers.AutoModelForMaskedLM, **sizes):
    """Saves a model with its head as `pytorch_model.bin`, and gives it without."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, vocab_size=120, **SIZES | sizes)
    network = head.from_config(config).eval()
    config.save_pretrained(folder)
    torch.save(network.state_dict(), folder / "pytorch_model.bin")
    return network.base_model


@pytest.mark.parametrize("name", ["cdlm", "corefbert", "xlm-100", "indicbert", "muril", "xlnet"])
def test_a_model_in_its_published_files_gives_its_own_states(name, tmp_path, edit_json):
    folder, options, inputs = tmp_path / name, {}, {}
    folder.mkdir()
    if name == "cdlm":
        network = pickled(folder, "longformer", attention_window=8, intermediate_size=32)
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", "Ġd", *LETTERS]
        byte_pairs(folder, pieces, "#version: 0.2\nĠ d\n")
        edit_json(folder / "added_tokens.json", **{"<doc-s>": 59, "</doc-s>": 60})
    elif name == "xlm-100":
        network = pickled(folder, "xlm", use_lang_emb=False, n_langs=100)
        pieces = ["<s>", "</s>", "<pad>", "<unk>", "da", *LETTERS, *(f"{c}</w>" for c in LETTERS)]
        byte_pairs(folder, pieces, "d a 9\n")
        edit_json(folder / "tokenizer_config.json", do_lowercase_and_remove_accent=False)
    elif name == "indicbert":
        network = pickled(folder, "albert", embedding_size=8, intermediate_size=32)
        sentence_pieces(
            folder, pad_id=0, unk_id=1, bos_id=-1, eos_id=-1, control_symbols="[CLS],[SEP],[MASK]"
        )
    elif name == "xlnet":
        network = pickled(
            folder,
            "xlnet",
            transformers.AutoModelForCausalLM,
            d_model=16,
            n_head=2,
            d_head=8,
            d_inner=32,
        )
        sentence_pieces(folder, control_symbols="<cls>,<sep>,<pad>,<mask>")
    else:
        network, options = pickled(folder, "bert", intermediate_size=32), {"do_lower_case": False}
        word_pieces(folder)
        if name == "muril":
            edit_json(folder / "tokenizer_config.json", do_lower_case=False, strip_accents=False)
    ids = transformers.AutoTokenizer.from_pretrained(folder, **options)(TEXT)["input_ids"]
    if name == "corefbert":
        edit_json(folder / "config.json", model_type=None, architectures=None)
    if name == "cdlm":
        inputs["global_attention_mask"] = torch.eye(1, len(ids), dtype=torch.long)
    with torch.no_grad():
        expected = network(torch.tensor([ids]), **inputs)[0][0].mean(dim=0).numpy()
    found = encode(str(folder), [TEXT, "dam " * 30])
    assert found.vectors[0] == pytest.approx(expected, abs=1e-5)
    assert found.unknown_share == 0
    mentions = [Passage(TEXT, ((4, 7),)), Passage(TEXT, ((8, 13),))]
    assert not np.allclose(*encode(f"{folder}@1", mentions, markers=True).vectors)
    if name == "indicbert":
        assert not np.allclose(*encode(str(folder), ["কল", "কুল"]).vectors)


@pytest.fixture
def folder(tiny_bert, tmp_path):
    return Path(shutil.copytree(tiny_bert, tmp_path / "model"))


def keep_weights(folder, wanted):
    weights = load_file(folder / "model.safetensors")
    save_file({k: v for k, v in weights.items() if wanted(k)}, folder / "model.safetensors")


def test_missing_weights_are_refused_by_name_unless_they_are_never_used(folder, tiny_bert):
    keep_weights(folder, lambda name: "pooler" not in name)
    assert np.array_equal(encode(str(folder), [TEXT]), encode(tiny_bert, [TEXT]))
    keep_weights(folder, lambda name: name != "encoder.layer.1.output.dense.weight")
    with pytest.raises(
        InputError, match=r"random ones: encoder\.layer\.1\.output\.dense\.weight\."
    ):
        encode(str(folder), [TEXT])


def test_a_sentence_model_is_loaded_once_and_refused_if_it_lacks_weights(
    tiny_bert, with_modules, monkeypatch
):
    folder = with_modules(tiny_bert)
    with monkeypatch.context() as patched:
        patched.setattr("linmap_core.encoders.loading.load_network", None)
        assert encode(str(folder), [TEXT]).shape == (1, 12)
    keep_weights(folder, lambda name: name != "encoder.layer.1.output.dense.weight")
    with pytest.raises(InputError, match=r"random ones: encoder\.layer\.1\.output"):
        encode(str(folder), [TEXT])


def test_an_encoder_decoder_needs_only_its_encoder(folder):
    config = transformers.T5Config(
        vocab_size=500, d_model=16, d_kv=8, d_ff=32, num_layers=2, num_heads=2
    )
    transformers.T5EncoderModel(config).save_pretrained(folder)
    assert encode(str(folder), [TEXT]).shape == (1, 16)


def test_a_broken_model_is_refused_with_its_cause(tiny_bert, tmp_path, edit_json):
    def with_pickle(folder, write):
        (folder / "model.safetensors").unlink()
        write(folder / "pytorch_model.bin")

    spoilers = {
        "wrong shape.*intermediate": lambda f: edit_json(f / "config.json", intermediate_size=8),
        "no tokenizer files": lambda f: [p.unlink() for p in f.glob("tokenizer*")],
        "cannot be loaded": lambda f: (f / "model.safetensors").write_bytes(b"cut"),
        "cannot be read": lambda f: (f / "config.json").write_text("{"),
        "more than weights": lambda f: with_pickle(f, lambda p: torch.save({"a": Path("b")}, p)),
        "runs no code": lambda f: edit_json(
            f / "config.json", model_type="mine", auto_map={"AutoConfig": "mine.Config"}
        ),
    }
    for number, (cause, spoil) in enumerate(spoilers.items()):
        spoil(folder := shutil.copytree(tiny_bert, tmp_path / str(number)))
        with pytest.raises(InputError, match=cause):
            encode(str(folder), [TEXT])


@pytest.mark.parametrize(
    ("file", "auto_map", "refused"),
    [
        ("config.json", {"AutoModel": "modeling_mine.BertModel"}, True),
        ("config.json", {"AutoConfig": "c.JinaBertConfig", "AutoModel": "m.JinaBertModel"}, True),
        ("tokenizer_config.json", {"AutoTokenizer": [None, "t.MyTokenizer"]}, True),
        ("config.json", {"AutoModelForSequenceClassification": "m.Head"}, False),
        ("config.json", {"AutoConfig": "c.BertConfig", "AutoModel": "m.BertModel"}, False),
    ],
    ids=["network", "kind of model", "tokenizer", "only a head", "taken over by transformers"],
)
def test_a_model_whose_own_code_would_be_skipped_is_refused(
    folder, with_modules, edit_json, file, auto_map, refused
):
    edit_json(folder / file, auto_map=auto_map)
    for model in (folder, with_modules(folder)):
        if refused:
            with pytest.raises(InputError, match="needs its own code"):
                encode(str(model), [TEXT])
        else:
            assert len(encode(str(model), [TEXT])) == 1
