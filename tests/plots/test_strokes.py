import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

from ricci_gui.plots.strokes import smoothed


@pytest.mark.parametrize("seed", range(5))
def test_a_smooth_line_is_scipys_between_its_inner_points_and_overshoots_none(seed):
    rng = np.random.default_rng(seed)
    x = np.cumsum(rng.integers(1, 100, 12))
    y = rng.integers(-3, 4, 12).cumsum() / 10
    across, up = smoothed(x, y)
    inner = (across >= x[1]) & (across <= x[-2])
    assert up[inner] == pytest.approx(PchipInterpolator(x, y)(across[inner]))
    assert np.interp(x, across, up) == pytest.approx(y)
    assert y.min() - 1e-12 <= up.min() and up.max() <= y.max() + 1e-12
