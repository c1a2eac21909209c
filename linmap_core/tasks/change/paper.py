"""What a study of change adds to a paper: its method, and the slides' table and figure."""

from collections.abc import Iterator

import pandas as pd

from linmap_core.plots.paper_plots import PaperParts, Plot
from linmap_core.study import Selection, Study
from linmap_core.study.selection import default_result
from linmap_core.tasks.change import BY_NOISE, BY_TENTH
from linmap_core.tasks.change.alignment_plots import settings_table
from linmap_core.tasks.change.evidence import before_and_after
from linmap_core.tasks.change.periods import PeriodPair
from linmap_core.tasks.change.views import Choices, Timeline, main_ranking

_WORDS = 60
_THRESHOLDS = {
    BY_NOISE: "A word is flagged as changed if it moved further than 19 in 20 of its controls "
    "with shuffled periods.",
    BY_TENTH: "The most changed tenth of the words is flagged.",
}


def paper(selection: Selection, text: bool) -> PaperParts:
    study, plots = selection.study, {}
    mapped = [result.name for result in study.results if result.name in study.maps]
    if mapped and len(study.rows("test")):
        plots["alignment"] = _alignment(study, default_result(study, mapped, selection.name), text)
    tables = {"options": ("Every combination of options that was run.", settings_table(study))}
    return PaperParts(list(_methods(study)), "words", _THRESHOLDS, tables, plots)


def _alignment(study: Study, name: str, text: bool) -> Plot:
    """Held-out words in two periods, before and after the map."""
    result = study.result(name)
    pair, blocks = PeriodPair(result.source, result.target), []
    for view, words in before_and_after(study, pair, result.method, _WORDS).groupby("view"):
        panel = f"{str(view).capitalize()}: mean cosine {words['cosine'].mean():.2f}"
        for side, period in enumerate(pair):
            about = {"panel": panel, "label": words["word"], "tie": words.index, "group": period}
            places = {"x": words[f"x{side}"], "y": words[f"y{side}"], "marked": False}
            blocks.append(pd.DataFrame(about | places))
    numbers = pd.concat(blocks).sort_index(kind="stable").reset_index(drop=True)
    numbers["group"] = pd.Categorical(numbers["group"], list(pair))
    title = f"Held-out words before and after {name}"
    return Plot("pca", title, numbers if text else numbers.drop(columns="label"))


def _methods(study: Study) -> Iterator[str]:
    main = study.result(main_ranking(study).name)
    chosen = vars(Choices.of(study, main.name))
    options = "; ".join(f"{option}: {value}" for option, value in chosen.items() if value != "")
    yield f"The periods are {', '.join(Timeline.of(study).periods)}."
    yield f"The main ranking, {main.name}, has {options}."
    if study.maps:
        yield "Across a map, a word's change is its cosine distance between two periods."
        if study.rules.holds_out:
            yield "No word is scored by a map that it helped to fit."
    if "spearman" in main.scores:
        yield "We report Spearman's ρ with the gold scores, as the mean over the pairs of periods."
