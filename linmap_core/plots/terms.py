"""What the terms on screen mean, for a reader who has not read the papers."""

from linmap_core.study import Study
from linmap_core.tasks.registry import task_of

_TERMS = {
    "A → B": "Model A's vectors, mapped into model B's space.",
    "Source": "The model whose vectors are mapped, in its own space.",
    "Target": "The model into whose space they are mapped, with its own vectors.",
    "Native": "A model's own vectors, with no map.",
    "Mapped": "The source's vectors, carried by the map into the target's space, or into one that "
    "both share.",
    "picked on test": "This threshold was chosen while looking at the scored items, which "
    "flatters the score. Report the one at the space's own threshold.",
    "dev-tuned": "Chosen on the development items, which are not among the scored ones.",
    "train-tuned": "Chosen on the training items, which are not among the scored ones.",
    "Heat map": "Each row's vectors are mapped into each column's space. The diagonal, in bold, "
    "has no map. Every cell is scored at its own threshold. Click one, or use the arrow keys.",
    "†": "No better than a baseline: its score is no higher, or the 95% interval of the "
    "difference includes 0.",
    "Density": "Each curve is a kernel density estimate (KDE): how often a type of pair has that "
    "cosine. The less the first overlaps the others, the better cosine tells them apart.",
    "overlap": "The area that the two curves share: 0 is apart, and 1 is the same.",
    "missed": "The share of the first type of pair that lies below the line.",
    "false": "The share of each other type of pair that lies above the line.",
    "False links": "Clusters grow by links, the most similar first. A false one joins items of "
    "two gold clusters.",
    "Missed links": "A gold cluster that fell into k pieces misses k − 1 links.",
    "False positives": "Pairs at or above the line that do not belong together.",
    "Missed": "Pairs below the line that belong together.",
}


def terms_of(study: Study) -> dict[str, str]:
    """Explanations, by the term as it stands on screen."""
    task = task_of(study)
    terms = _TERMS | {"Density": f"{_TERMS['Density']} {study.presentation.pairs_note}"}
    terms |= {study.label(m.key): m.about for m in (*task.metrics, *study.metrics) if m.about}
    for term, about in task.terms.items():
        terms |= {term: about, term.capitalize(): about}
    baselines = (r for r in study.results if r.kind == "baseline" and r.method in task.baselines)
    return terms | {baseline.name: task.baselines[baseline.method] for baseline in baselines}
