"""Points are complex numbers. Only operations that IEEE 754 rounds exactly are used on them."""

import math
from typing import NamedTuple

HALF_WIDTH, HALF_HEIGHT = 10.0, 5.5


class Capsule(NamedTuple):
    """All points within a radius of a line. With `start == end`, it is a circle."""

    start: complex
    end: complex
    radius: float

    def touches(self, centre: complex, radius: float) -> bool:
        """Say whether it overlaps a circle."""
        return length(self.offset_of(centre)) < self.radius + radius

    def offset_of(self, point: complex) -> complex:
        """Return the vector to a point, from the nearest point of the line."""
        line, offset = self.end - self.start, point - self.start
        if not line:
            return offset
        along = dot(offset, line) / dot(line, line)
        return offset - line * min(max(along, 0.0), 1.0)


def dot(one: complex, other: complex) -> float:
    """Return the dot product."""
    return one.real * other.real + one.imag * other.imag


def length(vector: complex) -> float:
    """Return a vector's length."""
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


def unit(vector: complex) -> complex:
    """Return a vector of length 1 in the same direction. For 0, that is along the x axis."""
    size = length(vector)
    return complex(vector.real / size, vector.imag / size) if size else 1 + 0j


def turned(vector: complex, by: complex) -> complex:
    """Return a vector turned by the angle of a unit vector."""
    # Written out, as C may fuse the steps of a complex product and round them otherwise.
    return complex(
        vector.real * by.real - vector.imag * by.imag, vector.real * by.imag + vector.imag * by.real
    )


def heading(degrees: float) -> complex:
    """Return the unit vector at an angle from the x axis."""
    angle = math.radians(degrees)
    # Rounding hides the last bit, in which platforms' sine and cosine may differ.
    return complex(round(math.cos(angle), 6), round(math.sin(angle), 6))


def inside(point: complex, radius: float) -> complex:
    """Return the nearest point at which a circle of this radius is inside the arena."""
    across, up = HALF_WIDTH - radius, HALF_HEIGHT - radius
    if -across <= point.real <= across and -up <= point.imag <= up:
        return point
    return complex(min(max(point.real, -across), across), min(max(point.imag, -up), up))
