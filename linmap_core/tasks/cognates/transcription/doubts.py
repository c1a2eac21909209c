"""Notes on transcriptions that may not be what the user meant."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

import regex

from linmap_core.context import warn
from linmap_core.tasks.cognates.sounds import ACCENTS, read_ipa
from linmap_core.tasks.cognates.transcription.languages import AS_TYPED, script_of
from linmap_core.tasks.cognates.transcription.notation import is_segmented
from linmap_core.tasks.cognates.transcription.transducer import letters_of

# IPA's own letters and marks. Its æ, ð, ø and œ are ordinary letters in much of Europe.
_IPA_ONLY = regex.compile("[\u0250-\u02b8ˈˌː˥-˩¹²³⁴⁵ŋθβχ\u0329\u032a\u032f\u0361]")
_SPELLING_ONLY = regex.compile(r"\p{Lu}|[ßñšžčłþ]|[cstpg]h|qu|ck")
_UNTIED = regex.compile("t[ʃɕʂ]|d[ʒʑʐ]")
# Their spelling marks tone, and Epitran's map passes over it.
_TONELESS = ("tha", "lao", "mya", "zha", "kin", "nya")
# So many transcriptions without one IPA symbol are unlikely to be IPA.
_ENOUGH_TO_TELL = 20


def looks_like_ipa(texts: Sequence[str]) -> bool:
    """Whether most of the texts hold a symbol that only IPA has."""
    with_symbols = [text for text in texts if _IPA_ONLY.search(text)]
    return len(with_symbols) > len(texts) / 2


def reads_as_ipa(texts: Sequence[str], mapping: str, what: str) -> bool:
    """Whether words that were given as spelling are IPA. Any that look so get a note."""
    if mapping == AS_TYPED or script_of(mapping) != "Latn":
        return False
    letters = letters_of(mapping)
    odd = [text for text in texts if not letters.issuperset(_IPA_ONLY.findall(text))]
    are_ipa = len(odd) > len(texts) / 2
    if odd:
        fate = (
            "All are taken as they are, with no spelling rules."
            if are_ipa
            else f"The spelling rules of {mapping} are run over them. If the words are IPA, "
            f"name `{AS_TYPED}` as their language, or give them in a column for IPA."
        )
        warn(f"{len(odd):,} of {len(texts):,} {what} look like IPA. {fate}", odd)
    return are_ipa


def doubt_given_ipa(cells: Sequence[str], what: str) -> None:
    """Note a column of IPA that looks like spelling, or that leaves its affricates untied."""
    cells = [unicodedata.normalize("NFC", cell) for cell in dict.fromkeys(cells) if cell]
    plain = [cell for cell in cells if not _IPA_ONLY.search(cell)]
    spelt = [cell for cell in plain if _SPELLING_ONLY.search(cell)]
    segmented = is_segmented(cells)
    all_plain = len(plain) > 0.9 * len(cells) and (bool(spelt) or len(cells) >= _ENOUGH_TO_TELL)
    if 5 * len(spelt) > len(cells) or (all_plain and not segmented):
        warn(
            f"The {what} look like ordinary spelling, not IPA: {len(plain):,} of {len(cells):,} "
            "have none of IPA's own symbols. Each letter is read as the IPA sound that it "
            "resembles. For spelling, name the language and give no IPA.",
            spelt or plain,
        )
    if not segmented and (untied := [cell for cell in cells if _UNTIED.search(cell)]):
        warn(
            f"{len(untied):,} of the {what} may hold an affricate with no tie bar, which is read "
            "as two sounds. Write t͡ʃ, or put spaces between the sounds.",
            untied,
        )


def report_losses(transcriptions: Mapping[str, str], mapping: str | None, what: str) -> None:
    """Note what distances cannot see in these words, given as spelling → IPA."""
    unknown = {text: read_ipa(ipa).unknown for text, ipa in transcriptions.items()}
    if unknown := {text: found for text, found in unknown.items() if found}:
        symbols = Counter(symbol for found in unknown.values() for symbol in found)
        shown = ", ".join(
            f"{symbol!r} (U+{ord(symbol):04X})" for symbol, _ in symbols.most_common(5)
        )
        advice = ""
        if not symbols.keys().isdisjoint("'’‘′"):
            advice = " For an apostrophe, write ˈ (stress), ʼ (ejective), ʲ or ʔ."
        warn(
            f"In {len(unknown):,} {what}, the IPA has symbols that PanPhon does not know: "
            f"{shown}. Distances leave them out.{advice}",
            unknown,
        )
    accented = [
        text
        for text, ipa in transcriptions.items()
        if not set(ACCENTS).isdisjoint(unicodedata.normalize("NFD", ipa))
    ]
    if accented:
        warn(
            f"In {len(accented):,} {what}, the IPA has accents for tone or stress. Distances "
            "leave them out, and count only tone letters and tone numbers.",
            accented,
        )
    if mapping and mapping.startswith(_TONELESS):
        warn(f"The rules of {mapping} leave tones out, so words that differ in tone sound alike.")
