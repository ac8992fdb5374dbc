"""The real window: exploring, importing, and long work."""

import threading

import brute
import numpy as np
import pytest
from driver import LEFT, pause, wait_until
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QPushButton,
    QScrollBar,
    QTextBrowser,
)

import ricci_gui as ricci
from ricci_gui import storage
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.models import MODELS
from ricci_gui.engine.models.declaration import recent_chains
from ricci_gui.engine.models.forbidden_cube import Cube
from ricci_gui.engine.support import costs
from ricci_gui.plots.tabs import CHAIN_TABS
from ricci_gui.scenes.compose import compose


def assert_shows_the_curve_of(user, chain, panel=0):
    line = user.drawn("exact", panel)
    assert line.y == pytest.approx(ricci.curvature(chain, line.x).kappa, abs=1e-9)


def start_long_work(user):
    recent_chains.clear()
    user.choose_model("split").settle().type("N", 29)
    wait_until(user.window.status.cancel.isVisible)


def test_it_opens_on_the_overview_with_the_definition_and_three_ways_on(user):
    welcome = user.window.centre.welcome
    assert user.document.tab.name == "overview" and welcome.definition.isVisible()
    assert len(welcome.ways.findChildren(QPushButton)) == 3
    assert user.push("Write a rule").settle().window.docks.of_rule.isVisible()
    user.choose_model("cycle").settle()
    assert welcome.definition.isVisible() and not welcome.ways.isVisible()


def test_rare_settings_wait_until_they_are_asked_for_or_set(user):
    box = user.tab("curvature").settle().control("K").box
    assert not box.isVisible()
    user.side.more_settings.click()
    user.type("K", 200).side.more_settings.click()
    assert box.isVisible() and not user.control("k_max").box.isVisible()


def test_each_plot_has_its_own_legend_clear_of_its_axes(user):
    figure = user.tab("concentration").settle().figure
    _, tail, _, moments = figure.legend.all
    assert "3.15|" in [entry.item.key for entry in tail.entries] and tail.hidden
    assert {entry.item.key for entry in moments.entries} == {"3.13|", "3.14|"}
    for legend, view in ((tail, figure.views[0]), (moments, figure.views[2])):
        axis = figure.canvas.mapFromScene(view.x_axis.mapRectToScene(view.x_axis.rect())).boundingRect()
        assert axis.bottom() - 2 <= legend.y() and legend.geometry().bottom() <= figure.canvas.height()
    short = figure.notes.text()
    figure.more_notes.click()
    assert len(figure.notes.text()) > len(short)


def test_what_could_not_be_done_with_one_chain_is_not_said_of_the_next(user, tmp_path):
    user.window.exporting.export_graph(tmp_path / "graph.graphml")
    assert user.settle().message.isVisible()
    assert not user.choose_model("cycle").settle().message.isVisible()


def test_undo_after_a_bad_cell_takes_back_only_that_cell(user):
    table = user.command("weather.csv").settle().command("Edit as a table").settle().editor.table
    table.item(3, 1).setText("1/2")
    good = user.settle().document
    table.item(0, 2).setText("oops")
    assert user.command("Undo").settle().document == good and table.item(0, 2).text() != "oops"


def test_the_curvature_tab_has_figure_1(user):
    user.tab("curvature").settle()
    assert [panel.title for panel in user.figure.figure.panels] == [
        "(a) k = 1",
        "(b) k = 100",
        "(c) k = 500",
        "(d) least over j",
    ]
    assert_shows_the_curve_of(user, ricci.model("forbidden_cube", N=500, R=100), panel=3)
    assert not user.message.isVisible() and QApplication.activeModalWidget() is None
    assert ("first k with κ_k > 0", "113") in user.tab("overview").settle().window.scene.figure.headline


def test_the_plot_follows_a_drag_which_is_undone_in_one_step(user):
    user.tab("overview").choose_model("curie").settle()
    frames = []
    user.window.live.arrived.connect(frames.append)
    user.drag("beta", -20, lambda: pause(0.02)).settle()
    beta = user.document.parameters["beta"]
    assert beta < 0.7 and len({frame.document.parameters["beta"] for frame in frames}) > 1
    assert_shows_the_curve_of(user, ricci.model("curie_weiss", beta=beta))
    assert user.command("Undo").document.parameters["beta"] == 0.9
    assert user.command("Redo").document.parameters["beta"] == beta


