from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitstop import Time
from hitstop.channels.core.codec import decoder, encode
from hitstop.errors import InputError


@pytest.mark.parametrize("rate", [24, 25, 30, 50, 60, 90, 120, 144, 240, 1000])
def test_common_frame_rates_add_up_to_exactly_a_second(rate):
    assert sum([Time(1 / rate)] * rate).flicks == 705_600_000


@pytest.mark.parametrize(
    "written", [0.25, "0.25", "0.25s", "250ms", "15f", " 15 f", Fraction(1, 4)]
)
def test_spellings_of_a_time(written):
    assert Time(written).flicks == 176_400_000


@pytest.mark.parametrize("written", [True, None, "", "f", "1,5", "1:30", float("nan"), 1e300, [1]])
def test_what_is_no_time_is_refused(written):
    with pytest.raises(InputError, match="is not a time"):
        Time(written)


def test_a_bare_number_is_seconds_in_every_operation():
    assert Time(0.1) + 0.2 == 0.3
    assert 1 - Time("30f") == 0.5
    assert Time(2) < 3
    assert Time(2) / Time(3) == Fraction(2, 3)
    assert Time(1) / 4 == 0.25
    assert {Time(0.5): "found"}[Time("30f")] == "found"
    assert f"{Time(1 / 30)}, {Time(10)}, {Time(1.5):.2f}" == "0.033 s, 10 s, 1.50"


def test_a_computed_time_rounds_up():
    assert (Time.from_flicks(10) * Fraction(1, 3)).flicks == 4
    assert (Time.from_flicks(10) * 0.1).flicks == 1


@given(st.integers(-(10**19), 10**19))
def test_every_time_is_stored_to_the_flick(flicks):
    assert decoder(Time).decode(encode(Time.from_flicks(flicks))).flicks == flicks
