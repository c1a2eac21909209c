import csv
import re
import unicodedata
from collections import Counter, defaultdict

import pandas as pd
import pytest

from linmap_core.context import within
from linmap_core.errors import InputError, LinmapWarning
from linmap_core.inputs.join import given_vectors
from linmap_core.tasks.coref.read.corpora import overlap_of, read_corpus

TEXT = "A fire began.\nThe blaze spread.\nIt died."
HEADER = ["doc_id", "text", "start", "end", "cluster"]


@pytest.fixture
def table(tmp_path):
    def write(rows, header=HEADER):
        with (tmp_path / "mentions.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return str(tmp_path / "mentions.csv")

    return write


def splits_of(corpus, key):
    sides = defaultdict(set)
    for mention in corpus.mentions:
        sides[getattr(mention, key)].add(mention.split)
    return sides.values()


@pytest.mark.slow
def test_ecbplus_has_the_counts_of_the_literature(public_data):
    corpus = read_corpus("ecbplus")
    counts = {}
    for split in ("train", "dev", "test"):
        mentions = [m for m in corpus.mentions if m.split == split]
        counts[split] = [len({m.doc_id for m in mentions})]
        for kind in ("event", "entity"):
            clusters = [m.cluster for m in mentions if m.type == kind]
            counts[split] += [len(clusters), len(set(clusters))]
    assert counts == {
        "train": [574, 3808, 1527, 4758, 1286],
        "dev": [196, 1245, 409, 1476, 330],
        "test": [206, 1780, 805, 2055, 608],
    }
    assert sum(len(m.spans) > 1 for m in corpus.mentions) == 53
    assert not any(d.text.startswith("http") for d in corpus.documents.values())


def test_an_ecbplus_folder_keeps_gaps_and_drops_addresses_and_unvalidated_mentions(tmp_path):
    sentences = ["http : / / x", "Police took him in .", "He left ."]
    words = [(n, word) for n, sentence in enumerate(sentences) for word in sentence.split()]
    tokens = "".join(
        f'<token t_id="{i}" sentence="{n}">{w}</token>' for i, (n, w) in enumerate(words)
    )
    xml = f"""<Document>{tokens}<Markables>
        <ACTION_OCCURRENCE m_id="1"><token_anchor t_id="6"/><token_anchor t_id="8"/>
        </ACTION_OCCURRENCE>
        <HUMAN_PART m_id="2"><token_anchor t_id="10"/></HUMAN_PART></Markables><Relations>
        <CROSS_DOC_COREF note="ACT1"><source m_id="1"/></CROSS_DOC_COREF></Relations></Document>"""
    (tmp_path / "36_1ecbplus.xml").write_text(xml)
    with pytest.raises(InputError, match="validated sentences"):
        read_corpus(str(tmp_path))
    listed = "Topic,File,Sentence Number\n36,1ecbplus,1\n"
    (tmp_path / "ECBplus_coreference_sentences.csv").write_text(listed)
    corpus = read_corpus(str(tmp_path))
    assert corpus.documents["36_1ecbplus"].text == "Police took him in.\nHe left."
    assert [(corpus.words(m), m.cluster, m.split) for m in corpus.mentions] == [
        ("took in", "ACT1", "test")
    ]
    (tmp_path / "36_1ecbplus.xml").write_text('<!DOCTYPE d [<!ENTITY a "b">]>' + xml)
    with pytest.raises(InputError, match="DOCTYPE"):
        read_corpus(str(tmp_path))


def test_the_demo_is_large_enough_and_matching_words_does_not_solve_it():
    corpus = read_corpus("demo")
    types = Counter(m.type for m in corpus.mentions)
    assert len(corpus.documents) >= 48
    assert types["event"] >= 450
    assert types["entity"] >= 300
    assert "model-labelled" in corpus.credit
    assert not any(re.search(r"[\[\]{}|]", d.text) for d in corpus.documents.values())
    assert all(len(sides) == 1 for sides in splits_of(corpus, "cluster"))
    assert len({(m.cluster, m.type) for m in corpus.mentions}) == len(splits_of(corpus, "cluster"))
    quakes = {m.cluster for m in corpus.mentions if corpus.words(m) == "quake"}
    wordings = {corpus.words(m) for m in corpus.mentions if m.cluster == "tarsk-quake/quake"}
    assert len(quakes) == 2
    assert {"quake", "tremor", "disaster"} <= wordings


def test_a_mention_table_keeps_offsets_and_makes_blank_clusters_singletons(table):
    rows = [["007", TEXT, 2, 6, "NA"], ["007", "", 18, 23, "NA"]]
    corpus = read_corpus(table([*rows, ["007", TEXT, 7, 12, ""], ["007", TEXT, 32, 34, ""]]))
    assert [corpus.words(m) for m in corpus.mentions] == ["fire", "blaze", "began", "It"]
    assert sorted(Counter(m.cluster for m in corpus.mentions).values()) == [1, 1, 2]
    assert {m.split for m in corpus.mentions} == {"test"}


def test_offsets_hold_whether_a_crlf_was_counted_as_one_character_or_two(table):
    for spans in ([(18, 23), (32, 34)], [(19, 24), (34, 36)]):
        corpus = read_corpus(table([["d", TEXT.replace("\n", "\r\n"), *s, 1] for s in spans]))
        assert [corpus.words(m) for m in corpus.mentions] == ["blaze", "It"]


def test_offsets_that_are_off_by_one_are_refused(table):
    with pytest.raises(InputError, match=r"'fir \(row 2\)'.*Add 1 to each end"):
        read_corpus(table([["d", TEXT, 2, 5, 1], ["d", TEXT, 18, 22, 1]]))


def test_spans_in_a_script_with_no_spaces_are_read(table):
    assert len(read_corpus(table([["d", "昨天发生了火灾事故", 5, 7, 1]])).mentions) == 1


@pytest.mark.parametrize(
    ("name", "cell", "ours"),
    [
        ("coref_chain", "7", "cluster"),
        ("kind", "event", "type"),
        ("Topic ID", "36", "topic"),
    ],
)
def test_a_column_that_decides_the_scores_is_not_passed_over(table, name, cell, ours):
    path = table([["d", TEXT, 2, 6, cell]], [*HEADER[:4], name])
    with pytest.raises(InputError, match=f"{ours}={name}"):
        read_corpus(path)
    for choice in (name, ""):
        assert read_corpus(path, columns={ours: choice}).mentions


@pytest.mark.parametrize("seed", range(3))
def test_a_topic_and_the_copies_of_a_document_stay_in_one_split(table, seed):
    rows = [[d, f"{TEXT} {d}", 2, 6, d, f"topic {d // 4}"] for d in range(40)]
    rows += [[f"copy {d}", f"{TEXT}   {d}".upper(), 2, 6, f"copy {d}", ""] for d in range(40)]
    corpus = read_corpus(table(rows, [*HEADER, "topic"]), seed=seed)
    sides = {(int(m.doc_id.removeprefix("copy ")) // 4, m.split) for m in corpus.mentions}
    assert len(sides) == 10
    assert {split for _, split in sides} == {"train", "dev", "test"}
    assert overlap_of(corpus, corpus.mentions) == ""


@pytest.mark.parametrize("width", [4, 5], ids=["no gold", "gold"])
def test_no_document_or_cluster_stands_in_two_splits(table, width):
    rows = [
        [d, f"{TEXT} {d}", *s, f"{s}{d // 2}"][:width]
        for d in range(20)
        for s in ((2, 6), (18, 23))
    ]
    corpus = read_corpus(table(rows, HEADER[:width]), seed=3)
    assert not corpus.given_splits
    assert {m.split for m in corpus.mentions} == {"train", "dev", "test"}
    assert all(len(sides) == 1 for sides in splits_of(corpus, "doc_id"))
    if width == 5:
        assert all(len(sides) == 1 for sides in splits_of(corpus, "cluster"))
    else:
        assert {m.cluster for m in corpus.mentions} == {None}


@pytest.mark.parametrize(
    ("text", "cluster", "topic", "shared"),
    [
        (TEXT.upper(), 2, "y", "a document"),
        (f"{TEXT} So.", 1, "y", "a gold cluster"),
        (f"{TEXT} So.", 2, "x", "a topic"),
    ],
)
def test_given_splits_are_kept_and_their_overlap_is_named(table, text, cluster, topic, shared):
    rows = [["a", TEXT, 2, 6, 1, "Train", "x"], ["b", text, 2, 6, cluster, "test", topic]]
    rows += [["c", "A flood.", 2, 7, 3, "test", "z"]]
    corpus = read_corpus(table(rows, [*HEADER, "fold", "topic"]), columns={"split": "fold"})
    assert [m.split for m in corpus.mentions] == ["train", "test", "test"]
    assert f"1 of 2 test mentions share {shared}" in overlap_of(corpus, corpus.mentions)


def test_a_repeated_span_counts_once_and_later_rows_keep_their_vectors(table):
    with pytest.warns(LinmapWarning, match=r"fire \(row 3, d 2:6\)"):
        corpus = read_corpus(
            table([["d", TEXT, 2, 6, 1], ["d", TEXT, 2, 6, 2], ["d", "", 0, 1, 2]])
        )
    assert ([m.row for m in corpus.mentions], corpus.rows().count) == ([0, 2], 3)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["d", TEXT, 30, 99, 1], "row 3: the span 30:99 is empty or lies outside"),
        (["d", TEXT, 6, 2, 1], "row 3: the span 6:2"),
        (["d", TEXT, 1, 2, 1], "row 3: the span 1:2 holds only spaces"),
        (["d", "Other", 0, 2, 1], "row 3: document 'd' has another text"),
        (["e", "", 0, 2, 1], "row 3: document 'e' has no text"),
        (["d", TEXT, "two", 6, 1], "row 3: start is 'two'"),
    ],
)
def test_a_bad_mention_is_named_by_its_row(table, row, message):
    with pytest.raises(InputError, match=message):
        read_corpus(table([["d", TEXT, 2, 6, 1], row]))


