import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import pandas as pd
import pytest

from linmap_core.errors import InputError
from linmap_core.tasks.cognates.read.sources import choose_lexicons, read_word_list
from linmap_core.tasks.cognates.read.wiktionary.api import Client, category_members, fetch_entries
from linmap_core.tasks.cognates.read.wiktionary.entries import page_entries, read_dumps
from linmap_core.tasks.cognates.read.wiktionary.etymology import wiki_language

ASSAMESE, BENGALI, SANSKRIT = map(wiki_language, ["asm", "Bengali", "sa"])
PAGES = {
    "হাত": "==Assamese==\n===Etymology===\n{{inh+|as|pra|hattha}}, from {{inh|as|sa|हस्त}}.\n"
    "===Noun===\n# {{lb|as|anatomy}} [[hand]]\n#: {{syn|as|বাহু<q:rare>|Thesaurus:x}}\n"
    "==Bengali==\n===Etymology===\n{{inh|bn|sa|हस्त}}\n===Noun===\n# [[hand]]\n"
    "====Synonyms====\n* {{l|bn|কর|t=tax}}, [[পাণি]]\n",
    "কাণ": "==Assamese==\n===Etymology 1===\n{{inh|as|sa-ved|कर्ण}}\n====Noun====\n# [[ear]]\n"
    "===Etymology 2===\n{{cog|sa|काण}}\n====Noun====\n# [[edge]]\n#: {{syn|as|দাঁতি}}\n",
    "কান": "==Bengali==\n===Etymology===\n{{der|bn|sa||कर्ण}}\n===Noun===\n# [[ear]]\n",
    "কর্ণ": "==Bengali==\n===Etymology===\n{{lbor|bn|sa|कर्ण}}\n===Noun===\n# [[ear]]\n",
}
CATEGORIES = {
    "Category:Assamese terms derived from Sanskrit": [
        "হাত",
        "Category:Assamese terms inherited from Sanskrit",
        "Category:Assamese terms derived from the Sanskrit root कृ",
    ],
    "Category:Assamese terms inherited from Sanskrit": [
        "Category:Assamese terms inherited from Vedic Sanskrit"
    ],
    "Category:Assamese terms inherited from Vedic Sanskrit": ["কাণ"],
    "Category:Bengali terms derived from Sanskrit": ["কান", "কর্ণ", "হাত", "gone"],
    "Category:Assamese lemmas": ["হাত", "কাণ", "গছ", "ঘৰ", "মাছ"],
    "Category:Bengali lemmas": ["হাত", "কান", "হাট"],
}


class Wiki(BaseHTTPRequestHandler):
    """The Action API in format version 2, with two results a reply. `mishaps` come first."""

    def do_POST(self):
        asked = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.log.append((asked, self.headers["User-Agent"]))
        mishap = self.server.mishaps.pop(0) if self.server.mishaps else None
        status, wait, body = mishap or (200, None, self.answer(asked))
        self.send_response(status)
        if wait:
            self.send_header("Retry-After", wait)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def answer(self, asked):
        token = "cmcontinue" if "list" in asked else "rvcontinue"
        start = int(asked.get(token, 0))
        if "list" in asked:
            titles = CATEGORIES.get(asked["cmtitle"], [])
            query = {"categorymembers": [{"ns": 0, "title": t} for t in titles[start : start + 2]]}
        else:
            titles = asked["titles"].split("|")
            query = {"pages": [{"title": title} for title in titles]}
            for page in query["pages"][start : start + 2]:
                slots = {"slots": {"main": {"content": PAGES.get(page["title"])}}}
                page |= {"revisions": [slots]} if page["title"] in PAGES else {"missing": True}
        more = {"continue": {token: str(start + 2), "continue": "-||"}}
        return {"query": query} | (more if start + 2 < len(titles) else {"batchcomplete": True})

    def log_message(self, *_):
        pass


