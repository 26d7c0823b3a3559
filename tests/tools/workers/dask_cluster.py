"""A real Dask scheduler and workers on the loopback, each in a process that a test can end."""

import json
import multiprocessing
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module

from distributed import Client

# Importing Dask takes most of a start, so one clean process does that, and the rest are its forks.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["distributed.cli.dask_scheduler", "distributed.cli.dask_worker"])


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class DaskCluster:
    def __init__(self, folder):
        self._folder, self._processes = folder, []
        card = folder / "scheduler.json"
        self.scheduler = self._start("dask_scheduler", "--port=0", f"--scheduler-file={card}")
        self.address = wait_until(lambda: _address_in(card))

    def add_worker(self):
        options = ("--no-nanny", "--nthreads=1", f"--local-directory={self._folder}")
        return self._start("dask_worker", self.address, *options)

    def wait_for_worker(self):
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=90)

    def wait_until_busy(self, jobs=1):
        with Client(self.address, set_as_default=False) as client:
            wait_until(lambda: sum(map(len, client.processing().values())) >= jobs)

    def close(self):
        for process in self._processes:
            process.kill()
            process.join()

    def _start(self, program, *arguments):
        # Without a dashboard it still serves HTTP, and by default on every interface.
        local = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")
        process = FORKS.Process(target=_run, args=[self._folder, program, *arguments, *local])
        process.start()
        self._processes.append(process)
        return process


def _run(folder, program, *arguments):
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    sys.argv = [program, *arguments]
    import_module(f"distributed.cli.{program}").main()


def _address_in(card):
    with suppress(OSError, ValueError):
        return json.loads(card.read_bytes())["address"]


class Wiretap:
    """Relays connections to a scheduler, and keeps every byte that its clients send."""

    def __init__(self, scheduler):
        self._target = ("127.0.0.1", int(scheduler.rpartition(":")[2]))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._streams = []
        self.address = f"tcp://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def sent(self):
        return b"".join(self._streams)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=[client], daemon=True).start()

    def _relay(self, client):
        sent = bytearray()
        self._streams.append(sent)
        with client, socket.create_connection(self._target) as server:
            replies = threading.Thread(
                target=_pump, args=[server, client, bytearray()], daemon=True
            )
            replies.start()
            _pump(client, server, sent)
            replies.join()


def _pump(source, target, record):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            record += data
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
