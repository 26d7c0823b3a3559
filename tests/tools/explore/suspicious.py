"""Games with a bug that raises nothing, unless `IS_FIXED` is set, and games that only look so."""

from msgspec import field

from hitstop import Command, Component, Machine, Refusal, Time, checks, on
from hitstop.systems import stats_of

IS_FIXED = False


def command(tag, *fields):
    annotations = dict.fromkeys(fields, str)
    return type(Command)(tag.title(), (Command,), {"__annotations__": annotations}, tag=tag)


Use, Rest, Cancel, Dash, Work = map(command, ("use", "rest", "cancel", "dash", "work"))
Buy, Sell, Equip, Unequip = map(command, ("buy", "sell", "equip", "unequip"))
Open, Close, Burst = map(command, ("open", "close", "burst"))
Hit, Grab, Touch = (command(tag, "target") for tag in ("hit", "grab", "touch"))


def timed(name, timeout, trigger="next", **more):
    return {"name": name, "timeout": timeout, "on_timeout": trigger, **more}


def row(trigger, source, dest, **more):
    return {"trigger": trigger, "source": source, "dest": dest, **more}


def other(component, name):
    if name == component.id:
        raise Refusal("self")
    return component.sim.entity(name)[type(component)]


class Grappler(Machine, tag="grappler"):
    """A hold that is cancelled never lets its victim go."""

    held: str = ""
    states = ["free", timed("holding", 1), "caught"]
    transitions = [
        row(Grab, "free", "holding", conditions="is_free", after="seize"),
        row("next", "holding", "free", after="let_go"),
        row(Cancel, "holding", "free", after="give_up"),
        ["catch", "free", "caught"],
        ["release", "caught", "free"],
    ]

    def is_free(self, command):
        return other(self, command.target).state == "free"

    def seize(self, command):
        self.held = command.target
        other(self, self.held).trigger("catch")

    def let_go(self):
        if victim := self.sim.find(self.held):
            victim[Grappler].trigger("release")

    def give_up(self):
        if IS_FIXED:
            self.let_go()


class Bomber(Component, tag="bomber"):
    """A bomb that is defused still counts against the limit."""

    bombs: int = 0
    steps: int = 0

    @on(Use)
    def lay(self, command):
        if self.bombs >= 2:
            raise Refusal("too_many")
        self.bombs += 1
        self.after(2, self.explode)

    def explode(self):
        self.bombs -= 1

    @on(Cancel)
    def defuse(self, command):
        self.cancel(self.explode)
        if IS_FIXED:
            self.bombs = 0

    @on(Dash)
    def walk(self, command):
        self.steps += 1


class Juggler(Machine, tag="juggler"):
    """A dash cuts a recovery short, so the next blow lands before the last stun has ended."""

    has_hit: bool = False
    states = [
        "idle",
        timed("windup", "8f"),
        timed("active", "3f"),
        timed("recovery", "30f"),
        timed("dashing", "dash_time"),
        timed("stunned", "24f"),
    ]
    transitions = [
        row(Use, "idle", "windup", after="arm"),
        ["next", "windup", "active"],
        ["next", "active", "recovery"],
        ["next", ["recovery", "dashing", "stunned"], "idle"],
        [Dash, ["idle", "recovery"], "dashing"],
        row(Touch, "active", None, conditions="can_hit", after="land"),
        ["stun", "*", "stunned"],
    ]
    buffers = {"use": "5f"}

    @property
    def dash_time(self):
        return Time("20f" if IS_FIXED else "9f")

    def arm(self):
        self.has_hit = False

    def can_hit(self, command):
        return other(self, command.target) and not self.has_hit

    def land(self, command):
        self.has_hit = True
        other(self, command.target).trigger("stun")


class Mage(Component, tag="mage"):
    """With no machine and no timer, a freeze outlasts its cooldown."""

    ready_at: Time = Time(0)
    frozen_until: Time = Time(0)

    @on(Hit)
    def freeze(self, command):
        target = other(self, command.target)
        if self.now < max(self.ready_at, self.frozen_until):
            raise Refusal("not_ready")
        self.ready_at = self.now + 1
        target.frozen_until = self.now + (0.9 if IS_FIXED else 1.1)


