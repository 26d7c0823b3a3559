from pathlib import Path
from random import Random
from statistics import median

import pytest

from hitstop.schemas import BUNDLED
from tests.support import CASES, ROOT, cli
from tests.tools.observe.support import imported, report


def swings(lengths, fps=60, *, numbered=True, label="cleave"):
    """Windups of these lengths in frames, with times as a 32-bit float would round them."""
    frame, lines = 0, []
    for length in lengths:
        for state, frames in (("Windup", length), ("Idle", 30)):
            line = {
                "t": round(frame / fps, 5),
                "entity": "boss",
                "machine": "skill",
                "state": state,
            }
            lines.append(
                line | {"label": label * (state != "Idle"), "frame": frame if numbered else ""}
            )
            frame += frames
    return lines


@pytest.mark.parametrize("numbered", [True, False])
def test_it_exposes_the_extra_frame(numbered):
    imported(swings([37] * 14 + [36] * 6, numbered=numbered))
    printed = cli("report", "--content", BUNDLED).out
    assert "cleave windup: designed 36 frames, ran 37 in 14 of 20 uses, 36 in 6" in printed
    assert "20     0.600 36f  0.617 37f  0.617 37f" in printed
    assert "designed" not in cli("report").out


@pytest.mark.parametrize("count", [1, 2, 7, 30])
def test_the_spread_is_that_of_the_lengths(count):
    lengths = Random(count).choices(range(20, 30), k=count)
    imported(swings(lengths, fps=50))
    [windup] = [row for row in report()["timing"] if row["state"] == "Windup"]
    frames = {"least": min(lengths), "median": median(lengths), "most": max(lengths)}
    assert (windup["count"], windup["fps"], windup["frames"]) == (count, 50, frames)
    assert windup["seconds"] == pytest.approx({key: n / 50 for key, n in frames.items()})
    assert windup["total"] == pytest.approx(sum(lengths) / 50)
    # The last stay in Idle never ended.
    assert sum(row["count"] for row in report()["timing"]) == 2 * count - 1


def test_designed_frames_are_at_the_games_own_rate_and_the_run_keeps_its_content():
    imported(swings([19, 19], fps=30), "--content", BUNDLED)
    [found] = report()["designed"]
    assert (found["designed_frames"], found["ran"], found["as_designed"]) == (18, [[19, 2]], 0)
    imported(swings([15], fps=30, numbered=False, label="ember_fan"), "--content", BUNDLED)
    [found] = report("--fps", 30)["designed"]
    assert (found["item"], found["designed_frames"], found["as_designed"]) == ("ember_fan", 15, 1)


@pytest.mark.parametrize(("late", "as_designed"), [(0, 30), (0.1, 0)])
@pytest.mark.parametrize("rates", [(30, 60, 144), (55, 60, 65), (120, 240), (25, 35)])
def test_at_an_uneven_rate_a_timer_is_as_designed_unless_it_is_late(rates, late, as_designed):
    dice, lines, t, frame = Random(0), [], 0.0, 1
    for state, seconds in [("Windup", 0.6 + late), ("Idle", 1)] * 30:
        lines.append({"t": t, "frame": frame, "entity": "boss", "state": state, "label": "cleave"})
        end = t + seconds
        while t < end:
            t += 1 / dice.choice(rates)
            frame += 1
    imported(lines)
    [found] = report("--content", BUNDLED)["designed"]
    assert found["as_designed"] == as_designed
    assert (found["ran"] == [[found["designed_frames"], 30]]) is not bool(late)


@pytest.mark.parametrize("rates", [(45, 60, 90), (55, 60, 65), (120, 240), (25, 35)])
def test_at_an_uneven_rate_a_timer_that_is_always_one_frame_late_shows(rates):
    dice, lines, t, frame = Random(0), [], 0.0, 1
    for state, seconds in [("Windup", 0.6), ("Idle", 1)] * 40:
        lines.append({"t": t, "frame": frame, "entity": "boss", "state": state, "label": "cleave"})
        end, before = t + seconds, t
        while before < end:
            before, t = t, t + 1 / dice.choice(rates)
            frame += 1
    imported(lines)
    [found] = report("--content", BUNDLED)["designed"]
    assert found["as_designed"] <= 10


@pytest.mark.parametrize("extra_frames", [0, 1])
@pytest.mark.parametrize("rates", [(30, 60, 144), (55, 60, 65), (8, 60, 60, 60, 60, 60)])
def test_where_the_log_gives_the_last_frame_one_real_frame_is_allowed(rates, extra_frames):
    dice, lines, times = Random(0), [], [0.0]
    for _ in range(30):
        line = {"entity": "boss", "state": "Windup", "label": "cleave"}
        lines.append(line | {"t": times[-1], "frame": len(times)})
        # A late one is past its time by more than a clock's millisecond, and then runs on.
        end = times[-1] + 0.6 + 0.002 * extra_frames
        while times[-1] < end:
            times.append(times[-1] + 1 / dice.choice(rates))
        times += [times[-1] + 1 / dice.choice(rates)] * extra_frames
        lines.append({"t": times[-2], "frame": len(times) - 1, "type": "step"})
    imported([*lines, {"t": times[-1], "frame": len(times), "entity": "boss", "state": "Idle"}])
    [found] = report("--content", BUNDLED)["designed"]
    assert found["as_designed"] == (0 if extra_frames else 30)


