"""A column of words, with its IPA from the data or from rules. Every reader goes through it."""

from collections.abc import Sequence

from linmap_core.context import warn
from linmap_core.tasks.cognates.transcription.doubts import doubt_given_ipa, reads_as_ipa
from linmap_core.tasks.cognates.transcription.mappings import AS_TYPED
from linmap_core.tasks.cognates.transcription.notation import given_ipa
from linmap_core.tasks.cognates.transcription.spelling import headword, spelling
from linmap_core.tasks.cognates.transcription.transducer import is_foreign, transcribe
from linmap_core.tasks.cognates.word_list import MAX_WORD_LENGTH, Word


def read_words(
    texts: Sequence[str], given: Sequence[str] | None, mapping: str | None, what: str
) -> tuple[str | None, list[Word | None]]:
    """The mapping that served, and a word for each text, or None where it cannot be read.

    `given` is the texts' IPA, if the data has it. `what` names the column in notes.
    """
    if mapping and reads_as_ipa(texts, mapping, f"{what} words"):
        mapping = AS_TYPED
    bare = [headword(text, mapping) for text in texts]
    if changed := [t for t, word in zip(texts, bare, strict=True) if word != spelling(t)]:
        warn(
            f"{len(changed):,} {what} word(s) are read in lower case and without the punctuation "
            "around them.",
            changed,
        )
    if given or not mapping or mapping == AS_TYPED:
        cells = [cell if len(cell) <= 3 * MAX_WORD_LENGTH else "" for cell in given or texts]
        doubt_given_ipa(cells, f"{what} transcriptions")
        sounds = given_ipa(cells)
    else:
        readable = {t for t in bare if len(t) <= MAX_WORD_LENGTH and not is_foreign(t, mapping)}
        by_text = {text: transcribe(text, mapping) for text in readable}
        sounds = [by_text.get(text, "") for text in bare]
    words = map(Word, bare, sounds)
    return mapping, [w if 0 < len(w.text) <= MAX_WORD_LENGTH and w.sounds else None for w in words]
