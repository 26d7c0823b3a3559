import pytest

from hitstop import Game, Time, World, standard_game
from hitstop.commands import ApplyStatus, Attack, Defense, Strike, UseSkill
from hitstop.errors import ContentError
from hitstop.events import (
    Damaged,
    HitboxActivated,
    ProjectileFired,
    SkillStarted,
    StatusStarted,
)
from hitstop.fsm.boss.rehearsal import Rehearsal
from hitstop.schemas import Skill
from hitstop.systems import Bosses
from tests.support import Fight, boss_pack, skill

STATUSES = {
    "poison": {"duration": 2, "period": 1, "damage": 3},
    "enraged": {"time_scale": 2, "damage_dealt": 1.5, "period": 1, "damage": 1},
    "frail": {"damage_taken": 1.1, "max_stacks": 2},
    "silenced": {"duration": 3, "blocks": ["use_skill"]},
}
BITE = {"windup_duration": 0.5, "active_duration": 0.2, "damage": 10, "statuses": ["poison"]}


def content(boss=None, bite=BITE, **fields):
    skills = {"bite": skill(attack_patterns=["bite"], **fields)}
    return boss_pack(skills, boss, statuses=STATUSES, patterns={"bite": bite})


@pytest.mark.parametrize(("defense", "lost"), [(None, [10, 3, 3]), (Defense.DODGE, [])])
def test_a_blow_poisons_only_if_it_gets_past_the_defence(defense, lost):
    fight = Fight(None, content())
    fight.at(0, UseSkill("boss", "bite"))
    assert fight.at(0.5, Strike("boss", "hero", defense=defense))
    fight.at(9)
    assert fight.values(Damaged, "amount", source="boss") == lost


def test_a_projectile_keeps_its_status_through_a_snapshot():
    fight = Fight(None, content(bite={**BITE, "projectile_prefab": "spit"}))
    fight.at(0, UseSkill("boss", "bite"))
    fight.at(3)
    [shot] = fight.values(ProjectileFired, "projectile")
    world, log = World.restore(standard_game(), fight.world.snapshot()), []
    world.subscribe(log.append, StatusStarted)
    assert world.send(Strike("boss", "hero", projectile=shot))
    world.flush()
    assert [(each.entity, each.status) for each in log] == [("hero", "poison")]


def test_a_buff_speeds_the_boss_up_and_multiplies_with_a_debuff():
    fight = Fight(None, content(self_statuses=["enraged"], target_statuses=["frail", "frail"]))
    fight.at(0, UseSkill("boss", "bite"))
    fight.at(0.25, Strike("boss", "hero"))
    assert fight.times(HitboxActivated) == [0.25]
    assert fight.values(Damaged, "amount") == [18]  # 10 x 1.5 x 1.1 x 1.1 is 18.15


def test_an_interrupted_skill_applies_no_status_that_waits_for_completion():
    fight = Fight(None, content(self_statuses=["frail"], statuses_on="completion"))
    fight.at(0, UseSkill("boss", "bite"))
    fight.at(0.1, UseSkill("boss", "bite", force=True))
    fight.at(9)
    assert fight.times(StatusStarted) == [1.6]


def test_a_players_attack_can_silence_a_boss_that_chooses_its_own_skills():
    fight = Fight(None, content({"ai": {"think_interval": 0.4}}))
    fight.at(0, Attack("hero", "boss", 1, status="silenced"))
    fight.at(3.5)
    assert fight.times(SkillStarted) == [3.2]


def test_a_killing_blow_applies_no_status():
    fight = Fight(None, content())
    fight.at(0, Attack("hero", "boss", 1000, status="poison"))
    assert fight.all(StatusStarted) == []
    assert fight.at(0, ApplyStatus("boss", "poison")).reason == "dead"


def test_the_chart_shows_a_skills_own_haste_and_ends_though_its_status_ticks_for_ever():
    pack = content(self_statuses=["enraged"])
    rehearsal = Rehearsal(standard_game(), pack, pack[Skill]["bite"])
    assert [contact.flicks for contact in iter(rehearsal.next_contact, None)] == [Time(0.25).flicks]


def test_a_game_without_stats_refuses_a_pattern_with_statuses():
    with pytest.raises(ContentError, match="Add ActorStats"):
        Game("plain", [Bosses]).load_content({"patterns": {"bite": BITE}})
