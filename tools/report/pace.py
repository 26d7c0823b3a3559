"""Turns the lengths of stays into frames, and says whether they are as designed.

Times decide. A game's own count of frames is used only where it agrees with the time, as it then
removes the rounding of a recorded time.
"""

from collections import Counter
from collections.abc import Iterable
from math import sqrt

from ...base.timing import FLICKS_PER_SECOND, Time
from ...projections.core.timing import Length

STEADY_SHARE = 0.75
"""A run is steady if this share of its numbered stays keep to the frame rate."""
ROUNDING = 0.15
"""In frames, how far a rounded time may be from a whole number of them."""
CLOCK_STEP = FLICKS_PER_SECOND // 1000
"""A game's clock may count whole milliseconds."""
DRIFT = 0.002
"""A display of 59.94 Hz counts as one of 60 Hz."""
LONGEST_FRAME = 2 - ROUNDING
"""In average frames, how long a stay's last may have been, where the log does not give it."""


def is_whole(frames: float) -> bool:
    """Say whether a recorded length is a whole number of frames, but for rounding."""
    return abs(frames - round(frames)) <= ROUNDING + DRIFT * frames


class Pace:
    """One run's frame rate, and whether the game kept to it."""

    def __init__(self, fps: float, lengths: Iterable[Counter[Length]]) -> None:
        self.fps = fps
        numbered = steady = 0
        for counts in lengths:
            for (flicks, frames, _), count in counts.items():
                if frames:
                    numbered += count
                    steady += count * self._agrees(flicks, frames)
        self._is_steady = steady >= STEADY_SHARE * numbered

    def in_frames(self, flicks: int) -> float:
        """Return a time in frames at this rate."""
        return round(flicks * self.fps / FLICKS_PER_SECOND, 2)

    def frames_of(self, length: Length) -> float:
        """Return a stay's length in frames at this rate."""
        counted = self._whole_frames(length)
        return self.in_frames(length[0]) if counted is None else counted

    def compare(self, lengths: Counter[Length], designed: Time) -> dict[Length, tuple[float, bool]]:
        """Return for how many frames each length ran, and whether that is as designed.

        A game ends a state on a frame, so anything under one real frame off is as designed. Such a
        stay is given as the designed frames, unless it ran for whole frames at this rate.
        """
        longest = 1 if _is_a_frame_off(lengths, designed) else LONGEST_FRAME
        return {length: self._compare_one(length, designed, longest) for length in lengths}

    def _compare_one(self, length: Length, designed: Time, longest: float) -> tuple[float, bool]:
        flicks, frames, last_frame = length
        wanted = self.in_frames(designed.flicks)
        counted = self._whole_frames(length)
        if counted is not None:
            return counted, abs(counted - wanted) < 1
        tolerance = FLICKS_PER_SECOND / self.fps
        if last_frame and flicks > designed.flicks:
            # It is late if its time was up on the frame before.
            tolerance = last_frame + CLOCK_STEP
        elif frames:
            tolerance = longest * flicks / frames
        if abs(flicks - designed.flicks) < tolerance:
            return wanted, True
        return round(self.in_frames(flicks)), False

    def _whole_frames(self, length: Length) -> int | None:
        flicks, frames, _ = length
        if frames is None:
            frames = round(self.in_frames(flicks))
        return frames if self._is_steady and self._agrees(flicks, frames) else None

    def _agrees(self, flicks: int, frames: int) -> bool:
        return abs(self.in_frames(flicks) - frames) <= ROUNDING + DRIFT * frames


def _is_a_frame_off(lengths: Counter[Length], designed: Time) -> bool:
    """Say whether more stays are over an average frame off than long last frames can explain.

    A timer runs out at any point of its last frame. So if no frame is twice the average, at most
    half of the stays that are on time end that far off. This is a sign test against that half.
    """
    near = far = 0
    for (flicks, frames, _), count in lengths.items():
        if flicks and frames:
            off = abs(flicks - designed.flicks) * frames / flicks
            near += count * (off < 1)
            far += count * (1 <= off < LONGEST_FRAME)
    return far - near > 2 * sqrt(far + near)
