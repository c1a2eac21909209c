"""Maps, threshold sweeps and KDE curves, beside scikit-learn, scorch and SciPy."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.stats import gaussian_kde
from scorch import scores
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score

from benchmarks.planted import ecbplus_study, planted_spaces
from benchmarks.timing import Row, agree, timed
from linmap_core.maps import fit_all_pairs
from linmap_core.maps.ridge import RELATIVE_ALPHAS
from linmap_core.plots.density import densities
from linmap_core.plots.kde import pair_scores
from linmap_core.spaces import Array, unit
from linmap_core.tasks.coref.clustering.linkage import members_of
from linmap_core.tasks.coref.clustering.single_linkage import single_linkage
from linmap_core.tasks.coref.read.corpora import read_corpus
from linmap_core.tasks.coref.scoring.sweep import sweep


def maps() -> Row:
    study = ecbplus_study()
    spaces, train, test = study.embeddings, study.rows("train"), study.rows("test")
    ours, our_time = timed(lambda: fit_all_pairs(spaces, train, ["ridge"]))
    peer_time, gap = 0.0, 0.0
    for (source, target, _), fitted in ours.items():
        x, y = spaces[source].vectors, spaces[target].vectors
        peer = RidgeCV(RELATIVE_ALPHAS * float(x[train].var(axis=0).mean()) * len(train))
        peer_time += timed(partial(peer.fit, x[train], y[train]))[1]
        theirs = r2_score(y[test], peer.predict(x[test]), multioutput="variance_weighted")
        gap = max(gap, abs(theirs - fitted.score(x[test], y[test])))
    agreement = agree(gap < 0.01, f"held-out R² within {gap:.4f}")
    return Row(
        "12 maps, 20 values of λ", "`RidgeCV` for each pair", our_time, peer_time, "3×", agreement
    )


def thresholds() -> Row:
    """Ours includes the tree, and gives CEAF-e too."""
    entities = [
        m for m in read_corpus("ecbplus").mentions if (m.split, m.type) == ("test", "entity")
    ]
    gold = pd.factorize(np.array([m.cluster for m in entities]))[0]
    vectors, cuts = planted_spaces(gold, [768])[0], np.linspace(0.1, 0.7, 1000)
    ours, our_time = timed(lambda: sweep(single_linkage(vectors), gold, thresholds=cuts), 3)
    similarity, once = timed(lambda: unit(vectors.astype(float)) @ unit(vectors.astype(float)).T)

    def sets(labels: Array) -> list[set[int]]:
        return [set(members.tolist()) for members in members_of(labels)]

    def at(threshold: float) -> list[float]:
        found = sets(connected_components(csr_array(similarity > threshold), directed=False)[1])
        return [scores.muc(key, found)[2], scores.b_cubed(key, found)[2]]

    key = sets(gold)
    theirs, peer_time = timed(lambda: [at(threshold) for threshold in cuts[50::100]])
    gap = np.abs(ours[["muc_f1", "b3_f1"]].to_numpy()[50::100] - theirs).max()
    return Row(
        "MUC and B³ at 1,000 thresholds, ECB+ entities",
        "SciPy's components and `scorch`",
        our_time,
        once + 100 * peer_time,
        "300×",
        agree(gap < 1e-9, f"within {gap:.0e}"),
    )


def kde_grid() -> Row:
    study = ecbplus_study()
    names = [*study.embeddings, *study.maps]
    pairs = pair_scores(study, names)
    ours, our_time = timed(lambda: densities(pairs, names), 5)

    def peer() -> dict[tuple[str, str], Array]:
        return {
            (name, str(kind)): gaussian_kde(own[name].to_numpy(float))(ours[name].grid)
            for kind, own in pairs.groupby("pair_type")
            for name in names
        }

    theirs, peer_time = timed(peer, 5)
    gap = max(np.abs(ours[n].curves[kind] - c).max() / c.max() for (n, kind), c in theirs.items())
    agreement = agree(gap < 0.01, f"within {gap:.2%} of the peak")
    return Row(
        f"KDE grid, {len(names)} spaces", "`gaussian_kde`", our_time, peer_time, "20×", agreement
    )
