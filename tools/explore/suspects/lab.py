"""Shares the work out between the detectors, and shrinks and confirms what they find."""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from ....channels.core.values import NotStateError
from ..archive import FeatureArchive
from ..playtest import Failure, Lead, Playtest
from ..shrink import Shrinker
from .drift import find_drift, plan_drift
from .locks import find_lock, plan_lock, recheck_lock
from .profit import find_profit, plan_profit
from .stun_lock import find_stun_lock, plan_stun_lock
from .trial import Bench, Finding, Plan, Trial, parts_of

WORK_PER_STEP = 0.28
"""What each detector may spend for one step of the search."""
MAX_TRIES = 3
"""How often a round tries to confirm suspects of one name."""

_Experiment = Callable[[Trial, Plan, bool], Finding | None]
"""The flag asks for the thorough one."""


class _Detector(NamedTuple):
    kinds: tuple[str, ...]
    plan: Callable[[Trial], Plan | None]
    find: _Experiment
    picks: tuple[int, ...] = (1,)
    """Of how many worlds the youngest is taken. In an old one, the harm is often done already."""
    recheck: _Experiment | None = None
    """It must give a finding again before that is shrunk, which can take seconds."""


_DETECTORS = (
    _Detector(("stuck", "locked_out"), plan_lock, find_lock, recheck=recheck_lock),
    _Detector(("stun_lock",), plan_stun_lock, find_stun_lock, (1, 4, 30)),
    _Detector(("profit",), plan_profit, find_profit),
    _Detector(("drift",), plan_drift, find_drift, (1, 4, 30)),
)


class Lab:
    """Makes experiments on the worlds that a search has kept."""

    def __init__(self, first: Playtest, bench: Bench, archive: FeatureArchive) -> None:
        """`first` is the world before the scenario's commands."""
        self.findings: dict[str, Finding] = {}
        self._first = first
        self._start = start = first.start
        self._bench = bench
        self._archive = archive
        self._tries: Counter[str] = Counter()
        needed = (each for each in _DETECTORS if not start.meant.issuperset(each.kinds))
        self._credit = dict.fromkeys(() if start.want else needed, 0.0)

    def work(self, steps: int, deadline: float) -> None:
        """Experiment for as long as these steps of the search allow. A bug raises `Failure`."""
        for detector in self._credit:
            self._credit[detector] += steps * WORK_PER_STEP
            while self._credit[detector] > 0 and time.time() < deadline:
                work = self._bench.work
                playtest = self._pick(detector)
                trial = Trial(playtest, self._bench)
                plan = detector.plan(trial)
                finding = plan and self._find(detector.find, trial, plan)
                self._credit[detector] -= self._bench.work - work
                if plan and finding and self._is_news(finding):
                    self._tries[finding.name] += 1
                    self._confirm(detector, playtest, plan, finding.name)

    def _pick(self, detector: _Detector) -> Playtest:
        count = self._bench.random.choice(detector.picks)
        return min((self._archive.pick()[0] for _ in range(count)), key=attrgetter("length"))

    def _is_news(self, finding: Finding) -> bool:
        is_meant = not self._start.meant.isdisjoint((finding.kind, finding.name))
        is_known = finding.name in self.findings or self._tries[finding.name] >= MAX_TRIES
        return not (is_meant or is_known)

    def _find(
        self, experiment: _Experiment, trial: Trial, plan: Plan, is_thorough: bool = False
    ) -> Finding | None:
        try:
            return experiment(trial, plan, is_thorough)
        except Failure as failure:
            # It is a bug only if its commands alone give it, as an experiment may edit a world.
            self._play(failure.lead)
            return None
        except NotStateError:
            # The search's own snapshots report that.
            return None

    def _confirm(self, detector: _Detector, playtest: Playtest, plan: Plan, name: str) -> None:
        def finding(plan: Plan, playtest: Playtest, *, is_thorough: bool = False) -> Finding | None:
            found = self._find(detector.find, Trial(playtest, self._bench), plan, is_thorough)
            return found if found and found.name == name else None

        if detector.recheck and not self._find(
            detector.recheck, Trial(playtest, self._bench), plan
        ):
            return
        smaller = (plan._replace(parts=parts) for parts in parts_of(plan.parts))
        plan = next((each for each in smaller if finding(each, playtest)), plan)
        shrinker = Shrinker(self._first.unchecked_copy(), partial(finding, plan))
        shrunk = shrinker.shrink(playtest.failure("goal", "").lead)
        confirmed = shrunk and finding(plan, self._play(shrunk), is_thorough=True)
        if confirmed:
            self.findings[name] = confirmed

    def _play(self, lead: Lead) -> Playtest:
        playtest = self._first.playing(lead.script)
        while playtest.step(lead.problem.at.flicks):
            self._bench.work += 1
        return playtest
