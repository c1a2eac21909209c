"""Lexical semantic change: which words moved between periods, and how far."""

from linmap_core.evaluation.metrics import Metric
from linmap_core.tasks.change.options import ChangeOptions
from linmap_core.tasks.task import Task, imported_on_call

SHUFFLED, NO_ALIGNMENT, FREQUENCY = "shuffled periods", "no alignment", "change in frequency"
# How the threshold of a pair of periods is set, with a control and without.
BY_NOISE, BY_TENTH = "each word's noise band", "the most changed tenth"


METRICS = (
    Metric(
        "spearman",
        "Spearman",
        "How well the order of the words follows the gold scores, from -1 to 1. It is the mean "
        "over the pairs of periods.",
        True,
    ),
    Metric(
        "control_spearman",
        "Spearman when shuffled",
        "The same method with the texts dealt to periods at random, where no word has changed. "
        "Each word takes its median over the shuffles.",
        True,
    ),
    Metric(
        "partial_spearman",
        "Spearman beyond shuffling",
        "The correlation with gold that is left once the shuffled ranking is accounted for "
        "(partial Spearman). It is the evidence of change itself.",
        True,
    ),
    Metric("dev_spearman", "Spearman on dev", "On the dev words, which choose the options.", True),
    Metric(
        "top1",
        "Top-1 retrieval",
        "The share of frequent words that are their own nearest neighbour across the map.",
        True,
    ),
    Metric(
        "above_noise",
        "Share beyond noise",
        "The share of words that moved further than 19 in 20 shuffles of the periods move them.",
        True,
    ),
    Metric("pair_spearman", "Spearman of the pair", "Spearman on one pair of periods.", True),
    Metric("coverage", "Coverage", "The share of the gold words that have a score.", True),
    Metric("cosine", "Mean cosine", "Between a word and itself in the other period, on average."),
    Metric("agreement", "Agreement with the main ranking", "Spearman between the two rankings."),
    Metric("flagged", "Share flagged", "The share of words whose cosine is below the threshold."),
    Metric(
        "flagged_words",
        "Words flagged",
        "The words whose cosine is below the threshold.",
        unit="count",
    ),
    Metric("control_flagged", "Share flagged when shuffled", "The share that noise alone flags."),
    Metric(
        "control_words", "Flagged when shuffled", "How many words noise alone flags.", unit="count"
    ),
)
TASK = Task(
    name="change",
    title="Semantic change",
    summary="Rank words by how far their meaning moved between periods.",
    options=ChangeOptions,
    run=imported_on_call(__name__, "run:run"),
    metrics=METRICS,
    baselines={
        FREQUENCY: "Ranks the words by how much their frequency changed.",
        NO_ALIGNMENT: "Compares the periods' spaces with no map.",
        SHUFFLED: "The same method, after the texts were dealt to periods at random.",
    },
    data_sets={
        "demo": "Demo addresses",
        "sotu": "State of the Union",
        "rushifteval": "RuShiftEval",
    },
    columns=(("lemma", "grouping", "context", "indexes_target_token"), ()),
    pages=("semantic_change", "alignment", "model_pairs", "thresholds", "projections", "maps"),
    first_run="It downloads the addresses (4 MB) once, and trains word2vec for about 3 minutes.",
    other_layouts=(("date", "text"), ("year", "text")),
    colours={"same word": "blue", "target word": "vermilion", "random": "grey"},
    terms={
        BY_NOISE: "Each word has its own cut, which 19 in 20 shuffles of the periods stay above. "
        "The line marks the median of those cuts. Moving it gives all words one cut.",
        BY_TENTH: "With no shuffled periods to show the noise, a tenth of the words is flagged.",
    },
    predictions=imported_on_call(__name__, "answers:predictions"),
    paper=imported_on_call(__name__, "paper:paper"),
    errors=imported_on_call(__name__, "answers:flagged_words"),
    listings=imported_on_call(__name__, "answers:listings"),
)
