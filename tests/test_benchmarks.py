import json
import subprocess
import sys

import pytest

from benchmarks.races import RACES
from tests.support import ROOT


def test_the_lookups_run():
    command = [sys.executable, "-m", "benchmarks.lookups", "--frames", "5"]
    results = json.loads(subprocess.check_output(command, cwd=ROOT))
    assert all(results[name]["median_share"] > 0 for name in ("seek", "why", "entity"))


def test_every_race_runs_and_reports_a_ratio():
    command = [sys.executable, "-m", "benchmarks", "--json", "--rounds", "1", "--frames", "5"]
    results = json.loads(subprocess.check_output(command, cwd=ROOT))
    assert list(results) == list(RACES)
    for result in results.values():
        assert result["ratio"] == pytest.approx(result["hitstop"] / result["peer"], 0.02, 0.01)


def test_the_fights_run():
    command = [sys.executable, "-m", "benchmarks.fights", "--fights", "2", "--rounds", "1"]
    results = json.loads(subprocess.check_output(command, cwd=ROOT))
    assert results["times_real_time"] > 0 < results["two_workers"]
