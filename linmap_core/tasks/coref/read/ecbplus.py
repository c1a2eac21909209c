"""ECB+ in CAT XML, with the validated sentences and topic splits of the literature."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

from linmap_core.context import track
from linmap_core.errors import InputError
from linmap_core.inputs.archives import members
from linmap_core.inputs.registry import DATA_SETS
from linmap_core.inputs.tables import read_table
from linmap_core.inputs.text import File, read_text
from linmap_core.tasks.coref.corpus import Corpus, Document, Mention
from linmap_core.tasks.coref.read.parts import Token
from linmap_core.tasks.coref.read.tokens import characters_of, join_tokens

SENTENCE_LIST = "ECBplus_coreference_sentences.csv"
DEV_TOPICS = frozenset({2, 5, 12, 18, 21, 23, 34, 35})
TEST_TOPICS = range(36, 46)
_ARTICLE = re.compile(r"(\d+)_(\d+)ecb(plus)?")


def holds_ecbplus(path: Path) -> bool:
    return any(_ARTICLE.fullmatch(file.stem) for file in members(path, "*.xml")) or (
        path.is_dir() and bool(members(path, "ECB+*.zip"))
    )


def read_ecbplus(path: Path) -> Corpus:
    """`path` holds the XML files, zipped or not. The sentence list lies in it or beside it."""
    validated, files = _validated_sentences(path), _articles(path)
    documents: dict[str, Document] = {}
    mentions: list[Mention] = []
    for doc_id in track("Reading ECB+", [doc_id for doc_id in files if doc_id in validated]):
        topic = int(doc_id.partition("_")[0])
        split = "test" if topic in TEST_TOPICS else "dev" if topic in DEV_TOPICS else "train"
        try:
            documents[doc_id], found = _article(files[doc_id], validated[doc_id], str(topic))
        except (ElementTree.ParseError, KeyError, ValueError) as error:
            raise InputError(
                f"{files[doc_id]}: not an ECB+ article in CAT XML ({error}). Copy it again."
            ) from error
        for spans, cluster, kind in found:
            mentions.append(Mention(doc_id, spans, cluster, kind, split, len(mentions)))
    return Corpus("ECB+", documents, mentions, DATA_SETS["ecbplus"].attribution)


def _articles(path: Path) -> dict[str, File]:
    files = members(path, "*.xml")
    if not files and path.is_dir():
        files = [f for z in members(path, "ECB+*.zip") for f in members(str(z), "*.xml")]
    named = [(match, file) for file in files if (match := _ARTICLE.fullmatch(file.stem))]
    named.sort(key=lambda pair: (int(pair[0][1]), bool(pair[0][3]), int(pair[0][2])))
    return {file.stem: file for _, file in named}


def _validated_sentences(path: Path) -> dict[str, set[int]]:
    beside = path.resolve().parent / SENTENCE_LIST
    lists = members(path, SENTENCE_LIST) or ([beside] if beside.is_file() else [])
    if not lists:
        raise InputError(
            f"{path}: ECB+ needs its list of validated sentences. Put {SENTENCE_LIST} in or "
            "beside it, or give the name ecbplus to download both."
        )
    table = read_table(lists[0], ["Topic", "File", "Sentence Number"])
    validated = defaultdict(set)
    for topic, name, sentence in zip(
        table.integers("Topic"),
        table.strings("File"),
        table.integers("Sentence Number").tolist(),
        strict=True,
    ):
        validated[f"{topic}_{name}"].add(sentence)
    return validated


def _article(
    file: File, validated: set[int], topic: str
) -> tuple[Document, list[tuple[tuple[tuple[int, int], ...], str, str]]]:
    source = read_text(file)
    # Entities can only be declared in a DTD, so without one nothing can expand or be fetched.
    if "<!DOCTYPE" in source:
        raise ValueError("it has a DOCTYPE, which linmap does not read")
    root = ElementTree.fromstring(source)
    sentence_of = {t.attrib["t_id"]: int(t.attrib["sentence"]) for t in root.iter("token")}
    words = {t.attrib["t_id"]: (t.text or "").strip() for t in root.iter("token")}
    markables = [
        (markable, anchors)
        for markable in root.iterfind("Markables/*")
        if (anchors := sorted((a.attrib["t_id"] for a in markable.iter("token_anchor")), key=int))
        and sentence_of[anchors[0]] in validated
    ]
    sentences = [list(ids) for _, ids in groupby(words, sentence_of.__getitem__)]
    anchored = {token for _, anchors in markables for token in anchors}
    # Many articles open with their web address, which is not part of the story.
    if (
        sentences
        and _is_address([words[t] for t in sentences[0]])
        and anchored.isdisjoint(sentences[0])
    ):
        del sentences[0]
    text, spans = join_tokens(
        Token(words[t], n, "") for n, ids in enumerate(sentences) for t in ids
    )
    position = {token: i for i, token in enumerate(t for ids in sentences for t in ids)}
    clusters = dict(_clusters(root, file.stem))
    found = []
    for markable, anchors in markables:
        markable_id = markable.attrib["m_id"]
        found.append(
            (
                characters_of((position[token] for token in anchors), spans),
                clusters.get(markable_id, f"{file.stem}/m{markable_id}"),
                "event" if markable.tag.startswith(("ACTION", "NEG_ACTION")) else "entity",
            )
        )
    checked = (ids for ids in sentences if sentence_of[ids[0]] in validated)
    annotated = tuple((spans[position[ids[0]]][0], spans[position[ids[-1]]][1]) for ids in checked)
    return Document(text, topic, annotated), sorted(found)


def _is_address(tokens: list[str]) -> bool:
    return "".join(tokens).lower().startswith(("http:", "https:", "www."))


def _clusters(root: ElementTree.Element, doc_id: str) -> Iterator[tuple[str, str]]:
    for relation in root.iterfind("Relations/*"):
        if relation.tag == "CROSS_DOC_COREF":
            name = relation.attrib["note"]
        elif relation.tag == "INTRA_DOC_COREF":
            name = f"{doc_id}/r{relation.attrib['r_id']}"
        else:
            continue
        yield from ((source.attrib["m_id"], name) for source in relation.iter("source"))
