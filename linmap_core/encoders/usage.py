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
    return " and ".join(
        f"{f'the prompt {prompts[role]!r}' if prompts[role] else 'no prompt'} before {texts}"
        for role, texts in _TEXTS.items()
        if role in prompts
    )