@pytest.fixture
def wiki():
    with HTTPServer(("127.0.0.1", 0), Wiki) as server:
        server.log, server.mishaps = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/w/api.php"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_api_gives_a_data_set_that_a_study_can_read(wiki, cli, tmp_path, notes):
    done = cli("wiktionary", "--out", tmp_path, "--api", wiki.url, "--contact", "me@example.org")
    assert "1 loans left out, 2 cognate pairs, 3 synonym pairs" in done.out
    assert "1 Bengali word(s) derive from Sanskrit but name no" in notes[0]
    assert not any("root" in asked.get("cmtitle", "") for asked, _ in wiki.log)
    word_list = read_word_list(tmp_path / "pairs.csv", ["as", "bn"])
    assert {(p.a.text, p.b.text, p.pair_type, p.a.gloss) for p in word_list.pairs} == {
        ("কাণ", "কান", "cognate", "ear"),
        ("হাত", "হাত", "cognate", "hand"),
        ("হাত", "কর", "synonym", "hand"),
        ("হাত", "পাণি", "synonym", "hand"),
        ("বাহু", "হাত", "synonym", "hand"),
    }
    lexicons = choose_lexicons(word_list, [tmp_path / f"lexicon-{c}.csv" for c in ("as", "bn")])
    assert [len(words) for words in lexicons.words] == [5, 3]
    for asked, agent in wiki.log:
        assert asked["maxlag"] == "5"
        assert agent.startswith("linmap/")
        assert "me@example.org" in agent


def test_the_client_waits_as_long_as_it_is_told(wiki, tmp_path):
    wiki.mishaps += [(200, "7", {"error": {"code": "maxlag"}}), (429, "31", ""), (503, None, "")]
    waits = []
    assert (
        len(category_members(Client(wiki.url, tmp_path, "me", waits.append), "Assamese lemmas"))
        == 5
    )
    assert waits == [7, 31, 4]


def test_a_stopped_run_resumes_without_asking_twice(wiki, tmp_path):
    wiki.mishaps += [None, None, None, (429, "3600", "")]
    with pytest.raises(InputError, match="it will resume"):
        fetch_entries(Client(wiki.url, tmp_path, "me"), BENGALI, SANSKRIT)
    answered = [asked for asked, _ in wiki.log[:3]]
    found = fetch_entries(Client(wiki.url, tmp_path, "me"), BENGALI, SANSKRIT)
    assert {entry.word for entry in found.derived} == {"কান", "কর্ণ", "হাত"}
    assert not [asked for asked, _ in wiki.log[4:] if asked in answered]


@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        ((200, None, {"error": {"code": "invalidcategory", "info": "Bad."}}), "invalidcategory"),
        ((403, None, ""), "--contact"),
        ((200, None, ["not", "an", "API"]), "not a MediaWiki API"),
    ],
)
def test_a_refusal_is_reported_and_not_retried(wiki, tmp_path, mishap, message):
    wiki.mishaps.append(mishap)
    with pytest.raises(InputError, match=message):
        category_members(Client(wiki.url, tmp_path, "me"), "Assamese lemmas")
    assert len(wiki.log) == 1


def test_a_homographs_synonyms_stay_with_their_own_etymology():
    (entry,) = page_entries("কাণ", PAGES["কাণ"], ASSAMESE, SANSKRIT)
    assert (entry.ancestor, entry.gloss, entry.synonyms) == ("कर्ण", "ear", ())


