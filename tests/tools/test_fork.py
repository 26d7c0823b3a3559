import pytest

from hitstop import diff, fork, load_scenario, standard_game, verify
from hitstop.commands import Attack, Defend, ReloadContent, Strike, UseSkill
from hitstop.errors import InputError
from hitstop.events import HitboxActivated, VulnerabilityOpened
from tests.support import CASES, PACK

GAME = standard_game()
SLOWER = {"patterns.slash.windup_duration": 0.6}


def played(store, case):
    return load_scenario(GAME, CASES / f"{case}.yaml").play(store).run


def times(run, kind):
    return [entry.time for entry in run.entries() if entry.type == kind]


def flips(first, second):
    found = diff(GAME, first, second).flips
    return [(f.topic, *(side and (side.at, side.outcome) for side in f[2:])) for f in found]


def test_a_longer_windup_moves_the_blow_and_not_the_parry(store):
    run = played(store, "boss-timed-parry")
    forked = fork(GAME, run, store, SLOWER)
    assert times(forked.run, "strike") == [0.6, 2.6, 4.6]
    assert times(forked.run, "defend") == times(run, "defend")
    assert (forked.moved, forked.lost, forked.run.header.parent) == (3, [], run.id)
    assert verify(GAME, forked.run)
    found = diff(GAME, run, forked.run)
    assert found.content == {"patterns.slash.windup_duration": (0.5, 0.6)}
    assert flips(run, forked.run)[0] == (
        "defense",
        (2.5, "lands"),
        (2.6, "is avoided (perfect_parry)"),
    )


def test_a_shorter_windup_moves_the_blow_ahead_of_commands_that_came_before_it(store):
    run = played(store, "boss-timed-parry")
    forked = fork(GAME, run, store, {"patterns.slash.windup_duration": "15f"}).run
    assert times(forked, "strike") == [0.25, 2.25, 4.25]
    assert ("defense", (4.5, "is avoided (parry)"), (4.25, "lands")) in flips(run, forked)


def test_a_refused_skill_loses_its_own_strike_and_shifts_no_other(store, fight):
    f = fight()
    for start in (0, 3.5, 8):
        f.at(start, UseSkill("boss", "cleave"))
        f.at(start + 0.55, Strike("boss", "hero"))
    f.at(10)
    forked = fork(GAME, run := store.run(), store, SLOWER)
    assert times(forked.run, "strike") == [0.65, 8.65]
    assert [lost.command.time for lost in forked.lost] == [4.05]
    assert flips(run, forked.run) == [
        ("defense", (4.05, "lands"), None),
        ("command", (3.5, "is accepted"), (3.5, "is refused (cooldown)")),
    ]


def test_a_strike_follows_its_projectile_to_its_new_id(store, fight):
    f = fight()
    f.at(0, UseSkill("boss", "volley"))
    f.at(2, UseSkill("boss", "volley"))
    f.at(
        3,
        Strike("boss", "hero", projectile="boss/shot/5"),
        Strike("boss", "hero", projectile="boss/shot/6"),
    )
    changes = {"patterns.bolts.projectile_count": 2, "patterns.bolts.windup_duration": 0.6}
    forked = fork(GAME, store.run(), store, changes)
    [strike] = [entry for entry in forked.run.entries() if entry.type == "strike"]
    assert (strike.projectile, strike.time, len(forked.lost)) == ("boss/shot/4", 3.2, 1)
    assert times(forked.run, "damaged") == [3.2]


def test_any_command_can_answer_an_event(store, fight):
    f = fight()
    f.at(0, UseSkill("boss", "cleave"))
    f.at(0.5)
    f.at(0.55, Defend("hero", "dodge", answers=f.all(HitboxActivated)[0].seq))
    f.at(0.8)
    f.at(1, Attack("hero", "boss", 1, answers=f.all(VulnerabilityOpened)[0].seq))
    forked = fork(GAME, store.run(), store, SLOWER).run
    assert (times(forked, "defend"), times(forked, "attack")) == ([0.65], [1.1])


def test_a_fork_part_way_shares_the_past_and_leaves_a_running_skill_alone(store):
    run = played(store, "boss-timed-parry")
    forked = fork(GAME, run, store, SLOWER, at=2.25).run
    assert list(forked.entries(until=2.2)) == list(run.entries(until=2.2))
    assert times(forked, "hitbox_activated") == [0.5, 2.5, 4.6]
    assert times(fork(GAME, run, store, SLOWER, at=2).run, "hitbox_activated") == [0.5, 2.6, 4.6]


def test_a_later_reload_does_not_undo_the_change(store, fight):
    f = fight()
    f.at(1, ReloadContent(content=PACK.data()), UseSkill("boss", "cleave"))
    f.at(3)
    assert times(fork(GAME, store.run(), store, SLOWER).run, "hitbox_activated") == [1.6]


def test_other_content_flips_deaths_and_phases_first_and_may_lack_a_kind(store):
    run, data = played(store, "boss-phase"), PACK.data()
    data["bosses"]["warden"]["max_health"] = 500
    forked = fork(GAME, run, store, content=data).run
    assert flips(run, forked)[:2] == [
        ("death", None, (2.6, "dies")),
        ("phase", (2.6, "begins"), None),
    ]
    del data["bosses"]["warden"]
    [lost] = fork(GAME, run, store, content=data).lost
    assert (lost.command.type, "not one of the kinds" in lost.reason) == ("spawn", True)


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        ("paterns.slash.damage", 1, "Did you mean 'patterns'"),
        ("patterns.slsh.damage", 1, "Did you mean 'slash'"),
        ("patterns.slash.damge", 1, "Did you mean 'damage'"),
        ("patterns.slash.damage.x", 1, "a plain value"),
        ("patterns.slash.damage", "lots", "valid integer"),
        ("skills.cleave.vulnerability_windows.1.duration", 1, "a list of 1"),
        ("skills.cleave.vulnerability_windows.0.duration", 0.2, "no_fair_opening"),
    ],
)
def test_a_bad_change_is_refused_and_stores_nothing(store, path, value, complaint):
    run = played(store, "skill-forced")
    with pytest.raises(InputError, match=complaint):
        fork(GAME, run, store, {path: value})
    assert store.run_ids() == [run.id]


def test_the_same_run_has_no_differences(store):
    first, second = played(store, "boss-volley"), played(store, "boss-volley")
    assert diff(GAME, first, second) == ([], {"damage_taken": {}}, {}, [], None)
