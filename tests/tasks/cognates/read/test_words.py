import pytest

from linmap_core.errors import InputError
from linmap_core.tasks.cognates.pairs import build_pairs
from linmap_core.tasks.cognates.read.sources import choose_lexicons, read_word_list
from linmap_core.tasks.cognates.read.words import read_words


def test_capitals_and_punctuation_are_dropped_and_counted(write, notes):
    path = write("t.csv", "word_a,word_b,label,sentence_a", "¡Noche!,notte,1,La Noche cae.")
    word = read_word_list(path, ["spa", "ita"]).pairs[0].a
    assert (word.text, word.ipa) == ("noche", "not͡ʃe")
    assert "'¡Noche!'" in notes[0]
    assert "Noche" not in notes[0].without_text


@pytest.mark.parametrize("header", ["word_a,word_b,label,ipa_a,ipa_b", "x,y,label,word_a,word_b"])
def test_spelling_in_an_ipa_column_gets_a_note(write, notes, header):
    path = write("t.csv", header, "a,b,1,queso,keːzə", "c,d,0,noche,naxt")
    read_word_list(path, ["ipa", "ipa"])
    assert len([note for note in notes if "spelling" in note]) == 1
    assert "word_a transcriptions look like ordinary spelling" in notes[-1]


def test_ipa_in_a_spelling_column_gets_a_note_and_no_rules_if_it_prevails(notes):
    mapping, words = read_words(["xoʎo", "θeɲa", "xota"], None, "spa-Latn", "Spanish")
    assert (mapping, words[2].ipa) == ("ipa", "xota")
    mapping, words = read_words(["xoʎo", "queso", "jota"], None, "spa-Latn", "Spanish")
    assert (mapping, words[2].ipa) == ("spa-Latn", "xota")
    assert ["look like IPA" in note for note in notes] == [True, True]


def test_a_languages_own_letters_are_not_taken_for_ipa(notes):
    assert read_words(["əl", "ətək"], None, "aze-Latn", "Azeri")[0] == "aze-Latn"
    assert not notes


def test_typed_ipa_keeps_its_ejectives_and_has_untied_affricates_noted(notes):
    _, words = read_words(["kʼa", "tʃa"], None, "ipa", "word_a")
    assert [word.sounds for word in words] == [("kʼ", "a"), ("t", "ʃ", "a")]
    assert "may hold an affricate" in notes[0]


def test_an_apostrophe_is_an_ejective_or_else_is_reported(write, notes):
    rows = ["word_a,word_b,label", "k'ɛt’,t͡s'ɛ,1", "kɛt,mɛ'tɔ,0", "!ɔ,|ɔ,0", "ɔ,|ɔ,1"]
    word_list = read_word_list(write("t.csv", *rows), ["ipa", "ipa"])
    first = word_list.pairs[0]
    assert (first.a.sounds, first.b.sounds) == (("kʼ", "ɛ", "tʼ"), ("t͡sʼ", "ɛ"))
    build_pairs(word_list, None)
    assert all(word in " ".join(notes) for word in ("mɛ'tɔ", "!ɔ", "|ɔ", "For an apostrophe"))


def test_a_lexicon_with_two_columns_of_words_is_refused(write):
    word_list = read_word_list(write("t.csv", "word_a,word_b,label", "হাত,হাত,1"))
    lexicon = write("l.csv", "form,lemma", "মাছে,মাছ")
    with pytest.raises(InputError, match="any of the columns lemma, form"):
        choose_lexicons(word_list, [lexicon, lexicon])


def test_a_romanised_word_is_refused_in_a_table_and_counted_in_a_lexicon(write, notes):
    rows = ["word_a,word_b,label", "হাতখন,হাতটা,1"]
    with pytest.raises(InputError, match="row 3: 'hāt' cannot be read as Assamese"):
        read_word_list(write("t.csv", *rows, "hāt,হাত,0"))
    lexicon = write("l.txt", "মাছ", "ghôr")
    found = choose_lexicons(read_word_list(write("t.csv", *rows)), [lexicon, lexicon])
    assert [word.text for word in found.words[0]] == ["মাছ"]
    assert notes == ["l.txt: 1 affix(es) or unreadable word(s) were left out."]