@pytest.mark.parametrize(
    ("template", "found"),
    [
        ("etymon|es|id=moon|:inh|la:lūna<id:moon><t:the moon>|tree=1", [("lūna", False)]),
        ("ety|es|:inh|osp:luna<ety:inh<la-vul:*luna<ety:inh<la:lux>>>>", [("*luna", False)]),
        ("ety|es|:bor|fr:lune<ety:inh<la:lūna>>", [("lūna", True)]),
        ("ety|es|:der<conj:and>|it:luna|la:<alt:lūna>", [("lūna", False)]),
        ("etymon|es|inh|la>lūna>moon", [("lūna", False)]),
        ("ety|es|:af|la:lūna|-ar|:influence|la:lux", []),
        ("ety|es|:inh|la:-", []),
        ("inh|es|la-lat,la-med|lūna", [("lūna", False)]),
        ("der|es|VL.|*luna", [("*luna", False)]),
        ("inh|es|lad|luna", []),
    ],
)
def test_trees_and_varieties_give_one_answer_from_a_page_and_from_a_dump(write, template, found):
    spanish, latin = wiki_language("es"), wiki_language("la")
    page = "==Spanish==\n===Etymology===\n{{" + template + "}}\n===Noun===\n# moon\n"
    name, *cells = template.split("|")
    arguments = dict(enumerate((cell for cell in cells if "=" not in cell), 1))
    entry = {"word": "luna", "lang_code": "es"}
    entry["etymology_templates"] = [{"name": name, "args": arguments}]
    (dumped,) = read_dumps([write("d.jsonl", json.dumps(entry))], [spanish], latin)
    for entries in (page_entries("luna", page, spanish, latin), dumped.derived):
        assert [(entry.ancestor, entry.borrowed) for entry in entries] == found


def record(word, code, *templates, **sense):
    etymology = [{"name": n, "args": {"1": code, "2": c, "3": w}} for n, c, w in templates]
    entry = {"word": word, "lang_code": code, "etymology_templates": etymology, "senses": [sense]}
    return json.dumps(entry)


def test_a_dump_is_paired_by_ancestor_without_loans_or_inflected_forms(cli, tmp_path):
    lines = [
        record("luna", "es", ("inh", "la", "lūna"), glosses=["moon"]),
        record("luna", "it", ("inh", "la", "luna"), synonyms=[{"word": "satellite"}]),
        record("lunas", "es", ("inh", "la", "lūna"), form_of=[{"word": "luna"}]),
        record("jefe", "es", ("bor", "fr", "chef"), ("der", "la", "caput")),
        record("capo", "it", ("inh", "la", "caput")),
        '{"title": "a redirect"}',
    ]
    dump = tmp_path / "dump.jsonl.gz"
    dump.write_bytes(gzip.compress("\n".join(lines).encode()))
    words = ["wiktionary", "--out", tmp_path, "--dump", dump, "--ancestor", "Latin", "--force"]
    assert cli(*words, "--languages", "Spanish,ita").code == 0
    pairs = pd.read_csv(tmp_path / "pairs.csv")[["word_a", "word_b", "label", "gloss"]]
    assert pairs.to_numpy().tolist() == [
        ["luna", "luna", 1, "moon"],
        ["luna", "satellite", 0, "moon"],
    ]
    assert pd.read_csv(tmp_path / "lexicon-es.csv")["word"].tolist() == ["jefe", "luna"]
    assert "has no French entry" in cli(*words, "--languages", "es,fr").err
    dump.write_bytes(dump.read_bytes()[:-20])
    assert "cut short" in cli(*words, "--languages", "es,it").err


def test_a_broken_line_of_a_dump_is_named(write):
    with pytest.raises(InputError, match="line 2: not a Wiktextract entry"):
        read_dumps([write("d.jsonl", record("হাত", "as"), "{cut")], [ASSAMESE], SANSKRIT)


def test_real_wiktextract_entries_give_their_ancestors(public_data):
    paths = sorted((public_data / "wiktextract").glob("*.jsonl"))
    languages = [wiki_language("German"), wiki_language("Spanish")]
    german, spanish = read_dumps(paths, languages, wiki_language("Proto-Germanic=gem-pro"))
    assert len(german.derived) == 4
    assert all(entry.ancestor.startswith("*") and entry.gloss for entry in german.derived)
    assert (spanish.derived, len(spanish.lemmas)) == ([], 1)
