"""A task's options as one frozen dataclass. Its flags, its form and its command come from it.

Importing this must stay quick, because `linmap --help` does.
"""

import inspect
import shlex
from collections.abc import Callable, Collection, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import PurePath
from typing import Any, Literal, Self, get_args, get_origin

from linmap_core.errors import InputError, choose
from linmap_core.evaluation.protocols import HELD_OUT, PROTOCOLS, Protocol


@dataclass(frozen=True)
class Option:
    """One field of an `Options` class. `option` explains the first five attributes.

    kind: the type of one value. `shape` says whether it takes one, several, or several by name.
    """

    help: str
    choices: Collection[str] | Callable[[], Collection[str]] = ()
    bounds: tuple[float, float] | None = None
    holds: Literal["", "files", "models", "table"] = ""
    basic: bool = False
    name: str = ""
    default: Any = None
    kind: type = str
    shape: Literal["one", "list", "named"] = "one"

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def allowed(self) -> list[str]:
        return list(self.choices() if callable(self.choices) else self.choices)

    @property
    def explained(self) -> str:
        """The help, with the choices and the default."""
        sentences = [self.help]
        if self.allowed:
            how_many = "Any" if self.shape == "list" else "One"
            sentences.append(f"{how_many} of: {', '.join(self.allowed)}.")
        if self.default not in (None, (), "") and self.kind is not bool:
            sentences.append(f"By default, {self.words(self.default)[-1]}.")
        return " ".join(sentences)

    def parsed(self, value: Any) -> Any:
        """A value as Python, a form or the command line gives it, in its one checked form."""
        if self.shape == "named":
            return {str(name): _text(inner) for name, inner in dict(value).items()} or None
        if self.shape == "one":
            return self._one(value)
        values = split_list(str(value)) if isinstance(value, str | int | PurePath) else value
        if self.holds == "models":
            from linmap_core.encoders.specs import model_list

            return model_list(values)
        return tuple(map(self._one, values))

    def words(self, value: Any) -> list[str]:
        """How the command line says this value."""
        if self.kind is bool:
            return [self.flag if value else f"--no-{self.flag[2:]}"]
        if self.shape == "named":
            return [
                word for name, inner in value.items() for word in (self.flag, f"{name}={inner}")
            ]
        return [self.flag, ",".join(map(str, value)) if self.shape == "list" else str(value)]

    def _one(self, value: Any) -> Any:
        if self.kind is object:
            return _text(value)
        try:
            value = self.kind(value)
        except (TypeError, ValueError):
            wanted = "whole numbers" if self.kind is int else "numbers"
            raise InputError(f"{self.flag} takes {wanted}, not {value!r}.") from None
        if self.choices:
            choose(f"value of {self.flag}", value, self.allowed)
        if self.bounds and not self.bounds[0] <= value <= self.bounds[1]:
            low, high = self.bounds
            raise InputError(f"{self.flag} must lie between {low:,} and {high:,}, not {value}.")
        return value


def option(
    default: Any,
    help: str,
    *,
    choices: Collection[str] | Callable[[], Collection[str]] = (),
    bounds: tuple[float, float] | None = None,
    holds: Literal["", "files", "models", "table"] = "",
    basic: bool = False,
) -> Any:
    """A field of an `Options` class.

    choices: all that a value may be, or a function that gives them.
    bounds: the least and the greatest number.
    holds: what the values name. A form then offers uploads, aliases or a table's header.
    basic: a form shows it at once, not among the further options.

    The field's type is `str`, `int`, `float` or `bool`, `tuple[…, ...]` of one of those, or a
    `Mapping` by name, each with or without `| None`. `Any` passes a value on as it is.
    """
    return field(default=default, metadata={"option": Option(help, choices, bounds, holds, basic)})


def _map_names() -> Collection[str]:
    from linmap_core.maps import MAPS

    return list(MAPS)


def models_option(help: str = "") -> Any:
    usage = "Aliases, Hugging Face names or folders. Add @LAYER or :POOLING to any of them."
    return option(None, f"{usage} {help}".strip(), holds="models", basic=True)


def maps_option(*default: str) -> Any:
    return option(default, "The maps to fit.", choices=_map_names, basic=True)


