"""What a retrieval study of format 2 stored in its own way. Format 1 had no such task."""

from dataclasses import replace

from linmap_core.study.study import Study

_NO_VERDICT = (
    "This study scored its maps on an index that held the documents which they were fitted on, "
    "and that flatters them. Run its command again before you migrate."
)


def migrate(study: Study, format: int) -> None:
    """Change the study in place. It keeps its scores, but they are no ground for advice."""
    for result in study.results:
        result.details.pop("dev_ndcg10", None)
        if result.name in study.maps:
            record, purpose = study.maps[result.name], result.details["converts"]
            study.maps[result.name] = replace(record, purpose=purpose, verdict=_NO_VERDICT)
    study.reported = {"advice": {"action": "unknown"}}
    study.notes.append(_NO_VERDICT)
