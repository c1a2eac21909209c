import os
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.transcription_accuracy import FILES, accuracy, compared, halves
from linmap_core.tasks.cognates.sounds import read_ipa
from linmap_core.tasks.cognates.transcription.languages import mapping_for
from linmap_core.tasks.cognates.transcription.notation import spelling
from linmap_core.tasks.cognates.transcription.transducer import is_foreign, transcribe

BOTH = pytest.mark.parametrize("mapping", ["asm-Beng", "ben-Beng"])
BLOCK = [chr(n) for n in range(0x0980, 0x0A00)]


@pytest.mark.parametrize(
    ("word", "ipa"),
    [
        ("ঘৰ", "ɡʱɔɹ"),
        ("সাপ", "xap"),
        ("কলম", "kɔlɔm"),
        ("ক'লা", "kola"),
        ("ক’লা", "kola"),
        ("গান গোৱা", "ɡan ɡʊa"),
        ("হাঁ", "ɦã"),
        ("হঠাৎ", "ɦɔtʰat"),
        ("কষ্ট", "kɔstɔ"),
        ("সোমবাৰ", "xʊmbaɹ"),
    ],
)
def test_assamese_follows_its_own_sounds(word, ipa):
    assert transcribe(word, "asm-Beng") == ipa


@pytest.mark.parametrize(
    ("word", "ipa"),
    [
        ("হাঁ", "ɦã"),
        ("হঠাৎ", "ɦɔʈʰat̪"),
        ("ঘর", "ɡʱɔr"),
        ("ক্ষতি", "kʰot̪i"),
        ("পক্ষে", "pɔkkʰe"),
        ("জ্ঞাতি", "ɡæt̪i"),
        ("জ্বালা", "d͡ʒala"),
        ("বিশ্বে", "biʃːe"),
        ("পদ্মে", "pɔd̪ːe"),
        ("বাক্যে", "bakːe"),
        ("স্থানে", "st̪ʰane"),
        ("নদীর", "nod̪ir"),
        ("কষ্ট", "kɔʃʈo"),
        ("কলমে", "kɔlme"),
    ],
)
def test_bengali_follows_its_conjuncts_and_vowel_harmony(word, ipa):
    assert transcribe(word, "ben-Beng") == ipa


@BOTH
@given(st.text(BLOCK + list(" '\u200d"), max_size=12))
def test_no_bengali_letter_or_rule_marker_is_ever_left(mapping, text):
    assert not set(transcribe(text, mapping)) & {*BLOCK, *"VYWDHAIUOJSÆ"}


@BOTH
def test_every_encoding_of_a_word_gives_one_transcription(mapping):
    forms = ["ব\u09dc", "ব\u09a1\u09bc", "ব\u200c\u09dc", "ব\u09dc\u200d"]
    assert len({spelling(form) for form in forms}) == 1
    assert len({transcribe(form, mapping) for form in forms}) == 1
    assert transcribe(unicodedata.normalize("NFD", "ঢোল"), mapping) == transcribe("ঢোল", mapping)


@pytest.mark.parametrize(("mapping", "floor"), [("asm-Beng", 0.88), ("ben-Beng", 0.6)])
def test_the_rules_keep_their_accuracy_on_the_held_out_words(public_data, mapping, floor):
    words = halves(public_data / "wikipron" / FILES[mapping])["held-out"]
    assert accuracy(words, mapping) >= floor
    assert not any(read_ipa(transcribe(word, mapping)).unknown for word in words)


def test_the_bengali_measure_merges_notations_but_no_vowel_length_or_glide():
    assert compared("t̪ ɕ a.ɾ ɦ", "ben-Beng") == compared("t͡ʃarh", "ben-Beng")
    assert len({compared(ipa, "ben-Beng") for ipa in ("oti", "ɔti", "otːi", "oti̯", "oʈi")}) == 5


@pytest.mark.parametrize(
    ("language", "mapping"),
    [("ekk", "est-Latn"), ("swh", "swa-Latn"), ("nep", "npi-Deva"), ("German", "deu-Latn")],
)
def test_a_macrolanguage_its_member_and_its_name_share_their_rules(language, mapping):
    assert mapping_for(language) == mapping


@pytest.mark.parametrize(
    ("typed", "bare", "mapping"),
    [
        ("¿Pato?", "pato", "spa-Latn"),
        ("«dos, casas»", "dos casas", "spa-Latn"),
        ("'petit'", "petit", "fra-Latn"),
        ("KIZ", "kız", "tur-Latn"),
        ("‘ঘৰ’।", "ঘৰ", "asm-Beng"),
    ],
)
def test_capitals_and_punctuation_change_no_sound(typed, bare, mapping):
    assert transcribe(typed, mapping) == transcribe(bare, mapping)


def test_tones_are_kept_or_said_to_be_left_out(cli, notes):
    vietnamese = cli("ipa", "--language", "vie", "ba", "bá", "bà", "bả", "bã", "bạ")
    assert vietnamese.out.split() == ["ba˧", "ba˧˥", "ba˨˩", "ba˧˩˧", "ba˦˥", "ba˧˨"]
    assert cli("ipa", "--language", "cmn", "mā", "mà").out.split() == ["ma˥", "ma˥˩"]
    assert not notes
    cli("ipa", "--language", "tha", "ม้า")
    cli("ipa", "--language", "yor", "ọmọ́")
    assert "leave tones out" in notes[0]
    assert "accents for tone" in notes[1]


@pytest.mark.parametrize("word", ["ghor", "gʱôr", "ṭhāi", "ßøþ", "ঘৰa"])
def test_any_latin_letter_is_foreign_to_another_script(word):
    assert is_foreign(word, "asm-Beng")
    assert not is_foreign(word, "spa-Latn")


def test_the_script_chooses_among_a_languages_maps():
    assert mapping_for("srp", ["вода"]) == "srp-Cyrl"
    assert mapping_for("srp", ["voda"]) == "srp-Latn"
    assert mapping_for("as") == "asm-Beng"
    assert mapping_for("asm", ["ghor"]) is None


def test_the_command_prints_a_line_for_each_word(cli):
    assert cli("ipa", "--language", "asm", "ঘৰ", "গান গোৱা").out == "ɡʱɔɹ\nɡan ɡʊa\n"
    assert cli("ipa", "--language", "spa", "queso").out == "keso\n"
    refused = cli("ipa", "--language", "zzz", "word")
    assert refused.code == 2
    assert "no transcription rules for 'zzz'" in refused.err


def test_it_works_under_a_locale_that_is_not_utf8():
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "linmap_core", "ipa", "--language", "ben", "হাঁ"]
    done = subprocess.run(command, env=os.environ | plain, capture_output=True, check=True)
    assert (done.stdout.decode(), done.stderr) == ("ɦã\n", b"")
