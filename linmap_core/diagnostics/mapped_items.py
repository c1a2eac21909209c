"""Where a map puts each held-out item, and among which neighbours."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from linmap_core.diagnostics.fit import Ranks
from linmap_core.diagnostics.pair import SpacePair
from linmap_core.spaces import Array, cosines, unit
from linmap_core.study.views import Items


@dataclass(frozen=True, eq=False)
class MappedItems:
    """Row-aligned held-out items, and their vectors before the map, after it and in the target."""

    labels: list[str]
    source: Array
    mapped: Array
    target: Array

    @classmethod
    def of(cls, pair: SpacePair, method: str, items: Items) -> "MappedItems":
        labels = items.labels.iloc[pair.test_rows].tolist()
        return cls(labels, pair.source.test, *pair.held_out(pair.fit(method)))

    def table(self) -> pd.DataFrame:
        """Worst first, indexed by position: the `cosine` to the true target, that target's `rank`
        among all held-out targets, the item whose target is `nearest`, and its part in `top1`,
        which is a fraction where targets tie for first.
        """
        similarity = unit(self.mapped) @ unit(self.target).T
        ranks = Ranks.of(similarity)
        columns = {
            "item": self.labels,
            "cosine": cosines(self.mapped, self.target),
            "rank": ranks.better + 1,
            "nearest": [self.labels[i] for i in similarity.argmax(axis=1)],
            "top1": ranks.within(1),
        }
        return pd.DataFrame(columns).sort_values("cosine", kind="stable")

    def neighbours(self, position: int, count: int = 5) -> dict[str, pd.DataFrame]:
        """The nearest items in the "source", around the "mapped" point, and in the "target"."""
        searches = {
            "source": (self.source, self.source),
            "mapped": (self.mapped, self.target),
            "target": (self.target, self.target),
        }
        found = {}
        for name, (queries, candidates) in searches.items():
            similarity = unit(candidates) @ unit(queries[position])
            order = np.argsort(-similarity, kind="stable")
            nearest = (order if name == "mapped" else order[order != position])[:count]
            columns = {"item": [self.labels[i] for i in nearest], "cosine": similarity[nearest]}
            found[name] = pd.DataFrame(columns, index=nearest)
        return found

    def journey(self) -> pd.DataFrame:
        """Each item's mapped (`x0`, `y0`) and true (`x1`, `y1`) place in the target's PCA."""
        from sklearn.decomposition import PCA

        target = self.target.astype(np.float64)
        plane = PCA(min(2, target.shape[1]), random_state=0).fit(target)
        start, end = (
            np.pad(plane.transform(vectors), ((0, 0), (0, 2 - plane.n_components_)))
            for vectors in (self.mapped, target)
        )
        frame = pd.DataFrame(np.hstack([start, end]), columns=["x0", "y0", "x1", "y1"])
        return frame.assign(item=self.labels, cosine=cosines(self.mapped, self.target))
