import pytest

from hitstop import audit, load_scenario, standard_game, verify
from tests.support import CASES

SCENARIOS = sorted(CASES.glob("*-*.yaml"))


def test_there_are_cases_for_every_system():
    assert {path.name.split("-")[0] for path in SCENARIOS} == {"boss", "lantern", "pickup", "skill"}


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_scenario_holds_with_one_log_at_any_frame_rate(path, store):
    scenario = load_scenario(standard_game(), path)
    results = [scenario.play(store, fps=fps) for fps in (60, 1, 7, 24, 59.94, 165, 1000)]
    assert scenario.checks
    assert all(results), results
    first, *others = [list(result.run.entries()) for result in results]
    assert all(other == first for other in others)
    assert verify(standard_game(), results[0].run, stress=True)
    assert audit(standard_game(), results[0].run) == []
