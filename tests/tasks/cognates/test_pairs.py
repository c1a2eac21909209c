import numpy as np
import pandas as pd
import pytest

from linmap_core.errors import InputError, LinmapWarning
from linmap_core.evaluation.protocols import HELD_OUT
from linmap_core.tasks.cognates.distances import cross_distances
from linmap_core.tasks.cognates.folds import given_overlap, make_folds
from linmap_core.tasks.cognates.pairs import build_pairs
from linmap_core.tasks.cognates.read.sources import choose_lexicons, read_word_list


@pytest.fixture(scope="module")
def demo():
    return read_word_list("demo")


@pytest.fixture(scope="module")
def pairs(demo):
    with pytest.warns(LinmapWarning, match="unchecked"):
        return build_pairs(demo, choose_lexicons(demo))


def unordered(pairs):
    return pd.Series([frozenset(words) for words in pairs[["first", "second"]].to_numpy()])


def test_each_direction_has_all_four_types_and_no_duplicate(pairs):
    assert (pairs.groupby("direction")["pair_type"].nunique() == 4).all()
    assert not pairs.duplicated(["direction", "first", "second"]).any()
    keys = unordered(pairs)
    assert not set(keys[pairs["generated"]]) & set(keys[~pairs["generated"]])


def test_hard_negatives_are_the_nearest_words_that_are_not_cognates(demo, pairs):
    lexicon = [word for word in demo.words(1) if word.text != "হাত"]
    distances = cross_distances(["ɦat"], [word.ipa for word in lexicon])[:, 0]
    own = pairs.query("direction == 0 and first == 'হাত' and pair_type == 'hard negative'")
    assert set(own["second"]) == {lexicon[n].text for n in distances.argmin(axis=1)}


def test_a_cognates_cognate_is_never_a_negative(write):
    rows = ["word_a,word_b,label", "pata,pada,1", "pata,fada,1", "bata,fada,1", "kur,kul,1"]
    word_list = read_word_list(write("t.csv", *rows), ["ipa", "ipa"])
    made = build_pairs(word_list, choose_lexicons(word_list))
    assert frozenset(("bata", "pada")) not in set(unordered(made))


def test_a_users_lexicons_supply_the_negatives(demo, write):
    files = [write("a.txt", "word", "কলম", "-ত", "গছ"), write("b.tsv", "হাট\th a t", "জাম\tz a m")]
    made = build_pairs(demo, choose_lexicons(demo, files))
    assert set(made.loc[made["generated"], "second"]) == {"কলম", "গছ", "হাট", "জাম"}


def test_folds_test_each_pair_once_and_never_train_on_its_reverse_or_its_cognates(pairs):
    folds, keys, labels = make_folds(pairs, HELD_OUT, 0), unordered(pairs), pairs["label"]
    assert (np.sum([fold.test for fold in folds.folds], axis=0) == 1).all()
    words = pairs[["first", "second"]].to_numpy()
    for fold in folds.folds:
        assert not set(keys[fold.test]) & set(keys[fold.train])
        assert not set(words[fold.test & labels].ravel()) & set(words[fold.train].ravel())
        assert not (fold.dev & ~fold.train).any()


def test_a_table_that_lists_reverses_keeps_them_in_one_fold(pairs, tmp_path):
    both = pd.concat(
        [
            pairs[["first", "second", "label"]],
            pairs[["second", "first", "label"]].set_axis(["first", "second", "label"], axis=1),
        ]
    )
    both.set_axis(["word_a", "word_b", "label"], axis=1).to_csv(tmp_path / "t.csv", index=False)
    given = build_pairs(read_word_list(tmp_path / "t.csv"), None)
    parts = pd.Series(make_folds(given, HELD_OUT, 0).parts)
    assert (parts.groupby(unordered(given).factorize()[0]).nunique() == 1).all()
    assert parts.value_counts(normalize=True).max() < 0.3


def test_given_splits_are_kept(demo_rows, tmp_path):
    splits = np.resize(["train", "train", "dev", "test"], len(demo_rows))
    demo_rows.assign(split=splits).to_csv(tmp_path / "t.csv", index=False)
    given = build_pairs(read_word_list(tmp_path / "t.csv"), None)
    (fold,) = make_folds(given, HELD_OUT, 0).folds
    assert (fold.test == (given["split"] == "test")).all()
    assert set(given["split"][fold.dev]) == {"dev"}
    assert not fold.refit


def test_overlapping_splits_are_counted_and_a_repeated_pair_stays_in_test(write):
    rows = ["pata,fata,1,train", "Pata,fata,1,test", "kur,kul,1,train", "kur,hul,1,test"]
    rows += ["mil,kul,0,test"]
    word_list = read_word_list(write("t.csv", "word_a,word_b,label,split", *rows), ["ipa", "ipa"])
    given = build_pairs(word_list, None)
    assert set(given["split"][given["first"] == "pata"]) == {"test"}
    assert "1 of 3 test pairs" in given_overlap(given)


def test_words_that_differ_in_spacing_or_case_folding_share_a_family(write):
    rows = ["word_a,word_b,label", "straße,straat,1", "STRASSE,straatje,1", "stra sse,weg,1"]
    assert set(build_pairs(read_word_list(write("t.csv", *rows), ["deu", "nld"]), None).group) == {
        0
    }


def test_too_few_cognates_are_refused(pairs):
    with pytest.raises(InputError, match="a study needs 5"):
        make_folds(pairs[:6], HELD_OUT, 0)
