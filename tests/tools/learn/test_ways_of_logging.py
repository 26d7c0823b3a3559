"""Games log one rule in many ways, and `learn` must find it in each."""

from itertools import pairwise
from random import Random

import pytest

from hitstop import expect, learn
from hitstop.tools.learn import windows
from tests.tools.learn.recordings import GAME, at_60_hz, imported, parries, timings_file


def spans(learned):
    return [
        (x.input, x.anchor, round(x.from_ * 60), round(x.until * 60), x.outcome)
        for x in learned.windows
    ]


def dropped(learned):
    return [round(each.t * 60) for each in learned.odd if each.type == "dropped_press"]


@pytest.mark.parametrize(
    ("parried", "hurt", "outcome"),
    [
        ({"type": "hit", "how": "parried"}, {"type": "hit", "how": "full"}, "hit how=parried"),
        ({"type": "hit", "amount": 0}, {"type": "hit", "amount": 9}, "hit amount=0"),
        (
            {"type": "damaged", "amount": 1.5, "guarded": True},
            {"type": "damaged", "amount": 1.5, "guarded": False},
            "damaged guarded=True",
        ),
        ({"entity": None}, {"entity": None}, "OnParried"),
        ({"entity": "combat"}, {"entity": "combat"}, "OnParried"),
    ],
)
def test_an_outcome_may_be_a_field_or_of_no_player(store, tmp_path, parried, hurt, outcome):
    def run_of(**rules):
        edits = {"OnParried": parried, "OnHurt": hurt}
        return imported(store, [x | edits.get(x.get("type"), {}) for x in parries(**rules)])

    run = run_of(dropped=[30])
    learned = learn(GAME, run)
    assert spans(learned) == [("parry", "Active", -9, 0, outcome)]
    assert len(dropped(learned)) == 1
    file = timings_file(tmp_path, run)
    assert not expect(GAME, run_of(seed=1, early=6), file)


def test_a_hail_of_bullets_is_not_searched_one_by_one_and_hides_no_window(store):
    shots = [
        {"t": frame / 60, "entity": f"bullet{frame}", "type": "Shot", "heat": frame % 200}
        for frame in range(0, 6000, 3)
    ]
    learned = learn(GAME, imported(store, sorted(parries() + shots, key=lambda line: line["t"])))
    assert spans(learned) == [("parry", "Active", -9, 0, "OnParried")]
    assert learned.tried < 2 * learn(GAME, imported(store, parries())).tried


def test_presses_with_no_entity_go_to_the_one_that_responds(store):
    lines = [x | {"entity": None} if "input" in x else x for x in parries()]
    [window] = learn(GAME, imported(store, lines)).windows
    assert (window.outcome, window.presses[0].entity) == ("OnParried", "hero")


def test_attacks_that_are_named_in_their_states_share_a_window(store):
    random, lines, attack = Random(0), parries(blows=70), ""
    for line in lines:
        if line.get("state") == "Windup":
            attack = random.choice(["jab", "slam", "sweep", "kick"])
        if line.get("state") in ("Windup", "Active", "Recovery"):
            line["state"] = f"{attack}_{line['state']}"
    found = learn(GAME, imported(store, lines)).windows
    assert len(found) >= 3
    assert {(each.group, each.anchor.split("_")[1]) for each in found} == {(0, "Active")}


def test_a_press_may_be_judged_at_once_against_a_beat_that_is_yet_to_come(store):
    random, rows = Random(0), []
    for beat in range(60, 9000, 60):
        miss = random.randint(-12, 12)
        grade = "Perfect" if abs(miss) <= 5 else "Miss"
        rows += [(beat, "song", "type", "Beat"), (beat + miss, "p", "input", "tap")]
        rows += [(beat + miss, "p", "type", grade)]
    assert spans(learn(GAME, imported(store, at_60_hz(rows)))) == [
        ("tap", "Beat", -5, 5, "Perfect")
    ]


def test_a_cooldown_is_a_window_after_its_own_event(store):
    random, rows, frame, shot = Random(0), [], 0, -99
    for _ in range(400):
        frame += random.randint(10, 60)
        rows.append((frame, "p", "input", "fire"))
        if frame - shot >= 75:
            shot = frame
            rows.append((frame, "p", "type", "Shot"))
    [span] = spans(learn(GAME, imported(store, at_60_hz(rows))))
    shots = [row[0] for row in rows if row[3] == "Shot"]
    assert span[:3] == ("fire", "Shot", min(end - start for start, end in pairwise(shots)))


def test_a_charge_has_one_window_and_a_weak_shot_inside_it_is_odd(store):
    random, rows = Random(0), []
    for start in range(0, 24_000, 200):
        held = 52 if start == 4000 else random.randint(36, 68)
        shot = "Power" if 48 <= held <= 57 and start != 4000 else "Weak"
        end = start + held
        rows += [(start, "p", "state", "Charge"), (end, "p", "input", "release")]
        rows += [(end, "p", "state", "Shoot"), (end, "p", "type", shot)]
        rows += [(end + 20, "p", "state", "Idle")]
    learned = learn(GAME, imported(store, at_60_hz(rows)))
    assert spans(learned) == [("release", "Charge", 48, 57, "Power")]
    assert dropped(learned) == [4052]


def test_a_habit_of_striking_in_an_opening_is_no_window(store):
    random, rows = Random(0), []
    for start in range(0, 12_000, 150):
        rows += [(start, "boss", "state", "Rest"), (start + 50, "boss", "state", "Idle")]
        if random.random() < 0.5:
            press = start + random.randint(12, 24)
            rows += [(press, "hero", "input", "attack"), (press + 6, "boss", "type", "Struck")]
    assert learn(GAME, imported(store, at_60_hz(rows))).windows == []


def test_a_dropped_press_is_found_past_the_sample_and_the_budget(store, monkeypatch):
    monkeypatch.setattr(windows, "COUNTED_ANYWAY", 1)
    monkeypatch.setattr(windows, "COUNTED_SHARE", 0)
    run = imported(store, parries(blows=700, dropped=range(100, 700, 30)))
    assert len(dropped(learn(GAME, run))) == 20


def test_a_machine_that_rests_where_it_started_is_not_stuck(store):
    lines = parries(blows=20)
    lines.append({"t": lines[-1]["t"] + 100, "type": "Quit"})
    assert learn(GAME, imported(store, lines)).odd == []


def test_the_one_exception_to_a_states_only_exit_is_odd(store):
    lines = parries(blows=25)
    [x for x in lines if x.get("state") == "Active"][9]["state"] = "Glitch"
    run = imported(store, lines)
    assert [run.entry(each.seq).dest for each in learn(GAME, run).odd] == ["Glitch"]
