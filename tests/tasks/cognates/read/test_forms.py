import itertools

import pandas as pd
import pytest

from linmap_core.context import within
from linmap_core.errors import InputError
from linmap_core.tasks.cognates.read.sources import read_word_list

HEADER = "ID,Language_ID,Parameter_ID,Form,Segments"
# The first meaning shares its root, the second only its suffix, and the third both.
COMPOUNDS = [
    ("n", "a", "p e l o + k i", "1 9"),
    ("s", "a", "f e l u + m a", "1 8"),
    ("n", "b", "t u r a + k i", "2 9"),
    ("s", "b", "m o n e + k i", "3 9"),
    ("n", "c", "s i b a + k i", "4 9"),
    ("s", "c", "h i b a + k i", "4 9"),
]
LINGPY = [
    "# A list of invented words",
    "@source: none",
    '<msa id="1" ref="cogid">',
    "1\tNorth\tts\ta\tp\ta\t-\t-\t-\t-",
    "</msa>",
    "",
    "ID\tTaxon\tGloss\tOrthography\tIPA\tTokens\tCogID",
    "#",
    "1\tNorth\tsun\tcapa\ttsapa\tts a p a\t1",
    "2\tSouth\tsun\tsaifa\tsaifa\ts ai f a\t1",
    "3\tSouth\tsun\tlumo\tlumɔ\tl u m ɔ\t2",
    "4\tNorth\tdog\tkur\tkur\tk u r\t3",
    "5\tSouth\tdog\tkul\tkul\tk u l\t-3",
    "6\tNorth\tday\tcap\ttsap\tts a p\t1",
    "7\tSouth\tday\tmil\tmil\tm i l\t4",
]


def kinds(word_list):
    return [pair.pair_type for pair in word_list.pairs]


def compounds(write, layout):
    if layout == "COGIDS":
        return write("l.tsv", "DOCULECT\tCONCEPT\tTOKENS\tCOGIDS", *map("\t".join, COMPOUNDS))
    rows = [f"{n},{v},{m},w{n},{cell},{sets}" for n, (v, m, cell, sets) in enumerate(COMPOUNDS)]
    if layout != "Partial_Cognacy":
        judged = [
            f"{n},{name},{place}"
            for n, (*_, sets) in enumerate(COMPOUNDS)
            for name, place in zip(sets.split(), layout.split(","), strict=True)
        ]
        write("l/cognates.csv", "Form_ID,Cognateset_ID,Segment_Slice", *judged)
    return write("l/forms.csv", HEADER + ",Partial_Cognacy", *rows)


@pytest.mark.parametrize("layout", ["1:4,6:7", "1 2 3 4,6 7", "1,2", "Partial_Cognacy", "COGIDS"])
def test_a_shared_suffix_makes_no_cognates_and_joins_no_families(write, notes, layout):
    found = read_word_list(compounds(write, layout), ["n", "s"])
    assert kinds(found) == ["cognate", "synonym", "cognate"]
    assert found.pairs[2].groups == ("meaning c", "set 4")
    assert len(found.related) == 2
    assert "2 pair(s) are partial cognates" in notes[-1]


def test_a_slice_that_is_no_range_is_named(write):
    with pytest.raises(InputError, match="Segment_Slice 'root'"):
        read_word_list(compounds(write, "root,2"), ["n", "s"])


def test_a_list_is_found_by_its_macrolanguage_and_counts_what_it_leaves_out(write, notes):
    write("l/cldf/languages.csv", "ID,Name,ISO639P3code", "e,Eesti,ekk", "f,Suomi,fin")
    rows = ["1,e,a,käsi / kämp,,1", "2,f,a,käsi (hand),,1", "3,e,b,puu,,", "4,f,b,?,,1"]
    path = write("l/cldf/forms.csv", HEADER + ",Cognacy", *rows).parent
    found = read_word_list(path, ["est", "fi"])
    assert [language.mapping for language in found.languages] == ["est-Latn", "fin-Latn"]
    assert (found.title, [(p.a.text, p.b.text) for p in found.pairs]) == ("l", [("käsi", "käsi")])
    for said in ("1 with no cognate judgement", "1 with no readable", "list variants"):
        assert said in " ".join(notes)


def test_a_lingpy_list_has_the_pairs_sounds_and_cognates_that_lingpy_reads(write):
    from lingpy import Wordlist

    path = write("l.qlc", *LINGPY)
    theirs, expected = Wordlist(str(path)), set()
    for a, b in itertools.product(*(theirs.get_list(col=c, flat=True) for c in theirs.cols)):
        if theirs[a, "concept"] == theirs[b, "concept"]:
            is_cognate = abs(theirs[a, "cogid"]) == abs(theirs[b, "cogid"])
            expected.add((" ".join(theirs[a, "tokens"]), " ".join(theirs[b, "tokens"]), is_cognate))
    theirs.output("tsv", filename=str(path.with_name("saved")), ignore=[])
    for file in (path, path.with_name("saved.tsv")):
        assert expected == {
            (*(" ".join(w.sounds).replace("\u0361", "") for w in (p.a, p.b)), kind == "cognate")
            for p in read_word_list(file, ["north", "South"], "cognate").pairs
            for kind in [p.pair_type]
        }


