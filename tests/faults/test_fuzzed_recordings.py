"""Observed lines with inputs and scenes, and the timings that are learned from them."""

import json

import pytest
from hypothesis import given, settings

from hitstop import Store, audit, expect, learn
from hitstop.content.core.document import read_document
from hitstop.errors import ContentError, InputError
from hitstop.tools.learn.diagram import observed_diagrams
from hitstop.tools.report.report import report_tables
from tests.faults.mutations import garbled, spoiled
from tests.tools.learn.recordings import GAME, imported, parries, timings_file

LINES = [*parries(blows=3), *parries(1, blows=3)]
LENGTH = {"kind": "boss", "machine": "state", "state": "Windup", "frames": [36], "within": 0}
WINDOW = {"input": "parry", "anchor": "Active", "outcome": "OnParried", "kinds": ["boss"]}
EDGES = {"fails_before": -10, "from": -9, "until": 0, "fails_after": 1}
TIMINGS = {
    "fps": 60,
    "jitter": 0,
    "lengths": [LENGTH | {"also": [40], "leads_to": ["Active"], "held": 9, "of": 9, "rarest": 0}],
    "windows": [WINDOW | EDGES | {"machine": "state", "is_own": False, "held": 26, "of": 27}],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzed")


@pytest.fixture(scope="module")
def run():
    with Store() as store:
        yield imported(store, parries(blows=20, windup=37, early=5))


@settings(max_examples=settings.default.max_examples // 2)
@given(lines=spoiled(LINES).filter(lambda lines: isinstance(lines, list)))
def test_spoiled_lines_are_refused_whole_or_pass_their_own_timings(folder, lines):
    with Store() as store:
        try:
            run = imported(store, lines)
        except InputError:
            assert store.run_ids() == []
            return
        times = [entry.flicks for entry in run.entries(GAME)]
        assert times == sorted(times)
        inputs = sum(entry.type == "observed_input" for entry in run.entries(GAME))
        assert sum(learn(GAME, run).presses.values()) == inputs
        for tool in (audit, lambda *given: report_tables(*given, 9)):
            tool(GAME, run)
        observed_diagrams(GAME, [run])
        result = expect(GAME, run, timings_file(folder, run))
        assert result or not result.has_checked


@given(
    raw=spoiled({"timings": TIMINGS}).map(json.dumps).map(str.encode)
    | garbled(json.dumps({"timings": TIMINGS}, indent=1).encode())
)
def test_fuzzed_timings_are_refused_by_file_or_judged(folder, run, raw):
    file = folder / "fuzzed.yaml"
    file.write_bytes(raw)
    try:
        result = expect(GAME, run, file)
    except ContentError as error:
        named = {finding.file for finding in error.findings}
    else:
        named = {str(file)}
        written = read_document(file).data["timings"]
        count = sum(len(written.get(key) or ()) for key in ("lengths", "windows"))
        assert len(result.judgements) * result.has_checked + len(result.too_few) == count
        assert all(map(str, result.judgements))
    assert named == {str(file)}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"fps": 10**6 + 1}, "1000000"),
        ({"lengths": [LENGTH | {"frames": [1] * 101}]}, "at most 100"),
        ({"lengths": [LENGTH | {"frames": [2e9]}]}, "1000000000"),
        ({"lengths": [LENGTH | {"held": 2, "of": 1}]}, "held is more than of"),
        ({"windows": [WINDOW | EDGES | {"until": -20}]}, "in this order"),
    ],
)
def test_timings_past_a_limit_are_refused(folder, run, changes, cause):
    file = folder / "limit.yaml"
    file.write_text(json.dumps({"timings": TIMINGS | changes}))
    with pytest.raises(ContentError, match=cause):
        expect(GAME, run, file)
