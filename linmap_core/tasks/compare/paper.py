"""What a comparison of spaces adds to a paper's methods."""

from linmap_core.plots.paper_plots import PaperParts
from linmap_core.study import Selection


def paper(selection: Selection, text: bool) -> PaperParts:
    study = selection.study
    if study.settings.get("dictionary"):
        method = "The maps were fitted on a dictionary, and translate the test words."
        return PaperParts([method], "source words")
    fitted_on = "the training rows" if study.rules.holds_out else "all rows"
    method = f"The maps were fitted on {fitted_on}, and are scored on the test rows."
    return PaperParts([method], "rows, or groups of rows where rows belong together")
