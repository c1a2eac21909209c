import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from udapi import Document

from linmap_core.errors import InputError, LinmapWarning
from linmap_core.tasks.coref.read.alignment import read_pairs, read_parts
from linmap_core.tasks.coref.read.corpora import read_corpus


def conllu(*nodes, name="d", fields="eid-etype-head-other"):
    """A node is "ID FORM MISC"."""
    rows = [node.split(" ") for node in nodes]
    lines = ["\t".join([number, form, *"____0__", misc]) for number, form, misc in rows]
    return "\n".join([f"# newdoc id = {name}", f"# global.Entity = {fields}", *lines, "", ""])


@pytest.fixture
def corpus_of(tmp_path):
    def read(text):
        (tmp_path / "a.conllu").write_text(text, "utf-8")
        return read_corpus(str(tmp_path / "a.conllu"))

    return read


SPANS = st.frozensets(st.integers(0, 7), min_size=1, max_size=5)


@pytest.mark.slow
@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(SPANS, min_size=1, max_size=5, unique=True))
def test_nested_crossing_and_gapped_mentions_are_read_as_udapi_wrote_them(tmp_path_factory, spans):
    document = Document()
    document.from_conllu_string(conllu(*(f"{n} w{n} _" for n in range(1, 9))))
    nodes = list(document.nodes)
    for span in spans:
        words = [nodes[at] for at in sorted(span)]
        document.create_coref_entity().create_mention(head=words[0], words=words)
    path = tmp_path_factory.mktemp("corefud") / "a.conllu"
    document.store_conllu(str(path))
    (part,) = read_parts(path, "key")
    assert {m.cluster: set(m.tokens) for m in part.mentions} == {
        entity.eid: {word.ord - 1 for word in entity.mentions[0].words}
        for entity in document.coref_entities
    }


def test_multiword_tokens_and_empty_nodes_leave_the_text_whole(corpus_of, tmp_path):
    text = conllu(
        "0.1 él Entity=(e1-person-1)",
        "1-2 Verlo SpaceAfter=No",
        "1 Ver _",
        "2 lo Entity=(e1-person-1-note:a=b)",
        "3 , _",
        "4-5 al _",
        "4 a _",
        "5 el Entity=(e2[1/2]-time-1",
        "5.1 _ _",
        "6 fin Entity=e2[1/2])",
        "7 ya _",
        "8 hoy Entity=(e2[2/2]-time-1)",
    )
    with pytest.warns(LinmapWarning, match="1 mention.s. have no word.*line 3"):
        corpus = corpus_of(text)
    assert corpus.documents["d"].text == "Verlo, a el fin ya hoy"
    assert [(corpus.words(m), m.row) for m in corpus.mentions] == [("lo", 0), ("el fin hoy", 1)]
    # A response with no zero has the same tokens, and misses that one mention.
    (tmp_path / "r.conllu").write_text("\n".join(x for x in text.split("\n") if "0.1" not in x))
    ((gold, predicted),) = read_pairs(tmp_path / "a.conllu", tmp_path / "r.conllu")
    assert (sorted(map(len, gold)), len(set.union(*gold) & set.union(*predicted))) == ([1, 2], 2)


@pytest.mark.parametrize(
    ("fields", "bracket", "clusters"),
    [
        ("eid-etype", "(e7-person)", 1),
        ("eid-etype", "(e1-person)", 2),
        ("GRP-etype", "(7-person)", 2),
        ("entity-GRP-identity", "(person-7-Ann)", 2),
    ],
)
def test_ids_hold_across_documents_unless_they_start_again(corpus_of, fields, bracket, clusters):
    corpus = corpus_of(
        "".join(conllu(f"1 A Entity={bracket}", name=n, fields=fields) for n in "ab")
    )
    assert len({m.cluster for m in corpus.mentions}) == clusters


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conllu("1 A Entity=(e1-x"), r"line 3: the mention \(e1 is never closed"),
        (conllu("1 A Entity=(e1[1/2]-x)"), r"line 3: .* lacks its piece e1\[2/2\]"),
        (conllu("1 A Entity=(x)", fields="etype"), "line 3: .* name eid or GRP"),
        (conllu("1 A ClusterId=c1"), "CorefUD 0"),
        (conllu("one A _"), "line 3: not a line of CoNLL-U"),
        (conllu("1 A _"), "no mention is marked"),
    ],
)
def test_a_bad_file_is_named_by_its_line(corpus_of, text, message):
    with pytest.raises(InputError, match=message):
        corpus_of(text)


def test_dev_is_scored_where_the_test_file_is_blind(tmp_path):
    for split, misc in (("train", "Entity=(e1)"), ("dev", "Entity=(e1)"), ("test", "_")):
        (tmp_path / f"xx-corefud-{split}.conllu").write_text(conllu(f"1 A {misc}", name=split))
    with pytest.warns(LinmapWarning, match="dev files serve as the test"):
        corpus = read_corpus(str(tmp_path))
    assert [(m.doc_id, m.split) for m in corpus.mentions] == [("dev", "test"), ("train", "train")]
