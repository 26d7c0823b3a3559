"""A platformer with none of the shipped systems. It tells the tools how to show it.

In this folder: hitstop run platformer_level.yaml --app platformer:game
Then try `state`, `report`, `audit`, `view`, or `fork --set runners.fox.coyote_time=0.05` and
`diff`, each with the same --app.
"""

from collections.abc import Iterator

from hitstop import (
    Command,
    Entity,
    Event,
    Game,
    Invariant,
    Machine,
    Schema,
    System,
    Time,
    on,
    spawns,
)
from hitstop.events import Despawned
from hitstop.schemas import Natural
from hitstop.traits import Decides, Ends, Lasts, Mark, Plots, Reported, Starts, Totals
from hitstop.views import Chip, Meter, Panel, Ramp, ReportSection, ReportTable


class RunnerKind(Schema):
    section = "runners"

    jump_time: Time
    coyote_time: Time
    """How long after leaving a ledge a jump still works."""
    fall_time: Time
    coins_dropped: Natural


class Jump(Command, tag="jump"):
    """The player pressed the button."""


class LeaveLedge(Command, tag="leave_ledge"):
    sentence = "run off the ledge"
    traits = [Reported()]


class TouchCoin(Command, tag="touch_coin"):
    sentence = "touch a coin"
    traits = [Reported()]


class Jumped(Event, tag="jumped"):
    duration: Time
    is_late: bool
    sentence = "jumps for {duration}"
    traits = [
        Starts("jump", label="{duration}", tone="notable"),
        Lasts("jump", "duration", group="runner"),
    ]


class Landed(Event, tag="landed"):
    sentence = "lands"
    traits = [Ends("jump")]


class CoinsChanged(Event, tag="coins_changed"):
    change: int
    coins: int
    sentence = "coins: {coins} ({change:+})"
    traits = [Mark("good", "coins"), Plots("coins", "coins"), Totals("coins_kept", "change")]


class Fell(Event, tag="fell"):
    sentence = "falls into the pit"
    traits = [Mark("fatal", "fall"), Decides("fall")]


class Runner(Machine, tag="runner"):
    kind: RunnerKind
    coins: int = 0

    events = [Jumped, Landed, CoinsChanged, Fell]
    states = [
        "running",
        {"name": "coyote", "timeout": "kind.coyote_time", "on_timeout": "drop"},
        {"name": "jumping", "timeout": "kind.jump_time", "on_timeout": "land"},
        {"name": "falling", "timeout": "kind.fall_time", "on_timeout": "respawn"},
    ]
    transitions = [
        [LeaveLedge, "running", "coyote"],
        {"trigger": Jump, "source": ["running", "coyote"], "dest": "jumping", "before": "take_off"},
        {"trigger": "land", "source": "jumping", "dest": "running", "after": "touch_down"},
        ["drop", "coyote", "falling"],
        {"trigger": "respawn", "source": "falling", "dest": "running", "after": "pay_for_fall"},
    ]
    refusals = {"jump": "in_the_air"}

    def take_off(self) -> None:
        self.emit(Jumped(self.id, self.kind.jump_time, self.state == "coyote"))

    def touch_down(self) -> None:
        self.emit(Landed(self.id))

    def pay_for_fall(self) -> None:
        self.emit(Fell(self.id))
        self.add_coins(-min(self.coins, self.kind.coins_dropped))

    @on(TouchCoin)
    def collect(self, command: TouchCoin) -> None:
        self.add_coins(1)

    def add_coins(self, change: int) -> None:
        self.coins += change
        self.emit(CoinsChanged(self.id, change, self.coins))


class RunnerPanel(Panel, tag="runner"):
    coins: int = 0
    jump: Ramp | None = None

    section = "runners"

    def show(self, at: Time) -> dict:
        air = self.jump.at(self.clock.read("runner", at.flicks)) if self.jump else 0.0
        return {"coins": self.coins, "air_left": air}

    def widgets(self, at: Time) -> Iterator[Meter | Chip]:
        air = self.show(at)["air_left"]
        yield Meter("air", air, 1, "notable", f"{air:.0%}")
        yield Chip(f"coins: {self.coins}", "good")

    @on(CoinsChanged)
    def on_coins(self, event: CoinsChanged) -> None:
        self.coins = event.coins

    @on(Jumped)
    def on_jumped(self, event: Jumped) -> None:
        self.jump = Ramp.over(1, 0, self.clock.read("runner", event.flicks), event.duration)


class JumpCounts(ReportSection, tag="jump_counts"):
    jumps: dict[str, dict[str, int]] = {}

    def tables(self) -> Iterator[ReportTable]:
        yield ReportTable.of("Jumps", ({"runner": who} | row for who, row in self.jumps.items()))

    @on(Jumped)
    def count(self, event: Jumped) -> None:
        row = self.jumps.setdefault(event.entity, {"jumps": 0, "in_coyote_time": 0})
        row["jumps"] += 1
        row["in_coyote_time"] += event.is_late


class CoinsAddUp(Invariant, tag="coins_add_up"):
    """A runner's coins are the sum of their changes, and never below 0."""

    coins: dict[str, int] = {}

    @on(CoinsChanged)
    def check(self, event: CoinsChanged) -> None:
        expected = self.coins.get(event.entity, 0) + event.change
        self.require(0 <= event.coins == expected, event, f"{event.coins} coins, not {expected}")
        self.coins[event.entity] = event.coins

    @on(Despawned)
    def forget(self, event: Despawned) -> None:
        self.coins.pop(event.entity, None)


class Platforming(System, tag="platforming"):
    sections = [RunnerKind]
    components = [Runner]
    panels = [RunnerPanel]
    reports = [JumpCounts]
    invariants = [CoinsAddUp]
    rest_states = {"runner": "running"}
    state_colors = {"coyote": "#b0801f", "jumping": "#3b6bb0", "falling": "#a8434b"}

    @spawns(RunnerKind)
    def place(self, entity: Entity, kind: RunnerKind) -> None:
        entity.add(Runner(kind))


game = Game("platformer", [Platforming])
