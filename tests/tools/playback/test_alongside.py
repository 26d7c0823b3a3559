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
import os, time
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
"""


def test_a_child_gives_the_same_result_and_never_outlives_the_fork(tmp_path):
    env = os.environ | {"STORE": str(tmp_path / "runs.db")}
    subprocess.run([sys.executable, "-c", PROGRAM], cwd=ROOT, env=env, check=True, timeout=30)


def test_a_process_with_another_thread_starts_no_child():
    is_over = threading.Event()
    threading.Thread(target=is_over.wait).start()
    try:
        assert not has_spare_core()
    finally:
        is_over.set()
