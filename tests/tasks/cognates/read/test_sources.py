import json

import pytest

from linmap_core.errors import InputError, LinmapWarning
from linmap_core.tasks.cognates.read.pair_table import find_word
from linmap_core.tasks.cognates.read.sources import read_word_list

HEADER = "word_a,word_b,label,pair_type,sentence_a"


def kinds(word_list):
    return {(pair.a.text, pair.b.text): pair.pair_type for pair in word_list.pairs}


def test_the_demo_has_200_cognate_pairs_and_a_sentence_for_each_word():
    pairs = read_word_list("demo").pairs
    assert sum(pair.pair_type == "cognate" for pair in pairs) >= 200
    assert all(word.text in word.sentence for pair in pairs for word in (pair.a, pair.b))


def test_a_table_may_use_other_labels_names_and_languages(write):
    path = write("t.csv", "Spanish;Word B;Label;Pair Type", "noche;notte;yes;", "perro;cane;no;Syn")
    found = read_word_list(path, ["es", "ita"], columns={"word_a": "Spanish"})
    assert kinds(found) == {("noche", "notte"): "cognate", ("perro", "cane"): "synonym"}
    assert [language.name for language in found.languages] == ["Spanish", "Italian"]


def test_given_ipa_stands_in_for_rules(write):
    path = write("t.csv", "word_a,word_b,label,ipa_a,ipa_b", "night,nótt,1,naɪt,nouht")
    assert read_word_list(path, ["eng", "isl"]).pairs[0].a.sounds == ("n", "a", "ɪ", "t")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("হাত,হাত,0,,", "row 3: row 2 gives this pair the other label"),
        ("কাণ,কান,0,cognate,", "row 3: the label is 0"),
        ("কাণ,কান,0,cousin,", "row 3: pair_type is 'cousin'"),
        ("কাণ,কান,maybe,,", "row 3: label is 'maybe'"),
        ("is,কান,1,,", "row 3: 'is' cannot be read as Assamese"),
        ("কাণ,কান,1,,মই ভাত খাওঁ", "row 3: sentence_a does not contain"),
        ("ক" * 101 + ",কান,1,,", "row 3: word_a is over 100"),
    ],
)
def test_a_bad_row_is_named(write, row, message):
    with pytest.raises(InputError, match=message):
        read_word_list(write("t.csv", HEADER, "হাত,হাত,1,,", row))


@pytest.mark.parametrize(("theirs", "ours"), [("IPA 1", "ipa_a"), ("Cognate set", "group")])
def test_a_column_that_may_decide_the_scores_is_not_passed_over(write, notes, theirs, ours):
    path = write("t.csv", f"word_a,word_b,label,{theirs}", "হাত,হাত,1,ɦat")
    with pytest.raises(InputError, match=f"another name: {theirs}. Give --columns {ours}=NAME"):
        read_word_list(path)
    read_word_list(path, columns={ours: ""})
    assert f"no part in the scores. For example: '{theirs}'" in notes[-1]


def test_words_in_another_script_ask_for_their_languages(write):
    with pytest.raises(InputError, match="--languages"):
        read_word_list(write("t.csv", HEADER, "noche,notte,1,,"))


def test_a_word_is_found_whole_before_it_is_found_inside_another():
    assert find_word("মা", "আমার মামা আর মা এলেন") == (13, 15)
    assert find_word("ঘর", "সে ঘরে আছে") == (3, 5)


@pytest.fixture
def cldf(write):
    write("l/languages.csv", "ID,Name,ISO639P3code", "n,North,", "s,South,", "x,Mute,")
    write(
        "l/cognates.csv", "Form_ID,Cognateset_ID", "1,A", "2,A", "3,B", "4,C", "5,D", "6,D", "7,A"
    )
    rows = ["1,n,sun,pata,p a t a,", "2,s,sun,fada,f a + d/ð a,", "3,n,dog,kur,k u r,"]
    rows += ["4,s,dog,mil,m i l,", "5,n,tea,te,t e,", "6,s,tea,ti,t i,true", "7,x,sun,pa,,"]
    return write("l/forms.csv", "ID,Language_ID,Parameter_ID,Form,Segments,Loan", *rows).parent


def test_cldf_pairs_share_a_meaning_and_loans_are_not_cognates(cldf):
    with pytest.warns(LinmapWarning, match="1 are loans"):
        found = read_word_list(cldf, ["North", "s"])
    assert list(kinds(found).values()) == ["cognate", "synonym", "synonym"]
    assert found.pairs[0].b.ipa == "faða"
    assert ("te", "ti") not in kinds(read_word_list(cldf, ["n", "s"], "drop"))
    assert kinds(read_word_list(cldf, ["n", "s"], "cognate"))["te", "ti"] == "cognate"


def test_cldf_metadata_may_rename_files_and_columns(write):
    terms = "http://cldf.clld.org/v1.0/terms.rdf#"
    names = {"Key": "id", "Lect": "languageReference", "Sense": "parameterReference"}
    names |= {"Shape": "form", "Tokens": "segments", "Set": "cognatesetReference"}
    schema = {"columns": [{"name": n, "propertyUrl": terms + term} for n, term in names.items()]}
    table = {"url": "words.csv", "dc:conformsTo": terms + "FormTable", "tableSchema": schema}
    write("l/words.csv", ",".join(names), "1,n,sun,pata,p a t a,A", "2,s,sun,fada,f a d a,A")
    metadata = {"@context": "http://www.w3.org/ns/csvw", "dc:conformsTo": terms + "Wordlist"}
    path = write("l/Wordlist-metadata.json", json.dumps(metadata | {"tables": [table]}))
    assert kinds(read_word_list(path, ["n", "s"])) == {("pata", "fada"): "cognate"}
    path.write_text("{cut")
    with pytest.raises(InputError, match="not CLDF metadata"):
        read_word_list(path, ["n", "s"])


@pytest.mark.parametrize(
    ("other", "message"),
    [("x", "Mute has no transcription"), ("q", "has no language 'q'"), ("North", "twice")],
)
def test_an_unusable_language_is_named(cldf, other, message):
    with pytest.raises(InputError, match=message):
        read_word_list(cldf, ["n", other])


@pytest.mark.slow
def test_iecor_gives_its_known_counts_and_other_pairs_too(public_data):
    found = read_word_list("iecor")
    listed = {"listed_pairs": 173, "listed_cognates": 118, "loans": 13}
    assert found.counts == listed | {"relatives": 15}
    assert sum(pair.pair_type == "cognate" for pair in found.pairs) == 105
    english, polish = read_word_list("iecor", ["eng", "pol"]).languages
    assert (english.mapping, polish.name, polish.mapping) == (None, "Polish", "pol-Latn")
