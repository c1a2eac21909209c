"""A model's files: fetching one revision of them, and a fingerprint of those that matter."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from linmap_core.encoders.cache import content_key
from linmap_core.encoders.specs import ALIASES
from linmap_core.errors import InputError

TOKENIZER_FILES = (
    "tokenizer*", "special_tokens_map.json", "added_tokens.json", "*vocab*.json", "vocab*.txt",
    "merges.txt", "dict.txt", "bpe.codes", "*.model", "*.spm", "*.tiktoken",
)  # fmt: skip
_SAFE_WEIGHTS = ("model.safetensors*", "model-*.safetensors")
_PICKLED_WEIGHTS = ("pytorch_model*.bin", "pytorch_model.bin.index.json")
_MODULE_FILES = ("*config.json", "chat_template.*", *TOKENIZER_FILES)
_TRANSFORMER_FILES = ("config.json", "adapter_config.json", "adapter_model.*", *TOKENIZER_FILES)
# The hub's patterns reach into subfolders, where exports keep copies of the tokenizer.
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*", "original/*"]
# Saving a config again changes these, and no vector.
_IDLE_KEYS = ("transformers_version", "_name_or_path", "name_or_path", "__version__")
# Older pooling configs have a switch for each mode. Several modes are joined in this order.
_POOLING_SWITCHES = {
    "cls": "cls_token",
    "max": "max_tokens",
    "mean": "mean_tokens",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean": "weightedmean_tokens",
    "lasttoken": "lasttoken",
}


@dataclass(frozen=True)
class PinnedModel:
    """One fixed version of a model, which any process that has the hub or the folder can load.

    revision: the hub's commit, or a hash of the folder's files.
    fingerprint: a hash of the transformer's weights, config and tokenizer, wherever they lie.
    """

    source: str
    revision: str
    is_folder: bool
    fingerprint: str

    @property
    def label(self) -> str:
        """What a shared study says of the model: never a path on its author's machine."""
        return Path(self.source).name if self.is_folder else self.source

    @property
    def root(self) -> Path:
        """The folder that holds the model on this machine."""
        return Path(self.source) if self.is_folder else _fetch_commit(self.source, self.revision)

    @property
    def folder(self) -> Path:
        """The folder of the transformer itself, which is usually `root`."""
        return _transformer_folder(self.root)

    @property
    def has_transformer(self) -> bool:
        """False for a model that begins with another module, such as static embeddings."""
        return _has_transformer(self.root)

    def may_lack_files(self) -> bool:
        """Whether this is a copy in the hub's cache that could not be checked against the hub."""
        from huggingface_hub import get_cached_repo_tree
        from huggingface_hub.errors import CachedRepoTreeNotFoundError

        try:
            return not (self.is_folder or get_cached_repo_tree(self.source, revision=self.revision))
        except CachedRepoTreeNotFoundError:
            return True


def pin(source: str, revision: str | None = None) -> PinnedModel:
    """The model in a folder, or on the hub at a commit, branch or tag. It is fetched if need be."""
    root = Path(source).expanduser()
    is_folder = root.is_dir()
    if is_folder and revision:
        raise InputError(f"{root}: a folder has no revisions. Leave the revision out.")
    if not is_folder:
        root = _fetch_commit(source, _fetch(source, revision, ["config.json", "modules.json"]).name)
    folder = _transformer_folder(root)
    if not _has_transformer(root):
        files = module_files(root)
    elif (folder / "config.json").is_file():
        files = [*matching(folder, _TRANSFORMER_FILES), *weight_files(folder)]
    else:
        raise InputError(
            f"{source}: has no config.json. Give a model that `save_pretrained` wrote."
        )
    identity = fingerprint(root, files)
    if is_folder:
        return PinnedModel(str(root.resolve()), _folder_revision(root), True, identity)
    return PinnedModel(source, root.name, False, identity)


def fingerprint(root: Path, files: Iterable[Path]) -> str:
    """A hash of the files' names below `root` and of what they say."""

    def content(path: Path) -> Any:
        if not path.name.endswith("config.json"):
            return _sha256(path)
        return {key: value for key, value in read_json(path).items() if key not in _IDLE_KEYS}

    return content_key({path.relative_to(root).as_posix(): content(path) for path in files})


def weight_files(folder: Path) -> list[Path]:
    """The weights that are loaded: pickled ones only where there are no safetensors."""
    return matching(folder, _SAFE_WEIGHTS) or matching(folder, _PICKLED_WEIGHTS)


def matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    """The files in `folder` that match any of the patterns."""
    return sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()})


def read_json(path: Path, kind: type = dict) -> Any:
    """A model's JSON file, which holds a `kind`. An absent file is an empty one."""
    try:
        value = json.loads(path.read_bytes()) if path.exists() else kind()
        if not isinstance(value, kind):
            raise ValueError(f"it holds no {kind.__name__}")
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read ({error}). Fetch the model again.") from error
    return value


