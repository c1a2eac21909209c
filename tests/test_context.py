from linmap_core.context import warn, within


def test_a_note_that_is_passed_on_still_knows_how_it_reads_without_its_examples():
    with within(notes=[]) as outer:
        with within(notes=[]) as inner:
            warn("Two words were left out.", ["dam", "dawn"])
        warn(inner.notes[0])
    assert outer.notes == ["Two words were left out. For example: 'dam', 'dawn'."]
    assert outer.notes[0].without_text == "Two words were left out."
