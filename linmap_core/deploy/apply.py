"""`linmap apply`: a file or a folder through a map."""

import hashlib
from pathlib import Path

from linmap_core.context import current, warn, within
from linmap_core.deploy import writers
from linmap_core.deploy.convert import Conversion, RowCounts
from linmap_core.deploy.export import needs_both_sides, side_of, warn_of_other_side
from linmap_core.deploy.folders import convert_folder
from linmap_core.deploy.writers import Output
from linmap_core.errors import InputError
from linmap_core.files import protect
from linmap_core.maps import Map, load_map
from linmap_core.spaces import Space

# Fewer far rows than this share, or than this many, can be chance, and get no note.
NOTED_SHARE, NOTED_ROWS = 0.05, 6


def apply_map(
    fitted: Map | str | Path,
    source: str | Path,
    out: str | Path,
    *,
    column: str | None = None,
    model: str | None = None,
    role: str | None = None,
    side: str = "source",
    normalise: bool | None = None,
    check: bool = True,
    far: str | Path | None = None,
    scheduler: str | None = None,
) -> int:
    """Write the rows of `source`, mapped, to `out` as float32. Returns how many there were.

    fitted: a map, or its file.
    source: vectors or texts, or a folder of Parquet files, for which `out` is a folder too.
    out: ends in .npy, .parquet, .csv, .tsv or .jsonl, or for words in .vec, .txt or .bin.
    column: that of the vectors or the texts, in a table.
    model: encodes the texts, where the map's own model is a folder or is unknown.
    role: `query` or `document`, to give texts the model's prompt for that role.
    side: `target` converts the target's vectors, for a map that moves both sides.
    normalise: whether the rows get length 1. By default, they do if the target's have it.
    check: False converts rows even if they do not look like the map's source.
    far: a table in which to list the rows that lie far from what the map saw.
    scheduler: a Dask cluster, which converts a folder's files or encodes one file's texts.
    """
    source = Path(source).expanduser()
    with within(inputs=set(current().inputs or ())):
        if isinstance(fitted, str | Path):
            protect(Path(fitted).expanduser())
            fitted = load_map(fitted)
        one_side = side_of(fitted, side)
        if normalise is None:
            normalise = _has_unit_target(fitted)
        conversion = Conversion(one_side, _space_of(fitted), normalise, check, column, model, role)
        far_list = Output.named(far, writers.TABLE_ENDINGS, source) if far else None
        if far_list and not (one_side.source_profile_ and one_side.source_profile_.spread):
            raise InputError(
                "This map does not know where its training rows lay, so it cannot list far rows. "
                "Export it again from its study, or fit it on 40 pairs or more."
            )
        if source.is_dir():
            counts = convert_folder(conversion, source, Path(out).expanduser(), far_list, scheduler)
        else:
            output = Output.named(out, writers.ENDINGS, source)
            if far_list and far_list.path.resolve() == output.path.resolve():
                raise InputError(f"{out}: is named for both outputs. Give each its own name.")
            with within(scheduler=scheduler or current().scheduler):
                file = conversion.open(source, with_words=output.ending in writers.WORD_ENDINGS)
                counts = conversion.run(file, output, far_list, source.name)
        warn_of_other_side(fitted, side)
        _warn_of(counts, far_list)
    return counts.rows


def _has_unit_target(fitted: Map) -> bool:
    if fitted.unit_target_ is None:
        warn(
            "This map's file does not say whether its target's vectors have length 1, so the "
            "output was not normalised. If they do, add --normalise, or export the map again."
        )
    return bool(fitted.unit_target_)


def _space_of(fitted: Map) -> Space:
    """Where the output lies: in the target's space, or in one that only this map knows."""
    if fitted.target_ and not needs_both_sides(fitted):
        return fitted.target_
    return Space(f"the output of map {hashlib.sha256(fitted.to_bytes()).hexdigest()[:8]}")


def _warn_of(counts: RowCounts, far_list: Output | None) -> None:
    if counts.missing:
        warn(f"{counts.missing:,} of {counts.rows:,} rows have no vector, and stay without one.")
    if counts.zero:
        warn(f"{counts.zero:,} of {counts.rows:,} vectors are all zeros, and stay so.")
    if far_list or counts.far >= max(NOTED_SHARE * counts.rows, NOTED_ROWS):
        remedy = f"They are listed in {far_list.path}" if far_list else "--far FILE lists them"
        warn(
            f"{counts.far:,} of {counts.rows:,} rows lie far from what the map saw, where 1 to 5% "
            f"is usual. Such rows convert worst. {remedy}, to be embedded again."
        )