def test_a_state_is_judged_by_its_time_where_frames_pass_in_a_pause():
    lines = swings([36] * 9)
    for line in lines[3:]:
        line["frame"] += 100
    imported(lines)
    assert report("--content", BUNDLED)["designed"][0]["ran"] == [[36, 9]]


def test_content_that_times_nothing_is_pointed_out():
    imported(swings([36], label="claeve"))
    assert "No state has a designed time" in cli("report", "--content", BUNDLED).out


def test_the_rules_own_runs_take_their_designed_times():
    cli("run", CASES / "skill-timeline.yaml")
    designed = report("--content", CASES / "pack.yaml")["designed"]
    assert {row["state"] for row in designed} == {"windup", "active", "recovery"}
    assert all(row["as_designed"] == row["uses"] for row in designed)


def test_any_game_can_say_its_designed_times(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    kind = "{max_health: 1, damage: 1, shells: 1, charge_time: 30f, reload_time: 1}"
    Path("pack.yaml").write_text(f"turrets: {{gun: {kind}}}")
    first = {"t": 0, "entity": "g1", "kind": "gun", "state": "Charging"}
    imported([first, {"t": "32f", "entity": "g1", "type": "despawned"}])
    printed = cli("report", "--app", "turret:game", "--content", "pack.yaml").out
    assert "gun charging: designed 30 frames, ran 32 in 1 of 1 use" in printed


def test_no_state_is_timed_across_dropped_lines():
    states = [{"t": t, "entity": "boss", "state": "Windup"} for t in (0, 1, 50, 51)]
    imported([*states[:2], {"t": 50, "type": "lines_dropped", "count": 9}, *states[2:]])
    [row] = report()["timing"]
    assert (row["count"], row["seconds"]["most"]) == (2, 1)


def test_a_report_of_another_game_says_what_it_lacks(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    cli("run", ROOT / "examples" / "platformer_level.yaml", "--app", "platformer:game")
    assert "with --app" in cli("report").err
    assert cli("report", "--app", "platformer:game").err == ""


def test_a_nested_state_goes_by_its_last_name():
    line = {"entity": "boss", "label": "cleave"}
    imported([line | {"t": 0, "state": "Attack.Windup"}, line | {"t": 1, "state": "Idle"}])
    assert "cleave windup: designed 36 frames, ran 60" in cli("report", "--content", BUNDLED).out


def test_all_adds_up_defences_souls_and_statuses():
    cli("demo")
    one = report()
    cli("demo")
    both = report("--all")
    assert both["defenses"] == one["defenses"] * 2 != []
    assert both["presses"]["hero"] == one["presses"]["hero"] * 2
    assert both["souls"][0]["collected"] == one["souls"][0]["collected"] * 2 > 0
    assert "hero parry cleave late 2 50 ms" in " ".join(cli("report", "--all").out.split())

    Path("slow.yaml").write_text("""
        content: {statuses: {slow: {}}, enemies: {rat: {max_health: 1}}}
        duration: 3
        script:
          - {at: 0, do: spawn, entity: rat, kind: rat}
          - {at: 1, do: apply_status, entity: rat, status: slow}
    """)
    cli("run", "slow.yaml")
    cli("run", "slow.yaml")
    assert report("--all")["statuses"][0]["uptime"] == 4


def test_all_adds_the_runs_up_and_carries_nothing_else_over():
    hit = {"t": 9, "entity": "hero", "type": "damaged", "source": "boss"}
    imported([*swings([36, 37]), hit | {"amount": 5, "health": 7}])
    died = {"t": 9, "entity": "hero", "type": "died"}
    imported([*swings([39]), hit | {"amount": 3, "health": 0}, died])
    total = report("--all", "--content", BUNDLED)
    assert (len(total["runs"]), total["duration"]) == (2, 18)
    assert total["designed"][0]["ran"] == [[36, 1], [37, 1], [39, 1]]
    assert [row["count"] for row in total["timing"]] == [1, 3]
    assert total["damage"]["by_source"][0]["damage"] == 8
    assert [hit["amount"] for hit in total["deaths"][0]["last_hits"]] == [3]
    assert cli("report", "--all").out.startswith("2 runs, 18 s")


def test_log_prints_frames():
    imported([*swings([37], fps=30), {"t": 2, "entity": "boss", "type": "Roared"}])
    lines = cli("log", "--frames", "--brief", "--entity", "boss").out.splitlines()
    assert [line.split()[1] for line in lines] == ["frame", "#0", "#37", "120.0f"]
    assert cli("log", "--frames", "--type", "transitioned", "--json").json["frame"] == 37
