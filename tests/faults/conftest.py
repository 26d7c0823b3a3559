import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support import ROOT


@pytest.fixture
def python(tmp_path):
    """Starts Python in a process group of its own, as a shell does, and ends what is left of it."""
    if os.name != "posix":
        pytest.skip("needs POSIX signals and resource limits")
    started = []

    def start(*arguments):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A job in the background inherits a SIGINT that is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process, suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
