"""The demo's news articles, from the inline markup of data/demo/news.txt."""

import re

from linmap_core.coref.corpus import Corpus, Document, Mention
from linmap_core.files import DEMO_INPUTS
from linmap_core.inputs.text import read_text

CREDIT = "Demo news: model-written and model-labelled articles on invented incidents"
_MARK = re.compile(r"([\[{])([^|\]}]+)(?:\|([^\]}]+))?[\]}]")


def read_demo() -> Corpus:
    articles: list[tuple[str, str, str, list[str]]] = []
    topic = split = incident = ""
    for line in read_text(DEMO_INPUTS / "news.txt").splitlines():
        if line.startswith("== "):
            incident = line[3:]
        elif line.startswith("= "):
            topic, split = line[2:].split()
        elif line.startswith("- "):
            articles.append((topic, split, incident, [line[2:]]))
        elif line and not line.startswith("#"):
            articles[-1][3].append(line)
    documents: dict[str, Document] = {}
    mentions: list[Mention] = []
    for number, (topic, split, incident, lines) in enumerate(articles, 1):
        doc_id, marked = f"news-{number:02}", "\n".join(lines)
        documents[doc_id] = Document(_MARK.sub(r"\2", marked), topic)
        removed = 0
        for mark in _MARK.finditer(marked):
            bracket, words, name = mark.groups()
            start, row = mark.start() - removed, len(mentions)
            removed += len(mark[0]) - len(words)
            kind = "event" if bracket == "[" else "entity"
            cluster = f"{incident}/{name}" if name else f"{incident}/{kind} {row}"
            spans = ((start, start + len(words)),)
            mentions.append(Mention(doc_id, spans, cluster, kind, split, row))
    return Corpus("Demo news", documents, mentions, CREDIT)
