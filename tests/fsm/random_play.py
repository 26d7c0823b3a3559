"""Content and commands for throwing at bosses, lanterns and pickups together."""

from hypothesis import strategies as st

from hitstop import commands as do
from hitstop import standard_game
from hitstop.schemas import BUNDLED
from tests.support import pack

BUNDLE = standard_game().load_content(BUNDLED).data()
GRAB = {
    "total_duration": 0.6,
    "cancellable": True,
    "actions": [
        {"action": "consume", "trigger_time": 0.2},
        {"action": "add_to_backpack", "trigger_time": 0.6},
    ],
}
CONTENT = standard_game().overlay(
    pack(**BUNDLE),
    {
        "effects": {"grab": GRAB},
        "interactables": {"coin": {"effect": "grab"}},
        "bosses": {"puppet": BUNDLE["bosses"]["ash_warden"] | {"ai": None}},
    },
)
CAST = {
    "hero": "keeper", "ally": "hero", "boss": "warden", "ash": "ash_warden", "puppet": "puppet",
    "rat": "wisp", "coin": "coin", "marble": "marble", "gate": "door",
}  # fmt: skip
SPAWNS = [do.Spawn(entity, kind) for entity, kind in CAST.items()]

pick = st.sampled_from
players = pick(["hero", "ally"])
bosses = pick(["boss", "ash", "puppet"])
things = pick(["coin", "marble", "gate"])
lanterns = pick(["l1", "l2"])
foes = bosses | pick(["rat", "boss/wisp/1", "puppet/wisp/1"])
anyone = pick([*CAST, "l1", "boss/wisp/1", "boss/shot/1"])
places = st.tuples(st.integers(-9, 9), st.floats(-9, 9))
defenses = st.none() | pick(do.Defense)
parts = pick(["body", "head", "core", "back", "lamp"])
waits = pick([0, 0, 1 / 60, 0.1, 0.1, 0.2, 0.3, 0.5, 0.7, 1.5])


def using(boss):
    skills = CONTENT.data()["bosses"][CAST[boss]]["skills"]
    return st.builds(do.UseSkill, st.just(boss), pick(skills), st.booleans())


def shooting(boss):
    shots = pick([f"{boss}/shot/{number}" for number in (1, 2, 3)])
    return st.builds(do.Strike, st.just(boss), players, defenses, shots)


def retuning(windup):
    slash = CONTENT.data()["patterns"]["slash"] | {"windup_duration": windup}
    return do.ReloadContent(content={"patterns": {"slash": slash}})


attacks = st.builds(
    do.Attack, players, foes, pick([0, 3, 20, 95]), parts, pick([None, "shatter"]), pick([0, 0, 12])
)
fighting = st.one_of(
    bosses.flatmap(using),
    bosses.flatmap(using),
    attacks,
    st.builds(do.Strike, bosses, players, defenses),
    bosses.flatmap(shooting),
    st.builds(do.Defend, players, pick(["parry", "dodge", "block", "none"])),
    st.builds(do.HazardHit, bosses, pick([5, 200])),
)
others = st.one_of(
    pick(SPAWNS),
    st.builds(do.Despawn, anyone),
    st.builds(do.Revive, anyone),
    st.builds(do.Heal, anyone, pick([1, 500])),
    st.builds(do.Move, anyone, places),
    st.builds(do.MoveMany, positions=st.dictionaries(anyone, places, max_size=3)),
    st.builds(do.Attack, foes, players, pick([30, 100])),
    st.builds(do.EnterPhase, bosses, pick([2, 3])),
    st.builds(do.OpenWindow, bosses),
    st.builds(do.LeaveRange, players, things),
    st.builds(do.SwitchTarget, players),
    st.builds(do.CancelInteraction, players),
    st.just(do.LoadLevel(level="yard")),
    pick([0, 0.2, 0.9]).map(retuning),
)


@st.composite
def pickups(draw):
    player = draw(players)
    return [do.EnterRange(player, draw(things)), do.Interact(player)]


@st.composite
def lantern_touches(draw):
    lantern = draw(lanterns)
    placed = do.PlaceLantern(draw(players), "spirit", lantern)
    return [placed, do.LanternContact(lantern, draw(foes | anyone))][: draw(st.integers(1, 2))]


def singly(commands):
    return commands.map(lambda command: [command])


# `one_of` flattens nested choices, which would leave few skills among many odd commands.
moves = pick([*[singly(fighting)] * 4, singly(others), pickups(), lantern_touches()]).flatmap(
    lambda strategy: strategy
)
scripts = st.lists(st.tuples(waits, moves), min_size=15, max_size=40)
