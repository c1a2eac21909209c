"""What a comparison study of format 1 or 2 stored in its own way."""

from linmap_core.study.study import Study


def migrate(study: Study, format: int) -> None:
    """Change the study in place."""
    for result in study.results:
        result.details.pop("dev_precision1", None)
    # Vectors that came without texts were labelled with their ids or their row numbers.
    labels = study.tables["items"]["label"].astype(str)
    study.extras["has_text"] = not labels.str.fullmatch(r"(row )?\d+").all()
    if (translations := study.tables.get("translations")) is not None:
        words = labels.reset_index(drop=True).drop_duplicates()
        item_of = dict(zip(words, words.index, strict=True))
        items = translations["word"].astype(str).map(item_of)
        study.tables["translations"] = translations.assign(item=items)
