"""Try a pair: two typed words, their sounds aligned, their distances and a verdict."""

from html import escape

import pandas as pd
import streamlit as st

from linmap_core.context import within
from linmap_core.plots.theme import BLUE, VERMILION, faded
from linmap_core.study import Study
from linmap_core.tasks.cognates.distances import DISTANCES
from linmap_core.tasks.cognates.features import SPELLING
from linmap_core.tasks.cognates.new_words import WordReader, as_pairs
from linmap_core.tasks.cognates.pair_classifier import KEPT_SET, KEPT_SYSTEM, PairClassifier
from linmap_core.tasks.cognates.plots import signed_bars
from linmap_core.tasks.cognates.views import LanguagePair, PairFeatures, ScoredPairs
from linmap_core.tasks.cognates.word_list import Word
from linmap_core.ui.controls import text_box
from linmap_core.ui.studies import per_study
from linmap_core.ui.widgets import as_typed, chart, table

_STYLE = """<style>
.sounds { overflow-x: auto; }
.sounds table { border-collapse: separate; border-spacing: 3px 0; text-align: center; }
.sounds th { text-align: left; font-weight: 400; padding-right: .6rem; white-space: nowrap; }
.sounds td { min-width: 2.6rem; padding: .1rem .3rem; }
.sounds .sound td { font-size: 1.45rem; }
.sounds .small { font-size: .8rem; opacity: .8; }
</style>"""


def render(study: Study) -> None:
    names = [LanguagePair.of(study)[side].name for side in (0, 1)]
    st.write("Type a word of each language and press Enter, to see how their sounds line up.")
    typed = []
    for side, name, column in zip("ab", names, st.columns(2), strict=True):
        with column, st.container(horizontal=True):
            text = text_box(f"{as_typed(name)} word", f"word_{side}")
            typed.append((text, text_box("Its IPA (optional)", f"ipa_{side}")))
    st.caption(
        "Spelling counts beside the sounds, so a new word needs its own script. IPA alone, or with "
        "a romanised word, serves only if it is exactly that of one of the study's words."
    )
    missing = [name for name, boxes in zip(names, typed, strict=True) if not any(boxes)]
    if len(missing) == 1:
        st.info(f"Now type the {as_typed(missing[0])} word.")
        return
    is_example = bool(missing)
    if is_example:
        a, b = _example(study)
    else:
        a, b = (_read(study, side, text, ipa) for side, (text, ipa) in enumerate(typed))
    classifier, pair = PairClassifier.of(study), as_pairs([a], [b])
    features = classifier.features(pair)
    left, right = st.columns(2)
    with left:
        _verdict(study, a, b, classifier.probabilities(features)[0], is_example)
        st.html(_STYLE + _aligned(classifier.aligned(pair), names))
        st.caption(
            "Blue columns speak for cognates and orange ones against, and – is a gap. Log-odds: "
            "how much likelier the two sounds meet in cognates than by chance."
        )
        distances = features.loc[0, [*DISTANCES, SPELLING]].rename_axis("Distance")
        table(distances.reset_index(name="Value"), "distances", "0 is the same.", row_height=26)
    with right:
        pushes = signed_bars(classifier.contributions(features).iloc[0], "Push towards “cognate”")
        chart(pushes, "pushes", "In logits, against the average pair.")
    st.subheader("Regular correspondences in this study's cognates", anchor=False)
    headings = [f"{names[0]} sound", f"{names[1]} counterpart", "Seen", "Log-odds"]
    table(classifier.regular_correspondences().set_axis(headings, axis=1), "correspondences")


def _read(study: Study, side: int, text: str, ipa: str) -> Word:
    notes: list[str] = []
    with within(notes=notes):
        word = _reader(study, side).typed(text, ipa)
    for note in notes:
        st.warning(as_typed(note))
    return word


@per_study
def _reader(study: Study, side: int) -> WordReader:
    return WordReader(study, side)


@per_study
def _example(study: Study) -> list[Word]:
    """A listed cognate pair, of middling length and with several sound changes."""
    pairs = ScoredPairs.of(study)
    listed = pairs.by_language(LanguagePair.of(study))
    apart = PairFeatures.of(study).frame["IPA Levenshtein"]
    oddness = (apart - 0.6).abs() + (listed["ipa_a"].str.len() - 6).abs() / 10
    row = listed.loc[oddness[pairs.is_true].idxmin()]
    return [Word(row[f"word_{side}"], row[f"ipa_{side}"]) for side in "ab"]


def _verdict(study: Study, a: Word, b: Word, probability: float, is_example: bool) -> None:
    threshold = PairClassifier.of(study).threshold
    said = ":blue[Likely cognates]" if probability >= threshold else ":orange[Not likely cognates]"
    words = " and ".join(f"{as_typed(word.text)} /{as_typed(word.ipa)}/" for word in (a, b))
    lead = "An example from the study: " if is_example else ""
    st.markdown(f"#### {said}\n{lead}{words}")
    about = (
        f"Probability {probability:.2f}, threshold {threshold:.2f}. The verdict is a logistic "
        f"regression's on **{KEPT_SET}** (edit distances and correspondences), which cannot see "
        "meaning or tell a loan."
    )
    for result in study.results:
        if result.name == KEPT_SYSTEM:
            about += f" Its {study.protocol} F1 is {study.metric().shown(result.scores['f1'])}."
    pairs = ScoredPairs.of(study)
    listed = pairs.by_language(LanguagePair.of(study))
    typed = [a.text, "".join(a.sounds), b.text, "".join(b.sounds)]
    same = (listed[["word_a", "ipa_a", "word_b", "ipa_b"]] == typed).all(axis=1)
    for kind in pairs.frame["pair_type"][same].unique():
        about += f" It has learned from this very pair, whose type is “{kind}”."
    st.caption(about)


def _aligned(columns: pd.DataFrame, names: list[str]) -> str:
    shades = [
        faded(BLUE if odds > 0 else VERMILION, min(0.08 + abs(odds) / 9, 0.5))
        for odds in columns["log_odds"]
    ]
    rows = []
    for side, name in zip("ab", names, strict=True):
        cells = "".join(
            f'<td style="background:{shade}">{escape(sound) or "–"}</td>'
            for sound, shade in zip(columns[side], shades, strict=True)
        )
        rows.append(f'<tr class="sound"><th>{escape(name)}</th>{cells}</tr>')
    for heading, column, form in (
        ("Log-odds", "log_odds", "+.1f"),
        ("Seen in cognates", "seen", "d"),
    ):
        cells = "".join(f"<td>{value:{form}}</td>" for value in columns[column])
        rows.append(f'<tr class="small"><th>{heading}</th>{cells}</tr>')
    return f'<div class="sounds"><table>{"".join(rows)}</table></div>'
