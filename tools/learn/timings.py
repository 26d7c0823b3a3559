"""The file of timings that later recordings are checked against. Its times are frames."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from textwrap import indent
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, model_validator

from ...content.core.schema import Number, Schema, Text, Whole
from ...content.core.yaml_writer import as_yaml, yaml_rows
from .cases import Cases
from .findings import Window
from .frame_data import MIN_STAYS, Peak, Stays, other_peaks

MIN_WRITTEN = 5
"""A length that was seen less often is not written down."""
SURE_FAILURES = 8
MAX_FPS = 1_000_000
MAX_LENGTHS = 100
"""In one line's `frames` or `also`."""

_HEADER = """\
# hitstop learn wrote this. `hitstop audit --expect FILE` fails a run in which a timing has changed.
# Times are frames at `fps`. Delete the lines that you do not care about.
"""


def _without_point(number: float) -> Any:
    return int(number) if number == int(number) else number


Offset = Annotated[Number, Field(ge=-1e9, le=1e9), PlainSerializer(_without_point)]
Frames = Annotated[Offset, Field(ge=0)]


class _Counted(Schema):
    """What held in `held` cases out of `of`. With no counts, it is taken for a rule."""

    @model_validator(mode="after")
    def _check_counts(self: Any) -> Any:
        if self.held > self.of:
            raise ValueError("held is more than of")
        return self


class ExpectedLength(_Counted):
    """A state's usual lengths."""

    kind: Text
    machine: Text
    label: Text = ""
    state: Text
    frames: Annotated[tuple[Frames, ...], Field(min_length=1, max_length=MAX_LENGTHS)]
    within: Frames = 0
    also: Annotated[tuple[Frames, ...], Field(max_length=MAX_LENGTHS)] = ()
    """The other lengths that a run showed again and again. A recording need not have them."""
    leads_to: tuple[Text, ...] = ()
    """If given, only the stays that lead to one of these states are timed."""
    ends_at_press: bool = False
    """True if the stays that a press ended are timed too."""
    held: Whole = 0
    of: Whole = 0
    rarest: Whole = 0
    """If there are several usual lengths, how many stays had the rarest."""


class ExpectedWindow(_Counted):
    """A window, with the keys of `Window`."""

    input: Text
    anchor: Text
    from_: Offset = Field(alias="from")
    until: Offset
    outcome: Text
    held: Whole = 0
    of: Whole = 0
    kinds: tuple[Text, ...]
    machine: Text = ""
    labels: tuple[Text, ...] = ("",)
    fails_before: Offset | None = None
    fails_after: Offset | None = None
    outcome_is: Literal["entry", "absence", "length", "exit"] = "entry"
    outcome_of: Literal["presser", "anchor"] = "presser"
    is_direct: bool = False
    is_own: bool = True

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        edges = (self.fails_before, self.from_, self.until, self.fails_after)
        given = [each for each in edges if each is not None]
        if given != sorted(given):
            raise ValueError("fails_before, from, until and fails_after must be in this order")
        return self


class Timings(Schema):
    """The steady lengths and the windows of some recordings."""

    fps: Annotated[Whole, Field(ge=1, le=MAX_FPS)]
    jitter: Frames = 0
    """By how much a time varied because frames were uneven."""
    lengths: tuple[ExpectedLength, ...] = ()
    windows: tuple[ExpectedWindow, ...] = ()

    def text(self) -> str:
        """Return the file's text, with one line for each timing."""
        data = self.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        parts = [
            yaml_rows(key, value) if isinstance(value, list) else as_yaml({key: value})
            for key, value in data.items()
        ]
        return f"{_HEADER}timings:\n{indent(''.join(parts), '  ')}"


def timings_in(cases: Cases, windows: Iterable[Window], fewest: int = MIN_WRITTEN) -> Timings:
    """Return the steady lengths of some runs and their windows, for a later run to repeat."""
    grid = cases.grid
    states = (cases.stays[place] for place in sorted(cases.stays))
    lengths = (_length(cases, each, fewest) for each in states if each.is_steady)
    return Timings(
        fps=grid.fps,
        jitter=grid.frames(grid.slack),
        lengths=tuple(filter(None, lengths)),
        windows=tuple(_window(each, grid.fps) for each in windows),
    )


def _length(cases: Cases, stays: Stays, fewest: int) -> ExpectedLength | None:
    recording, grid = cases.recording, cases.grid
    usual = [part for peak in stays.peaks for part in peak.parts(stays.lengths, grid)]
    usual = [each for each in usual if each.cases >= fewest]
    if not usual:
        return None
    known = _ticks_of(usual)
    # Other players leave a state in other ways, and so at other times.
    exits = [
        state
        for state, lengths in stays.by_exit.items()
        if sum(lengths[ticks] for ticks in known) >= max(MIN_STAYS, lengths.total() / 2)
    ]
    by_run: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for stay in stays.timed(exits, with_cut=stays.ends_at_press):
        by_run[recording.actors[stay.actor].run][recording.length(stay)] += 1
    lengths = sum(by_run.values(), Counter[int]())
    # What is rare in all may be the rule in one run, as with another player or opponent.
    others = [x for each in (lengths, *by_run.values()) for x in other_peaks(each, known, grid)]
    also = Counter(part.ticks for peak in others for part in peak.parts(lengths, grid))
    return ExpectedLength(
        **stays.place._asdict(),
        frames=tuple(grid.frames(each.ticks) for each in usual),
        within=grid.frames(max(max(x.ticks - x.least, x.most - x.ticks) for x in usual)),
        also=tuple(sorted(grid.frames(ticks) for ticks, _ in also.most_common(MAX_LENGTHS))),
        leads_to=tuple(sorted(exits)),
        ends_at_press=stays.ends_at_press,
        held=sum(lengths[ticks] for ticks in _ticks_of(usual + others)),
        of=lengths.total(),
        rarest=min(each.cases for each in usual) if usual[1:] else 0,
    )


def _ticks_of(peaks: Iterable[Peak]) -> set[int]:
    return {ticks for peak in peaks for ticks in range(peak.least, peak.most + 1)}


def _window(window: Window, fps: int) -> ExpectedWindow:
    values = {name: getattr(window, name) for name in ExpectedWindow.model_fields}
    outside = [(x.offset or 0, x.worked) for x in window.presses if not x.is_inside]
    values["fails_before"] = _sure_failure(sorted(x for x in outside if x[0] < window.from_)[::-1])
    values["fails_after"] = _sure_failure(sorted(x for x in outside if x[0] > window.until))
    for name in ("from_", "until", "fails_before", "fails_after"):
        if values[name] is not None:
            values[name] = round(values[name] * fps, 2)
    values["from"] = values.pop("from_")
    return ExpectedWindow.model_validate(values)


def _sure_failure(presses: list[tuple[float, bool]]) -> float | None:
    """Go outwards from an edge, which hit-stop may blur, to where presses no longer work."""
    for index, (offset, _) in enumerate(presses):
        is_first = not index or presses[index - 1][0] != offset
        if is_first and not any(worked for _, worked in presses[index : index + SURE_FAILURES]):
            return offset
    return None