class Ogre(Machine, tag="ogre"):
    """It has no commands, and a quick knife always stops its slow club."""

    states = [timed("waiting", 0.5), timed("windup", 0.7), timed("reeling", 0.3)]
    transitions = [
        ["next", ["waiting", "reeling"], "windup"],
        row("next", "windup", "waiting", after="club"),
        ["reel", "*", "reeling"],
    ]

    def club(self):
        for rogue in self.sim.all(Rogue):
            rogue.bruises += 1


class Rogue(Machine, tag="rogue"):
    bruises: int = 0
    states = ["idle", timed("recovery", "recovery_time")]
    transitions = [row(Use, "idle", "recovery", after="stab"), ["next", "recovery", "idle"]]

    @property
    def recovery_time(self):
        return Time(1.2 if IS_FIXED else 0.8)

    def stab(self):
        for ogre in self.sim.all(Ogre):
            ogre.trigger("reel")


class Smith(Machine, tag="smith"):
    """To melt a sword down gives more iron than it took to forge."""

    bag: dict[str, int] = {}
    states = ["idle", timed("forging", 0.5)]
    transitions = [
        row(Work, "idle", "forging", conditions="has_iron", after="take_iron"),
        row("next", "forging", "idle", after="add_sword"),
        row(Sell, "idle", None, conditions="has_sword", after="melt"),
        row(Rest, "idle", None),
    ]

    def setup(self):
        self.bag = {"iron": 6, "sword": 0}

    def has_iron(self):
        return self.bag["iron"] >= 3

    def has_sword(self):
        return self.bag["sword"]

    def take_iron(self):
        self.bag["iron"] -= 3

    def add_sword(self):
        self.bag["sword"] += 1

    def melt(self):
        self.bag["sword"] -= 1
        self.bag["iron"] += 3 if IS_FIXED else 4


class Till:
    """A class with no `__eq__`."""

    def __init__(self):
        self.gold, self.ore = 20, 0


class Pedlar(Component, tag="pedlar"):
    """Ore sells for more than it costs, and both are kept in an object of the game's own."""

    till: Till = field(default_factory=Till)

    @on(Buy)
    def buy(self, command):
        if self.till.gold < 5:
            raise Refusal("too_dear")
        self.till.gold, self.till.ore = self.till.gold - 5, self.till.ore + 1

    @on(Sell)
    def sell(self, command):
        if not self.till.ore:
            raise Refusal("no_ore")
        self.till.gold, self.till.ore = self.till.gold + 6, self.till.ore - 1


class Sprinter(Component, tag="sprinter"):
    """A haste that is renewed adds its speed twice, and takes it back once."""

    speed: float = 4.0

    @on(Use)
    def haste(self, command):
        if not (IS_FIXED and self.time_left(self.slow_down) is not None):
            self.speed *= 1.1
        self.cancel(self.slow_down)
        self.after(3, self.slow_down)

    def slow_down(self):
        self.speed /= 1.1


class Knight(Component, tag="knight"):
    """A rage doubles the attack and then halves it, even if a sword was drawn in between."""

    attack: int = 10
    bonus: int = 0
    is_armed: bool = False

    @on(Use)
    def rage(self, command):
        if self.bonus:
            raise Refusal("raging")
        self.bonus = self.attack
        self.attack *= 2
        self.after(5, self.calm)

    def calm(self):
        self.attack -= self.bonus if IS_FIXED else self.attack // 2
        self.bonus = 0

    @on(Equip, Unequip)
    def arm(self, command):
        if self.is_armed == isinstance(command, Equip):
            raise Refusal("no_change")
        self.is_armed = not self.is_armed
        self.attack += 6 if self.is_armed else -6


class Roller(Machine, tag="roller"):
    """A roll that is cut short leaves its invulnerability on."""

    health: int = 100
    is_invulnerable: bool = False
    states = [
        "idle",
        timed("rolling", "20f"),
        timed("drinking", 1),
        {"name": "dead", "final": True},
    ]
    transitions = [
        row(Dash, "idle", "rolling", after="protect"),
        row("next", "rolling", "idle", after="expose"),
        row(Use, ["idle", "rolling"], "drinking", after="drink"),
        ["next", "drinking", "idle"],
        row(Hit, "idle", None, conditions="can_hurt", after="hurt"),
        ["die", "*", "dead"],
    ]

    def protect(self):
        self.is_invulnerable = True

    def expose(self):
        self.is_invulnerable = False

    def drink(self):
        if IS_FIXED:
            self.expose()

    def can_hurt(self, command):
        return not other(self, command.target).is_invulnerable

    def hurt(self, command):
        target = other(self, command.target)
        target.health = max(target.health - 10, 0)
        if not target.health:
            target.trigger("die")


