import json

import pytest

from linmap_core.errors import InputError, LinmapWarning
from linmap_core.tasks.coref.read.alignment import read_pairs
from linmap_core.tasks.coref.scoring.metrics import score_clusters

FIRST, SECOND = "a:ice-cream a:melted(1) a:fast", "b:it b:dripped(1) b:down(2)"


def conll(tokens, block="(all); part 000"):
    """A token is DOCUMENT:WORD, and then its bracket if it has one."""
    lines = [f"#begin document {block}"]
    for number, token in enumerate(tokens.split()):
        document, _, rest = token.partition(":")
        word, opens, cell = rest.partition("(")
        lines.append(f"{document} 0 {number} {word} {opens + cell or '-'}")
    return "\n".join([*lines, "#end document", ""])


@pytest.fixture
def score(tmp_path):
    def score(*contents):
        for name, content in zip(("key", "response"), contents, strict=True):
            (tmp_path / name).write_text(
                content if isinstance(content, str) else json.dumps(content)
            )
        return score_clusters(read_pairs(tmp_path / "key", tmp_path / "response"))

    return score


def test_a_response_with_other_tokens_is_refused_at_the_first_of_them(score):
    with pytest.raises(InputError, match=r"4 tokens.*'ice-cream' \(line 2 of the key\) and 'ice'"):
        score(conll(FIRST), conll(FIRST.replace("-", " a:")))


def test_a_shift_that_keeps_the_length_is_refused(score):
    with pytest.raises(InputError, match=r"stands on other words.*'ice-cream'"):
        score(conll(FIRST), conll("a:ice a:cream a:meltedfast(1)"))


def test_a_word_spelt_another_way_outside_the_mentions_is_only_noted(score):
    with pytest.warns(LinmapWarning, match="1 token.s. are another word"):
        scores = score(conll(FIRST), conll("a:icecream a:MELTED(1) a:fast"))
    assert scores["b3_f1"] == 1


def test_a_shift_in_a_file_with_no_words_is_refused(score):
    with pytest.raises(InputError, match="none of its 1 mentions"):
        score(conll(FIRST), conll("a:_ a:_ a:_(1)"))


def test_long_ids_link_blocks_and_a_response_that_cannot_is_told(score):
    def blocks(one, other):
        return conll(f"a:it a:fell({one})", "(a)") + conll(f"b:a b:fall({other})", "(b)")

    key = blocks(440011173002, 440011173002)
    with pytest.warns(LinmapWarning, match="holding across documents"):
        assert score(key, key)["muc_f1"] == 1
    with pytest.warns(LinmapWarning, match="links nothing across"):
        assert score(key, blocks(1, 1))["b3_r"] == 0.5


@pytest.mark.parametrize(
    "response",
    [
        conll(f"{SECOND} {FIRST}", "system_output"),
        conll(f"{FIRST} {SECOND}".replace("a:", "-:").replace("b:", "-:")),
    ],
    ids=["another order and block", "no document names"],
)
def test_documents_pair_by_name_or_else_by_position(score, response):
    assert score(conll(f"{FIRST} {SECOND}"), response)["conll_f1"] == 1


def test_predictions_beside_the_gold_clusters_are_what_is_scored(score):
    words = ["ice-cream", "melted", "fast"]
    both = {"doc_key": "all_0", "sentences": [words], "clusters": [[[1, 1]]]}
    both["predicted_clusters"] = [[[1, 1]], [[2, 2]]]
    for key in (both, conll(FIRST)):
        with pytest.warns(LinmapWarning, match="predicted_clusters are scored"):
            assert score(key, both)["b3_p"] == 0.5


@pytest.mark.parametrize("context", [True, False])
def test_listed_mentions_match_in_any_order_and_an_extra_one_counts(score, context):
    def mention(sentence, word, predicted):
        fields = {"doc_id": "d", "sent_id": sentence, "tokens_number": [1], "tokens_str": word}
        fields |= {"mention_context": ["It", word]} if context else {}
        return fields | {"coref_chain": 1, "predicted_coref_chain": predicted}

    key = [mention(0, "melted", 0), mention(1, "dripped", 0)]
    scores = score(key, [mention(2, "fell", 7), *key[::-1]])
    assert (scores["b3_r"], scores["b3_p"]) == (1, pytest.approx(2 / 3))
