from pathlib import Path

import numpy as np
import pytest
from rapidfuzz.distance.Levenshtein import normalized_distance
from sklearn.metrics import f1_score

from linmap_core.study import Selection, open_study
from linmap_core.study.views import Items, Sweeps
from linmap_core.tasks.cognates.pair_classifier import PairClassifier
from linmap_core.tasks.cognates.views import CHOSEN, Ablations, PairFeatures, ScoredPairs
from linmap_core.tasks.registry import predictions_of

RELEASED = Path(__file__).parents[2] / "release"
FILES = {1: RELEASED / "cognates.linmap", 2: RELEASED / "format_2" / "cognates.linmap"}


@pytest.fixture(scope="module", params=FILES)
def study(request):
    return open_study(FILES[request.param])


def test_every_kept_system_recounts_to_its_reported_scores(study):
    pairs = ScoredPairs.of(study)
    assert {CHOSEN, "tiny-bert", "ed (logistic, pair-specific)"} <= set(pairs.names)
    for name in pairs.names:
        result, table = study.result(name), predictions_of(Selection.of(study, name))
        swept = Sweeps.of(study).at(result.threshold).loc[name, "f1"]
        recounted = f1_score(table["label"], table["predicted"])
        assert [recounted, swept] == pytest.approx([result.scores["f1"]] * 2), name


def test_the_pairs_keep_their_words_and_features(study):
    pairs, items = ScoredPairs.of(study), Items.of(study)
    assert (pairs.is_true == pairs.frame["label"]).all()
    assert items.labels[pairs.frame["second"]].tolist() == pairs.frame["second_label"].tolist()
    words = pairs.frame[["first_label", "second_label"]].to_numpy()
    expected = [normalized_distance(a, b) for a, b in words]
    stored = PairFeatures.of(study).frame["spelling Levenshtein"]
    np.testing.assert_allclose(stored, expected, atol=1e-3)
    assert Ablations.of(study).directions[0] == "all"


def test_the_kept_classifier_has_the_constants_that_it_was_fitted_with(study):
    assert PairClassifier.of(study).correspondences["sound"].constants.prior_count == 3


def test_stretched_values_are_not_called_probabilities():
    raw, stretched = (predictions_of(Selection.of(open_study(path))) for path in FILES.values())
    assert "probability" in raw
    assert ("probability" in stretched, "score" in stretched) == (False, True)
