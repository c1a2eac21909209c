"""Small files in the layouts of SemEval-2020, DWUG, NorDiaChange and LSCDiscovery."""

import gzip
import shutil

import numpy as np
import pytest

from linmap_core.context import within
from linmap_core.errors import InputError
from linmap_core.tasks.change.options import ChangeOptions
from linmap_core.tasks.change.read.corpora import TextCorpus, sample_usages
from linmap_core.tasks.change.read.data import read_data
from linmap_core.tasks.change.read.gold import read_gold, read_targets
from linmap_core.tasks.change.read.usages import read_usages
from linmap_core.tasks.change.trainings import tokenise
from linmap_core.tasks.change.words import Lexicon
from linmap_core.tasks.runs import run_task

LEMMAS = "Tier dico#2 plane_nn plane packen Packen"
STATS = "lemma\tgrouping\tcluster_freq_dist\tchange_binary\tchange_graded\tCOMPARE\tnote\n"


@pytest.fixture
def notes():
    with within(notes=[]) as context:
        yield context.notes


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


@pytest.fixture
def semeval(tmp_path):
    root = tmp_path / "unpacked" / "task"
    for number in "12":
        write(root / f"corpus{number}/lemma/c{number}.txt.gz", LEMMAS)
        write(root / f"corpus{number}/token/c{number}.txt.gz", "Tiere , planes .")
    write(root / "README.html", "<p>About</p>")
    write(root / "targets.txt", "Tier\nplane_nn\npacken\n")
    write(root / "truth/graded.txt", "Tier\t0.1\nplane_nn\t0.8\npacken\t0.4\n")
    write(root / "truth/binary.txt", "Tier\t0\nplane_nn\t1\npacken\t0\n")
    return root


def words_of(path, **options):
    data = read_data(ChangeOptions.of(data=path, **options))
    lexicon = data.lexicon("all" if "language" in options else "none", options.get("language"))
    return data, [list(corpus.tokenised(lexicon)) for corpus in data.corpora.values()]


def test_semeval_is_two_periods_of_lemmas_with_its_own_gold(semeval, tmp_path, notes):
    write(semeval / "corpus1/lemma/c1.txt", LEMMAS)
    archive = shutil.make_archive(tmp_path / "task", "zip", semeval.parent)
    for path in (semeval, semeval.parent, archive):
        data, words = words_of(path, language="de")
        assert data.periods == ["corpus1", "corpus2"]
        assert words == [[LEMMAS.split()]] * 2
        assert data.targets == ["Tier", "plane_nn", "packen"]
        assert (data.gold.iloc[:, 0].tolist(), data.gold_sign) == ([0.1, 0.8, 0.4], 1)
    assert "5 of the 9 files" in " ".join(notes)


def test_the_token_version_is_read_on_request(semeval):
    data, words = words_of(semeval, periods="corpus1/token,corpus2/token")
    assert (data.periods, words) == (["corpus1", "corpus2"], [[["tiere", "planes"]]] * 2)


def test_lemmas_are_never_compared_with_tokens(semeval):
    shutil.rmtree(semeval / "corpus1/lemma")
    assert words_of(semeval)[1] == [[["tiere", "planes"]]] * 2
    shutil.rmtree(semeval / "corpus2/token")
    with pytest.raises(InputError, match="same version"):
        words_of(semeval)


def test_languages_are_not_taken_for_periods(semeval):
    shutil.copytree(semeval, semeval.parent / "other")
    with pytest.raises(InputError, match="one language's"):
        words_of(semeval.parent)
    with pytest.raises(InputError, match="versions of one period"):
        words_of(semeval / "corpus1")


def test_an_encoder_is_given_no_tags(semeval):
    data, _ = words_of(semeval)
    corpus, lexicon = data.corpora["corpus1"], data.lexicon("none", None)
    (usage,) = sample_usages(corpus, lexicon, ["plane_nn"], 5, 0)
    assert (usage.context, usage.start, usage.end) == (LEMMAS.replace("_nn", ""), 12, 17)


def test_binary_gold_is_called_binary(semeval, notes):
    assert read_gold(semeval / "truth/binary.txt", ["a", "b"]).measures == "change"
    assert "are binary" in notes[-1]


def stats(tmp_path, *groupings):
    rows = [
        f"{word}\t{grouping}\t[3, 1]\t1\t0.{n}{m}\t{4 - n}.5\t\n"
        for m, grouping in enumerate(groupings)
        for n, word in enumerate("ab", 1)
    ]
    return write(tmp_path / "stats_groupings.csv", STATS + "".join(rows))


@pytest.mark.parametrize("periods", [["1929-1965", "1970-2015"], ["old", "new"]])
def test_a_stats_table_gives_its_graded_change_or_the_column_asked_for(tmp_path, periods):
    path = stats(tmp_path, "1929-1965_1970-2015")
    graded, compare = read_gold(path, periods), read_gold(path, periods, column="compare")
    assert (graded.scores.iloc[:, 0].tolist(), graded.measures) == ([0.1, 0.2], "change")
    assert (compare.scores.iloc[:, 0].tolist(), compare.measures) == ([3.5, 2.5], "similarity")
    assert read_targets(path) == ["a", "b"]


