"""Reading new words by the same rules as the words of an earlier study."""

import unicodedata
from collections.abc import Sequence

import pandas as pd
import regex

from linmap_core.context import warn
from linmap_core.errors import InputError
from linmap_core.study import Study
from linmap_core.tasks.cognates.read.words import read_words
from linmap_core.tasks.cognates.sounds import read_ipa
from linmap_core.tasks.cognates.transcription.doubts import report_losses
from linmap_core.tasks.cognates.transcription.languages import AS_TYPED
from linmap_core.tasks.cognates.transcription.notation import headword
from linmap_core.tasks.cognates.transcription.transducer import transcribe
from linmap_core.tasks.cognates.views import LanguagePair, ScoredPairs
from linmap_core.tasks.cognates.word_list import MAX_WORD_LENGTH, Word

_SAMPLE = 300
# A new version of Epitran may change a few words, which the classifier does not notice.
_MOST_CHANGED = 0.05


class WordReader:
    """Reads words of one of a study's languages: side 0 is its first, and side 1 its second."""

    def __init__(self, study: Study, side: int) -> None:
        languages, end = LanguagePair.of(study), "ab"[side]
        listed = ScoredPairs.of(study).by_language(languages)[::-1]
        words = list(map(Word, listed[f"word_{end}"], listed[f"ipa_{end}"]))
        self.language, mapping = languages[side], languages[side].mapping
        self._by_text = {headword(word.text, mapping): word for word in words}
        self._by_sound = {word.ipa: word for word in words}
        self._scripts = set(_scripts("".join(self._by_text)))
        self._has_rules = mapping is not None and _rules_still_give(words, mapping)

    def read(self, texts: Sequence[str], given: Sequence[str] | None = None) -> list[Word | None]:
        """A word for each text, or None if it cannot be read. `given` holds the texts' IPA.

        Without IPA, a word of the study keeps its sounds, and a new one gets them from the rules
        that the study used. The classifier weighs letters too, so a word in another script is read
        only if its given IPA is that of a word of the study.
        """
        name, mapping = self.language.name, self.language.mapping
        if given or self._has_rules:
            fresh = read_words(texts, given, mapping, name)[1]
        else:
            fresh = [None] * len(texts)
        words = []
        for text, word in zip(texts, fresh, strict=True):
            if word and self._in_other_script(word.text):
                word = self._by_sound.get("".join(word.sounds)) if given else None
            words.append(word if given else self._by_text.get(headword(text, mapping), word))
        report_losses({word.text: word.ipa for word in words if word}, mapping, f"{name} word(s)")
        return words

    def typed(self, text: str, ipa: str = "") -> Word:
        """One word from its spelling, its IPA or both, or an error that says how to type it."""
        name, text, ipa = self.language.name, text.strip(), ipa.strip()
        if len(text) > MAX_WORD_LENGTH or len(ipa) > 3 * MAX_WORD_LENGTH or not (text or ipa):
            raise InputError(f"Type a word of 1 to {MAX_WORD_LENGTH} characters in {name}.")
        if not text and self.language.mapping != AS_TYPED:
            return self._with_sounds(ipa)
        (word,) = self.read([text or ipa], [ipa] if ipa else None)
        if not word:
            raise InputError(self.refusal(text or ipa))
        if self._in_other_script(text):
            warn(f"The word is read as the study's {name} word with these sounds.", [word.text])
        return word

    def refusal(self, text: str) -> str:
        """Why `read` gave no word for this text."""
        if self._in_other_script(text):
            remedy = (
                f"Write it in the script of {next(iter(self._by_text))!r}, since spelling counts "
                "beside the IPA. Another script serves only for one of the study's own words, "
                "with exactly its IPA."
            )
        elif not self.language.mapping:
            remedy = "Check its letters, and give its IPA: the study has no rules."
        elif not self._has_rules:
            remedy = (
                "The study's sounds come from other rules than today's. Run it again, or give the "
                "word's IPA in the study's notation."
            )
        else:
            remedy = "Check its letters, and its IPA."
        return f"{text[:40]!r} cannot be read as {self.language.name}. {remedy}"

    def _with_sounds(self, ipa: str) -> Word:
        if word := self._by_sound.get(read_ipa(transcribe(ipa, AS_TYPED)).text):
            return word
        raise InputError(
            f"No {self.language.name} word of the study sounds like /{ipa[:40]}/. Type the word "
            "too, since spelling counts beside the IPA."
        )

    def _in_other_script(self, text: str) -> bool:
        """Whether most of its letters are in scripts that the study's words do not use."""
        scripts = _scripts(text)
        foreign = [script for script in scripts if script not in self._scripts]
        return len(foreign) > len(scripts) / 2


def _rules_still_give(words: Sequence[Word], mapping: str) -> bool:
    """Whether today's rules transcribe a study's words as the study has them."""
    if mapping == AS_TYPED:
        return True
    sample = words[:: 1 + len(words) // _SAMPLE]
    changed = [w for w in sample if read_ipa(transcribe(w.text, mapping)).text != w.ipa]
    return len(changed) <= _MOST_CHANGED * len(sample)


def as_pairs(a: Sequence[Word], b: Sequence[Word]) -> pd.DataFrame:
    """The words of each row as a pair that `PairClassifier` takes."""
    return pd.DataFrame(
        {
            "direction": 0,
            "first": [word.text for word in a],
            "second": [word.text for word in b],
            "ipa_first": ["".join(word.sounds) for word in a],
            "ipa_second": ["".join(word.sounds) for word in b],
        }
    )


def _scripts(text: str) -> list[str]:
    """A letter's Unicode name starts with its script."""
    letters = regex.findall(r"[^\P{L}\p{Lm}]", text)
    return [unicodedata.name(letter, "?").split()[0] for letter in letters]
