"""How long an engine waits for `hitstop serve` to answer a frame, while HUDs watch."""

import asyncio
import json
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.synchronize import Event
from pathlib import Path
from statistics import median

from websockets.asyncio.client import connect as connect_async
from websockets.sync.client import connect

HELLO = {"type": "hello", "protocol": 1}
CAST = [
    {"do": "spawn", "entity": "hero", "kind": "keeper"},
    {"do": "spawn", "entity": "boss", "kind": "ash_warden", "position": [3, 0]},
]


@contextmanager
def _serving(path: Path) -> Iterator[dict[str, str]]:
    command = [sys.executable, "-m", "hitstop", "serve", "--port", "0", "--json"]
    with subprocess.Popen([*command, "--store", str(path)], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield json.loads(server.stdout.readline())
        finally:
            server.terminate()


def _watch(url: str, huds: int, ready: Event) -> None:
    async def watch() -> None:
        sockets = [await connect_async(url) for _ in range(huds)]
        for socket in sockets:
            for message in (HELLO, {"type": "subscribe", "projections": ["hud"]}):
                await socket.send(json.dumps(message))
                await socket.recv()
        ready.set()

        async def read(number: int) -> None:
            async for _ in sockets[number]:
                pass

        await asyncio.gather(*map(read, range(huds)), return_exceptions=True)

    asyncio.run(watch())


def reply_time(path: Path, frames: int, huds: int) -> float:
    """Return the median in ms, for frames at 60 Hz that each move the player."""
    context, times = multiprocessing.get_context("spawn"), []
    with _serving(path) as server, connect(server["url"]) as engine:
        ready = context.Event()
        watchers = context.Process(target=_watch, args=(server["url"], huds, ready))
        watchers.start()
        if not ready.wait(60):
            raise TimeoutError("the HUDs did not connect")
        engine.send(json.dumps(HELLO | {"token": server["token"]}))
        engine.recv()
        for frame in range(frames):
            move = {"do": "move", "entity": "hero", "position": [frame % 2, 0]}
            message = {"id": frame, "t": frame / 60, "commands": [move] if frame else CAST}
            start = time.perf_counter()
            engine.send(json.dumps({"type": "frame", **message}))
            reply = json.loads(engine.recv())
            times.append(time.perf_counter() - start)
            if not reply["outcomes"][0]["accepted"]:
                raise AssertionError(f"the frame was refused: {reply}")
            time.sleep(max(1 / 60 - times[-1], 0))
    watchers.join()
    return 1000 * median(times)
