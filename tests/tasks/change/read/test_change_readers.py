import zipfile

import numpy as np
import pytest

from linmap_core.errors import InputError
from linmap_core.inputs.archives import members
from linmap_core.tasks.change.options import ChangeOptions
from linmap_core.tasks.change.periods import assign_periods, pairs_of
from linmap_core.tasks.change.read.corpora import TextCorpus
from linmap_core.tasks.change.read.data import read_data
from linmap_core.tasks.change.read.folders import read_folder
from linmap_core.tasks.change.read.gold import read_gold, read_targets
from linmap_core.tasks.change.read.usages import read_usages
from linmap_core.tasks.change.words import Lexicon

HEADER = "lemma\tpos\tgrouping\tcontext\tindexes_target_token\n"
AS_WRITTEN = Lexicon("none", None, ())


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)
    return path


def test_dwug_is_tab_separated_with_bare_quotation_marks_whatever_its_extension(tmp_path):
    write(tmp_path / "data/хор/uses.csv", HEADER + 'хор\tN\t1\t"Спел хор, и всё\t6:9\n')
    write(tmp_path / "data/bank/uses.csv", HEADER + 'Bank\tN\t2\t"A" bank, "so".\t4:8\n')
    write(tmp_path / "data/bank/judgments.csv", "not\tusages\n")
    usages = read_usages(members(tmp_path, "uses.*"))
    assert [(u.word, u.period, u.context[u.start : u.end]) for u in usages] == [
        ("Bank", "2", "bank"),
        ("хор", "1", "хор"),
    ]


def test_a_usage_judged_in_two_pairs_counts_once(tmp_path):
    path = write(tmp_path / "uses.tsv", HEADER + "a\tN\t1\tsuch a day\t5:6\n" * 2)
    assert len(read_usages([path])) == 1


@pytest.mark.parametrize("span", ["5:99", "4:5", "2:6", "6:5", "12:16:00", "five"])
def test_a_bad_span_is_refused_with_its_row(tmp_path, span):
    path = write(tmp_path / "uses.tsv", f"{HEADER}a\tN\t1\ta day\t0:1\na\tN\t1\tsuch a day\t{span}")
    with pytest.raises(InputError, match=r"uses\.tsv, row 3"):
        read_usages([path])


@pytest.mark.parametrize(
    "text",
    [
        "Bank\t1\t2\t3\nnan\t4\t\t6.5\n",
        "word;1:2;2:3;1:3\r\nbank;1;2;3\r\nnan;4;;6,5\r\n",
        "lemma,1 vs 3,1-2,2_3\nbank,3,1,2\nnan,6.5,4,NA\n",
        "1:3,1:2,2:3,word\n3,1,2,bank\n6.5,4,,nan\n",
        "word,first,second,third\nbank,1,2,3\nnan,4,,6.5\n",
    ],
)
def test_gold_columns_follow_their_header_or_else_rushiftevals_order(tmp_path, text):
    gold = read_gold(write(tmp_path / "gold.csv", text), ["1", "2", "3"], "change").scores
    assert gold.index.str.lower().tolist() == ["bank", "nan"]
    np.testing.assert_equal(
        gold[["1 : 2", "2 : 3", "1 : 3"]].to_numpy(), [[1, 2, 3], [4, np.nan, 6.5]]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\t1\t2\nb\t1\t2\n", "2 score columns"),
        ("a\t1\nb\t2\na\t3\n", "row 3: 'a' is there twice"),
        ("a\t1\nb\thigh\n", "row 2"),
        ("a\nb\n", "one column"),
    ],
)
def test_unusable_gold_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_gold(write(tmp_path / "gold.tsv", text), ["1", "2"])


def test_targets_are_spelled_as_the_corpus_is(tmp_path):
    path = write(
        tmp_path / "targets.txt", "\ufeffWord\r\n\r\n null \r\nЁлка\r\nplane_nn\r\nword\r\n"
    )
    assert list(map(AS_WRITTEN.spelling, read_targets(path)[:4])) == [
        "word",
        "null",
        "елка",
        "plane_nn",
    ]
    assert AS_WRITTEN.words("Ёлка, plane_nn: l’eau কুল!") == ["елка", "plane_nn", "l'eau", "কুল"]


@pytest.mark.parametrize(
    ("way", "expected"),
    [
        ("all", "the mouse run from cat"),
        ("targets", "the mouse ran from cats"),
        ("none", "the mice ran from cats"),
    ],
)
def test_all_words_or_only_targets_or_none_are_lemmatised(way, expected):
    assert Lexicon(way, "en", ["mouse"]).words("The mice ran from cats.") == expected.split()


def test_a_target_is_never_lemmatised_away():
    assert Lexicon("all", "en", ["arms"]).words("Arms and legs") == ["arms", "and", "leg"]


def test_periods_sort_by_number_and_pair_neighbours_first():
    periods = list(assign_periods(["c10", "c9", "c11"], None, "x"))
    assert list(map(str, pairs_of(periods))) == ["c9 : c10", "c10 : c11", "c9 : c11"]


def test_year_ranges_take_the_files_that_start_with_their_years():
    labels = ["1790_a", "1850_b", "1851_c", "2000_d", "notes"]
    assert assign_periods(labels, ["1790-1850", "1851–1900"], "x") == {
        "1790-1850": ["1790_a", "1850_b"],
        "1851–1900": ["1851_c"],
    }


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (["1790-1850", "1850-1900"], "overlap"),
        (["1790-1850", "1600-1700"], "nothing belongs"),
        (["1790-1900"], "two periods or more"),
    ],
)
def test_unusable_periods_are_refused(wanted, message):
    with pytest.raises(InputError, match=message):
        assign_periods(["1790_a", "1850_b"], wanted, "x")


def test_a_period_is_a_file_or_a_subfolder_in_a_folder_or_a_zip(tmp_path):
    names = ["old.txt", "new/a.txt", "new/deep/b.txt", "README.txt", "targets.txt", ".DS_Store"]
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in names:
            archive.write(write(tmp_path / "all" / name, "text"), f"all/{name}")
    for path in (tmp_path / "all", tmp_path / "all.zip"):
        found = {label: len(files) for label, files in read_folder(path).periods.items()}
        assert found == {"old": 1, "new": 2}


def test_a_corpus_on_one_line_is_cut_into_pieces_that_gensim_reads_whole(tmp_path):
    path = write(tmp_path / "text8.txt", "word " * 30_000)
    lengths = [len(words) for words in TextCorpus("p", (path,)).tokenised(AS_WRITTEN)]
    assert sum(lengths) == 30_000
    assert max(lengths) < 10_000


@pytest.mark.slow
def test_rushifteval_has_its_published_words_and_periods(public_data):
    data = read_data(ChangeOptions.of(data="rushifteval"))
    assert data.periods == ["1700-1916", "1918-1990", "1992-2016"]
    assert (data.gold.shape, data.dev_gold.shape) == ((99, 3), (12, 3))
    assert set(data.targets) == {usage.word for usage in data.usages}
    assert data.gold_sign == -1


def test_the_state_of_the_union_divides_by_year(public_data):
    data = read_data(ChangeOptions.of(data="sotu"))
    assert sum(len(corpus.files) for corpus in data.corpora.values()) == 233
    assert data.corpora["1870-1932"].files[0].name.startswith("1870")
