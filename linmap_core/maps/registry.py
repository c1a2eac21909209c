"""The maps by name: listing, making and loading them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar

from linmap_core.errors import InputError, choose
from linmap_core.maps.file import MapFile, damaged

if TYPE_CHECKING:
    from linmap_core.maps.base import Map

Kind = TypeVar("Kind", bound="type[Map]")

# Each class is imported when it is first used, so that listing the names loads no scikit-learn.
_BUILT_IN = {
    "ridge": "linmap_core.maps.ridge:RidgeMap",
    "orthogonal": "linmap_core.maps.orthogonal:OrthogonalMap",
    "cca": "linmap_core.maps.cca:CCAMap",
    "shared": "linmap_core.maps.shared:SharedMap",
    "mlp": "linmap_core.maps.mlp:MLPMap",
}
_registered: dict[str, "type[Map]"] = {}


class _Maps(Mapping[str, "type[Map]"]):
    def __getitem__(self, method: str) -> "type[Map]":
        if method not in _BUILT_IN:
            return _registered[method]
        kind: type[Map] = resolve_name(_BUILT_IN[method])
        return kind

    def __iter__(self) -> Iterator[str]:
        return iter([*_BUILT_IN, *_registered])

    def __len__(self) -> int:
        return len(_BUILT_IN) + len(_registered)

    def __contains__(self, method: object) -> bool:
        return method in _BUILT_IN or method in _registered


MAPS: Mapping[str, "type[Map]"] = _Maps()


def register_map(kind: Kind) -> Kind:
    """Offer a subclass of `Map` to every task, page and saved file, under its `method`.

    Returns the class, so it also serves as a decorator.
    """
    if kind.method in _BUILT_IN:
        raise InputError(f"The name {kind.method!r} is taken. Give the class its own `method`.")
    _registered[kind.method] = kind
    return kind


def make_map(method: str, *, tuned: bool = True, **params: Any) -> "Map":
    """An unfitted map. `params` go to its class.

    With `tuned=False`, what the map would tune is fixed at the papers' values.
    """
    choose("map", method, MAPS)
    kind = MAPS[method]
    return kind(**params) if tuned else kind(**(kind.paper_params | params))


def load_map(path: str | Path) -> "Map":
    """The map that `Map.save` wrote to `path`. A damaged file is refused."""
    path = Path(path).expanduser()
    saved = MapFile.read(path)
    if saved.method not in MAPS:
        raise InputError(
            f"{path}: holds a {saved.method!r} map. Call `register_map` on its class first."
        )
    try:
        fitted = make_map(saved.method, **saved.params)
        fitted.restore(saved.state, saved.source, saved.target)
    except (KeyError, TypeError) as error:
        raise damaged(path, error) from error
    return fitted.advise(saved.purpose, saved.verdict)