@pytest.mark.parametrize("model", MODELS)
def test_every_model_on_every_tab(user, model):
    user.window.session.edit(lambda document: document.with_model(model).assign({"replicas": 8}))
    user.command("Inspector")
    for tab in CHAIN_TABS:
        user.tab(tab)
        views = user.control(f"{tab}_view").parameter.options if tab in ("curvature", "geometry") else [None]
        for view in views:
            if view:
                user.select(f"{tab}_view", view)
            wait_until(lambda: not user.window.live.foreground.is_busy) if tab == "sweep" else user.settle()
            figure = user.window.scene.figure
            assert not user.error.isVisible(), (tab, view, user.error.text.text())
            assert user.window.scene.document == user.document
            assert figure.rows or all(panel.message or panel.items for panel in figure.panels)
            user.window.grab()


def test_menu_shortcuts_work_from_a_number_box(user):
    box = user.type("N", 400).control("N").box
    wait_until(user.window.isActiveWindow)
    box.setFocus()
    QTest.keyClick(box, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClick(box, Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    assert user.document.parameters["N"] == 500 and user.window.exporting.dialog.isVisible()


def test_a_late_result_never_lands(user):
    landed = []
    user.window.live.arrived.connect(lambda scene: landed.append(scene.document is user.document))
    for N in (9000, 7000, 150):
        user.type("N", N)
        pause(0.01)
    user.settle()
    assert landed and all(landed) and user.window.scene.document.parameters["N"] == 150


def test_an_invalid_combination_shows_inline_and_the_plot_stays(user):
    before = user.figure.figure
    user.type("R", 600).settle()
    assert "R must be less than N" in user.error.text.text() and user.figure.figure is before
    assert not user.type("N", 700).settle().error.isVisible()
    assert "N must be a whole number" in user.type("N", "many").error.text.text()


def test_an_engine_error_shows_with_details_and_the_work_survives(user, monkeypatch):
    before = user.figure.figure
    monkeypatch.setattr(Cube, "stepper", lambda self: 1 / 0)
    user.type("N", 433).settle().press(user.error, "Copy the details")
    assert (
        "ZeroDivisionError" in QApplication.clipboard().text()
        and "Traceback" in QApplication.clipboard().text()
    )
    assert user.figure.figure is before and user.document.parameters["N"] == 433


def test_cancel_frees_the_window(user):
    start_long_work(user)
    QTest.mouseClick(user.window.status.cancel, LEFT)
    assert user.window.is_idle and "Cancelled" in user.error.text.text()
    assert_shows_the_curve_of(user.type("N", 6).tab("overview").settle(), ricci.model("split_merge", N=6))


def test_long_work_streams_a_bracket_and_closing_stops_it(user):
    user.tab("overview")
    start_long_work(user)
    wait_until(lambda: "bracket" in user.window.scene.method)
    assert user.drawn("bracket").shown
    user.window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("ricci-lane")]


def test_hover_legend_log_axis_and_zoom(user):
    figure = user.tab("overview").settle().figure
    line = user.drawn("exact")
    figure.canvas.scene().sigMouseMoved.emit(QPointF(user.place(line.x[150], line.y[150])))
    assert figure.read_out.isVisible() and "exact" in figure.read_out.text()
    assert "Theorem 3.15 (bound)" in user.legend()
    assert not user.toggle("3.15|").settle().drawn("3.15|", 1).shown
    assert "Theorem 3.15 (bound)" not in user.legend()
    assert user.toggle("3.15|").settle().drawn("3.15|", 1).shown
    assert user.command("Logarithmic x axis").settle().figure.figure.panels[0].x.log
    whole = figure.figure.panels[0].y.limits
    assert np.ptp(user.command("Zoom in").settle().figure.figure.panels[0].y.limits) < 0.8 * np.ptp(whole)
    assert user.command("Reset the zoom").settle().figure.figure.panels[0].y.limits == whole


def test_a_click_on_a_bound_explains_it(user):
    line = user.tab("overview").settle().drawn("Figure 1|")
    user.click_plot(line.x[-20], line.y[-20]).settle()
    assert "Recursion of Figure 1" in user.inspector.toPlainText() and "<img" in user.inspector.toHtml()


def test_the_bounds_table_sorts_explains_and_copies(user):
    table = user.tab("bounds").settle().table
    table.table.sortByColumn(5, Qt.SortOrder.DescendingOrder)
    ratios = [row.ratio for row in table.model.rows if row.ratio]
    assert ratios == sorted(ratios, reverse=True)
    index = next(i for i, row in enumerate(table.model.rows) if row.result.number == "4.14" and row.reason)
    table.table.activated.emit(table.model.index(index, 0))
    assert "✗ R ≤ N/10" in user.settle().inspector.toPlainText()
    for name, start in (
        ("CSV", "result,quantity"),
        ("Markdown", "| Result |"),
        ("LaTeX", "\\begingroup"),
    ):
        table.copiers[name].click()
        assert QApplication.clipboard().text().startswith(start)


def test_play_runs_the_cursor(user):
    user.tab("curvature").settle().side.play.click()
    wait_until(lambda: (user.document.settings.k or 0) > 10)
    user.side.play.click()
    assert user.settle().figure.figure.panels[1].title == f"(b) k = {user.document.settings.k}"


def test_the_planner_is_tried_by_simulation(user):
    user.type("R", 5).type("N", 30).tab("mcmc").settle().select("start", "all ones").type(
        "accuracy", 0.5
    ).settle()
    user.push("Try the plan")
    missed, runs = user.settle().window.scene.figure.headline[-1][1].replace(",", "").split(" of ")
    assert user.document.settings.length > 10_000 and int(missed) <= 0.05 * int(runs)


def test_the_best_metric_is_found_and_a_click_takes_it(user):
    user.choose_model("barbell").settle().side.find_metric.click()
    assert user.settle().document.parameters["metric"] is None and not user.side.find_metric.isVisible()
    assert user.figure.figure.headline[0][1].startswith("0.0097")
    user.figure.comparison.linkActivated.emit("2")
    assert user.settle().control("metric").box.currentText() == "the best found"
    assert user.tab("overview").settle().figure.figure.headline[0][1].startswith("0.0097")
    user.select("metric", "a typed length").settle().type("move_length", "x - 3").settle()
    assert "must be positive" in user.error.text.text()
    user.type("move_length", "1 + c * (p < 0.08)").type("metric_c", 0).settle()
    assert user.figure.figure.headline[0][1] == "−0.3333" and not user.error.isVisible()


def test_a_file_that_could_be_a_graph_shows_its_rows_and_each_answer(user, tmp_path):
    (tmp_path / "moves.csv").write_text("<b>,y\n" * 3 + "y,<b>\ny,y\n" * 2)
    user.drop(tmp_path / "moves.csv").settle()
    assert user.document.model.name != "imported"
    assert (
        "&lt;b&gt;" in user.message.tables.text() and "2 states, from 7 moves" in user.message.tables.text()
    )
    user.press(user.message, "Observed moves").settle()
    assert "estimated" in user.side.facts.text() and user.control("from_column").box.currentText() == "1"
    assert not user.control("lag").box.isVisible() and not user.control("walk").box.isVisible()
    (tmp_path / "days.txt").write_text("\n".join("aabcabbcaacabb" * 9))
    first = user.drop(tmp_path / "days.txt").tab("overview").settle().figure.figure.headline[0]
    assert user.drag("lag", 30).settle().figure.figure.headline[0] != first
    assert user.drawn("bootstrap").low.min() < user.drawn("bootstrap").high.max()


def test_a_click_on_an_edge_shows_its_transport(user):
    edges = user.choose_model("cycle").tab("geometry").settle().drawn("edges")
    user.click_plot(*(edges.starts[3] + edges.ends[3]) / 2).settle()
    assert (
        user.document.settings.pair == "2,3"
        and f"W_1 = {brute.contraction(*brute.dense(user.document.chain()), 2):g}"
        in user.figure.figure.panels[2].title
    )


def test_the_axis_makes_room_for_a_ghost(user):
    user.choose_model("cycle").tab("mixing").settle().command("Pin this result").settle()
    panels = user.type("N", 40).settle().window.scene.figure.panels
    gap = next(panel for panel in panels if panel.name == "gap")
    ghosts = [item.y.max() for item in gap.items if item.key.startswith("pin 0")]
    assert ghosts and max(ghosts) < gap.y.limits[1] < 2 * max(ghosts)


def test_a_pin_stays_as_a_ghost_and_can_be_named_and_removed(user):
    side = user.tab("overview").choose_model("ising chain").settle().command("Pin this result").side
    pinned = user.settle().drawn("exact").y
    side.pins.item(0).setText("<b>random</b>")
    ghost = user.select("scan", "systematic").settle().drawn("pin 0")
    assert ghost.y == pytest.approx(pinned) and "<b>random</b> (pinned)" in user.legend()
    side.unpin.click()
    assert "<b>random</b> (pinned)" not in user.settle().legend()


def test_a_sweep_preset_and_a_click_on_the_phase_diagram(user):
    critical, _, _, phases, _ = (preset.title for preset in CHAIN_TABS["sweep"].presets)
    line = user.command(critical).settle().drawn("kappa_sum")
    assert (
        line.y[-1] / 10_000**1.5 == pytest.approx(1.5379, abs=1e-4)
        and "1.49" in user.drawn("fit kappa_sum").label
    )
    user.command(phases).settle().click_plot(1.5, 0.25)
    assert (user.document.parameters["beta"], user.document.parameters["h"]) == (1.5, 0.25)


def test_a_bad_file_leaves_the_chain_open_and_a_remedy_opens_it(user, tmp_path):
    (tmp_path / "ragged.csv").write_text(".5,.5,0\n.5,.5\n0,0,1")
    (tmp_path / "parts.txt").write_text("<b>a $x$ 2\n$x$ =A1 1\nx y 1")
    before = user.document
    assert "ragged: line 2" in user.drop(tmp_path / "ragged.csv").settle().message.text.text()
    user.drop(tmp_path / "parts.txt").settle().press(user.message, "affinities").settle()
    assert user.document == before and "components" in user.message.text.text()
    user.press(user.message, "Keep the 3").tab("overview").settle()
    assert user.document.chain().labels == ["<b>a", "$x$", "=A1"] and user.control("weights").box.isVisible()
    assert (
        "<b>a" in user.figure.views[1].titleLabel.item.toPlainText() and "3 states" in user.side.facts.text()
    )
    assert user.window.preferences.recent()[0].name == "parts.txt"


def test_paste_and_add_laziness(user):
    QApplication.clipboard().setText("0\t1\n1\t0\n")
    notes = user.command("Paste a matrix or data").settle().figure.notes
    assert "period 2" in user.side.facts.text() and notes.remedies[0].label == "Add laziness"
    notes.linkActivated.emit("0")
    assert user.settle().drawn("exact").y[1] == 1


def test_the_table_editor_marks_a_bad_cell_and_keeps_it(user):
    editor = user.command("weather.csv").settle().tab("overview").command("Edit as a table").settle().editor
    editor.table.item(3, 1).setText("1/2")
    good = user.settle().document
    assert good.chain().matrix[3, 0] == pytest.approx(1 / 3)
    assert_shows_the_curve_of(user, good.chain())
    editor.table.item(0, 2).setText("oops")
    assert (
        user.settle().document == good
        and editor.table.item(0, 2).text() == "oops"
        and "not a number" in editor.message.text()
    )
    editor.start_afresh()
    editor.add.click()
    assert user.settle().document.chain().labels == ["a", "b", "c"]
    assert user.command("Undo").settle().editor.table.rowCount() == 2


def test_every_control_has_a_name_and_every_parameter_a_tooltip(user):
    user.command("weather.csv").settle().command("Export the figure").settle()
    for kind in (QAbstractSlider, QComboBox, QLineEdit):
        for widget in user.window.findChildren(kind):
            assert (
                widget.accessibleName() or widget.parent().accessibleName() or isinstance(widget, QScrollBar)
            )
    assert all(control.box.toolTip() for control in user.side.parameters.controls.values())
    assert not user.window.windowIcon().pixmap(32).isNull() and storage.resource("help/glossary.txt").exists()


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("Glossary", "Wasserstein distance"),
        ("Keys and mouse", "double-click to reset"),
        ("About ricci-gui", f"ricci-gui {ricci.__version__}"),
    ],
)
def test_the_help_pages(user, page, words):
    (dialog,) = user.command(page).window.findChildren(QDialog)
    assert dialog.isVisible() and words in dialog.findChild(QTextBrowser).toPlainText()


