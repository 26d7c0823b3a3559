"""A cap on the size of files stands in for the end of the disk."""

import json

from hitstop import Store, standard_game, verify

RECORDER = """
import json, resource
from hitstop import Store, World, standard_game
from hitstop.commands import Spawn
from hitstop.errors import StoreError
from tests.support import PACK

game, plenty = standard_game(), resource.getrlimit(resource.RLIMIT_FSIZE)

def leave_room(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, plenty[1]))

def refusal(call):
    try:
        call()
    except StoreError as error:
        return str(error)
"""

IN_MID_RUN = """
with Store("s.db") as store, World(game, PACK, store=store) as world:
    heard, frames = [], []
    world.subscribe(lambda entry: heard.append(entry.seq))
    leave_room(60_000)
    for frame in range(40):
        world.send(Spawn(f"wisp {frame}", "wisp"))
        complaint = refusal(lambda: world.advance(1))
        frames.append([complaint, len(heard), store.run().summary().entries])
    leave_room(plenty[0])
    world.flush()
    print(json.dumps([frames, heard]))
"""

AT_THE_START = """
complaints = []
for size in (0, 100, 4096, 5000, 10_000, 20_000, 30_000):
    leave_room(size)
    with Store(f"{size}.db") as store:
        complaints.append(refusal(lambda: World(game, PACK, store=store)))
    leave_room(plenty[0])
    with Store(f"{size}.db") as store:
        World(game, PACK, store=store).close()
print(json.dumps(complaints))
"""


def printed_by(process):
    out, err = process.communicate(timeout=120)
    assert (err, process.returncode) == ("", 0)
    return json.loads(out)


def test_a_disk_that_fills_up_loses_nothing_and_a_flush_stores_each_entry_once(python, tmp_path):
    frames, heard = printed_by(python("-c", RECORDER + IN_MID_RUN))
    assert frames[0][0] is None
    assert all(complaint.startswith("cannot write to s.db: ") for complaint, *_ in frames[-5:])
    assert all(told == stored for _, told, stored in frames)
    with Store(tmp_path / "s.db") as store:
        *entries, _ = store.run().entries()
        assert verify(standard_game(), store.run())
    assert heard == [entry.seq for entry in entries] == list(range(1, len(entries) + 1))
    assert [entry.time for entry in entries if entry.type == "spawned"] == list(range(40))


def test_a_store_that_had_no_room_to_be_made_is_made_once_there_is(python, tmp_path):
    complaints = printed_by(python("-c", RECORDER + AT_THE_START))
    assert [complaint.startswith("cannot ") for complaint in complaints] == [True] * 7
    for path in tmp_path.glob("*.db"):
        with Store(path) as store:
            assert [run.summary() for run in store.runs()] == [(1, 0, True)]
