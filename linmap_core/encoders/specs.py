"""How a model is named: aliases, layers, poolings, settings, functions and endpoints."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import unquote, urlsplit

from linmap_core.errors import InputError, choose

EncodingFunction = Callable[[list[str]], Any]

POOLINGS = ("span", "first", "mean", "last")
ROLES = ("query", "document")
# alias: (short name, Hugging Face name)
ALIASES = {
    "bert-base": ("BERT-base", "google-bert/bert-base-uncased"),
    "bert-large": ("BERT-large", "google-bert/bert-large-uncased"),
    "cdlm": ("CDLM", "biu-nlp/cdlm"),
    "corefbert": ("CorefBERT", "nielsr/coref-bert-base"),
    "minilm-l6": ("MiniLM-L6", "sentence-transformers/all-MiniLM-L6-v2"),
    "minilm-l12": ("MiniLM-L12", "sentence-transformers/all-MiniLM-L12-v2"),
    "mpnet": ("MPNet", "sentence-transformers/all-mpnet-base-v2"),
    "e5-small-v2": ("E5-small", "intfloat/e5-small-v2"),
    "labse": ("LaBSE", "sentence-transformers/LaBSE"),
    "distilbert": ("DistilBERT", "distilbert/distilbert-base-uncased"),
    "roberta": ("RoBERTa", "FacebookAI/roberta-base"),
    "gpt2": ("GPT-2", "openai-community/gpt2"),
    "distilgpt2": ("DistilGPT-2", "distilbert/distilgpt2"),
    "mbert": ("mBERT", "google-bert/bert-base-multilingual-cased"),
    "xlm-r": ("XLM-R", "FacebookAI/xlm-roberta-base"),
    "xlm-100": ("XLM-100", "FacebookAI/xlm-mlm-100-1280"),
    "indicbert": ("IndicBERT", "ai4bharat/indic-bert"),
    "muril": ("MuRIL", "google/muril-base-cased"),
    "multilingual-minilm": (
        "mMiniLM",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ),
}
_BEYOND_ENGLISH = (
    "labse",
    "mbert",
    "xlm-r",
    "xlm-100",
    "indicbert",
    "muril",
    "multilingual-minilm",
)
ENGLISH_MODELS = {source for alias, (_, source) in ALIASES.items() if alias not in _BEYOND_ENGLISH}
_SETTINGS = ("revision", "prompt", *ROLES, "url", "key")
_FUNCTION = "<function>"
_SETTING = re.compile(rf"\[({'|'.join(_SETTINGS)})=([^]]*)(]?)")
_SPEC = re.compile(
    rf"(?:(?P<name>[^=/\\]+)=)?(?P<model>.+?)(?:@(?P<layer>-?\d+))?"
    rf"(?::(?P<pooling>{'|'.join(POOLINGS)}))?"
)


@dataclass(frozen=True)
class ModelSpec:
    """A model as the user named it.

    source: a Hugging Face name, a folder, or the model's name on the server at `url`.
    prompt: goes before every whole text. `query` and `document` take its place in those roles.
    key: the name of the environment variable that holds the server's key.
    """

    name: str
    source: str
    layer: int | None = None
    pooling: str | None = None
    revision: str | None = None
    prompt: str | None = None
    query: str | None = None
    document: str | None = None
    url: str | None = None
    key: str | None = None
    function: EncodingFunction | None = None


class FunctionModel(str):
    """A function among the names of models. A study stores only its text, `NAME=<function>`."""

    spec: ModelSpec


def named_model(model: str | PurePath | EncodingFunction, name: str | None = None) -> str:
    """A checked entry for a list of models. A function without a `name` goes by its own."""
    if callable(model):
        name = name or getattr(model, "__name__", type(model).__name__)
        named = FunctionModel(f"{name}={_FUNCTION}")
        named.spec = ModelSpec(str(name), _FUNCTION, function=model)
        return named
    if name is not None and not re.fullmatch(r"[^=/\\]+", name):
        raise InputError(f"The model's name {name!r} must not be empty, or hold = or a slash.")
    text = model if isinstance(model, str) else str(model)
    text = text if name is None else f"{name}={text}"
    parse_model(text)
    return text


def model_list(models: Any) -> tuple[str, ...]:
    """Checked entries for one function, for several models, or for several by their names."""
    if isinstance(models, Mapping):
        return tuple(named_model(model, str(name)) for name, model in models.items())
    return tuple(map(named_model, [models] if callable(models) else models))


def stored_model(text: str) -> str:
    """A model's name that was read from a study or a map. One that holds an address is refused."""
    if (spec := parse_model(text)).url:
        raise InputError(
            f"{spec.name} is served at an address, and linmap calls none that it found in a file. "
            "To send it these texts, name the model yourself, as MODEL[url=…]."
        )
    return text


