"""A study's methods as a paragraph of LaTeX, and the references that it cites."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from linmap_core.inputs.registry import DATA_SETS
from linmap_core.plots.paper_plots import PaperParts
from linmap_core.plots.tables import latex_text
from linmap_core.study import Study
from linmap_core.tasks.registry import task_of

_ENTRIES = Path(__file__).with_name("references.bib").read_text("utf-8").strip().split("\n\n")
# By their keys. A data set's key is its name.
REFERENCES = {re.split("[{,]", entry)[1]: entry for entry in _ENTRIES}
_CITATION = re.compile(rf" \(@({'|'.join(REFERENCES)})\)")
_MAP_NAMES = {
    "ridge": "ridge regression",
    "orthogonal": "orthogonal Procrustes",
    "cca": "canonical correlation analysis",
    "mlp": "a multilayer perceptron",
    "shared": "a shared space, into which both sides move",
}


def methods(study: Study, parts: PaperParts, text: bool) -> tuple[str, str]:
    """The paragraph and its BibTeX. Comments give the command and, with `text`, the notes."""
    sentences = [*_data(study), *_spaces(study), *_maps(study), *parts.methods]
    sentences += [*_evaluation(study, parts), *study.caveats]
    paragraph = " ".join(filter(None, sentences))
    cited = dict.fromkeys(_CITATION.findall(paragraph))
    latex = _CITATION.sub(r"~\\cite{\1}", latex_text(paragraph))
    notes = study.notes if text else []
    comments = [
        textwrap.fill(comment, 98, initial_indent="% ", subsequent_indent="%   ")
        for comment in (f"Made by: {study.command}", *(f"Note: {note}" for note in notes))
    ]
    body = textwrap.fill(latex, 98, break_long_words=False, break_on_hyphens=False)
    return "\n".join([*comments, body, ""]), "\n".join(f"{REFERENCES[key]}\n" for key in cited)


def _data(study: Study) -> Iterator[str]:
    version = " ".join(filter(None, ["linmap", study.versions.get("linmap")]))
    seed = f", with seed {study.settings['seed']}" if "seed" in study.settings else ""
    yield f"We ran {version} on “{study.title}”{seed}."
    for credit in study.credits:
        known = [d for d in DATA_SETS.values() if credit.startswith(f"{d.title}:")]
        if known and known[0].name in REFERENCES:
            yield f"The data comes from {known[0].title} (@{known[0].name})."
        else:
            yield f"The data comes from {credit}."
    if counts := [f"{name}: {count:,}" for name, count in study.named_counts().items()]:
        yield f"We count {'; '.join(counts)}."


def _spaces(study: Study) -> Iterator[str]:
    if spaces := [embeddings.space.describe() for embeddings in study.embeddings.values()]:
        yield f"The embedding spaces are {'; '.join(spaces)}."


def _maps(study: Study) -> Iterator[str]:
    for method in dict.fromkeys(record.method for record in study.maps.values()):
        params = [record.params for record in study.maps.values() if record.method == method]
        count = "One map uses" if len(params) == 1 else f"We fit {len(params)} maps with"
        sentence = f"{count} {_MAP_NAMES.get(method, method)}"
        if steps := params[0].get("steps"):
            sentence += f", after the steps {', '.join(steps)}"
        if method == "ridge":
            alphas = sorted(float(f"{p['alpha']:.3g}") for p in params)
            low, high = f"{alphas[0]:,g}", f"{alphas[-1]:,g}"
            sentence += f", at λ = {low}" if low == high else f", at λ from {low} to {high}"
            sentence += ", chosen by cross-validation" if study.rules.tunes else ""
        yield f"{sentence}."


def _evaluation(study: Study, parts: PaperParts) -> Iterator[str]:
    systems = [result for result in study.results if result.kind != "baseline"]
    for source in dict.fromkeys(r.threshold_from for r in systems if r.threshold is not None):
        yield parts.thresholds.get(source, f"The thresholds were {source}." if source else "")
    if study.primary:
        yield f"The primary result is {study.primary}."
    abouts = task_of(study).baselines
    for method in dict.fromkeys(r.method or r.name for r in study.results if r.kind == "baseline"):
        if method in abouts:
            yield f"Baseline “{method}”: {abouts[method][0].lower()}{abouts[method][1:]}"
    if draws := next((len(r.draws) for r in systems if r.draws is not None and r.interval), 0):
        yield (
            f"Intervals are 95% percentile intervals over {draws:,} bootstrap resamples of whole "
            f"{parts.resampled}, the same for every result. A result beats a baseline only if the "
            "interval of their paired difference lies above 0."
        )
