"""Drawing a graph with the mouse, and reading the arithmetic of one pair."""

import networkx as nx
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import ricci_gui as ricci
from ricci_gui import storage
from ricci_gui.scenes.drawing import drawing_of
from ricci_gui.views.canvas.graph_canvas import Tool

PLACES = [(0.1, 0.35), (0.1, 0.65), (0.35, 0.5), (0.65, 0.5), (0.9, 0.35), (0.9, 0.65)]
EDGES = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5), (5, 3)]


def two_triangles(user):
    user.command("Draw a graph").settle().drawing.afresh.click()
    user.stroke(PLACES[0])
    for x, y in EDGES:
        user.stroke(PLACES[x], PLACES[y])
    return user.settle()


def between(x, y):
    return tuple((a + b) / 2 for a, b in zip(PLACES[x], PLACES[y], strict=True))


def test_two_triangles_and_a_bridge_take_eight_strokes(user, tmp_path):
    canvas = two_triangles(user).drawing.canvas
    names = canvas.drawing.names
    graph = nx.Graph((names[x], names[y]) for x, y in EDGES)
    expected = ricci.edge_curvature(ricci.from_graph(graph))
    assert canvas.curvatures == pytest.approx({frozenset(edge): kappa for edge, kappa in expected.items()})
    assert canvas.curvatures[frozenset(names[2:4])] == pytest.approx(-1 / 3)
    assert user.command("Edit as a table").settle().editor.table.rowCount() == 6

    user.drawing.tools[Tool.MOVE].click()
    user.stroke(PLACES[0], (0.2, 0.4)).settle().window.keeping.save_to(tmp_path / "drawn.ricci")
    user.settle()
    places = drawing_of(storage.open_file(tmp_path / "drawn.ricci")).places
    assert places[0] == pytest.approx((0.2, 0.4), abs=0.01)
    assert places[5] == pytest.approx(PLACES[5], abs=0.01)


def test_states_are_renamed_weighted_deleted_and_brought_back(user):
    canvas = two_triangles(user).drawing.canvas
    QTest.mouseDClick(canvas, Qt.MouseButton.LeftButton, pos=user.on_drawing(PLACES[2]))
    user.fill(canvas.box, "hub, <b>").settle()
    QTest.mouseDClick(canvas, Qt.MouseButton.LeftButton, pos=user.on_drawing(between(2, 3)))
    user.fill(canvas.box, "2; 1/2").settle()
    saved = drawing_of(user.document)
    assert (saved.names[2], saved.weight(2, 3), saved.weight(3, 2)) == ("hub, <b>", 2, 0.5)

    user.drawing.tools[Tool.ONE_WAY].click()
    saved = drawing_of(user.stroke(PLACES[0], PLACES[4]).settle().document)
    assert (saved.weight(0, 4), saved.weight(4, 0)) == (1, 0)
    QTest.mouseClick(canvas, Qt.MouseButton.RightButton, pos=user.on_drawing(PLACES[5]))
    assert len(drawing_of(user.settle().document).names) == 5
    assert len(user.command("Undo").settle().drawing.canvas.drawing.names) == 6


def test_a_name_that_is_taken_is_refused(user):
    canvas = two_triangles(user).drawing.canvas
    before = user.document
    QTest.mouseDClick(canvas, Qt.MouseButton.LeftButton, pos=user.on_drawing(PLACES[2]))
    user.fill(canvas.box, canvas.drawing.names[0])
    assert user.document == before and canvas.drawing.names[0] in user.drawing.message.text()


def test_the_plan_of_a_typed_pair_is_listed_in_fractions(user):
    names = two_triangles(user).drawing.canvas.drawing.names
    user.select("geometry_view", "plan").settle().type("k", 1).type("pair", f"{names[2]}; {names[3]}")
    user.settle().push("Copy as LaTeX")
    latex = QApplication.clipboard().text()
    assert r"W_1 = \frac{4}{3}" in latex and r"\kappa = 1 - W_1/d = -\frac{1}{3}" in latex
