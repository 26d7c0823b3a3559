"""The options that commands share, and what they open."""

from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeVar

from click import Context, Parameter, option

from ...base.errors import InputError
from ...base.timing import Time
from ...fsm.core.game import Game
from ...store.store import Store
from ...tools.apps.loading import load_game
from .. import DEFAULT_STORE
from ..project.settings import read_project

F = TypeVar("F", bound=Callable[..., Any])

LOCK_TIMEOUT_SECONDS = 5
MAX_FPS = 10_000


def project_app() -> str:
    """Return the name of the project's game, or of the default one. Raises `InputError`."""
    project = read_project()
    project.load(project.app)
    return project.app


def _read_app(_context: Context, _parameter: Parameter, app: str | None) -> str:
    return project_app() if app is None else app


def _read_game(context: Context, parameter: Parameter, app: str | None) -> Game:
    return load_game(_read_app(context, parameter, app))


def _read_fps(_context: Context, _parameter: Parameter, fps: float | None) -> float | None:
    if fps is not None and not 0 < fps <= MAX_FPS:
        raise InputError(f"--fps must be above 0 and at most {MAX_FPS:,}, not {fps:g}")
    return fps


_app_option = partial(
    option,
    "--app",
    metavar="MODULE:NAME",
    help="The Game. Default: `app` under [tool.hitstop] in pyproject.toml, or else ours.",
)
app_option = _app_option("app", callback=_read_app)
"""Gives the game's name, which worker processes need."""
game_option = _app_option("game", callback=_read_game)
store_option = option(
    "--store", metavar="PATH", default=DEFAULT_STORE, help="A SQLite file or a PostgreSQL URL."
)
run_option = option("--run", "run_id", metavar="ID", help="The run. Default: the newest.")
fps_option = option(
    "--fps",
    type=float,
    callback=_read_fps,
    help="Default: measured from the game's frame numbers, or else 60.",
)
json_option = option("--json", "as_json", is_flag=True, help="Print only data.")


def content_option(help: str) -> Callable[[F], F]:
    """Add `--content PATH`."""
    return option("--content", type=Path, metavar="PATH", help=help)


def file_option(name: str, help: str) -> Callable[[F], F]:
    """Add an option whose value is a file's path."""
    return option(name, type=Path, metavar="FILE", help=help)


def port_option(default: int) -> Callable[[F], F]:
    """Add `--port`."""
    return option("--port", default=default, help="On 127.0.0.1. 0 takes any that is free.")


def time_option(name: str, help: str) -> Callable[[F], F]:
    """Add an option whose value is a `Time`, written as seconds or frames."""
    return option(name, metavar="TIME", callback=_read_time, help=help)


def _read_time(_: Context, parameter: Parameter, text: str | None) -> Time | None:
    if text is None:
        return None
    try:
        time = Time(text)
    except InputError as error:
        raise InputError(f"{parameter.opts[0]}: {error}") from None
    if time < 0:
        raise InputError(f"{parameter.opts[0]}: {text} is negative, and a run starts at 0")
    return time


def require_exists(name: str, path: Path | None) -> None:
    """Raise `InputError` if the option of this name was given, and its path leads nowhere."""
    if path and not path.exists():
        raise InputError(f"{name}: there is no {path}")


def chosen_run_ids(store: Store, every: bool, run_id: str | None) -> list[str]:
    """Return the runs that `--all` or `--run` names, by default the newest."""
    if every and run_id:
        raise InputError("give --all or --run, not both")
    store.require()
    return store.run_ids() if every else [store.find(run_id)]


def open_store(path: str) -> Store:
    """Open a store. A command can wait longer for a lock than a game can."""
    return Store(path, lock_timeout=LOCK_TIMEOUT_SECONDS)


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--store`, `--run`, `--app` and `--json`. It gives `game`, `run` and `as_json`."""

    @store_option
    @run_option
    @game_option
    @json_option
    @wraps(command)
    def with_run(store: str, run_id: str | None, **others: Any) -> None:
        with open_store(store) as opened:
            command(run=opened.run(run_id), **others)

    return with_run
