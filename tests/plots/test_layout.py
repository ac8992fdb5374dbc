"""A tab with any number of panels, in each renderer."""

import re
from dataclasses import replace

import numpy as np
import pytest

from ricci_gui.document import Document
from ricci_gui.export.figure import page_of
from ricci_gui.export.pgfplots import pgfplots
from ricci_gui.export.script import script
from ricci_gui.export.style import Style
from ricci_gui.plots.description import Figure
from ricci_gui.plots.layout import Cell, Layout
from ricci_gui.plots.tabs import curvature
from ricci_gui.plots.tabs.declaration import Tab
from ricci_gui.scenes.compose import compose

WIDE = Layout((Cell(0, 0, columns=3), Cell(1, 0), Cell(1, 1, columns=2)))


def many_curves(count, arrangement=None):
    def build(subject, a):
        return Figure((curvature.curve_panel(a),) * count, arrangement=arrangement)

    return Document.of("cycle").with_tab(Tab("many", "Many", build, controls=()))


@pytest.mark.parametrize(("count", "arrangement"), [(5, None), (7, None), (3, WIDE)])
def test_every_renderer_follows_the_layout(user, count, arrangement):
    figure, style = compose(many_curves(count, arrangement)), Style(9, 7)
    cells = figure.layout.cells
    places = [(cell.row, cell.column) for cell in cells]
    assert len(set(places)) == count

    spans = [axes.get_subplotspec() for axes in page_of(figure, style).axes]
    assert [Cell(s.rowspan.start, s.colspan.start, len(s.rowspan), len(s.colspan)) for s in spans] == list(
        cells
    )
    assert script(figure, style).count(f"add_subplot({figure.layout.rows}, 3,") == count

    def ranks(numbers):
        return np.unique(np.round(numbers, 1), return_inverse=True)[1].tolist()

    left, top = np.array(re.findall(r"at=\{\((\S+)in,(\S+)in", pgfplots(figure, style)), float).T
    assert list(zip(ranks(-top), ranks(left), strict=True)) == places

    user.figure.show_figure(figure)
    boxes = [view.geometry() for view in user.settle().figure.views[:count]]
    assert list(zip(ranks([b.top() for b in boxes]), ranks([b.left() for b in boxes]), strict=True)) == places


def test_two_panels_of_one_kind_have_their_own_axes_and_both_get_a_ghost():
    document = many_curves(2).pinned("before").with_parameters({"N": 9})
    second = compose(document).panels[1]
    panels = compose(replace(document, ranges={second.key("x"): (1.0, 2.0)})).panels
    assert panels[0].x.limits == second.x.limits and panels[1].x.limits == (1, 2)
    assert all(panel.items[0].key == "pin 0" for panel in panels)
