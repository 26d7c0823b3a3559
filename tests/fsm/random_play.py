"""Content and commands for throwing at bosses, lanterns and pickups together."""

from functools import cache

from hypothesis import strategies as st
from msgspec.structs import replace

from hitstop import commands as do
from hitstop import standard_game
from hitstop.schemas import BUNDLED, Skill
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
touched = foes | anyone
places = st.tuples(st.integers(-9, 9), st.floats(-9, 9))
defenses = st.none() | pick(do.Defense)
parts = pick(["body", "head", "core", "back", "lamp"])
waits = pick([0, 0, 1 / 60, 0.1, 0.1, 0.2, 0.3, 0.5, 0.7, 1.5])


# A strategy is slow to make, and `flatmap` asks for one in each draw.
@cache
def using(boss):
    skills = CONTENT.data()["bosses"][CAST[boss]]["skills"]
    return st.builds(do.UseSkill, st.just(boss), pick(skills), st.booleans())


@cache
def shooting(boss):
    shots = pick([f"{boss}/shot/{number}" for number in (1, 2, 3)])
    return st.builds(do.Strike, st.just(boss), players, defenses, shots)


def retuning(windup):
    slash = CONTENT.data()["patterns"]["slash"] | {"windup_duration": windup}
    return do.ReloadContent(content={"patterns": {"slash": slash}})


skill_uses = bosses.flatmap(using)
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
    started = [do.EnterRange(player, draw(things)), do.Interact(player), draw(waits)]
    return started + draw(pick([[], [do.CancelInteraction(player)]]))


@st.composite
def lantern_touches(draw):
    lantern = draw(lanterns)
    placed = do.PlaceLantern(draw(players), "spirit", lantern)
    return [placed, do.LanternContact(lantern, draw(touched))][: draw(st.integers(1, 2))]


meetings = pick(["perfect_parry", "dodge", None])
places_of_answers = st.lists(pick(range(6)), min_size=2, max_size=4)


@st.composite
def exchanges(draw):
    """A skill that is answered while it runs, which chance alone would seldom bring about."""
    use = draw(skill_uses)
    patterns = CONTENT[Skill][use.skill].patterns(CONTENT).values()
    windup = next((pattern.windup_duration for pattern in patterns), 0.2)
    strike = do.Strike(use.entity, draw(players), draw(meetings))
    punish = replace(draw(attacks), target=use.entity)
    hazard = do.HazardHit(use.entity, 5)
    options = [punish, punish, hazard, 0.1, 0.3, 0.6]
    answers = [options[place] for place in draw(places_of_answers)]
    return [do.UseSkill(use.entity, use.skill, force=True), windup, strike, *answers]


def singly(commands):
    return commands.map(lambda command: [command])


# `one_of` flattens nested choices, which would leave few skills among many odd commands.
kinds_of_move = [
    *[exchanges()] * 3,
    *[singly(fighting)] * 2,
    singly(others),
    singly(waits),
    pickups(),
    lantern_touches(),
    st.just(SPAWNS),
]
moves = pick(kinds_of_move).flatmap(lambda strategy: strategy)
"""Lists of commands and of times to wait."""
scripts = st.lists(moves, min_size=12, max_size=30).map(lambda moves: [s for m in moves for s in m])
