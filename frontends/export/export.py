"""Writes a run to a file, whole or not at all."""

from collections import deque
from os import PathLike

from ...base.errors import InputError, did_you_mean
from ...base.timing import TimeLike
from ...fsm.core.game import Game
from ...store.run import Run, require_run
from ...store.store import Store
from ...tools.apps.loading import default_game
from ...tools.export.files import replacing
from ...tools.export.perfetto import write_perfetto
from ...tools.export.tables import write_csv, write_jsonl
from .page import write_html

WRITERS = {"jsonl": write_jsonl, "csv": write_csv, "perfetto": write_perfetto, "html": write_html}
FORMATS = (*WRITERS, "scenario", "store")


def require_format(format: str, until: object = None, content: object = None) -> None:
    """Raise `InputError` unless there is such a format, and it takes the options that are given."""
    if format not in FORMATS:
        raise InputError(f"there is no format {format!r}. {did_you_mean(format, FORMATS)}")
    if format != "scenario" and not (until is None and content is None):
        raise InputError(f"--until and --content are for the format scenario, not for {format}")


def export(
    game: Game | None,
    run: Run,
    format: str,
    output: str | PathLike[str],
    *,
    until: TimeLike | None = None,
    content: str | PathLike[str] | None = None,
) -> None:
    """Write the run in one of `FORMATS`. No store is ever overwritten.

    A `scenario` can end at `until`, and can name the path `content` in place of the run's content.
    A `game` of `None` is the shipped one.
    Raises `InputError` if the format or an option is wrong, if another game recorded the run, or if
    the file cannot be written.
    """
    require_format(format, until, content)
    require_run(run)
    game = game or default_game()
    if format == "scenario":
        # It takes long to import, and no other format needs it.
        from ...tools.export.regression import regression_scenario

        regression_scenario(game, run, until, content).save(output)
        return
    with replacing(output) as draft:
        if format in WRITERS:
            with draft.open("w", encoding="utf-8", newline="") as out:
                WRITERS[format](game, run, out)
        else:
            with Store(draft) as store:
                store.copy(run)
                # Reading it through checks the hash chain, so no damaged copy is handed on.
                deque(store.run().entries(), maxlen=0)