class Menu(Machine, tag="menu"):
    """It works whatever else its entity is doing."""

    states = ["shut", "shown"]
    transitions = [[Open, "shut", "shown"], [Close, "shown", "shut"]]


class Boxer(Machine, tag="boxer"):
    """A jab ends before the stun that it gives, which is a status of the stats kit."""

    states = ["idle", timed("jabbing", 0.2)]
    transitions = [
        row(Hit, "idle", "jabbing", conditions="can_jab", after="jab"),
        ["next", "jabbing", "idle"],
    ]

    def can_jab(self, command):
        return other(self, command.target) and not stats_of(self.entity).has_tag("helpless")

    def jab(self, command):
        stats_of(other(self, command.target).entity).apply("stun", self.id)


class Farmer(Machine, tag="farmer"):
    """Wages, a slow harvest that pays, and gold that can run out."""

    gold: int = 20
    seeds: int = 0
    states = ["idle", timed("working", 1), timed("growing", 10)]
    transitions = [
        [Work, "idle", "working"],
        row("next", "working", "idle", after="earn"),
        row(Buy, "idle", None, conditions="can_pay", after="buy"),
        row(Sell, "idle", None, conditions="seeds", after="sell"),
        row(Use, "idle", "growing", conditions="seeds", after="sow"),
        row("next", "growing", "idle", after="reap"),
    ]

    def can_pay(self):
        return self.gold >= 5

    def earn(self):
        self.gold += 3

    def buy(self):
        self.gold, self.seeds = self.gold - 5, self.seeds + 1

    def sell(self):
        self.gold, self.seeds = self.gold + 4, self.seeds - 1

    def sow(self):
        self.seeds -= 1

    def reap(self):
        self.gold += 12


class Gambler(Machine, tag="gambler"):
    """A fair bet, which a streak of luck makes look like a profit."""

    gold: int = 30
    states = ["idle", "betting"]
    transitions = [
        row(Buy, "idle", "betting", conditions="gold", after="bet"),
        row(Use, "betting", "idle", after="reveal"),
    ]

    def bet(self):
        self.gold -= 10

    def reveal(self):
        self.gold += 20 * self.entity.roll("coin", 0, 1)


class Gunner(Component, tag="gunner"):
    """Ammo and lives that run out, health that comes back, and a death that is only a number."""

    ammo: int = 2
    reserve: int = 4
    health: int = 3
    lives: int = 2
    is_down: bool = False

    @checks(Hit, Rest)
    def is_up(self, command):
        if self.is_down:
            raise Refusal("down")

    @on(Hit)
    def shoot(self, command):
        target = other(self, command.target)
        if not self.ammo or target.is_down:
            raise Refusal("no_shot")
        self.ammo -= 1
        target.health -= 1
        target.cancel(target.heal)
        if target.health:
            target.after(3, target.heal)
        else:
            target.is_down, target.lives = True, target.lives - 1
            if target.lives:
                target.after(5, target.heal)

    def heal(self):
        self.health, self.is_down = 3, False

    @on(Rest)
    def start_reload(self, command):
        if self.ammo or not self.reserve or self.time_left(self.reload):
            raise Refusal("no_reload")
        self.after(1, self.reload)

    def reload(self):
        self.ammo, self.reserve = 2, self.reserve - 2


class Duellist(Machine, tag="duellist"):
    """Each stun in a row is shorter, so a combo ends. Its dead are not marked as final."""

    health: int = 100
    stuns: int = 0
    victim: str = ""
    states = [
        "idle",
        timed("windup", 0.2),
        timed("recovery", 0.2),
        timed("stunned", "stun"),
        "dead",
    ]
    transitions = [
        row(Hit, "idle", "windup", conditions="aim"),
        row("next", "windup", "recovery", after="land"),
        ["next", "recovery", "idle"],
        row("next", "stunned", "idle", after="recover"),
        ["reel", ["idle", "windup", "recovery", "stunned"], "stunned"],
        ["die", "*", "dead"],
    ]

    @property
    def stun(self):
        return Time(max(0.95 - 0.1 * self.stuns, 0.1))

    def aim(self, command):
        self.victim = other(self, command.target).id
        return True

    def recover(self):
        self.stuns = 0

    def land(self):
        target = self.sim.find(self.victim) and other(self, self.victim)
        if target and target.health:
            target.health -= 10
            target.stuns += 1
            target.trigger("reel" if target.health else "die")


