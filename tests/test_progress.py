import pytest

from linmap_core.commands.common import progress_bars
from linmap_core.context import track
from linmap_core.progress import ProgressLog, time_left


@pytest.mark.parametrize(
    ("elapsed", "fraction", "said"),
    [
        (10, 0.25, "about 30 s left"),
        (60, 0.2, "about 4 min left"),
        (90, 0.01, "about 2.5 h left"),
        (5, 0.01, ""),
        (100, 0, ""),
        (100, 1, ""),
    ],
)
def test_the_time_left_follows_the_pace_so_far(elapsed, fraction, said):
    assert time_left(elapsed, fraction) == said


def test_a_log_shows_a_long_stage_at_least_once_a_minute():
    lines, now = [], 0
    log = ProgressLog(lambda line: lines.append((now, line)), lambda: now)
    for now in range(601):
        log("Encoding", now, 600)
    times = [time for time, _ in lines]
    assert [line for _, line in lines[:3]] == [
        "Encoding",
        "Encoding: 1%",
        "Encoding: 3%, about 10 min left",
    ]
    assert max(b - a for a, b in zip(times, [*times[1:], 600], strict=True)) == 60
    assert len(lines) < 25


def test_a_short_stage_takes_one_line_of_a_pipe(capsys):
    with progress_bars():
        list(track("Fitting", range(1000)))
    assert tuple(capsys.readouterr()) == ("", "Fitting\n")
