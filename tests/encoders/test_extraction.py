from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer as Backend
from tokenizers import models, normalizers, pre_tokenizers
from transformers import AutoModel, AutoTokenizer

from linmap_core.context import within
from linmap_core.encoders import Passage, encode, encode_layers
from linmap_core.encoders.cache import clear_cache
from linmap_core.encoders.loading import load_config
from linmap_core.encoders.models import pin
from linmap_core.encoders.tokenizer import Tokenizer, Tokens, keep_vowel_signs
from linmap_core.encoders.windows import _covered_tokens, plan_windows
from linmap_core.errors import InputError, LinmapWarning
from linmap_core.spaces import cosines

pytestmark = pytest.mark.usefixtures("empty_cache", "full_precision")
TEXT = "the dam broke up at dawn"
BROKE, DAWN = Passage(TEXT, ((8, 13),)), Passage(TEXT, ((20, 24),))


def states(folder, text, layer=-1, **extra):
    inputs = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    with torch.no_grad():
        output = AutoModel.from_pretrained(folder)(**inputs, **extra, output_hidden_states=True)
    return output.hidden_states[layer][0].numpy()


@pytest.fixture(scope="module")
def tokenizer(tiny_bert):
    return Tokenizer(pin(tiny_bert), load_config(pin(tiny_bert)))


@pytest.mark.parametrize(
    ("pooling", "rows"),
    [("span", slice(7, 12)), ("first", slice(1)), ("last", slice(11, 12)), ("mean", slice(None))],
)
@pytest.mark.parametrize("layer", [0, 1, -1])
def test_a_pooling_averages_the_models_own_states(tiny_bert, pooling, rows, layer):
    found = encode(tiny_bert, [BROKE, "another text"], layer=layer, pooling=pooling).vectors[0]
    assert found == pytest.approx(states(tiny_bert, TEXT, layer)[rows].mean(axis=0), abs=1e-5)


def test_a_mention_with_a_gap_pools_no_filler(tiny_bert):
    found = encode(tiny_bert, [Passage(TEXT, ((4, 7), (14, 16)))]).vectors[0]
    assert found == pytest.approx(states(tiny_bert, TEXT)[[4, 5, 6, 12, 13]].mean(axis=0), abs=1e-5)


def test_one_pass_serves_all_mentions_and_layers_of_a_document(tiny_bert, passes):
    layers = encode_layers(tiny_bert, [BROKE, DAWN, BROKE])
    assert [e.space.name for e in layers] == ["tiny-bert@0", "tiny-bert@1", "tiny-bert@2"]
    assert np.array_equal(encode(f"{tiny_bert}@1", [DAWN]).vectors[0], layers[1].vectors[1])
    assert len(passes) == 1


@given(st.integers(130, 900), st.floats(0, 1), st.integers(1, 60), st.booleans())
def test_a_window_holds_a_mention_whole_with_context_on_both_sides(
    tokenizer, words, where, size, markers
):
    before = int(where * (words - size))
    text = "a " * before + "b " * size + "a " * (words - size - before)
    mention = Passage(text, ((2 * before, 2 * (before + size) - 1),))
    (window,) = plan_windows([mention], tokenizer, "span", markers, False).windows
    ((_, positions),) = window.pools
    assert len(window.ids) == 128
    assert [window.ids[i] for i in positions] == tokenizer(["b"])[0].ids * size
    assert positions[0] > min(before, 6)
    assert 127 - positions[-1] > min(words - size - before, 6)


def test_a_text_longer_than_a_window_is_read_to_its_end(tiny_bert):
    first, second = encode(tiny_bert, ["a b " * 200 + "c", "a b " * 200 + "d"]).vectors
    assert 1e-4 < np.abs(first - second).max() < 0.5


def test_a_vector_does_not_depend_on_the_other_mentions(tiny_bert):
    text = "one two three four " * 30
    mentions = [Passage(text, ((19 * i, 19 * i + 3),)) for i in range(30)]
    together = encode(tiny_bert, mentions).vectors
    clear_cache()
    assert encode(tiny_bert, mentions[17:18]).vectors[0] == pytest.approx(together[17], abs=1e-5)


def test_markers_give_the_same_vectors_on_every_load(tiny_bert, passes):
    first = encode(tiny_bert, [BROKE, DAWN], markers=True).vectors
    assert len(passes) == 2
    clear_cache()
    torch.manual_seed(99)
    assert np.array_equal(encode(tiny_bert, [BROKE, DAWN], markers=True).vectors, first)
    assert not np.allclose(encode(tiny_bert, [BROKE, DAWN]).vectors, first, atol=1e-3)


