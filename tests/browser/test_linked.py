"""The linked view and the Thresholds page, against scores and counts that are made apart."""

from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from sklearn.metrics import precision_recall_fscore_support
from sklearn.metrics.pairwise import cosine_similarity

import linmap
from linmap_core.study import Selection
from linmap_core.study.views import JudgedPairs
from linmap_core.tasks.registry import errors_of
from tests.browser.dragging import centre, counts, line, listed, pull, scores, texts
from tests.browser.reading import downloaded, go_to, parameters

COREF, COGNATES = linmap.open_study("demo-coref"), linmap.open_study("demo-cognates")
MIXED = "BERT-base → MiniLM-L6, mixed"
PAIR = {"source": "BERT-base", "target": "MiniLM-L6", "grid": "ridge"}
SPACES = ["BERT-base", "MiniLM-L6"]


def linked(tab, study="demo-coref", **query):
    view = tab.open("model_pairs", study=study, **query).locator(".linked")
    expect(view.locator(".pair").first).to_be_visible()
    return view


def scored_downloads(page, cli, folder):
    """What `linmap score` makes of the Thresholds page's two CoNLL files."""
    for name in ("Gold", "Clusters"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"{name} as CoNLL").click()
        download.value.save_as(folder / f"{name}.conll")
    found = cli("score", folder / "Gold.conll", folder / "Clusters.conll", "--json").json
    return {key: f"{100 * found[key]:.1f}" for key in ("muc_f1", "b3_f1", "conll_f1")}


def links_apart(threshold):
    """The cosines of the mixed space's spanning tree, and its errors, from the vectors by SciPy."""
    items = COREF.tables["items"].query("scored")
    mapped, native = (
        COREF.vectors(name, items.index) for name in ("BERT-base → MiniLM-L6", "MiniLM-L6")
    )
    cosines = cosine_similarity(np.where(items[["mapped"]], mapped, native).astype(float))
    tree = minimum_spanning_tree(np.triu(2 - cosines, 1)).tocoo()
    gold, linked = items["cluster"].to_numpy(), cosines[tree.coords] > threshold
    false = (gold[tree.coords[0]] != gold[tree.coords[1]])[linked].sum()
    pieces = items.assign(piece=connected_components(cosines > threshold)[1]).groupby("cluster")
    return np.sort(2 - tree.data), {"false": false, "missed": (pieces["piece"].nunique() - 1).sum()}


def test_everything_follows_a_drag_with_no_request_and_matches_linmap_score(
    dashboard, cli, tmp_path
):
    sent = []
    dashboard.page.on("websocket", lambda link: link.on("framesent", lambda f: sent.append(f)))
    view = linked(dashboard, **PAIR)
    reported = 100 * COREF.result(MIXED).scores["conll_f1"]
    expect(view.locator(".lead")).to_contain_text(f"MiniLM-L6, mixed: {reported:.1f} CoNLL F1")
    main = dashboard.page.get_by_test_id("stMain")
    assert main.evaluate("node => node.scrollHeight - node.clientHeight") == 0
    errors = errors_of(Selection.of(COREF, MIXED))["error"].value_counts()
    assert (counts(view)["false"], counts(view)["missed"]) == tuple(errors.sort_index())
    shade = view.locator(".lane.leads .false")
    shaded, before = shade.get_attribute("style"), len(sent) + len(dashboard.requests)

    threshold = pull(view, 23)
    cosines, errors = links_apart(threshold)
    assert errors.items() <= counts(view).items()
    assert sum(counts(view).values()) == 2 * errors["false"] + errors["missed"]
    assert listed(view, 0) == pytest.approx(cosines[cosines <= threshold][::-1][:4], abs=6e-4)
    assert listed(view, 1) == pytest.approx(cosines[cosines > threshold][:4], abs=6e-4)
    assert shade.get_attribute("style") != shaded
    expect(view.locator(".lead")).to_contain_text(f"at {threshold:.3f}, picked on test")
    assert len(sent) + len(dashboard.requests) == before
    read = scores(view)
    dashboard.page.mouse.up()

    dashboard.page.wait_for_url(f"**t={threshold:g}*")
    assert scored_downloads(go_to(dashboard, "Thresholds"), cli, tmp_path) == read
    dashboard.page.get_by_role("button", name="Export").click()
    table = downloaded(dashboard.page.get_by_role("button", name=".csv"))
    assert (set(table["result"]), set(table["threshold"])) == ({MIXED}, {threshold})
    assert table["cluster"].nunique() == len(cosines) + 1 - (cosines > threshold).sum()
    dashboard.page.keyboard.press("Escape")
    assert go_to(dashboard, "Errors").get_by_text(f"at {threshold:g} (picked on test)").count()


