"""Which entries tell a fight, and which only keep its books."""

from ..channels import actors, boss, core, interaction, lantern
from ..channels.entry import Command, Entry, UnknownEntry

BOOKKEEPING = (
    actors.HealthSet,
    boss.BodySpent,
    boss.HitboxDeactivated,
    boss.ResourceChanged,
    boss.Summoned,
    core.Cue,
    core.Despawned,
    core.MachineStarted,
    core.MachineStopped,
    core.TimersPaused,
    core.TimersResumed,
    core.Transitioned,
    interaction.ActorHidden,
    interaction.InteractablePlaced,
    lantern.LanternSlotsChanged,
)


def is_story(entry: Entry) -> bool:
    if isinstance(entry, core.Spawned):
        return entry.section not in (None, "lanterns")
    return not isinstance(entry, (*BOOKKEEPING, core.Spawn, core.Move, core.MoveMany))


def is_command(entry: Entry) -> bool:
    return entry.is_command if isinstance(entry, UnknownEntry) else isinstance(entry, Command)


def told(entry: Entry) -> str:
    return f"{entry.time}: {entry.entity or 'world'} {entry.describe()}"
