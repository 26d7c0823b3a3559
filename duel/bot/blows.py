"""Tries each answer to one blow, and weighs the results by the bot's errors."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from ...base.timing import Time
from ...channels.boss.player import Button
from ...content.actors.schemas import Enemy
from ...content.boss.attacks import Pattern, SequenceStep
from ...content.boss.skills import Skill
from ...fsm.boss.resources import Resource
from ..arena.cast import BOSS
from ..arena.geometry import length
from ..arena.numbers import BOSS_STOP_DISTANCE
from ..arena.scene import RADII
from .answers import FOR_EVER, IGNORE, SPARE_TIME, Answer, Option, Result, mean
from .rehearsal import LONGEST_OPENING, WITHIN_ANY_REACH, Understudy, play_stage
from .senses import STEADY_ERROR
from .situations import Blow, EnemyBlow
from .stage import Stage

if TYPE_CHECKING:
    from .playbook import Playbook

_JUST_MISSED = Time(0.05).flicks


class _Take(NamedTuple):
    """One answer, played with no errors."""

    result: Result
    """The mean over the ways that chance may go."""
    usual: Understudy
    """The one who played it with no branch by chance."""
    has_more_blows: bool


class BlowRehearsal:
    """One blow on its stages, at the first distance at which it lands."""

    def __init__(self, book: "Playbook", blow: Blow | EnemyBlow) -> None:
        self._book, self._blow = book, blow
        content = book.duel.content
        self._limit = LONGEST_OPENING
        if isinstance(blow, EnemyBlow):
            self._stages = [(book.duel.for_enemy(blow), 1.0)]
            attack = content[Enemy][blow.kind].attacks[blow.attack]
            distances = [attack.reach]
            self._limit += attack.duration
        else:
            steps = blow.steps(content)
            self._stages = self._stages_by_chance(blow, steps)
            distances = self._distances(
                content[Skill][blow.skill], content[Pattern][steps[0].pattern]
            )
            for step in steps:
                self._limit += step.delay_before_step + content[Pattern][step.pattern].duration
        for distance in distances:
            self._distance = distance
            self._takes: dict[Answer, _Take] = {}
            self._ignored = self._take(IGNORE)
            if self.lands:
                break

    @property
    def lands(self) -> bool:
        """Whether the blow touches a hero who does nothing."""
        return self._ignored.usual.contact is not None

    def options(self) -> list[Option]:
        """Return each defence that helps, each attack, and lastly doing nothing."""
        options: list[Option] = []
        if self.lands:
            for button in get_args(Button):
                edges = self._book.edges(button)
                options += () if edges is None else self._timed(button, edges)
            options += (*self._timed("run", []), *self._attacks())
        return [*options, Option(IGNORE, self._ignored.result)]

    def _timed(self, action: Button | Literal["run"], edges: list[int]) -> Iterator[Option]:
        """Yield the ways to time an answer whose effect changes at these times after it starts.

        Between two edges all leads do the same, so one take stands for the whole stretch.
        """
        ignored = self._ignored
        contact = ignored.usual.contact or 0
        bounds = [0, *edges]
        middles = [(start + end) // 2 for start, end in pairwise(bounds)] or [SPARE_TIME]
        too_early = [bounds[-1] + _JUST_MISSED] if edges else []
        leads = [-_JUST_MISSED, *middles, *too_early]
        in_time = range(1, len(middles) + 1)

        def take_at(stretch: int | None) -> _Take:
            # A press that misses still matters if its recovery runs into the next blow.
            still_matters = ignored.has_more_blows and action != "run"
            if stretch is None or not (stretch in in_time or still_matters):
                return ignored
            return self._take(Answer(action, min(leads[stretch], contact)))

        working = [stretch for stretch in in_time if self._helps(take_at(stretch))]
        if not working:
            return
        best = working[0]
        covers = bounds[working[-1]] if edges else FOR_EVER
        aims = [leads[best]]
        if len(working) > 1:
            aims += [bounds[best], (bounds[best - 1] + covers) // 2]
        latest = contact - (ignored.usual.escape if action == "run" else 0)
        clean = take_at(best)
        for aim in dict.fromkeys(aims):
            answer = Answer(action, aim, covers)
            chances: defaultdict[int | None, float] = defaultdict(float)
            for (reaction, error), probability in self._book.timings:
                lead = answer.lead_with(error, latest - (reaction if ignored.usual.reaction else 0))
                chances[None if lead is None else bisect_right(bounds, lead)] += probability
            result = mean((take_at(each).result, p) for each, p in chances.items() if p)
            risk = result.taken - clean.result.taken
            free_by = max(latest - aim - STEADY_ERROR, ignored.usual.reaction)
            yield Option(answer, result, risk, clean.usual.needs(), free_by)

    def _attacks(self) -> Iterator[Option]:
        """Yield each attack as an answer. It may cut the blow short, or only trade with it."""
        book, ignored = self._book, self._ignored
        for index, move in enumerate(book.moves):
            if move.reach is None:
                continue
            answer = Answer("attack", move=index)
            hit = self._take(answer)
            chance, free_by = book.ability.accuracy, FOR_EVER
            if self._helps(hit):
                free_by = ignored.usual.reaction
                slack = (ignored.usual.contact or 0) - move.windup
                if ignored.usual.reaction:
                    chance *= sum(p for timing, p in book.timings if timing.reaction < slack)
            result = mean([(hit.result, chance), (ignored.result, 1 - chance)])
            yield Option(answer, result, result.taken - hit.result.taken, move.costs, free_by)

    def _helps(self, take: _Take) -> bool:
        return take.usual.first_hurt < self._ignored.usual.first_hurt

    def _take(self, answer: Answer) -> _Take:
        if answer not in self._takes:
            played = [
                (play_stage(self._book, stage, self._distance, self._limit, self._blow, answer), p)
                for stage, p in self._stages
            ]
            result = mean((self._result_of(each), p) for each, p in played)
            has_more_blows = any(each.tells > 1 for each, _ in played)
            self._takes[answer] = _Take(result, played[0][0], has_more_blows)
        return self._takes[answer]

    def _result_of(self, understudy: Understudy) -> Result:
        """Count stamina at its price, and posture as its share of the opening that it leads to."""
        book, tally = self._book, understudy.tally
        dealt = tally.dealt - book.price(understudy.needs())
        for resource in understudy.world.entities[BOSS].all(Resource):
            kind = resource.kind
            if kind.auto_trigger_on_full and kind.full_trigger_skill and kind.max_value:
                is_spent = kind.full_trigger_skill in tally.skills[1:]
                share = 1 if is_spent else (resource.value - kind.start_value) / kind.max_value
                dealt += book.worth_of_break(kind.full_trigger_skill) * float(share)
        taken = min(tally.taken, book.duel.player.max_health) + understudy.risk
        return Result(min(dealt * book.ability.accuracy, book.duel.boss.max_health), taken)

    def _stages_by_chance(self, blow: Blow, steps: list[SequenceStep]) -> list[tuple[Stage, float]]:
        """Return a stage for each way that chance may take the blow, with its probability."""
        first, *rest = steps

        def stage_with(taken: int | None) -> Stage:
            branches = tuple(
                branch.model_copy(update={"chance": Fraction(1)})
                for index, branch in enumerate(first.branches)
                if branch.chance == 1 or index == taken
            )
            step = first.model_copy(update={"branches": branches})
            return self._book.duel.for_blow(blow, [step, *rest])

        stages, left = [], 1.0
        for index, branch in enumerate(first.branches):
            if 0 < branch.chance < 1:
                stages.append((stage_with(index), left * branch.chance))
                left *= 1 - branch.chance
        return [(stage_with(None), left), *stages]

    def _distances(self, skill: Skill, pattern: Pattern) -> list[float]:
        """Return where the hero would stand, and then other places at which the blow may land."""
        usual = min((self._book.moves[0].reach or 0) + RADII["bosses"], BOSS_STOP_DISTANCE)
        usual = max(min(usual, float(skill.max_range or usual)), float(skill.min_range))
        return [usual, WITHIN_ANY_REACH, length(complex(*pattern.aoe_offset))]
