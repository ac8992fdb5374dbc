"""What is under the pointer."""

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.values import number_text
from ricci_gui.plots.description import Dots, HeatMap, Item, Line, Panel, Segments
from ricci_gui.plots.markup import unicode_scripts
from ricci_gui.views.canvas.panel_view import placed

# In pixels.
_REACH = 9.0
_RIM = 2
_HEAD_START = 100


def to_segments(starts: Array, ends: Array) -> tuple[Array, Array]:
    """The distances from 0 to segments of the complex plane, and how far along each is nearest."""
    along = ends - starts
    share = np.clip(-(starts * along.conj()).real / np.maximum(np.abs(along) ** 2, 1e-12), 0, 1)
    return np.abs(starts + share * along), share


def pick(panel: Panel, x: float, y: float, pixel: tuple[float, float]) -> tuple[Item, int] | None:
    """The nearest item, and its point, segment or cell. x and y are in the view's coordinates."""

    def offsets(xs: Array, ys: Array) -> Array:
        return (placed(panel.x, xs) - x) / pixel[0] + 1j * (placed(panel.y, ys) - y) / pixel[1]

    nearest = _REACH
    found = None
    for item in () if panel.message else panel.visible():
        if isinstance(item, HeatMap) and item.describe:
            left, right, bottom, top = item.extent
            up, across = item.values.shape
            if left <= x < right and bottom <= y < top:
                return item, int((y - bottom) / (top - bottom) * up) * across + int(
                    (x - left) / (right - left) * across
                )
            continue
        if isinstance(item, Line) and item.dash != "none" and len(item.x) > 1:
            points = offsets(item.x, item.y)
            distances, share = to_segments(points[:-1], points[1:])
            indices = np.arange(len(distances)) + (share > 0.5)
        elif isinstance(item, Line) or (isinstance(item, Dots) and item.describe):
            distances = np.abs(offsets(item.x, item.y))
            # A state wins over the edges that meet in it.
            if isinstance(item, Dots):
                distances = np.where(distances < item.sizes / 2 + _RIM, distances - _HEAD_START, np.inf)
            indices = np.arange(len(distances))
        elif isinstance(item, Segments) and item.describe:
            distances = to_segments(offsets(*item.starts.T), offsets(*item.ends.T))[0]
            indices = np.arange(len(distances))
        else:
            continue
        distances = np.nan_to_num(distances, nan=np.inf)
        if len(distances) and distances.min() < nearest:
            nearest = distances.min()
            found = (item, int(indices[distances.argmin()]))
    return found


def read_out(panel: Panel, item: Item, index: int) -> str:
    if item.describe:
        return item.describe(index)
    assert isinstance(item, Line)
    x = panel.x.names[int(item.x[index])] if panel.x.names else number_text(item.x[index], 6)
    return (
        f"{unicode_scripts(item.label)}\n{unicode_scripts(panel.x.label)} = "
        f"{x}\n{unicode_scripts(panel.y.label) or 'value'} = {number_text(item.y[index], 6)}"
    ).strip()
