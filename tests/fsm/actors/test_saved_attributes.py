import pytest

from hitstop.commands import ApplyStatus, ChangeAttribute, Despawn, LoadSave, Spawn
from hitstop.systems import stats_of
from tests.support import pack

CONTENT = pack(
    attributes={"gold": {}, "strength": {"start": 5}, "food": {"maximum": 100, "regen_rate": -1}},
    statuses={
        "mighty": {"modifiers": [{"attribute": "strength", "multiply": 3}]},
        "slow": {"time_scale": 0.5},
    },
    stat_sheets={
        "hero": {"attributes": {"gold": {}, "strength": {}, "food": {}}},
        "warden": {"attributes": {"gold": {}}},
    },
)


def values(f):
    stats = stats_of(f.world.find("hero"))
    return {name: float(stats[name].value) for name in ("gold", "strength", "food")}


@pytest.mark.parametrize("has_left", [False, True])
def test_a_players_attributes_carry_into_the_next_run_without_their_modifiers(fight, has_left):
    first = fight(CONTENT)
    first.at(0, ChangeAttribute("hero", "gold", 12.5), ChangeAttribute("hero", "strength", 2))
    first.at(10, ApplyStatus("hero", "mighty"), ApplyStatus("hero", "slow"))
    first.at(20, Despawn("hero" if has_left else "boss"))
    if has_left:
        first.at(50, Despawn("boss"))
    saved = {"gold": 12.5, "strength": 7, "food": 85}
    assert first.save.view()["attributes"] == {"hero": saved}

    second = fight(CONTENT, cast=False)
    second.at(0, first.save.as_command())
    assert second.save.view() == first.save.view()
    second.at(3, Spawn("hero", "hero"))
    assert values(second) == second.save.view()["attributes"]["hero"] == saved
    second.at(4)
    assert values(second)["food"] == second.save.as_command(4).attributes["hero"]["food"] == 84


def test_a_save_from_other_content_keeps_to_todays_sheet_and_bounds(fight):
    f = fight(CONTENT, cast=False)
    f.at(0, LoadSave(attributes={"hero": {"food": 1e300, "luck": 3}}), Spawn("hero", "hero"))
    assert values(f) == {"gold": 0, "strength": 5, "food": 100}