def test_the_slow_truths_are_computed_when_asked_for(user, monkeypatch):
    monkeypatch.setattr(costs, "lumped_mixing", lambda starts, cells, steps: 100.0 if starts > 2 else 0.0)
    user.type("R", 3).type("N", 21).tab("mixing").settle()
    assert dict(user.figure.figure.headline)["mixing time"].startswith("≥")
    wait_until(user.window.status.slow_truths.isVisible)
    user.window.status.slow_truths.click()
    exact = listing_of(ricci.model("forbidden_cube", N=9, R=3)).kernel.mixing_time(0.25)
    assert dict(user.settle().figure.figure.headline)["mixing time"].isdigit()
    user.type("N", 9).command("Compute the slow exact values").settle()
    assert dict(user.figure.figure.headline)["mixing time"] == str(exact)


def test_taking_the_best_k_where_the_model_has_a_k_of_its_own(user):
    user.choose_model("constants").tab("curvature").settle()
    user.window.session.assign({"settings.K": 3})
    notes = user.settle().figure.notes
    notes.linkActivated.emit(str([remedy.label for remedy in notes.remedies].index("Take the best K")))
    assert user.document.settings.K is None and user.document.parameters["K"] == 100


def test_the_axes_have_ticks(user):
    view = user.tab("overview").settle().figure.views[0]
    assert list(view.x_axis.marks(0, 1000, 500).values()) == ["0", "200", "400", "600", "800", "1,000"]


