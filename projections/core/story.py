"""Which entries tell a fight, and which only keep its books."""

from ...channels import actors, boss, interaction, lantern
from ...channels.core import builtin
from ...channels.core.entry import Command, Entry, UnknownEntry

BOOKKEEPING = (
    actors.HealthSet,
    boss.BodySpent,
    boss.HitboxDeactivated,
    boss.ResourceChanged,
    boss.Summoned,
    builtin.Cue,
    builtin.Despawned,
    builtin.MachineStarted,
    builtin.MachineStopped,
    builtin.TimersPaused,
    builtin.TimersResumed,
    builtin.Transitioned,
    interaction.ActorHidden,
    interaction.InteractablePlaced,
    lantern.LanternSlotsChanged,
)


def is_story(entry: Entry) -> bool:
    if isinstance(entry, builtin.Spawned):
        return entry.section not in (None, "lanterns")
    return not isinstance(entry, (*BOOKKEEPING, builtin.Spawn, builtin.Move, builtin.MoveMany))


def is_command(entry: Entry) -> bool:
    return entry.is_command if isinstance(entry, UnknownEntry) else isinstance(entry, Command)


def told(entry: Entry) -> str:
    return f"{entry.time}: {entry.entity or 'world'} {entry.describe()}"