class Pilgrim(Machine, tag="pilgrim"):
    """A curse that only a rite lifts, and a rest that the clock ends after an hour."""

    is_cursed: bool = False
    rite: int = 0
    rested_at: Time = Time(0)
    states = ["walking", "resting", "praying"]
    transitions = [
        row(Dash, "walking", None, unless="is_cursed"),
        row(Use, "walking", None, unless="is_cursed", after="curse"),
        row(Rest, "walking", "resting", after="lie_down"),
        row(Work, "resting", "walking", conditions="is_rested"),
        [Equip, "walking", "praying"],
        row(Buy, "praying", "walking", after="give_alms"),
        row(None, "walking", None, conditions="is_absolved", after="absolve"),
    ]

    def curse(self):
        self.is_cursed, self.rite = True, 0

    def lie_down(self):
        self.rested_at = self.now + 3600

    def is_rested(self):
        return self.now >= self.rested_at

    def give_alms(self):
        self.rite += self.is_cursed

    def is_absolved(self):
        return self.rite == 6

    def absolve(self):
        self.is_cursed, self.rite = False, 0


class Chess(Machine, tag="chess"):
    """The winner waits for a turn that never comes."""

    pieces: int = 3
    states = ["moving", "waiting", {"name": "lost", "final": True}]
    transitions = [
        row(Hit, "moving", "waiting", conditions="is_rival", after="take"),
        ["turn", ["moving", "waiting"], "moving"],
        ["lose", "*", "lost"],
    ]

    def is_rival(self, command):
        return other(self, command.target).pieces

    def take(self, command):
        rival = other(self, command.target)
        rival.pieces -= 1
        rival.trigger("turn" if rival.pieces else "lose")


class Digger(Machine, tag="digger"):
    """To catch a thing while digging leaves the controls locked."""

    controls_locked: bool = False
    states = ["idle", timed("digging", "24f"), "carrying"]
    transitions = [
        row(Work, "idle", "digging", unless="controls_locked", after="lock"),
        row("next", "digging", "idle", after="unlock"),
        [Equip, ["idle", "digging"], "carrying"],
        row(Use, "carrying", "idle", unless="controls_locked"),
    ]

    def lock(self):
        self.controls_locked = True

    def unlock(self):
        self.controls_locked = False

    def on_exit_digging(self):
        if IS_FIXED:
            self.unlock()


class Pool(Component, tag="pool"):
    level: int = 2


class Alchemist(Component, tag="alchemist"):
    """Its stamina comes back, and its flasks do not, though one class holds both."""

    def setup(self):
        for key in ("stamina", "flasks"):
            self.entity.add(Pool(), key)

    @on(Dash, Use)
    def spend(self, command):
        pool = self.entity.get(Pool, "stamina" if isinstance(command, Dash) else "flasks")
        if not pool.level:
            raise Refusal("empty")
        pool.level -= 1
        self.after(1, self.recover)

    def recover(self):
        self.entity.get(Pool, "stamina").level = 2


class Bidder(Machine, tag="bidder"):
    """A timer refunds a bid, unless it is confirmed. So gold can run out."""

    gold: int = 60
    level: int = 1
    states = ["idle", timed("bidding", 2)]
    transitions = [
        row(Buy, "idle", "bidding", conditions="gold", after="bid"),
        row("next", "bidding", "idle", after="refund"),
        row(Use, "bidding", "idle", after="confirm"),
    ]

    def bid(self):
        self.gold -= 20

    def refund(self):
        self.gold += 20

    def confirm(self):
        self.level += 1


class Athlete(Machine, tag="athlete"):
    """A step back and a lunge gain ground, until the end of the match locks the controls."""

    x: int = 0
    is_over: bool = False
    is_locked: bool = False
    states = ["idle", timed("back", 0.1), timed("lunge", 0.1)]
    transitions = [
        row(Cancel, "idle", "back", unless="is_locked", after="step_back"),
        row(Dash, "back", "lunge", after="leap"),
        row("next", ["back", "lunge"], "idle", after="unlock"),
    ]

    def setup(self):
        self.after(30, self.end)

    def end(self):
        self.is_over = self.is_locked = True

    def step_back(self):
        self.x, self.is_locked = self.x - 1, True

    def leap(self):
        self.x += 3

    def unlock(self):
        self.is_locked = self.is_over