def test_the_control_that_mends_an_error_stays_at_hand(user):
    user.choose_model("Curie").tab("sweep").settle().select("vary", "β").select("vary_too", "h").settle()
    user.type("values_too", "0.1,0.2").select("vary_too", "none").settle().select("vary_too", "N").settle()
    assert "whole number" in user.error.text.text() and user.control("values_too").box.isVisible()
    user.tab("overview").settle().tab("sweep").settle()
    assert user.control("vary").box.count() > 5 and user.control("show").box.count() > 20


def test_the_focus_follows_a_legend_entry_that_is_hidden_to_its_menu(user):
    user.choose_model("Cycle").tab("concentration").settle()
    user.figure.legend.entries[0].setFocus()
    QTest.keyClick(user.window.focusWidget(), Qt.Key.Key_Space)
    assert list(user.settle().document.shown.values()) == [False]
    assert user.window.focusWidget() is user.figure.legend.all[1].more


def test_the_first_picture_of_a_drag_has_the_sum_to_four_digits_and_the_next_has_it_exactly(user):
    shown = []
    user.window.live.arrived.connect(lambda scene: shown.append(scene.figure.headline[2][1]))
    user.tab("overview").settle()
    shown.clear()
    user.type("R", 97).settle()
    assert shown[0] == f"≈ {shown[-1]}"


