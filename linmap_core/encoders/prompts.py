"""The prompts that go before whole texts: the maker's, and those that the user names."""

import re
from collections.abc import Sequence
from pathlib import Path

from linmap_core.context import ModelRun
from linmap_core.encoders.models import PinnedModel, sentence_config
from linmap_core.encoders.specs import ModelSpec
from linmap_core.spaces import Prompts

# E5 needs prompts that only its card states. A copy is known by its name, its card or its files.
_E5 = Prompts(query="query: ", document="passage: ")
_E5_NAME = re.compile(r"(.*[-_])?e5-(small|base|large)(-v2)?", re.IGNORECASE)
_E5_CARD = b'should start with "query: " or "passage: "'
_E5_FINGERPRINTS = ("dcf324c235648012852d89b659974b24",)  # intfloat/e5-small-v2
_TEXTS = {None: "each text", "query": "queries", "document": "documents"}


def chosen_prompts(spec: ModelSpec, makers: Prompts) -> Prompts:
    """For each role: the user's prompt for it, or else the user's `prompt`, or else the maker's."""
    if spec.prompt is not None:
        makers = Prompts(spec.prompt, spec.prompt, spec.prompt)
    return Prompts(
        makers.default,
        makers.query if spec.query is None else spec.query,
        makers.document if spec.document is None else spec.document,
    )


def makers_prompts(model: PinnedModel, with_default: bool) -> Prompts:
    """Those in the model's config, or else those that its card asks for.

    with_default: whether the config's default prompt goes before texts that have no role.
    """
    config = sentence_config(model)
    stated = config.get("prompts") or {}
    card = _E5 if _is_copy_of_e5(model) else prompts_by_name(model.source)
    default = stated.get(config.get("default_prompt_name")) if with_default else None
    return Prompts(
        default or "",
        stated.get("query") or card.query,
        stated.get("document") or stated.get("passage") or stated.get("corpus") or card.document,
    )


def prompts_by_name(name: str) -> Prompts:
    """The prompts that the card of the model with this name asks for, as far as they are known."""
    return _E5 if _E5_NAME.fullmatch(Path(name).name) else Prompts()


def prompt_notes(runs: Sequence[ModelRun]) -> list[str]:
    """Sentences that say which prompts each model got, if it read whole texts."""
    by_model: dict[str, dict[str | None, str]] = {}
    for run in runs:
        if run.prompt is not None:
            by_model.setdefault(run.model, {})[run.role] = run.prompt
    notes, unprompted = [], []
    for model, prompts in by_model.items():
        if any(prompts.values()):
            notes.append(f"{model} got {_described(prompts)}.")
        else:
            unprompted.append(model)
    if unprompted:
        *others, last = unprompted
        names = f"{', '.join(others)} and {last}" if others else last
        notes.append(f"{names} got no prompt.")
    return notes


def _described(prompts: dict[str | None, str]) -> str:
    parts = []
    for role, texts in _TEXTS.items():
        if role in prompts:
            prompt = f"the prompt {prompts[role]!r}" if prompts[role] else "no prompt"
            parts.append(f"{prompt} before {texts}")
    return " and ".join(parts)


def _is_copy_of_e5(model: PinnedModel) -> bool:
    if model.fingerprint in _E5_FINGERPRINTS:
        return True
    # A hub model's card is not fetched, so whether it lies here must decide nothing.
    card = model.root / "README.md"
    return model.is_folder and card.is_file() and _E5_CARD in card.read_bytes()
