"""Every page draws, for fresh and for released studies."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from linmap_core.files import APP_ROOT, DEMO_STUDIES, keep_folder
from linmap_core.study import open_study
from linmap_core.tasks.registry import TASKS
from linmap_core.ui.forms import in_form_words
from linmap_core.ui.page import pages_of
from tests.samples import RUNS

RELEASED = Path(__file__).parents[1] / "release"


def opened(view, **query):
    app = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=300)
    app.query_params.update(query)
    return checked(app.switch_page(f"pages/{view}.py").run() if view else app.run())


def checked(app):
    assert [e.value for e in [*app.exception, *app.error]] == []
    assert [w.value for w in app.warning if not re.search("Paper protocol|too few", w.value)] == []
    return app


@pytest.fixture
def offer(monkeypatch):
    monkeypatch.setenv("LINMAP_READ_ONLY", "0")
    return lambda path: monkeypatch.setenv("LINMAP_STUDIES", str(path))


def draw_every_page(path, sections):
    for view in ("", *(page.view for page in pages_of(open_study(path)))):
        app = opened(view, study=path.stem)
        assert app.title
        for group in [g for g in app.button_group if g.key in sections]:
            for option in [other for other in group.options if other != group.value]:
                checked(app.button_group(group.key).set_value(option).run())
                assert app.query_params[group.key] in (option, [option])


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_every_section_of_every_page_draws(name, offer, fresh_study, sample_folder):
    fresh_study(name)
    offer(path := sample_folder / f"{name}.linmap")
    draw_every_page(path, ("home", "section", "view", "alignment_view", "words_view"))


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(RELEASED.rglob("*.linmap")), ids=lambda path: path.stem)
def test_every_page_of_a_released_study_draws(path, offer):
    offer(path)
    draw_every_page(path, ())


@pytest.mark.slow
def test_the_network_is_fitted_on_request_and_judged(offer, fresh_study, sample_folder):
    fresh_study("compare")
    offer(sample_folder / "compare.linmap")
    app = opened("maps", study="compare")
    assert "Turn on" in app.main.markdown[0].value
    app = checked(app.toggle("every_map").set_value(True).run())
    assert "mlp gains nothing clear" in app.main.markdown[0].value
    assert {"ridge", "orthogonal", "cca", "mlp"} <= set(app.dataframe[0].value["Map"])


def test_the_tour_of_a_study_with_no_map_leads_to_no_page_on_maps(fresh_study):
    study = replace(fresh_study("coref"), maps={})
    assert {"changes", "maps"}.isdisjoint(page.view for page in pages_of(study))


def test_home_gives_the_answer_once_and_says_what_the_real_run_downloads(offer):
    app = opened("", study="demo-coref")
    texts = [re.sub(r"[\\\u2060]", "", e.value) for e in (*app.main.header, *app.main.markdown)]
    study = open_study(DEMO_STUDIES / "coref.linmap")
    verdict = study.against_baselines(study.leader("mapped"))
    assert sum(verdict in text for text in texts) == 1
    assert TASKS["coref"].first_run in texts


def test_run_waits_for_the_data(offer):
    app = opened("new_study", task=TASKS["coref"].title)
    app.multiselect("form_coref_models").set_value(["mpnet"])
    app.radio("form_coref_source").set_value("Upload files").run()
    assert next(button for button in app.button if button.label == "Run").disabled


def test_a_message_names_the_upload_and_the_field():
    path = keep_folder() / "uploads" / ("0a" * 8) / "mine.csv"
    message = f"{path}, row 3: add --find-mentions, or --columns text=YOURS."
    assert in_form_words(message, TASKS["coref"]) == (
        "mine.csv, row 3: add “Find mentions”, or the boxes under the table."
    )


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_the_form_has_every_option_and_runs_what_was_typed(task, offer, monkeypatch):
    started = []
    monkeypatch.setattr("linmap_core.ui.new_study.start_job", lambda *job: started.append(job))
    app = opened("new_study", task=task.title)
    kinds = "text_input", "selectbox", "multiselect", "toggle", "file_uploader"
    keys = {widget.key for kind in kinds for widget in app.get(kind)}
    assert {
        f"form_{task.name}_{n}"
        for n in task.options.described().keys() - {"data", "columns", "sheet"}
    } <= keys
    app.text_input(f"form_{task.name}_seed").set_value("7").run()
    next(button for button in app.button if button.label == "Run").click().run()
    assert started == [(task.name, {"data": next(iter(task.data_sets)), "seed": "7"})]
