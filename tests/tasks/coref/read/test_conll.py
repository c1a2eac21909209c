import pytest
from hypothesis import given
from hypothesis import strategies as st

from linmap_core.errors import InputError, LinmapWarning
from linmap_core.tasks.coref.predictions import write_conll
from linmap_core.tasks.coref.read.alignment import read_pairs
from linmap_core.tasks.coref.read.corpora import read_corpus


def conll(*cells, name="story", part=0):
    lines = [f"{name}  {part}  {i}  w{i}  NN  *  {cell}" for i, cell in enumerate(cells)]
    return "\n".join([f"#begin document ({name}); part {part:03}", *lines, "", "#end document\n"])


def read_clusters(path):
    """Each block's clusters, as sets of (first token, last token)."""
    return [
        [{(tokens[0], tokens[-1]) for _, tokens, _ in cluster} for cluster in gold]
        for gold, _ in read_pairs(path, path)
    ]


def partition(members):
    clusters = {}
    for member, cluster in members:
        clusters.setdefault(cluster, set()).add(member)
    return {frozenset(cluster) for cluster in clusters.values()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_nested_mentions_are_read_as_token_spans(tmp_path, encoding):
    path = tmp_path / "key.txt"
    path.write_text(conll("(1|(2)", "(1", "1)", "1)", "(2)"), encoding, newline="\r\n")
    assert read_clusters(path) == [[{(0, 0), (4, 4)}, {(0, 3), (1, 2)}]]
    corpus = read_corpus(str(path))
    assert [corpus.words(m) for m in corpus.mentions] == ["w0", "w0 w1 w2 w3", "w1 w2", "w4"]


def test_a_repeated_span_stays_in_the_cluster_that_is_named_first(tmp_path):
    (tmp_path / "r").write_text(conll("(7)", "(3(7", "7)3)", "(3)"))
    with pytest.warns(LinmapWarning, match="w1 w2 .*cluster 7"):
        assert read_clusters(tmp_path / "r") == [[{(0, 0), (1, 2)}, {(3, 3)}]]


def test_a_folder_takes_splits_from_its_names_and_keeps_parts_apart(tmp_path):
    for folder in ("train", "development", "test"):
        (tmp_path / folder).mkdir()
        text = conll("(0)", name=folder) + conll("(0)", name=folder, part=1)
        (tmp_path / folder / "a.v4_gold_conll").write_text(text)
        (tmp_path / folder / "a.v4_auto_conll").write_text(text)
    corpus = read_corpus(str(tmp_path))
    assert [m.split for m in corpus.mentions] == ["dev", "dev", "test", "test", "train", "train"]
    assert len({m.cluster for m in corpus.mentions}) == len(corpus.documents) == 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conll("-", "(1", "-"), r"line 3: the mention \(1 is never closed"),
        (conll("1)"), r"line 2: 1\) closes"),
        (conll("one"), "line 2: the last column is 'one'"),
        (conll("(TOP*)"), "line 2: the last column is"),
        (conll("-", "-", "(1)").replace("w2  NN  *", ""), "line 4: 4 columns"),
        (conll("(1)").replace("#end document", ""), "cut short"),
        (conll("(1)") * 2, "line 5: .* its name is taken"),
        ("a b c\n", "line 1: not inside"),
        ("", "is empty"),
    ],
)
def test_a_bad_file_is_named_by_its_line(tmp_path, text, message):
    (tmp_path / "bad.conll").write_text(text)
    with pytest.raises(InputError, match=message):
        read_clusters(tmp_path / "bad.conll")


DOCUMENTS = {"#a b%20": "The re-run (of কল) failed.\nIt's #1.", "b": "So  it\n\ngoes on"}
MENTIONS = [
    *(
        ("#a b%20", *span)
        for span in [(0, 10), (4, 10), (7, 10), (4, 6), (15, 17), (27, 29), (19, 23)]
    ),
    *(("b", *span) for span in [(0, 2), (4, 6), (4, 12), (13, 15)]),
]