@dataclass(frozen=True, kw_only=True)
class Options:
    """What every run takes. A task's subclass adds its own, and says what its `data` is."""

    data: Any = option(None, "What to run on.", holds="files")
    columns: Mapping[str, str] | None = option(
        None, "The name that a column has in your table, as OURS=YOURS.", holds="table"
    )
    sheet: str | None = option(
        None, "A workbook's sheet, if not the first with the columns.", holds="table"
    )
    encoding: str | None = option(None, "That of your text files, if it is not detected rightly.")
    protocol: str = option(
        HELD_OUT.name,
        "held-out never scores on what it fitted, and paper does what the papers did.",
        choices=PROTOCOLS,
    )
    seed: int = option(0, "The same seed gives the same result.", bounds=(0, 2**31 - 1))
    device: str = option("auto", "Where models run: cpu, cuda, cuda:N or mps.")
    precision: str = option(
        "auto", "What models compute in.", choices=("auto", "float32", "bfloat16", "float16")
    )
    scheduler: str | None = option(None, "The address of a Dask cluster to encode on.")
    compact: bool = option(False, "A smaller file, with half-precision vectors.")
    name: str | None = option(None, "What to call the study.", basic=True)

    @property
    def rules(self) -> Protocol:
        return PROTOCOLS[self.protocol]

    def presets(self) -> Mapping[str, Any]:
        """Values for the options that are not given, such as those of a named preset."""
        return {}

    @classmethod
    def described(cls) -> dict[str, Option]:
        """The options by name: the data, then this task's, then those that all tasks share."""
        shared = inspect.get_annotations(Options).keys() - {"data"}
        ordered = sorted(fields(cls), key=lambda declared: declared.name in shared)
        return {declared.name: _option_of(declared) for declared in ordered}

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Checked options. What is None or absent comes from the presets, or else the defaults."""
        known = cls.described()
        for name in given.keys() - known.keys():
            near = "".join(f" Did you mean {n}?" for n in get_close_matches(name, known, 1))
            raise InputError(f"This task has no option {name!r}.{near}")

        def parsed(values: Mapping[str, Any]) -> dict[str, Any]:
            return {name: known[name].parsed(v) for name, v in values.items() if v is not None}

        chosen = parsed(given)
        presets = parsed(cls(**chosen).presets())
        return cls(**presets | chosen)

    def settings(self) -> dict[str, Any]:
        """The options as JSON values. Data that was passed in memory is named, not copied."""
        values = {name: _plain(getattr(self, name)) for name in self.described()}
        return values | {"data": _named(self.data), "scheduler": None}

    def command(self, task: str) -> str:
        """The command that gives these options."""
        known, settings = self.described(), self.settings()
        data, presets = settings.pop("data"), self.presets()
        words = ["linmap", task, *([] if data is None else [data])]
        for name, value in settings.items():
            usual = known[name].parsed(presets[name]) if name in presets else known[name].default
            if value is not None and value != _plain(usual):
                words += known[name].words(value)
        return shlex.join(words)

    @classmethod
    def paths_in(cls, settings: Mapping[str, Any]) -> list[str]:
        """Those among the values of some options that may name an input file or folder."""
        return [v for v in cls._values(settings, ("files", "models")) if isinstance(v, str)]

    def in_memory(self) -> list[Any]:
        """The data that was passed as it is, and not by a name."""
        return [v for v in self._values(vars(self), ("files",)) if not isinstance(v, str)]

    @classmethod
    def _values(cls, settings: Mapping[str, Any], holds: Collection[str]) -> list[Any]:
        found: list[Any] = []
        for name, described in cls.described().items():
            value = settings.get(name)
            if described.holds not in holds or value is None:
                continue
            if isinstance(value, dict):
                found += value.values()
            else:
                found += value if described.shape == "list" else [value]
        return found


def split_list(text: str) -> list[str]:
    """The values of a flag that takes several, with commas between them."""
    return [part.strip() for part in text.split(",") if part.strip()]


def _option_of(declared: Field[Any]) -> Option:
    """What `option` was told of a field, with what its name, default and type say."""
    told: Option = declared.metadata["option"]
    told = replace(told, name=declared.name, default=declared.default)
    annotation: Any = declared.type
    if type(None) in get_args(annotation):
        annotation = get_args(annotation)[0]
    if get_origin(annotation) is Mapping:
        return replace(told, kind=str, shape="named")
    if get_origin(annotation) is tuple:
        return replace(told, kind=get_args(annotation)[0], shape="list")
    return replace(told, kind=object if annotation is Any else annotation)


def _text(value: Any) -> Any:
    return str(value) if isinstance(value, PurePath) else value


def _plain(value: Any) -> Any:
    """An option's value as JSON can hold it."""
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, dict):
        return {name: _named(inner) for name, inner in value.items()}
    return _named(value)


def _named(value: Any) -> Any:
    """A text or a number as it is, and data in memory by its type, such as `<DataFrame>`."""
    if value is None or isinstance(value, str | int | float):
        return value
    return f"<{type(value).__name__}>"
