import json
import shutil

import pytest

from linmap_core.errors import InputError, LinmapWarning
from linmap_core.tasks.coref.read.corpora import read_corpus

SENTENCES = [["The", "kiln", "cracked", "."], ["Potters", "mended", "it", "."]]
WORDS = [word for sentence in SENTENCES for word in sentence]
SUBWORDS = ["[CLS]", "The", "ki", "##ln", "cracked", ".", "Potters", "mended", "it", ".", "[SEP]"]


@pytest.fixture
def write(tmp_path):
    def write(content, name="a.json"):
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return write


def listed(numbers, words, chain=1, **more):
    return {
        "doc_id": "d",
        "tokens_number": numbers,
        "tokens_str": words,
        "coref_chain": chain,
    } | more


@pytest.mark.parametrize(
    "fields",
    [
        {"sentences": SENTENCES, "clusters": [[[6, 6], [0, 1]], [[4, 4]]]},
        {"sentences": SENTENCES, "coref_chains": [[[0, 0, 1], [1, 2, 2]], [[1, 0, 0]]]},
        {
            "sentences": [SENTENCES[0], [" "], SENTENCES[1]],
            "mention_clusters": [[[0, 0, 2], [2, 2, 3]], [[2, 0, 1]]],
        },
        {
            "cased_words": WORDS,
            "sent_id": [0] * 4 + [1] * 4,
            "clusters": [[[0, 2], [6, 7]], [[4, 5]]],
        },
        {
            "sentences": [SUBWORDS],
            "subtoken_map": [0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 7],
            "sentence_map": [0] * 6 + [1] * 5,
            "clusters": [[[1, 3], [8, 8]], [[6, 6]]],
        },
    ],
    ids=["OntoNotes", "LitBank", "PreCo", "word-level", "subwords"],
)
def test_documents_give_their_mentions_in_the_order_of_the_text(write, fields):
    corpus = read_corpus(write("\n".join(json.dumps({"id": name} | fields) for name in "ab")))
    assert corpus.documents["b"].text == "The kiln cracked.\nPotters mended it."
    assert [corpus.words(m) for m in corpus.mentions] == ["The kiln", "Potters", "it"] * 2
    assert [m.cluster for m in corpus.mentions] == ["0/0", "0/1", "0/0", "1/0", "1/1", "1/0"]


def test_ends_that_seem_to_lie_after_their_spans_are_refused(write):
    clusters = [[[at, at + 1] for at in range(0, 24, 2)]]
    with pytest.raises(InputError, match="none of its 12 mentions is one token long"):
        read_corpus(write({"tokens": WORDS * 3, "clusters": clusters}))


def test_listed_mentions_keep_their_rows_gaps_and_paragraphs(write):
    first, second = ({"mention_context": sentence} for sentence in SENTENCES)
    rows = [listed([2], "it", **second), listed([0, 2], "The cracked", 0, **first)]
    with pytest.warns(LinmapWarning, match="1 mention.s. repeat.*row 3"):
        corpus = read_corpus(write([*rows, rows[0], listed([1], "kiln", **first)]))
    assert corpus.documents["d"].text == "Potters mended it.\nThe kiln cracked."
    found = [(corpus.words(m), m.cluster, m.row) for m in corpus.mentions]
    assert found == [("it", "1", 0), ("The cracked", "0", 1), ("kiln", "1", 3)]
    assert corpus.rows().texts == ["it", "The cracked", "it", "kiln"]


def test_numbers_mean_the_same_as_text_or_with_a_point(write):
    chains = [7, 7.0, "7", float("nan"), None]
    numbers = [0, 1.0, "2", 3, 4]
    rows = zip(numbers, WORDS[:5], chains, strict=True)
    corpus = read_corpus(write([listed([n], *rest, mention_context=WORDS) for n, *rest in rows]))
    assert [corpus.words(m) for m in corpus.mentions] == WORDS[:5]
    assert [m.cluster for m in corpus.mentions] == [*"777", "singleton 4 ", "singleton 5 "]


def test_a_zip_gives_splits_and_types_by_name_and_tokens_from_beside(
    write, tmp_path_factory, tmp_path
):
    for split in ("train", "test"):
        tokens = [[n // 4, n + 1, word, True] for n, word in enumerate(WORDS)]
        write({f"{split}.xml": tokens}, f"{split}.json")
        for kind, number in (("events", 3), ("entities", 2), ("mixed", 2)):
            mention = {"doc_id": f"{split}.xml", "tokens_ids": [number], "cluster_id": split + kind}
            write([mention | {"tokens": WORDS[number - 1]}], f"{split}_{kind}.json")
    base = tmp_path_factory.mktemp("zip") / "all"
    with pytest.warns(LinmapWarning, match="2 file.s. .*'test_mixed.json'"):
        corpus = read_corpus(shutil.make_archive(base, "zip", tmp_path.parent, tmp_path.name))
    assert [(m.doc_id, m.split, m.type, corpus.words(m)) for m in corpus.mentions] == [
        (split, split, *mention)
        for split in ("test", "train")
        for mention in (("entity", "kiln"), ("event", "cracked"))
    ]


def test_numbers_within_a_sentence_need_the_corpus_file_beside_them(write):
    path = write([listed([1], "mended", sent_id=5)], "ECB_Dev_Event_gold_mentions.json")
    with pytest.raises(InputError, match="no file beside it holds the tokens"):
        read_corpus(path)
    lines = [f"d\t{n // 4 * 5}\t{n % 4}\t{word}\t-" for n, word in enumerate(WORDS)]
    write("\n".join(lines), "ECB_Dev_corpus.txt")
    corpus = read_corpus(path)
    assert corpus.documents["d"].text == "The kiln cracked.\nPotters mended it."
    assert [corpus.words(m) for m in corpus.mentions] == ["mended"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"sentences": SENTENCES, "clusters": [[[7, 8]]]}, r"row 1: the span \[7, 8\]"),
        ({"sentences": SENTENCES, "mention_clusters": [[[0, 3, 5]]]}, "outside its sentence"),
        ({"sentences": SENTENCES, "clusters": [[0, 1]]}, "row 1: clusters must look like"),
        ({"sentences": ["A b."], "clusters": []}, "row 1: sentences must look like"),
        ({"tokens": ["\ud800"], "clusters": [[[0, 0]]]}, "surrogate"),
        ([listed([2], "kiln", mention_context=WORDS)], "row 1 says 'kiln', not 'cracked'"),
        ([listed([-1], ".", mention_context=WORDS)], "row 1: .* has no token -1"),
        ('{"tokens": ["a"], "clusters": []}\n{"tokens": ["a', "row 2: not valid JSON"),
        ('[{"tokens": ["a"], "clusters": []},', "cut short"),
    ],
)
def test_a_bad_file_is_named_by_its_row(write, content, message):
    with pytest.raises(InputError, match=message):
        read_corpus(write(content))


def test_a_mention_table_in_json_stays_a_table(write):
    row = {
        "doc_id": "d",
        "text": "A kiln",
        "start": 2,
        "end": 6,
        "tokens": ["A"],
        "cluster": 1,
        "clusters": [],
    }
    corpus = read_corpus(write(json.dumps(row)))
    assert [corpus.words(m) for m in corpus.mentions] == ["kiln"]
