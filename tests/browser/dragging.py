"""Working the line as a visitor does, and reading what follows it."""

import numpy as np


def centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click_mark(page, x, y):
    """Click on a Plotly chart, which takes a click only for the mark that it knows is hovered."""
    # Plotly throttles hovering, so a pointer that crossed other marks may still be on one of those.
    page.mouse.move(0, 0)
    page.wait_for_function(
        "() => [...document.querySelectorAll('.js-plotly-plot')].every(p => !p._hoverdata)"
    )
    page.mouse.move(x - 1, y)
    page.mouse.move(x, y)
    page.wait_for_function(
        "() => [...document.querySelectorAll('.js-plotly-plot:hover')].some(p => p._hoverdata)"
    )
    page.mouse.down()
    page.mouse.up()


def pull(view, pixels):
    """Take the handle and move it sideways, with the button still down. Gives the threshold."""
    x, y = centre(view.locator("output"))
    view.page.mouse.move(x, y)
    view.page.mouse.down()
    view.page.mouse.move(x + pixels, y + 40, steps=3)
    return line(view)


def line(view):
    return float(view.locator("output").inner_text())


def texts(view, selector, name):
    """The text of each match, by its `data-<name>`."""
    script = "(all, name) => all.map(node => [node.dataset[name], node.lastChild.textContent])"
    return dict(view.locator(selector).evaluate_all(script, name))


def scores(view, label=None):
    """One space's scores as they are printed, by default the leading one's."""
    return texts(view, f'tr[data-space="{label}"] td[data-key]' if label else "tr.leads td", "key")


def counts(view):
    """The breakdown's bars by their kinds, and its totals `false` and `missed`."""
    found = texts(view, ".errors .bar", "kind") | texts(view, "[data-count]", "count")
    return {name: int(text.replace(",", "")) for name, text in found.items()}


def listed(view, number):
    """The cosines in one of the lists of pairs."""
    return np.array(view.locator(".list").nth(number).locator(".facts b").all_inner_texts(), float)
