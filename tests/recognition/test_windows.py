"""The networks see every cell that is wanted, with its context, and little else."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rightpack.recognition.compare.windows import windows_around
from tests.recognition.stock import seeded

SHAPE = 40, 64


@seeded(100)
@given(
    st.lists(st.tuples(st.integers(0, SHAPE[0] - 1), st.integers(0, SHAPE[1] - 1)), max_size=60),
    st.sampled_from([4, 8]),
)
def test_each_wanted_cell_has_its_context_in_one_window(places, context):
    wanted = np.zeros(SHAPE, bool)
    for place in places:
        wanted[place] = True
    windows = windows_around(wanted, context)
    assert all(bound % 2 == 0 for window in windows for span in window for bound in (span.start, span.stop))
    for place in places:
        assert any(
            all(
                span.start <= max(0, at - context) and span.stop >= min(side, at + context + 1)
                for span, at, side in zip(window, place, SHAPE, strict=True)
            )
            for window in windows
        )


def test_the_arms_of_an_l_get_windows_of_their_own():
    wanted = np.zeros(SHAPE, bool)
    wanted[:2] = wanted[:, :2] = True
    assert sum(wanted[each].size for each in windows_around(wanted, 4)) < wanted.size / 3
