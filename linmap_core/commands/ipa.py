"""`linmap ipa`."""

import os
import sys
from typing import Annotated

import typer


def command(
    words: Annotated[
        list[str] | None, typer.Argument(help="Words or phrases. With none, lines from stdin.")
    ] = None,
    language: Annotated[
        str, typer.Option(help="An ISO code such as asm, or an Epitran code such as srp-Latn.")
    ] = "asm",
) -> None:
    """Print each word in IPA, one transcription a line."""
    from linmap_core.context import warn
    from linmap_core.inputs.text import decode
    from linmap_core.tasks.cognates.transcription.doubts import reads_as_ipa, report_losses
    from linmap_core.tasks.cognates.transcription.languages import AS_TYPED, require_mapping
    from linmap_core.tasks.cognates.transcription.transducer import is_foreign, transcribe

    if words is None:
        words = decode(sys.stdin.buffer.read(), "stdin").splitlines()
    elif sys.getfilesystemencoding() == "ascii":
        # The C locale cannot decode the arguments, but it keeps their bytes.
        words = [os.fsencode(word).decode("utf-8", "replace") for word in words]
    mapping = require_mapping(language, words)
    if reads_as_ipa(words, mapping, "words"):
        mapping = AS_TYPED
    sounds = {word: transcribe(word, mapping) for word in words}
    report_losses(sounds, mapping, "word(s)")
    if foreign := [word for word in sounds if is_foreign(word, mapping)]:
        warn(
            f"{len(foreign):,} word(s) have Latin letters, for which {mapping} has no rules. "
            "Those letters are unchanged.",
            foreign,
        )
    for word in words:
        print(sounds[word])
