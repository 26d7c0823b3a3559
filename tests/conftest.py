# The pytester unloads what a test imports, and a pool cannot run on two copies of this module.
import concurrent.futures.process  # noqa: F401
import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from hitstop import Store, audit, verify
from hitstop.events import Refused
from hitstop.tools.scenario.vocabulary import listed_texts
from tests.support import Fight

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=1500
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

# With thousands of tests in memory, the default of 700 spends an eighth of the time collecting.
gc.set_threshold(50_000)


@pytest.fixture
def store():
    with Store() as opened:
        yield opened


@pytest.fixture
def fight(store):
    """Starts fights, and checks afterwards that each can be run again and keeps every invariant."""
    started = []

    def start(*args, **kwargs):
        started.append(Fight(store, *args, **kwargs))
        return started[-1]

    yield start
    for each in started:
        each.world.close()
        verdict = verify(each.world.game, store.run(each.world.run_id))
        assert verdict, verdict.message
        assert audit(each.world.game, store.run(each.world.run_id)) == []
        listed = listed_texts(each.world.game)
        assert set(each.values(Refused, "reason")) <= listed["refused.reason"]
