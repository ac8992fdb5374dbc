"""Coloured segments as a few broken lines, which every renderer draws quickly."""

import math

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.plots import palette
from ricci_gui.plots.description import Scale, Segments

COLOUR_BINS = 17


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


def broken_line(item: Segments, chosen: Array | slice) -> tuple[Array, Array]:
    """Segments as one line, with NaN between them."""
    starts, ends = item.starts[chosen], item.ends[chosen]
    x, y = np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2).T
    return x, y
