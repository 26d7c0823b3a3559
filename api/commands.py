"""The commands that come with hitstop."""

from .channels.actors import Attack, Heal, LoadLevel, LoadSave, Revive
from .channels.boss import Defend, Defense, EnterPhase, HazardHit, OpenWindow, Strike, UseSkill
from .channels.core.builtin import Despawn, Move, MoveMany, ReloadContent, Spawn
from .channels.interaction import CancelInteraction, EnterRange, Interact, LeaveRange, SwitchTarget
from .channels.lantern import LanternContact, PlaceLantern
from .channels.stats import ApplyStatus, ChangeAttribute, RemoveStatus, UseAbility

__all__ = [
    "ApplyStatus",
    "Attack",
    "CancelInteraction",
    "ChangeAttribute",
    "Defend",
    "Defense",
    "Despawn",
    "EnterPhase",
    "EnterRange",
    "HazardHit",
    "Heal",
    "Interact",
    "LanternContact",
    "LeaveRange",
    "LoadLevel",
    "LoadSave",
    "Move",
    "MoveMany",
    "OpenWindow",
    "PlaceLantern",
    "ReloadContent",
    "RemoveStatus",
    "Revive",
    "Spawn",
    "Strike",
    "SwitchTarget",
    "UseAbility",
    "UseSkill",
]