def listed_modules(root: Path) -> list[tuple[str, str]]:
    """The class and the subfolder of each sentence-transformers module in `modules.json`."""
    path = root / "modules.json"
    try:
        listed = [(str(m["type"]), PurePosixPath(m["path"])) for m in read_json(path, list)]
    except (KeyError, TypeError) as error:
        raise InputError(f"{path}: each module needs a type and a path.") from error
    if any(folder.is_absolute() or ".." in folder.parts for _, folder in listed):
        raise InputError(f"{path}: a module lies outside the model's folder. Move it inside.")
    return [
        (re.sub(r"^sentence_transformers\..*\.", "", kind), str(folder)) for kind, folder in listed
    ]


def module_files(root: Path) -> list[Path]:
    """The configs, tokenizers and weights of all the model's modules."""
    folders = _module_folders(root)
    return [f for d in folders for f in (*matching(d, _MODULE_FILES), *weight_files(d))]


def sentence_config(model: PinnedModel) -> dict[str, Any]:
    """What the model tells sentence-transformers: its prompts, its similarity and its width."""
    return dict(read_json(model.root / "config_sentence_transformers.json"))


def pooling_config(model: PinnedModel) -> dict[str, Any]:
    """The config of the model's pooling module, with `pooling_mode` as a list. Empty if none."""
    folder = dict(listed_modules(model.root)).get("Pooling")
    if folder is None or not (config := read_json(model.root / folder / "config.json")):
        return {}
    switched = [
        m for m, switch in _POOLING_SWITCHES.items() if config.get(f"pooling_mode_{switch}")
    ]
    modes = config.get("pooling_mode") or switched or "mean"
    return dict(config, pooling_mode=[modes] if isinstance(modes, str) else modes)


def _module_folders(root: Path) -> list[Path]:
    """Those in `modules.json`, and those of the routes that queries and documents may take."""
    listed = [root / path for _, path in listed_modules(root)]
    routed = [
        folder / PurePosixPath(name).name
        for folder in listed
        for name in read_json(folder / "router_config.json").get("types", ())
    ]
    return [*listed, *routed]


def _has_transformer(root: Path) -> bool:
    modules = listed_modules(root)
    # A module that comes with the model has a dotted name, and mostly wraps a transformer.
    return not modules or modules[0][0] == "Transformer" or "." in modules[0][0]


def _transformer_folder(root: Path) -> Path:
    inner = (root / path for kind, path in listed_modules(root) if kind == "Transformer")
    return next(inner, root)


@cache
def _fetch_commit(source: str, commit: str) -> Path:
    """Only what linmap reads: a repository may hold its weights in five formats."""

    def fetch(folders: Iterable[Path], patterns: Iterable[str]) -> None:
        names = [
            (f.relative_to(root) / pattern).as_posix() for f in folders for pattern in patterns
        ]
        if names:
            _fetch(source, commit, names)

    root = _fetch(source, commit, ["config.json", "modules.json"])
    fetch([root / path for kind, path in listed_modules(root) if kind == "Router"], ["router_*"])
    folders = {root, *_module_folders(root)}
    fetch(folders, (*_TRANSFORMER_FILES, "*sentence_*.json", "chat_template.*", *_SAFE_WEIGHTS))
    weightless = ("Pooling", "Normalize", "Dropout")
    weighty = [root / path for kind, path in listed_modules(root) if kind not in weightless]
    fetch([f for f in weighty or [root] if not matching(f, _SAFE_WEIGHTS)], _PICKLED_WEIGHTS)
    return root


def _fetch(source: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import errors, snapshot_download, utils

    utils.disable_progress_bars()
    try:
        return Path(
            snapshot_download(
                source, revision=revision, allow_patterns=patterns, ignore_patterns=_OTHER_RUNTIMES
            )
        )
    except errors.GatedRepoError as error:
        raise InputError(
            f"The model {source!r} is gated. Accept its terms on its Hugging Face page, and then "
            "run `hf auth login` or set HF_TOKEN."
        ) from error
    except Exception as error:  # The hub's client also lets its HTTP library's errors through.
        at_revision = f" at revision {revision!r}" if revision else ""
        raise InputError(
            f"The model {source!r}{at_revision} is not a folder, and cannot be found or reached "
            f"on Hugging Face ({type(error).__name__}). "
            f"Check the name and the network, or use one of: {', '.join(ALIASES)}."
        ) from error


def _folder_revision(root: Path) -> str:
    """Maps with no fingerprint know a folder by this very hash, so its recipe is fixed."""
    files = {*matching(root, ("*.json", "*.safetensors", "*.txt", "*.model")), *weight_files(root)}
    digests = "".join(_sha256(path) for path in sorted(files))
    return hashlib.sha256(bytes.fromhex(digests)).hexdigest()[:40]


def _sha256(path: Path) -> str:
    """The hub's cache names a large file by this hash. Others are read once while they stay put."""
    blob = path.readlink() if path.is_symlink() else path
    if blob.parent.name == "blobs" and re.fullmatch("[0-9a-f]{64}", blob.name):
        return blob.name
    try:
        status = path.stat()
        # A small file may be rewritten within one tick of the clock, and is cheap to read.
        read = _read_sha256 if status.st_size > 2**24 else _read_sha256.__wrapped__
        return read(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error


@cache
def _read_sha256(path: Path, _version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