@pytest.mark.parametrize("none", ["0", "", "NA", "#N/A"])
def test_a_negative_cogid_is_a_loan_and_a_missing_one_is_no_judgement(write, notes, none):
    rows = [f"8\t{doculect}\tegg\tov\tov\to v\t{none}" for doculect in ("NORTH", "South")]
    found = read_word_list(write("l.tsv", *LINGPY, *rows), ["North", "South"])
    assert "Of 4 North forms, 1 with no cognate judgement" in notes[0]
    assert kinds(found) == ["cognate", "synonym", "synonym", "synonym"]
    assert found.counts["loans"] == 1
    assert ("cap", "saifa") in found.related


@pytest.mark.parametrize("columns", [None, {"cogid": "cog_id"}])
def test_cogid_is_read_before_its_look_alike_and_a_label_is_one_set(write, columns):
    rows = ["n\tthe sun\tp a\tthe sun:1\t1", "s\tthe sun\tf a\tthe sun:2\t1"]
    path = write("l.tsv", "DOCULECT\tCONCEPT\tTOKENS\tcog_id\tCOGID", *rows)
    found = read_word_list(path, ["n", "s"], columns=columns)
    assert kinds(found) == ["synonym" if columns else "cognate"]


@pytest.mark.parametrize(
    ("form", "word"),
    [
        ("C/apa", "capa"),
        ("k/um/aen", "kumaen"),
        ("m(æ/ɛ)so", "mæso"),
        ("pila/pala", "pila"),
        ("ed / ad", "ed"),
        ("/pala/", "pala"),
        ("ober ≠ gra", "ober"),
    ],
)
def test_a_slash_parts_variants_only_between_whole_words(write, form, word):
    path = write("l/forms.csv", HEADER + ",Cognacy", f"1,n,a,{form},p a,1", "2,s,a,fa,f a,1")
    assert read_word_list(path, ["n", "s"]).pairs[0].a.text == word


def test_a_data_frame_may_be_a_lingpy_list():
    forms = {"doculect": ["n", "s"], "concept": "sun", "tokens": ["p a", "f a"], "cogid": 1}
    assert kinds(read_word_list(pd.DataFrame(forms), ["n", "s"])) == ["cognate"]


def test_cogids_that_start_again_for_each_concept_stay_within_it(write, notes):
    rows = [f"{v}\t{c}\t{c} ə {v}\t1" for c in "ptk" for v in "ns"]
    path = write("l.tsv", "doculect\tconcept\ttokens\tscaid", *rows)
    found = read_word_list(path, ["n", "s"], columns={"cogid": "SCAID"})
    assert len({pair.groups[1] for pair in found.pairs}) == len(found.related) == 3
    assert "within its concept" in notes[0]


def test_a_lingpy_list_in_spelling_is_transcribed_in_the_named_encoding(tmp_path):
    path = tmp_path / "l.tsv"
    rows = "Language\tConcept\tWord\tCogID\nPolish\thand\tdłoń\t1\nCzech\thand\tdlaň\t1\n"
    path.write_text(rows, encoding="iso8859-2")
    with within(encoding="iso8859-2"):
        (pair,) = read_word_list(path, ["pol", "Czech"]).pairs
    assert (pair.a.text, pair.b.ipa) == ("dłoń", "dlaɲ")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["doculect\tconcept\tipa", "n\ta\tpa"], "no cognate judgements"),
        (["taxon\tlanguage\tconcept\tipa", "n\tn\ta\tpa"], "any of the columns taxon, language"),
        (["doculect\tconcept\tipa\tloan", "n\ta\tpa\tLatin"], "row 2: loan is 'Latin'"),
        (["doculect\tconcept\tcogid", "n\ta\t1"], "has no words"),
        (["doculect\tconcept\tipa\tcogid", "n\t\tpa\t1"], "row 2: the doculect or the concept"),
        (["doculect\tconcept\tipa\tcogid", "n\ta\tpa\t1\t2"], "row 2: 5 cells"),
        (["doculect\tconcept\tipa\tcogid", "n\ta\tpa\t1"], "no language 's'.*two of: n"),
        (["doculect\tconcept\tipa\tcogid", "n\ta\tpa\t1", "s\tb\tpa\t1"], "have 0 pairs"),
    ],
)
def test_a_bad_lingpy_list_is_explained(write, lines, message):
    with pytest.raises(InputError, match=message):
        read_word_list(write("l.tsv", *lines), ["n", "s"])
