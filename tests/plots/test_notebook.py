"""A study in a notebook, as far as that needs no browser."""

from dataclasses import replace
from html import escape

import pytest
from IPython.core.formatters import DisplayFormatter

import linmap
from linmap_core.tasks.registry import TASKS

COREF = linmap.open_study("demo-coref")


def shown(value):
    return DisplayFormatter().format(value)[0]


@pytest.mark.parametrize("task", TASKS)
def test_a_study_shows_its_finding_scores_and_notes(task):
    study = linmap.open_study(f"demo-{task}")
    forms, best = shown(study), study.best("mapped", "native", "learned")
    text = " ".join(forms["text/plain"].split())
    for part in (study.title, best.name, study.metric().shown(best.scores[study.headline])):
        assert part in text
        assert escape(part) in forms["text/html"]
    for sentence in (study.finding, *study.notes):
        assert "".join(sentence.split()) in text.replace(" ", "")
        assert escape(sentence) in forms["text/html"]
    assert forms["text/plain"] == str(study)


def test_users_text_stays_text_and_caveats_are_shown():
    tag = "<img src=x>"
    study = replace(COREF, title=tag, finding=tag, notes=[tag], overlap=tag, counts={tag: 1})
    study.results = [replace(COREF.best("native"), name=tag)]
    page = shown(study)["text/html"]
    assert "<img" not in page
    assert page.count(escape(tag)) == 6


def test_the_view_holds_only_the_spaces_of_its_result():
    view = COREF.view("minilm-l6")
    assert (view.result, view.threshold) == ("MiniLM-L6", None)
    assert [space["label"] for space in view._spaces] == ["MiniLM-L6"]
    view.result = "BERT-base -> MiniLM-L12, mixed"
    labels = {space["label"] for space in view._spaces}
    assert {"BERT-base", "MiniLM-L12", "BERT-base → MiniLM-L12, mixed"} <= labels
    assert "MiniLM-L6" not in labels


def test_the_views_threshold_is_the_one_under_its_line():
    assert COREF.view(threshold=0.51234).threshold == 0.512


def test_the_view_refuses_what_it_cannot_show():
    with pytest.raises(linmap.InputError, match="cannot show same-lemma"):
        COREF.view("same-lemma")
    with pytest.raises(linmap.InputError, match="finite"):
        COREF.view(threshold=float("nan"))