def parse_model(text: str) -> ModelSpec:
    """`[NAME=]MODEL[@LAYER][:POOLING]`, then any settings, each in square brackets.

    For example `bert-base@8:mean`, or `e5-small-v2[revision=main][prompt=query: ]`. In a setting,
    `%2C` is a comma, `%5D` a closing bracket and `%0A` a new line. No error quotes a setting,
    which may hold a secret.
    """
    if isinstance(text, FunctionModel):
        return text.spec
    text = str(text).strip()
    settings, bare = _settings(text), _SETTING.sub("", text)
    match = _SPEC.fullmatch(bare)
    if match is None:
        raise InputError("A model's name is empty. Give an alias, a Hugging Face name or a folder.")
    model = match["model"]
    if (stray := re.search(r"\[(\w+)=", bare)) and not Path(model).expanduser().is_dir():
        choose("model setting", stray[1], _SETTINGS)
    if "://" in bare:
        raise InputError("Give a server's address as MODEL[url=http://HOST/v1].")
    if model == _FUNCTION:
        raise InputError(
            f"{match['name']} was a Python function, which a study does not store. Give it again, "
            f"as linmap.run(…, models={{{match['name']!r}: function}})."
        )
    if "url" in settings:
        name, source = model.rpartition("/")[2], model
    else:
        name, source = _names_of(model)
    shown = [found[0] for found in _SETTING.finditer(text) if found[1] not in ("url", "key")]
    name += bare[match.end("model") :] + "".join(shown)
    layer = None if match["layer"] is None else int(match["layer"])
    return ModelSpec(match["name"] or name, source, layer, match["pooling"], **settings)


def _settings(text: str) -> dict[str, Any]:
    settings = {}
    for key, value, closed in _SETTING.findall(text):
        if not closed or key in settings:
            raise InputError(
                f"Give a model's [{key}=…] once, and close its bracket. Write a comma inside it "
                "as %2C."
            )
        settings[key] = unquote(value)
    if "url" in settings:
        settings["url"] = _checked_url(settings["url"])
    if "key" in settings and not re.fullmatch(r"[A-Z][A-Z0-9_]*(KEY|TOKEN)", settings["key"]):
        raise InputError(
            "[key=…] takes the name of the environment variable that holds the key, and never "
            "the key itself. The name ends in KEY or TOKEN, as in [key=VOYAGE_API_KEY]."
        )
    return settings


def _checked_url(url: str) -> str:
    """A study records the address, so one that could carry a secret is refused."""
    if re.search("[@?#]", url):
        raise InputError(
            "A server's address must hold no user, password or query, because the study records "
            "it. Put the key in an environment variable, and name that with [key=…]."
        )
    try:
        parts = urlsplit(url.strip())
        is_whole = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole:
        raise InputError("Give a server's whole address, such as [url=http://localhost:11434/v1].")
    return url.strip().rstrip("/").removesuffix("/embeddings")


def _names_of(model: str) -> tuple[str, str]:
    """Its short name and its source. Any of a known model's three names stands for it."""
    for alias, (name, source) in ALIASES.items():
        if model.lower() in (alias, name.lower(), source.lower()):
            return name, source
    return Path(model).resolve().name, model
