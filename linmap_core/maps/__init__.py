"""Maps between spaces: one contract, and one file for each method.

The classes are imported on first use, so that listing `MAPS` does not load scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from linmap_core.maps.pairs import fit_all_pairs, shuffled_maps
from linmap_core.maps.registry import MAPS, load_map, make_map, register_map

if TYPE_CHECKING:
    from linmap_core.maps.base import Map
    from linmap_core.maps.cca import CCAMap
    from linmap_core.maps.linear import LinearMap
    from linmap_core.maps.mlp import MLPMap
    from linmap_core.maps.orthogonal import OrthogonalMap
    from linmap_core.maps.ridge import RidgeMap
    from linmap_core.maps.shared import SharedMap

__all__ = [
    "MAPS",
    "CCAMap",
    "LinearMap",
    "MLPMap",
    "Map",
    "OrthogonalMap",
    "RidgeMap",
    "SharedMap",
    "fit_all_pairs",
    "load_map",
    "make_map",
    "register_map",
    "shuffled_maps",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "base" if name == "Map" else name.removesuffix("Map").lower()
    return getattr(import_module(f"{__name__}.{module}"), name)
