"""Timings fail a run of a game that has changed, and no run of the same game."""

from random import Random

import pytest

from hitstop import expect
from tests.tools.learn.recordings import GAME, at_60_hz, imported, parries, timings_file


def windups(seed, length, frame_times):
    """A timer that ends at the first frame after its time, with no frame numbers."""
    random, lines, now = Random(seed), [], 0.0
    for _ in range(80):
        for state, wait in (("Windup", length), ("Idle", random.uniform(0.3, 0.9))):
            lines.append({"t": round(now, 4), "entity": "boss", "state": state})
            end = now + wait
            while now < end:
                now += random.choice(frame_times)
    return lines


@pytest.mark.parametrize("frame_times", [(0.012, 0.016, 0.019, 0.025), (0.016, 0.017, 0.017)])
def test_uneven_frames_hide_no_change_of_two_frames(store, tmp_path, frame_times):
    file = timings_file(tmp_path, imported(store, windups(0, 0.9, frame_times)))
    assert "fps: 60" in file.read_text()
    assert expect(GAME, imported(store, windups(1, 0.9, frame_times)), file)
    assert not expect(GAME, imported(store, windups(2, 0.9 + 2 / 60, frame_times)), file)


def test_players_who_leave_a_state_in_another_way_change_no_length(store, tmp_path):
    def turns(dashes, length=11):
        rows = []
        for turn in range(100):
            after, state = (1, "Dash") if turn < dashes else (length, "Wait")
            rows += [(60 * turn, "p", "state", "Turn"), (60 * turn + after, "p", "state", state)]
        return imported(store, at_60_hz(rows))

    file = timings_file(tmp_path, turns(dashes=0))
    assert expect(GAME, turns(dashes=94), file)
    assert not expect(GAME, turns(dashes=94, length=12), file)


def swings(store, lengths, *, is_pressed=False, others=0):
    """A run with a Swing of each length, and so many other states that are always the same."""
    rows, frame = [], 0
    for length in lengths:
        rows.append((frame, "p", "state", "Swing"))
        frame += length
        if is_pressed:
            rows.append((frame, "p", "input", "cancel"))
        for index in range(others + 1):
            rows.append((frame, "p", "state", f"Rest{index}"))
            frame += 21
    return imported(store, at_60_hz(rows))


def test_a_length_that_one_run_showed_is_no_change(store, tmp_path):
    file = timings_file(tmp_path, swings(store, [6] * 200), swings(store, [3] * 8))
    assert expect(GAME, swings(store, [3] * 40), file)
    assert not expect(GAME, swings(store, [4] * 40), file)


def test_a_few_stays_do_not_outweigh_a_few_others_among_many_timings(store, tmp_path):
    file = timings_file(tmp_path, swings(store, [2] * 7, others=8))
    result = expect(GAME, swings(store, [1] * 4, others=8), file)
    assert (bool(result), result.too_few) == (True, ["p's Swing"])
    assert not expect(GAME, swings(store, [1] * 8, others=8), file)


def test_stays_that_a_press_ended_count_only_if_they_did_before(store, tmp_path):
    cancelled = swings(store, [5] * 30, is_pressed=True)
    assert expect(GAME, cancelled, timings_file(tmp_path, swings(store, [9] * 30)))
    file = timings_file(tmp_path, swings(store, [6] * 30, is_pressed=True))
    assert not expect(GAME, cancelled, file)


def test_a_line_with_no_counts_is_a_rule(store, tmp_path):
    file = tmp_path / "timings.yaml"
    line = "{kind: p, machine: state, state: Swing, frames: [9]}"
    file.write_text(f"timings: {{fps: 60, lengths: [{line}]}}")
    assert expect(GAME, swings(store, [9] * 3), file)
    assert not expect(GAME, swings(store, [10] * 3), file)


@pytest.mark.parametrize("usual", [[20], [20, 21], [7, 15]])
@pytest.mark.parametrize("seed", range(3))
def test_through_hit_stop_a_change_of_one_frame_shows_and_nothing_else(
    store, tmp_path, seed, usual
):
    random = Random(seed)

    def run_of(change):
        hit_share = random.uniform(0.05, 0.2)
        stops = (random.randint(3, 6) * (random.random() < hit_share) for _ in range(60))
        return swings(store, [random.choice(usual) + change + stop for stop in stops], others=3)

    file = timings_file(tmp_path, run_of(0))
    verdicts = [bool(expect(GAME, run_of(change), file)) for change in (0, 0, 0, 1, -1)]
    assert verdicts == [True, True, True, False, False]


@pytest.mark.parametrize("seed", range(2))
def test_an_edge_that_moves_by_one_frame_shows(store, tmp_path, seed):
    file = timings_file(tmp_path, imported(store, parries(seed, blows=150)))
    runs = (imported(store, parries(seed + 9, blows=150, early=early)) for early in (9, 8, 10))
    assert [bool(expect(GAME, run, file)) for run in runs] == [True, False, False]


def test_a_window_that_fails_half_the_time_has_changed(store, tmp_path):
    file = timings_file(tmp_path, imported(store, parries()))
    assert not expect(GAME, imported(store, parries(1, dropped=range(0, 80, 3))), file)
