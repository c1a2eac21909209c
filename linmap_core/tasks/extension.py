"""One more model: a study as the data of its own task.

The run takes the study's options, and finds the study in `Context.extended`. A task reads its
records from there, and encodes only the spaces that are not among the `stored_spaces`.
"""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from linmap_core.context import current, warn
from linmap_core.encoders.specs import FunctionModel, ModelSpec, parse_model, stored_model
from linmap_core.errors import InputError
from linmap_core.spaces import Embeddings
from linmap_core.study import Study, open_study
from linmap_core.tasks.options import Options
from linmap_core.tasks.task import Task

# These belong to one run, as do its files. Other options come from the study, unless given.
_NOT_INHERITED = ("models", "name", "device", "scheduler", "model_folder")
# Any other change would leave the stored vectors or splits at odds with the options.
_MAY_CHANGE = (*_NOT_INHERITED, "maps", "precision", "columns", "compact")


def study_to_extend(task: Task[Any], data: Any) -> Study | None:
    """The study that `data` is or names, if it is one of this task's own."""
    if isinstance(data, str) and data.lower().endswith(".linmap"):
        data = open_study(Path(data).expanduser()).with_folders()
    if not isinstance(data, Study):
        return None
    if data.task != task.name:
        if task.reads_other_studies:
            return None
        raise InputError(
            f"{data.title!r} is a {data.task} study, so it cannot be the data of {task.name}. "
            f"Give it to {data.task}, or give a table."
        )
    if task.extension_options is None:
        refuse(data, "keeps only a few of its texts")
    return data


def refuse(study: Study, reason: str) -> NoReturn:
    """Say why a study cannot take more models, and what to run instead."""
    raise InputError(
        f"The study {study.title!r} {reason}, so no model can be added to it. Run its command on "
        f"its data with all the models, and the cache gives the vectors that it holds: "
        f"{study.command}"
    )


def extended_options(
    task: Task[Any], study: Study, asked: Options, given: Iterable[str]
) -> Options:
    """The study's options with the `given` ones of `asked`, and its models before the new ones."""
    known, settings = asked.described(), asked.settings()
    inherited = [n for n in known if known[n].holds != "files" and n not in _NOT_INHERITED]
    values = {name: study.settings.get(name) for name in inherited}
    if values["precision"] not in known["precision"].allowed:  # Its models ran in several.
        del values["precision"]
    for name in given:
        if name in (*_MAY_CHANGE, *(task.extension_options or ())):
            values[name] = getattr(asked, name)
        elif settings[name] != study.settings.get(name):
            raise InputError(
                f"A study keeps the {known[name].flag} that it was made with. Leave that out, or "
                "run on the study's data."
            )
    values["models"] = _all_models(study, values.get("models") or ())
    return task.options.of(**values | {"data": asked.data, "name": asked.name or study.title})


def extension_command(task: str, asked: Options, given: Iterable[str]) -> str:
    """It names every option that was given, since the others are the study's and not the usual."""
    known, settings = asked.described(), asked.settings()
    flags = [known[name].words(settings[name]) for name in given if settings[name] is not None]
    return shlex.join(["linmap", task, settings["data"], *(w for flag in flags for w in flag)])


def stored_spaces() -> Mapping[str, Embeddings]:
    """Those of the study that this run extends, if it extends one."""
    study = current().extended
    return study.embeddings if study else {}


def _all_models(study: Study, added: Iterable[str]) -> list[str]:
    """A stored model may be named again, to say where it is on this machine."""
    stored = [_never_called(text) for text in study.settings.get("models") or () if text != "none"]
    models = {parse_model(model).name: model for model in stored}
    for model in (model for model in added if model != "none"):
        name = parse_model(model).name
        if name in study.embeddings or name in models:
            if name not in models or _kind(model) != _kind(models[name]):
                raise InputError(
                    f"The study has another space called {name!r}. Give the new one as NAME=MODEL."
                )
            warn(f"{name} was in the study already, and keeps its stored vectors.")
        models[name] = model
    return list(models.values())


def _kind(model: str) -> tuple[object, ...]:
    spec = parse_model(model)
    return Path(spec.source).name, spec.layer, spec.pooling, spec.prompt, spec.revision


def _never_called(text: str) -> str:
    """A function or an endpoint keeps its place in the list, but refuses to encode."""
    try:
        return stored_model(text)
    except InputError as error:
        refusal = error

    def encode(_texts: list[str]) -> NoReturn:
        raise refusal

    name, _, source = text.partition("=")
    spec = ModelSpec(name, source) if source == "<function>" else parse_model(text)
    model = FunctionModel(text)
    model.spec = replace(spec, url=None, key=None, function=encode)
    return model