def test_cognate_scores_shares_and_lists_match_counts_made_apart(dashboard):
    view = linked(dashboard, "demo-cognates", source="LaBSE", target="mBERT")
    pairs = JudgedPairs.of(COGNATES)
    types, values = pairs.frame["pair_type"], pairs.scores("LaBSE → mBERT")
    in_folds = values >= pairs.fold_cuts("LaBSE → mBERT")
    assert counts(view)["false"] == (in_folds & (types != "cognate")).sum()
    assert scores(view)["f1"] == f"{100 * COGNATES.result('LaBSE → mBERT').scores['f1']:.1f}"

    threshold = pull(view, 30)
    dashboard.page.mouse.up()
    said, gold = values >= threshold, types == "cognate"
    wanted = precision_recall_fscore_support(gold, said, average="binary")[:3]
    # A compact study rounds its cosines, which can carry a pair over the line.
    assert [*map(float, scores(view).values())] == pytest.approx(100 * np.array(wanted), abs=0.5)
    wrong = (said != gold).groupby(types)
    totals = {"false": (said & ~gold).sum(), "missed": (gold & ~said).sum()}
    assert counts(view) == wrong.sum().to_dict() | totals
    shares = {kind: f"{int(100 * share + 0.5)}%" for kind, share in wrong.mean().items()}
    assert texts(view, ".lane.leads .share", "share") == shares

    view.locator('.bar[data-kind="hard negative"]').click()
    dashboard.page.wait_for_url("**bar=hard*")
    expect(view.locator(".list .total")).to_contain_text(f"{wrong.sum()['hard negative']:,} false")

    x, y = centre(view.locator(".lane.leads"))
    dashboard.page.mouse.move(x - 60, y + 12)
    dashboard.page.mouse.down()
    dashboard.page.mouse.move(x - 20, y + 12, steps=2)
    dashboard.page.mouse.up()
    words = view.locator(".list .total b").inner_text().replace(",", "").split()
    inside = np.sort(values[(values >= float(words[4])) & (values < float(words[6]))])[::-1]
    assert int(words[0]) == len(inside) > 12
    expect(view.locator(".more")).to_contain_text(f"12 of {len(inside):,}")
    assert listed(view, 0) == pytest.approx(inside[:12], abs=6e-4)
    assert line(view) == threshold

    title = view.locator(".list .total b").inner_text()
    dashboard.page.wait_for_url("**range=Mapped*")
    dashboard.settle().reload()
    expect(view.locator(".list .total b")).to_have_text(title)
    dashboard.settle().go_back()
    expect(view.locator(".list .total")).to_contain_text("hard negative")


def test_keys_step_the_pair_and_the_line_and_a_link_and_back_restore_both(dashboard, visit):
    view, page = linked(dashboard, **PAIR, t=0.7), dashboard.page
    first = view.locator(".lead").inner_text()
    cells = view.locator(".heat button").evaluate_all("all => all.map(cell => cell.dataset.result)")
    right, width = cells[cells.index(MIXED) + 1], round(len(cells) ** 0.5)
    page.keyboard.press("ArrowRight")
    expect(view.locator(".lead")).to_contain_text(f"{right}: ")
    page.wait_for_url(lambda _: parameters(page).get("result") == right)
    view.locator("[aria-checked=true]").press("ArrowUp")
    page.wait_for_url(lambda _: parameters(page)["result"] == cells[cells.index(right) - width])
    view.locator("#threshold").press("Shift+ArrowRight")
    page.wait_for_url("**t=0.71*")

    other = visit(dashboard.address)
    other.page.goto(page.url)
    expect(other.page.locator(".lead")).to_have_text(view.locator(".lead").inner_text())
    assert scores(other.page.locator(".linked")) == scores(view)

    for wanted in ("at 0.700", f"{right}: ", first):
        page.go_back()
        expect(view.locator(".lead")).to_contain_text(wanted)
        dashboard.settle()
    view.get_by_role("button", name="Reset the line").click()
    page.wait_for_url(lambda url: "&t=" not in url)
    expect(view.locator(".lead .value")).to_have_text(
        view.locator("[aria-checked=true]").inner_text()
    )


