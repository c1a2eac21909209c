"""What a study says of the models that ran: their hardware and their prompts."""

from collections.abc import Sequence

from linmap_core.context import ModelRun

_TEXTS = {None: "each text", "query": "queries", "document": "documents"}


def hardware_used(runs: Sequence[ModelRun]) -> dict[str, str]:
    """`device` and `precision` as they were used. Empty if no model ran on linmap's hardware."""
    placed = [run for run in runs if run.device]
    if not placed:
        return {}
    return {
        "device": ", ".join(dict.fromkeys(run.device for run in placed)),
        "precision": ", ".join(dict.fromkeys(run.precision for run in placed)),
    }


def prompt_notes(runs: Sequence[ModelRun]) -> list[str]:
    """For each model that read whole texts, a sentence that says which prompts it got."""
    by_model: dict[str, dict[str | None, str]] = {}
    for run in runs:
        if run.prompt is not None:
            by_model.setdefault(run.model, {})[run.role] = run.prompt
    return [f"{model} got {_described(prompts)}." for model, prompts in by_model.items()]


def _described(prompts: dict[str | None, str]) -> str:
    if not any(prompts.values()):
        return "no prompt"
    return " and ".join(
        f"{f'the prompt {prompts[role]!r}' if prompts[role] else 'no prompt'} before {texts}"
        for role, texts in _TEXTS.items()
        if role in prompts
    )
