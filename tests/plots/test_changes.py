"""What a map broke and mended, for any task."""

import numpy as np

from linmap_core.plots import changes


def test_each_pair_is_counted_under_what_the_map_did_to_it():
    gold, source, mapped = np.array(list(np.ndindex(2, 2, 2)), bool).repeat(range(8), axis=0).T
    counts = {
        end: changes.count_changes(changes.changes_of(gold, mapped, native))
        for end, native in (("source", source), ("target", mapped))
    }
    assert counts["source"] == {
        "Broke, now false": 1,
        "Mended, was false": 2,
        "Mended, was missed": 5,
        "Broke, now missed": 6,
    }
    assert changes.changes_sentence(counts) == (
        "Against the native source, the map broke 7 pairs and mended 7. "
        "Against the native target, the map changed no pair."
    )
    rows, _, bars = changes.changes_chart(counts).data[:3]
    assert (rows.customdata[1], bars.x[1]) == (["source", "Broke, now missed"], 6)
