"""A control in a child process. Each test has its own process, which has only one thread."""

import os
import subprocess
import sys
import threading

import pytest

from hitstop.tools.playback.alongside import has_spare_core
from tests.support import ROOT

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="it needs a spare core"
)

PROGRAM = """
import os, signal, time
import pytest
from hitstop import Store, diff, fork
from hitstop.tools.playback.alongside import alongside, has_spare_core
from tests.tools.playback.test_playback import door_game, heard, knock_at

children = []
os.register_at_fork(after_in_parent=lambda: children.append(1))
for store in (Store(), Store(os.environ["STORE"])):
    game, louder = door_game(), door_game(2)
    run = knock_at(store, game, 1, 70)
    while not has_spare_core():  # The store's thread is ending.
        time.sleep(0.01)
    forked = fork(louder, run, store)
    assert forked.control_failure.endswith(f"at seq {heard(run, game)[1].seq}")
    assert diff(louder, run, forked.run).control_failure == forked.control_failure
    assert fork(louder, run, store).control_failure == forked.control_failure
assert len(children) == 2

with alongside(lambda: None) as result:
    assert result() is None
parent = os.getpid()
with alongside(lambda: "in the parent" if os.getpid() == parent else os._exit(1)) as result:
    assert result() == "in the parent"
with pytest.raises(KeyboardInterrupt), alongside(lambda: time.sleep(60)):
    raise KeyboardInterrupt
with pytest.raises(ChildProcessError):
    os.wait()

def noisy():
    for file in (None, trace):
        print("from a rule", file=file, flush=True)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, lambda *_: os.mkdir(os.environ["STORE"] + ".saved"))
with open(os.environ["STORE"] + ".trace", "w") as trace:
    for file in (None, trace):
        print("buffered", file=file)
    with alongside(lambda: None if os.getpid() == parent else noisy()) as result:
        result()
"""


def test_a_child_gives_the_same_result_and_leaves_no_trace(tmp_path):
    env = os.environ | {"STORE": str(tmp_path / "runs.db"), "PYTHONUNBUFFERED": ""}
    printed = subprocess.check_output(
        [sys.executable, "-c", PROGRAM], cwd=ROOT, env=env, text=True, timeout=30
    )
    assert printed == (tmp_path / "runs.db.trace").read_text() == "buffered\n"
    assert not (tmp_path / "runs.db.saved").exists()


def test_a_process_with_another_thread_starts_no_child():
    is_over = threading.Event()
    threading.Thread(target=is_over.wait).start()
    try:
        assert not has_spare_core()
    finally:
        is_over.set()