def test_groupings_name_the_pairs_and_other_rows_are_counted(tmp_path, notes):
    path = stats(tmp_path, "1_2", "1_3", "2_3")
    assert read_gold(path, ["x", "y", "z"]).scores.loc["a", "x : z"] == 0.11
    assert read_gold(path, ["2", "3"]).scores.to_dict() == {"2 : 3": {"a": 0.12, "b": 0.22}}
    assert any("4 of the 6 rows" in note for note in notes)
    for other in (["x", "y"], ["1", "4"]):
        with pytest.raises(InputError, match="name no pair"):
            read_gold(path, other)


@pytest.mark.parametrize(("sign", "measures"), [("", "similarity"), ("-", "change")])
def test_compare_is_relatedness_unless_it_is_negated(tmp_path, sign, measures):
    text = f"word\tchange_graded\tCOMPARE\na\t\t{sign}3.5\nb\tnan\t{sign}1\n"
    assert read_gold(write(tmp_path / "gold.tsv", text), ["1", "2"]).measures == measures


def test_a_sign_that_the_file_contradicts_is_refused_or_doubted(tmp_path, notes):
    with pytest.raises(InputError, match="change_graded means change"):
        read_gold(stats(tmp_path, "1_2"), ["1", "2"], "similarity")
    read_gold(write(tmp_path / "gold.tsv", "a\t3.5\nb\t1.2\n"), ["1", "2"], "change")
    assert "--gold-measures similarity" in notes[-1]


def uses(tmp_path, rows, sound=9):
    rows = [*rows, *(("plane", f"a plane {n}", "2:7") for n in range(sound))]
    lines = [f"{lemma}\t1\t{context}\t{span}\n" for lemma, context, span in rows]
    header = "lemma\tgrouping\tcontext\tindexes_target_token\n"
    return read_usages([write(tmp_path / "uses.csv", header + "".join(lines))])


@pytest.mark.parametrize("span", ["", "0:0", "-1:4", "nan", "1:6", "5:10", "4:8", "4:99", "9:10"])
def test_a_span_that_is_empty_or_misses_is_left_out_and_counted(tmp_path, notes, span):
    assert len(uses(tmp_path, [("plane", "the plane, then", span)])) == 9
    assert notes[0].startswith("1 of the 10 usages")


def test_many_shifted_spans_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"row 2: .* 5 of the 14 spans miss"):
        uses(tmp_path, [("plane", f"their plane {n}", "3:8") for n in range(5)])


def test_a_span_may_mark_part_of_a_word_or_an_irregular_form(tmp_path, notes):
    rows = [
        ("plane_nn", "seaplanes", "3:8"),
        ("机器", "这台机器很好", "2:4"),
        ("go", "went", "0:4"),
    ]
    assert len(uses(tmp_path, rows)) == 12
    assert len(notes) == 1
    assert "went for go" in notes[0]


def test_cached_tokens_follow_the_encoding_and_keep_its_note(tmp_path):
    (tmp_path / "p.txt").write_bytes("Un café près de la forêt, déjà fermé.".encode("cp1252"))
    for encoding, word in [(None, "café"), ("cp1251", "cafй"), (None, "café")]:
        with within(encoding=encoding, notes=[]) as context:
            file = tokenise(TextCorpus("p", (tmp_path / "p.txt",)), Lexicon("none", None, ()))
        assert word in file.counts
        assert [note[:17] for note in context.notes] == ["p.txt was read as"] * (encoding is None)


WORDS = ["Turkey", "turkey", *(f"w{n}" for n in range(60))]


def changes(tmp_path, edit=lambda rows: rows, **options):
    rng = np.random.default_rng(0)
    old = rng.normal(size=(len(WORDS), 5))
    new = old + rng.normal(size=old.shape) / 9
    new[0] *= -1
    files = {}
    for name, rows, step in (("old", edit(old), 1), ("new", new, -1)):
        lines = [" ".join([w, *map(str, row)]) for w, row in zip(WORDS, rows, strict=True)]
        files[name] = write(tmp_path / f"{name}.vec", "\n".join(["62 5", *lines[::step]]))
    study = run_task("change", vectors=files, maps=["orthogonal", "cca", "ridge"], **options)
    return study.tables["changes"].set_index(["word", "result"])["change"], study.notes


def test_cased_vectors_are_paired_by_their_own_case(tmp_path):
    found, _ = changes(tmp_path, targets=write(tmp_path / "targets.txt", "turkey\nw1\n"))
    assert found["turkey"].max() < 0.1 < 1.5 < found["Turkey"].min()


@pytest.mark.parametrize("compact", [False, True])
def test_no_score_depends_on_the_scale_of_a_space(tmp_path, compact):
    expected, _ = changes(tmp_path, compact=compact)
    for scale in (1e19, 1e-19):
        found, _ = changes(tmp_path, lambda rows, s=scale: rows * s, compact=compact)
        np.testing.assert_allclose(found, expected, atol=2e-3 if compact else 1e-5)


def test_a_row_of_zeros_is_no_vector_and_a_constant_space_is_refused(tmp_path):
    found, notes = changes(tmp_path, lambda rows: rows * (np.arange(len(rows)) != 2)[:, None])
    assert "w0" not in found
    assert any("zero" in note for note in notes)
    with pytest.raises(InputError, match=r"constant|same"):
        changes(tmp_path, lambda rows: np.abs(rows[:, :1]) * np.ones(5))
