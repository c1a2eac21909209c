"""The demo's news articles, from the inline markup of data/demo/news.txt."""

import re
from dataclasses import dataclass

from linmap_core.files import DEMO_INPUTS
from linmap_core.inputs.text import read_text

CREDIT = "Demo news: model-written and model-labelled articles on invented incidents"
# The opening bracket, the words and the cluster's name.
MARK = re.compile(r"([\[{])([^|\]}]+)(?:\|([^\]}]+))?[\]}]")


@dataclass(frozen=True)
class Article:
    id: str
    topic: str
    split: str
    incident: str
    marked: str

    @property
    def text(self) -> str:
        return MARK.sub(r"\2", self.marked)


def read_articles() -> list[Article]:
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
        Article(f"news-{number:03}", topic, split, incident, "\n".join(lines))
        for number, (topic, split, incident, lines) in enumerate(found, 1)
    ]
