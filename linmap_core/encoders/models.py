"""From what the user types to one fixed version of a model."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from linmap_core.errors import InputError

POOLINGS = ("span", "first", "mean", "last")
# alias: (short name, Hugging Face name)
ALIASES = {
    "bert-base": ("BERT-base", "google-bert/bert-base-uncased"),
    "bert-large": ("BERT-large", "google-bert/bert-large-uncased"),
    "cdlm": ("CDLM", "biu-nlp/cdlm"),
    "corefbert": ("CorefBERT", "nielsr/coref-bert-base"),
    "minilm-l6": ("MiniLM-L6", "sentence-transformers/all-MiniLM-L6-v2"),
    "minilm-l12": ("MiniLM-L12", "sentence-transformers/all-MiniLM-L12-v2"),
    "mpnet": ("MPNet", "sentence-transformers/all-mpnet-base-v2"),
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
_SPEC = re.compile(
    rf"(?:(?P<name>[^=/\\]+)=)?(?P<model>.+?)(?:@(?P<layer>-?\d+))?"
    rf"(?::(?P<pooling>{'|'.join(POOLINGS)}))?"
)
_MODEL_FILES = (".json", ".safetensors", ".txt", ".model")


@dataclass(frozen=True)
class ModelSpec:
    """`source` is a Hugging Face name or a folder."""

    name: str
    source: str
    layer: int | None = None
    pooling: str | None = None


@dataclass(frozen=True)
class PinnedModel:
    """`revision` is the hub's commit, or a hash of the folder's files."""

    source: str
    revision: str
    is_folder: bool

    @property
    def label(self) -> str:
        """What a shared study says of the model: never a path on its author's machine."""
        return Path(self.source).name if self.is_folder else self.source

    @property
    def load_options(self) -> dict[str, str | bool]:
        return {"trust_remote_code": False} | (
            {} if self.is_folder else {"revision": self.revision}
        )


def parse_model(text: str) -> ModelSpec:
    """`[NAME=]MODEL[@LAYER][:POOLING]`, such as `bert-base@8:mean`."""
    match = _SPEC.fullmatch(str(text).strip())
    if match is None:
        raise InputError("A model's name is empty. Give an alias, a Hugging Face name or a folder.")
    model = match["model"]
    known = {k.lower(): v for a, v in ALIASES.items() for k in (a, *v)}
    name, source = known.get(model.lower(), (Path(model).resolve().name, model))
    name += match.string[match.end("model") :]
    layer = None if match["layer"] is None else int(match["layer"])
    return ModelSpec(match["name"] or name, source, layer, match["pooling"])


def pin(source: str) -> PinnedModel:
    folder = Path(source).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise InputError(
                f"{folder}: has no config.json. Give a folder that `save_pretrained` wrote."
            )
        digest = hashlib.sha256()
        for path in sorted(p for p in folder.iterdir() if p.suffix in _MODEL_FILES):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return PinnedModel(str(folder.resolve()), digest.hexdigest()[:40], True)
    from huggingface_hub import hf_hub_download

    try:
        config = Path(hf_hub_download(source, "config.json"))
    except Exception as error:  # The hub's client also lets its HTTP library's errors through.
        raise InputError(
            f"The model {source!r} is not a folder, and cannot be found or reached on Hugging "
            f"Face ({type(error).__name__}). Check the name and the network, or use one of: "
            f"{', '.join(ALIASES)}."
        ) from error
    return PinnedModel(source, config.parent.name, False)