def test_lines_and_ticks_are_painted_after_a_pan(user):
    view = user.tab("overview").settle().figure.views[0]

    def ink_in(item):
        area = user.figure.canvas.mapFromScene(item.mapRectToScene(item.rect())).boundingRect()
        image = user.figure.canvas.grab(area.adjusted(3, 3, -3, -3)).toImage()
        points = ((x, y) for x in range(image.width()) for y in range(0, image.height(), 2))
        return sum(image.pixelColor(x, y).lightness() < 100 for x, y in points)

    assert ink_in(view.view) > 100 and ink_in(view.x_axis) > 30 and ink_in(view.y_axis) > 30
    (left, right), limits = view.view.viewRange()
    view.view.setRange(xRange=(left + 9 * (right - left), left + 10 * (right - left)), padding=0)
    assert ink_in(view.view) == 0
    view.show_panel(view.panel, user.figure.font(), 1.0, 1.0)
    view.view.setRange(xRange=(left, right / 3), yRange=limits, padding=0)
    assert ink_in(view.view) > 50


def test_a_new_figure_is_painted_once(user):
    events = []

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            events.append(event.type())
            return False

    figures = [user.tab("overview").type("R", R).settle().figure.figure for R in (90, 110)]
    pause(0.05)
    watcher = Watcher()
    user.figure.canvas.viewport().installEventFilter(watcher)
    user.figure.show_figure(figures[0])
    pause(0.05)
    assert events.count(QEvent.Type.Paint) == 1


def test_an_axis_takes_its_new_width_before_anything_is_painted(user):
    figure = user.tab("overview").settle().figure
    left = figure.views[0].view.geometry().left()
    narrow = user.document.with_view(ranges={"curvature:y": (0.10001, 0.10005)})
    figure.show_figure(compose(narrow))
    assert figure.views[0].view.geometry().left() > left


def test_the_plots_keep_their_size_when_a_note_comes(user):
    figure = user.choose_model("Moran").type("s", 0.32).settle().figure
    assert not figure.more_notes.isVisible()
    size = figure.canvas.size()
    assert user.type("s", 0.33).settle().figure.more_notes.isVisible() and figure.canvas.size() == size
