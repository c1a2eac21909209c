"""A study's results as source × target grids, which the heat maps show."""

from dataclasses import dataclass

import numpy as np

from linmap_core.study import Result, Study
from linmap_core.study.views import JudgedPairs

SOURCE, TARGET = "source", "target"
# The least range of scores that a heat map's colours span, so that noise looks like noise.
_LEAST_SPAN = 0.2


@dataclass(frozen=True)
class PairGrid:
    """The results of one variant, map and mode, keyed by (source, target), and the native ones."""

    label: str
    cells: dict[tuple[str, str], Result]

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(source for source, _ in self.cells))

    @property
    def targets(self) -> list[str]:
        """Those that are sources too come first, so that native spaces lie on the diagonal."""
        targets = dict.fromkeys(target for _, target in self.cells)
        return list({source: None for source in self.sources if source in targets} | targets)

    def __contains__(self, name: str) -> bool:
        return any(result.name == name for result in self.cells.values())

    def score_keys(self, study: Study) -> list[str]:
        """The scores that the cells have, led by the one that says what survives a map."""
        keys = dict.fromkeys(key for result in self.cells.values() for key in result.scores)
        leading = [key for key in (study.map_score, study.headline) if key in keys]
        return [key for key in dict.fromkeys([*leading, *keys]) if not study.metric(key).repeated]

    def colour_range(self, study: Study, key: str) -> tuple[float, float]:
        """The scores of the lightest and the darkest colour. It reaches the best baseline."""
        scored = [result for result in self.cells.values() if key in result.scores]
        scored += study.baselines(scored[0], key)[:1]
        scores = [r.scores[key] for r in scored if np.isfinite(r.scores[key])] or [0]
        low = min(*scores, max(max(scores) - _LEAST_SPAN, 0))
        return low, max(*scores, low + _LEAST_SPAN)

    def panels(self, study: Study) -> list[tuple[str, str]]:
        """Every cell's title and the name of its pair scores, or "" if it has none, row by row."""
        pairs, panels = JudgedPairs.of(study), []
        for source in self.sources:
            for target in self.targets:
                title = source if source == target else f"{source} → {target}"
                # A native space may have scores of pairs, though it has no result.
                cell = self.cells.get((source, target))
                name = cell.name if cell else title
                panels.append((title, name if name in pairs else ""))
        return panels


def pair_grids(study: Study) -> dict[str, PairGrid]:
    """The grids by their labels. The leading map's comes first."""
    placed = [result for result in study.results if result.source and result.target]
    leader = study.leader("mapped")
    mapped = sorted((r for r in placed if r.source != r.target), key=lambda r: r is not leader)
    kinds = [(r.variant, r.method, r.mode) for r in mapped]
    # A variant with no map gets a grid of its native spaces alone.
    mapped_variants = {r.variant for r in mapped}
    kinds += [(r.variant, "", "") for r in placed if r.variant not in mapped_variants]
    grids = {}
    for variant, method, mode in dict.fromkeys(kinds):
        cells = {
            (r.source, r.target): r
            for r in placed
            if r.variant == variant
            if r.source == r.target or (r.method, r.mode) == (method, mode)
        }
        label = " · ".join(filter(None, (variant, method, mode))) or "native"
        grids[label] = PairGrid(label, cells)
    return grids


def with_cells(study: Study) -> list[str]:
    """The results that have a cell in one of the grids, those of the leading map's grid first."""
    grids = pair_grids(study).values()
    return list(dict.fromkeys(result.name for grid in grids for result in grid.cells.values()))


def grid_of(study: Study, name: str, wanted: str = "") -> PairGrid | None:
    """The grid that holds a result. A native one is in several, of which `wanted` is preferred."""
    holding = [grid for grid in pair_grids(study).values() if name in grid]
    return next((grid for grid in holding if grid.label == wanted), next(iter(holding), None))


def native_ends(study: Study, mapped: Result) -> dict[str, Result]:
    """The results of a map's SOURCE and TARGET in their own spaces, where the study has them."""
    natives = {
        result.source: result
        for result in study.results
        if result.source and result.source == result.target and result.variant == mapped.variant
    }
    ends = {SOURCE: mapped.source, TARGET: mapped.target}
    return {end: natives[space] for end, space in ends.items() if space in natives}


def lanes_of(study: Study, result: Result) -> list[tuple[str, str]]:
    """The spaces to compare for a cell, as (role, name). Only those with scores of pairs."""
    lanes = [("Native", result.name)]
    if result.source != result.target:
        natives = {end: native.name for end, native in native_ends(study, result).items()}
        same_map = (result.source, result.target, result.variant, result.method)
        modes = [r for r in study.results if (r.source, r.target, r.variant, r.method) == same_map]
        lanes = [
            ("Source", natives.get(SOURCE, result.source)),
            *((r.mode.capitalize() or "Mapped", r.name) for r in modes),
            ("Target", natives.get(TARGET, result.target)),
        ]
    pairs = JudgedPairs.find(study)
    return [(role, name) for role, name in lanes if pairs and name in pairs]


def cell_text(study: Study, result: Result, key: str) -> str:
    """A score as a heat map prints it, or "" if the result has none."""
    if key not in result.scores:
        return ""
    text = study.metric(key).shown(result.scores[key])
    return f"{text}†" if study.beats_baselines(result, key) is False else text