@given(st.dictionaries(st.sampled_from(MENTIONS), st.integers(0, 2), min_size=1))
def test_written_clusters_survive_reading_across_documents(tmp_path_factory, clusters):
    path = tmp_path_factory.mktemp("conll") / "out.conll"
    path.write_text(write_conll(DOCUMENTS, [(*m, c) for m, c in clusters.items()]), "utf-8")
    corpus = read_corpus(str(path))
    found = (((m.doc_id, "".join(corpus.words(m).split())), m.cluster) for m in corpus.mentions)
    wanted = (((d, "".join(DOCUMENTS[d][a:b].split())), c) for (d, a, b), c in clusters.items())
    assert partition(found) == partition(wanted)
    assert [len(found) for found in read_clusters(path)] == [len(set(clusters.values()))]


ARTICLES = {
    "7_1": [[("Ice", "(ACT1"), ("storms", "ACT1)"), ("hit", "(ACT2)")], [("#", "-"), ("1", "-")]],
    "7_2": [[("New York", "-"), ("", "-"), ("froze", "(ACT1)"), ("over", "-")]],
}


@pytest.mark.parametrize(
    "line",
    [
        "7 7_0 {doc} {sentence} {token} {word} True {cell}",
        "7 7_0 {doc} {sentence} {token} {word} {cell}",
        "{doc} {sentence} {token} {word} False {cell}",
        "{doc} {sentence} {token} {word} {cell}",
        "{doc} {token} {word} {cell}",
    ],
)
def test_cross_document_layouts_give_the_same_documents_and_clusters(tmp_path, line):
    lines = ["#begin document test_events"]
    for doc, sentences in ARTICLES.items():
        cells = [(n, *token) for n, sentence in enumerate(sentences) for token in sentence]
        for token, (sentence, word, cell) in enumerate(cells, 1):
            values = {"doc": doc, "sentence": sentence, "token": token, "word": word, "cell": cell}
            lines.append(line.replace(" ", "\t").format(**values))
    (tmp_path / "a.conll").write_text("\n".join([*lines, "#end document"]))
    corpus = read_corpus(str(tmp_path / "a.conll"))
    first = "Ice storms hit\n# 1" if "sentence" in line else "Ice storms hit # 1"
    texts = {name: document.text for name, document in corpus.documents.items()}
    assert texts == {"7_1": first, "7_2": "New York froze over"}
    assert [(corpus.words(m), m.cluster) for m in corpus.mentions] == [
        ("Ice storms", "0/ACT1"),
        ("hit", "0/ACT2"),
        ("froze", "0/ACT1"),
    ]


def test_gvc_links_its_articles_and_its_id_0_links_nothing(tmp_path):
    text = "".join(
        f"#begin document ({d});\n{d}.DCT\t2017-01-02\tDCT\t-\n{d}.t1.1\tShot\tTITLE\t(51)\n"
        f"{d}.b1.1\tNEWLINE\tBODY\t-\n{d}.b1.2\tOld\tBODY\t(0\n{d}.b1.3\tcase\tBODY\t0)\n"
        "#end document\n"
        for d in "ab"
    )
    for name in ("gold", "verbose"):
        (tmp_path / f"{name}.conll").write_text(text)
    with pytest.warns(LinmapWarning, match="id 0 gathers 2"):
        corpus = read_corpus(str(tmp_path))
    assert corpus.documents["a"].text == "Shot\nOld case"
    assert partition((m.row, m.cluster) for m in corpus.mentions) == partition(enumerate("xyxz"))
    assert [len(block) for block in read_clusters(tmp_path / "gold.conll")] == [2]


def test_named_ids_in_several_blocks_stay_apart_with_a_note(tmp_path):
    (tmp_path / "a.conll").write_text(conll("(ACT1)", name="a") + conll("(ACT1)", name="b"))
    with pytest.warns(LinmapWarning, match="stand in several.*'ACT1'"):
        assert len({m.cluster for m in read_corpus(str(tmp_path / "a.conll")).mentions}) == 2


def test_a_line_for_each_mention_can_be_scored_but_not_studied(tmp_path):
    path = tmp_path / "a.key_conll"
    path.write_text("#begin document (all); part 000\nall\t(1)\nall\t(2)\nall\t(1)\n#end document")
    assert read_clusters(path) == [[{(0, 0), (2, 2)}, {(1, 1)}]]
    with pytest.raises(InputError, match="have no words"):
        read_corpus(str(path))
