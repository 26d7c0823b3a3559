"""Deterministic, event-sourced gameplay: state machines that you can store, audit and replay.

Commands are in `hitstop.commands`, events in `hitstop.events`, errors in `hitstop.errors`, the
shipped systems in `hitstop.systems`, and all for writing content schemas in `hitstop.schemas`.
`hitstop.traits` and `hitstop.views` have what a system declares so that the tools can show it.
"""

# The names load on first use, so that `hitstop --help` and each command pay only for their own.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._names import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        names = import_module("._names", __name__)
        globals().update({each: getattr(names, each) for each in ("__all__", *names.__all__)})
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))