@pytest.mark.parametrize("pooling", ["span", "last"])
def test_a_decoder_gives_in_a_batch_what_it_gives_alone(tiny_gpt2, pooling):
    found = encode(
        tiny_gpt2, [BROKE, Passage("a much longer text " * 4, ((2, 6),))], pooling=pooling
    )
    expected = (
        states(tiny_gpt2, TEXT)[6:11] if pooling == "span" else states(tiny_gpt2, TEXT)[10:11]
    )
    assert found.vectors[0] == pytest.approx(expected.mean(axis=0), abs=1e-5)


def test_longformer_reads_4096_tokens_and_attends_globally_at_the_start_and_the_mention(
    make_model, passes
):
    folder = make_model("tiny-longformer", "longformer", window=4096)
    text = "a b " * 2040 + "cd"
    found = encode(folder, [Passage(text, ((len(text) - 2, len(text)),))]).vectors[0]
    assert [len(window.ids) for window in passes] == [4084]
    mask = torch.zeros(1, 4084, dtype=torch.long)
    mask[0, [0, 4081, 4082]] = 1
    expected = states(folder, text, global_attention_mask=mask)[4081:4083].mean(axis=0)
    assert found == pytest.approx(expected, abs=1e-4)
    assert not np.allclose(found, states(folder, text)[4081:4083].mean(axis=0), atol=1e-2)


def test_a_lone_word_start_that_shares_the_spans_offsets_is_not_pooled():
    tokens = Tokens([5, 6, 7], np.array([[0, 1], [2, 3], [2, 5]]), np.array([False, True, False]))
    assert _covered_tokens(Passage("a bcd", ((2, 5),)), tokens) == [2]
    assert len(_covered_tokens(Passage("a bcd", ((1, 2),)), tokens)) == 1


def test_vowel_signs_survive_a_tokenizer_that_strips_accents(tiny_bert):
    vectors = encode(tiny_bert, ["কল", "কুল", "café", "cafe"]).vectors
    assert not np.allclose(vectors[0], vectors[1], atol=1e-3)
    assert vectors[2] == pytest.approx(vectors[3], abs=1e-5)
    backend = Backend(models.WordLevel({"?": 0}, "?"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.normalizer = normalizers.Sequence([normalizers.NFKD(), normalizers.StripAccents()])
    keep_vowel_signs(backend)
    assert backend.normalizer.normalize_str("কুলি café") == "কুলি cafe"


def test_the_share_of_unknown_tokens_is_measured(tiny_bert):
    with pytest.warns(LinmapWarning, match="25% of the tokens"):
        assert encode(tiny_bert, ["abc λ"]).unknown_share == 0.25


def test_a_special_token_in_the_text_stays_text(tokenizer):
    assert len(tokenizer(["[SEP]"])[0].ids) == 5


@pytest.mark.parametrize("operators", ["present", "absent"])
def test_half_precision_stays_close_to_full(tiny_bert, monkeypatch, operators):
    if operators == "absent":
        only_the_check = SimpleNamespace(_is_mkldnn_bf16_supported=lambda: True)
        monkeypatch.setattr(torch.ops, "mkldnn", only_the_check)
    texts = [TEXT, "short", "a b c " * 40, "d e " * 52, *["word " * n for n in range(1, 18)]]
    full = encode(tiny_bert, texts)
    with within(precision="bfloat16"):
        assert cosines(full, encode(tiny_bert, texts)).min() > 0.999
        assert cosines(full[:2], encode(tiny_bert, [f"{t} " for t in texts[:2]])).min() > 0.999


def test_what_cannot_be_encoded_is_refused_with_its_cause(tiny_bert, tiny_gpt2, tmp_path):
    for model, passage, cause in [
        ("no-such/model", TEXT, "cannot be found or reached"),
        (str(tmp_path), TEXT, "no config.json"),
        (f"{tiny_bert}@3", TEXT, "no layer 3"),
        (f"{tiny_gpt2}:first", TEXT, "decoder"),
        (tiny_bert, Passage(TEXT, ((20, 25),)), "outside its text"),
        (tiny_bert, " ", "nothing that the model can read"),
    ]:
        with pytest.raises(InputError, match=cause):
            encode(model, [passage])
    with pytest.raises(InputError, match="no device"):
        encode(tiny_bert, [TEXT], device="abacus")


def test_the_device_auto_is_that_of_the_run(tiny_bert):
    with within(device="abacus"):
        assert len(encode(tiny_bert, [TEXT], device="cpu")) == 1
        with pytest.raises(InputError, match="no device 'abacus'"):
            encode(tiny_bert, [TEXT])