def test_after_back_the_slider_the_table_and_the_download_have_one_value(dashboard, cli, tmp_path):
    page = dashboard.open("thresholds", study="demo-coref", result="MiniLM-L6", spaces=SPACES[:1])
    slider = page.locator(".slider")
    opening = line(slider)
    assert opening == COREF.result("MiniLM-L6").threshold
    threshold = pull(slider, -90)
    page.mouse.up()
    expect(page.get_by_text(f"Every result at {threshold:g}")).to_be_visible()
    assert parse_qs(urlsplit(page.url).query)["spaces"] == SPACES[:1]
    dashboard.settle().go_back()
    expect(page.get_by_text("Every result at its own threshold")).to_be_visible()
    expect(slider.locator("output")).to_have_text(f"{opening:.3f}")
    written = scored_downloads(dashboard.settle(), cli, tmp_path)
    assert written.items() <= scores(slider, "MiniLM-L6").items()
    table = downloaded(page.get_by_role("button", name="CSV").first).set_index("Result")
    assert table.loc["MiniLM-L6", COREF.label("conll_f1")] == float(written["conll_f1"])


def test_a_finger_drags_the_line_on_a_phone_and_a_tap_explains_a_term(browser, serve):
    size = {"width": 390, "height": 844}
    with browser.new_context(viewport=size, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        page.goto(f"{serve()}/model_pairs?study=demo-coref")
        view = page.locator(".linked")
        expect(view.locator("output")).to_be_visible()
        (x, y), before = centre(view.locator("output")), line(view)
        screen = phone.new_cdp_session(page)
        for kind, shift in (("Start", 0), ("Move", -20), ("Move", -40), ("End", None)):
            points = [] if shift is None else [{"x": x + shift, "y": y}]
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        page.wait_for_url("**&t=*")
        assert centre(view.locator("output"))[0] == pytest.approx(x - 40, abs=2)
        assert line(view) < before
        view.locator(".lead").get_by_text("picked on test").tap()
        expect(page.get_by_role("tooltip")).to_contain_text("flatters the score")
        assert view.evaluate("node => node.scrollWidth") <= 390


def test_a_link_to_the_examples_keeps_its_choices_and_the_threshold(dashboard):
    query = {"view": "Examples", "plotted": SPACES, "pair_type": "Coreferent", "t": 0.6}
    page = dashboard.open("model_pairs", study="demo-coref", **query)
    table = downloaded(page.locator(".st-key-download_pairs_csv button"))
    pairs = JudgedPairs.of(COREF)
    assert len(table) == pairs.is_true.sum()
    for name in SPACES:
        assert table[f"{name} passes 0.6"].sum() == (pairs.scores(name)[pairs.is_true] > 0.6).sum()


def test_a_link_picks_the_score_and_the_kde_plots_download_as_a_figure(dashboard):
    view = linked(dashboard, **PAIR, score="b3_f1", mode="mapped")
    page, wanted = view.page, 100 * COREF.result("BERT-base → MiniLM-L6").scores["b3_f1"]
    expect(view.locator("[aria-checked=true]")).to_have_text(f"{wanted:.1f}")
    page.get_by_role("button", name="Figures").click()
    with page.expect_download() as download:
        page.locator(".st-key-download_kde_pdf button").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_any_plot_fills_the_screen_with_the_line_still_live(dashboard):
    view, page = linked(dashboard, **PAIR), dashboard.page
    for name, follows in (("Mixed", ".shares"), ("CoNLL F1", ".dot"), ("the errors", ".total")):
        view.get_by_role("button", name=f"Fill the screen with {name}").click()
        box, part = view.locator(".large").bounding_box(), view.locator(f".large {follows}").first
        assert box["width"] > 1100
        assert box["height"] > 300
        before = part.evaluate("node => node.outerHTML")
        threshold = pull(view, -60)
        assert part.evaluate("node => node.outerHTML") != before
        page.mouse.up()
        page.wait_for_url(f"**t={threshold:g}*")
        page.keyboard.press("Escape")
        expect(view.locator(".heat")).to_be_visible()
