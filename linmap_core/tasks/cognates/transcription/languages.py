"""Languages' names and codes, and the transcription rules that fit a language and its script."""

from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import regex
from babel import Locale
from babel.core import get_global

from linmap_core.errors import InputError

RULES = Path(__file__).parent / "rules"
AS_TYPED = "ipa"


@cache
def english_names() -> dict[str, str]:
    """By shortest code. CLDR's "Bangla" gives way to the name that Wiktionary and IE-CoR use."""
    return dict(Locale("en").languages) | {"bn": "Bengali"}


def shortest_code(language: str) -> str:
    """`as` for `asm`, `asm-Beng` and `Assamese`.

    A macrolanguage and its standard member have one code: `et` for both `est` and `ekk`.
    """
    code = _codes_by_name().get(language.casefold()) if len(language) > 3 else None
    code = code or language.split("-")[0].lower()
    return str(_aliases().get(code, code)).split("_")[0]


@cache
def _aliases() -> dict[str, str]:
    # CLDR takes Standard Malay for Malay's standard member, and Glottolog also uses Central Malay.
    return dict(get_global("language_aliases")) | {"zlm": "ms"}


@cache
def _codes_by_name() -> dict[str, str]:
    return {name.casefold(): code for code, name in english_names().items()}


def mapping_for(language: str, words: Iterable[str] = ()) -> str | None:
    """The map for `asm`, `as`, `Assamese` or `srp-Latn`. `words` settle the script."""
    known = _mappings()
    if language.lower() in known or language.lower() == AS_TYPED:
        return known.get(language.lower(), AS_TYPED)
    if "-" in language:
        return None
    code = shortest_code(language)
    letters = "".join(regex.findall(r"[^\P{L}\p{Lm}]+", " ".join(words)))
    for name in known.values():
        if shortest_code(name) == code and 2 * _in_script(letters, name) >= len(letters):
            return name
    return None


def require_mapping(language: str, words: Iterable[str] = ()) -> str:
    if mapping := mapping_for(language, words):
        return mapping
    if other := mapping_for(language):
        raise InputError(
            f"The words are not in the script of {other}, the transcription rules for "
            f"{language!r}. Name their own language, or `{AS_TYPED}` if they are IPA already."
        )
    codes = ", ".join(sorted({name.split("-")[0] for name in _mappings().values()}))
    raise InputError(
        f"There are no transcription rules for {language!r}. Use `{AS_TYPED}` for words that are "
        f"IPA already, or one of: {codes}."
    )


def script_of(mapping: str) -> str:
    """The ISO 15924 code in a map's name."""
    return mapping.split("-")[1][:4].title()


def _in_script(letters: str, mapping: str) -> int:
    return len(regex.findall(rf"\p{{scx={script_of(mapping)}}}", letters))


@cache
def _mappings() -> dict[str, str]:
    """A language's plain map comes before its variants, such as `spa-Latn-eu`."""
    spec = find_spec("epitran")
    assert spec and spec.origin
    paths = [*RULES.glob("*.csv"), *(Path(spec.origin).parent / "data" / "map").glob("*-*.csv")]
    names = sorted((path.stem for path in paths), key=lambda name: (name.count("-"), name))
    return {name.lower(): name for name in names}