def test_a_wrong_name_or_folder_says_what_would_do(tmp_path):
    with pytest.raises(InputError, match="demo, ecbplus"):
        read_corpus("ecb")
    with pytest.raises(InputError, match="name the file itself"):
        read_corpus(str(tmp_path))


@pytest.mark.parametrize("counted_in", ["NFC", "NFD"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_spans_hold_when_accents_were_taken_apart_after_counting(counted_in, line_end):
    text = unicodedata.normalize(counted_in, "The café burned.\nRené saw the fire at the café")
    words = unicodedata.normalize(counted_in, "café burned René fire").split()
    saved = unicodedata.normalize("NFD", text).replace("\n", line_end)
    rows = [("a", saved, text.index(word), text.index(word) + len(word)) for word in words]
    with within(notes=[]):
        corpus = read_corpus(
            pd.DataFrame(rows, columns=["doc_id", "text", "start", "end"]), deal=False
        )
    assert [corpus.words(mention) for mention in corpus.mentions] == words


def test_ids_under_another_name_are_not_passed_over_for_position():
    rows = [("a", "It burned down", 3, 9, "m1"), ("a", "It burned down", 10, 14, "m2")]
    table = pd.DataFrame(rows, columns=["doc_id", "text", "start", "end", "uid"])
    vectors = {"v": pd.DataFrame({"id": ["m2", "m1"], "vector": [[0.5, 1], [1, 0.5]]})}
    with pytest.raises(InputError, match="'uid' could hold them"):
        given_vectors(vectors, read_corpus(table, deal=False).rows())
    named = read_corpus(table, columns={"id": "uid"}, deal=False)
    assert given_vectors(vectors, named.rows())[0].vectors.tolist() == [[1, 0.5], [0.5, 1]]
