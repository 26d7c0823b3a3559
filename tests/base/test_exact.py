from hypothesis import example, given
from hypothesis import strategies as st

from hitstop.base.exact import FARTHEST, quantise

AXES = st.floats(-FARTHEST, FARTHEST) | st.integers(-4000, 4000).map(lambda half: half / 2000)


@given(st.lists(AXES, min_size=2, max_size=3))
@example([-0.0, -0.0004, -0.0])
@example([3, 0.0005, 0.0015])
def test_a_position_is_snapped_as_round_would(axes):
    assert repr(quantise(tuple(axes))) == repr(tuple(round(axis * 1000) / 1000 for axis in axes))
