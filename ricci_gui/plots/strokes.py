"""Coloured segments and smooth curves as a few broken lines, which every renderer draws quickly."""

import math

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.plots import palette
from ricci_gui.plots.description import Scale, Segments

COLOUR_BINS = 17
_PIECES = 6  # of a smooth line, between two of its points


def binned(item: Segments) -> list[tuple[float, Array]]:
    """The share of the scale for each group of like-coloured segments; NaN for those with no value.

    The lowest values come last, so that they are drawn on top.
    """
    assert item.values is not None and item.scale
    bins = np.nan_to_num(
        np.rint(palette.shares(item.values, item.scale) * (COLOUR_BINS - 1)), nan=COLOUR_BINS
    )
    return [
        (b / (COLOUR_BINS - 1) if b < COLOUR_BINS else math.nan, bins == b)
        for b in range(COLOUR_BINS, -1, -1)
    ]


def scale_colour(scale: Scale, share: float, grey: bool = False) -> str:
    if math.isnan(share):
        return palette.colour("faint")
    return (
        "#"
        + (bytes([round(224 * share)] * 3) if grey else bytes(palette.ramp(scale, np.array(share))[:3])).hex()
    )


def _monotone_slopes(widths: Array, secants: Array) -> Array:
    """Weighted harmonic means, and 0 at a turn (Fritsch and Butland, SIAM J. Sci. Stat. Comput. 5, 1984)."""
    before, after = secants[:-1], secants[1:]
    weight = (widths[:-1] + 2 * widths[1:]) / (3 * (widths[:-1] + widths[1:]))
    inner = np.zeros(len(before))
    np.divide(before * after, weight * after + (1 - weight) * before, out=inner, where=before * after > 0)
    return np.concatenate([secants[:1], inner, secants[-1:]])


def smoothed(x: Array, y: Array) -> tuple[Array, Array]:
    """Cubics through the points, which overshoot none of them. `x` must increase.

    SciPy's `PchipInterpolator` takes a millisecond to set up, which a drag would feel.
    """
    widths = np.diff(x)
    rises = np.diff(y)
    slopes = _monotone_slopes(widths, rises / widths)
    t = np.arange(_PIECES)[:, None] / _PIECES
    bulge = (1 - t) * (slopes[:-1] * widths - rises) - t * (slopes[1:] * widths - rises)
    across = x[:-1] + t * widths
    up = y[:-1] + t * rises + t * (1 - t) * bulge
    return np.append(across.T, x[-1]), np.append(up.T, y[-1])


def broken_line(item: Segments, chosen: Array | slice) -> tuple[Array, Array]:
    """Segments as one line, with NaN between them."""
    starts, ends = item.starts[chosen], item.ends[chosen]
    x, y = np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2).T
    return x, y
