"""Input at and past each limit, given to a command whose memory and processor time are capped."""

import sys
import zlib

import pytest
from eventsourcing.persistence import StoredEvent

from hitstop import Store, World, standard_game
from hitstop.store.format import COMMIT, _hash

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
import hitstop.__main__
"""

LOOPING = """
from hitstop import Game, Machine
class Loop(Machine, tag="loop"):
    states = [{"name": "spinning", "timeout": 0, "on_timeout": "spin"}]
    transitions = [["spin", "spinning", "spinning"]]
game = Game("looping", [Loop])
"""


def laughs(levels):
    """Return a list that expands to a little over 10 ** levels values."""
    rows = (f"&a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, levels + 1))
    return f"[&a0 1, {', '.join(rows)}]"


@pytest.fixture
def capped(python):
    def run(*arguments):
        process = python("-c", CAPPED, *arguments)
        out, err = process.communicate(timeout=120)
        assert "Traceback" not in err
        return process.returncode, " ".join((out + err).split())

    return run


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize(
    ("value", "complaint"),
    [
        (None, "limit of 16 MB"),
        ("[" * 1_000_000, "limit of 64"),
        (laughs(12), "limit of 1,000,000 values"),
        (f"[&a {'x' * 500_000}, {'*a, ' * 125_000}]", "limit of 16,777,216 characters"),
    ],
    ids=["size", "depth", "aliases", "text aliases"],
)
def test_a_file_past_a_limit_is_refused_by_name(capped, tmp_path, command, value, complaint):
    with (tmp_path / "big.yaml").open("w") as file:
        file.write(f"{'script' if command == 'run' else 'bosses'}: {value}")
        if value is None:
            # A hole, so it takes no disk. Read whole, it would not fit under the cap.
            file.truncate(1 << 31)
    status, said = capped(command, "big.yaml")
    assert (status in (1, 2), complaint in said, "big.yaml" in said) == (True, True, True), said
    assert not (tmp_path / "hitstop.db").exists()


def test_a_file_just_within_every_limit_is_played(capped, tmp_path):
    text = f"duration: 1\n$schema: [{'[' * 62}{']' * 62}, {', '.join([laughs(5)] * 8)}]\n#"
    (tmp_path / "big.yaml").write_bytes(text.encode().ljust(16 << 20, b"."))
    status, said = capped("run", "big.yaml")
    assert (status, said.startswith("Stored run")) == (0, True), said


def test_a_loop_with_no_time_passing_is_stopped_and_stores_only_its_fault(capped, tmp_path):
    (tmp_path / "looping.py").write_text(LOOPING)
    (tmp_path / "s.yaml").write_text(
        "{duration: 1, script: [{at: 0, do: spawn, entity: a, kind: loop}]}"
    )
    status, said = capped("run", "s.yaml", "--app", "looping:game")
    assert (status, "limit of 100,000 events" in said) == (2, True), said
    with Store(tmp_path / "hitstop.db") as store:
        assert [entry.type for entry in store.run().entries()] == ["faulted"]


def test_a_commit_that_inflates_past_the_limit_is_damage(capped, tmp_path):
    packer = zlib.compressobj(wbits=-15)
    megabyte = packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH)
    payload = megabyte * 4096 + packer.flush()
    with Store(tmp_path / "hitstop.db") as store:
        run = store.run(World(standard_game(), store=store).run_id)
        state = _hash(run.chain.hash_at(0), payload) + payload
        store._database.insert([StoredEvent(run.id, 1, COMMIT, state)])
    status, said = capped("log")
    assert (status, "limit of 256 MB" in said) == (2, True), said
