"""The demo's news articles as a corpus, from the inline markup of data/demo/news.txt."""

import re
from dataclasses import dataclass

from linmap_core.files import DEMO_INPUTS
from linmap_core.inputs.text import read_text
from linmap_core.tasks.coref.corpus import Corpus, Document, Mention

_CREDIT = "Demo news: model-written and model-labelled articles on invented incidents"
# The opening bracket, the words and the cluster's name.
_MARK = re.compile(r"([\[{])([^|\]}]+)(?:\|([^\]}]+))?[\]}]")


@dataclass(frozen=True)
class _Article:
    id: str
    topic: str
    split: str
    incident: str
    marked: str

    @property
    def text(self) -> str:
        return _MARK.sub(r"\2", self.marked)


def read_demo() -> Corpus:
    articles = _articles()
    mentions: list[Mention] = []
    for article in articles:
        removed = 0
        for mark in _MARK.finditer(article.marked):
            bracket, words, name = mark.groups()
            start, row = mark.start() - removed, len(mentions)
            removed += len(mark[0]) - len(words)
            kind = "event" if bracket == "[" else "entity"
            cluster = f"{article.incident}/{name or f'{kind} {row}'}"
            spans = ((start, start + len(words)),)
            mentions.append(Mention(article.id, spans, cluster, kind, article.split, row))
    documents = {article.id: Document(article.text, article.topic) for article in articles}
    return Corpus("Demo news", documents, mentions, _CREDIT)


def _articles() -> list[_Article]:
    found: list[tuple[str, str, str, list[str]]] = []
    topic = split = incident = ""
    for line in read_text(DEMO_INPUTS / "news.txt").splitlines():
        if line.startswith("== "):
            incident = line[3:]
        elif line.startswith("= "):
            topic, split = line[2:].split()
        elif line.startswith("- "):
            found.append((topic, split, incident, [line[2:]]))
        elif line and not line.startswith("#"):
            found[-1][3].append(line)
    return [
        _Article(f"news-{number:03}", topic, split, incident, "\n".join(lines))
        for number, (topic, split, incident, lines) in enumerate(found, 1)
    ]
