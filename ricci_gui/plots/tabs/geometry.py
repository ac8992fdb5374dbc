"""Where the curvature is: on the state graph, over levels, in Dobrushin's matrices, in a coupling."""

import math
from dataclasses import replace

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import CURSOR, LAST_K, PAIR, SEED, set_steps
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import CanCouple, Coupling, HasDobrushin, HasProfiles
from ricci_gui.engine.chains.continuous import Skeleton, moment, time_step_of
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Remedy, Unavailable, attempt
from ricci_gui.engine.support.values import number_text
from ricci_gui.plots.description import Axis, Band, Dots, Figure, HeatMap, Item, Line, Panel, Scale, Segments
from ricci_gui.plots.markup import literal
from ricci_gui.plots.series import absent, cursor, steps_axis, truth
from ricci_gui.plots.tabs import state_graph
from ricci_gui.plots.tabs.curvature import last_profile
from ricci_gui.plots.tabs.declaration import Hint, Hints, Subject, Tab, view_choice

VIEW = view_choice(
    "geometry_view",
    "The state graph or a drawing of one, a pair or its plan, a coupling, levels, or Dobrushin's matrices.",
    "graph",
    "draw",
    "pair",
    "plan",
    "coupling",
    "levels",
    "matrices",
)
_MOST_DRAWN_STATES = 512  # of a model that has levels to show instead
_MOST_COLUMNS = 125
_MOST_MARKS = 4_000
_TRAIL = 5  # steps behind each copy
_MOST_CELLS = 200  # along each side of a heat map


def _zero_line(x: Array, y: Array, values: Array) -> Segments:
    """The borders between cells of either sign."""
    sign = values > 1e-13
    half_x = np.diff(x, append=2 * x[-1] - x[-2])[0] / 2
    half_y = (y[1] - y[0]) / 2 if len(y) > 1 else 0.5
    row, column = np.nonzero(sign[:, 1:] != sign[:, :-1])
    row_2, column_2 = np.nonzero(sign[1:] != sign[:-1])
    starts = np.r_[np.c_[x[column] + half_x, y[row] - half_y], np.c_[x[column_2] - half_x, y[row_2] + half_y]]
    ends = np.r_[np.c_[x[column] + half_x, y[row] + half_y], np.c_[x[column_2] + half_x, y[row_2] + half_y]]
    return Segments(
        key="zero line", label="κ_k(j) = 0" if len(starts) else "", starts=starts, ends=ends, sets_range=False
    )


def _level_map(a: Analysis) -> Panel:
    last = last_profile(a)
    stride = -(-last // _MOST_COLUMNS)
    k = stride * np.arange(1, max(last // stride, 2) + 1)
    profiles = ask(a.chain, HasProfiles).profiles(tuple(k.tolist()))
    count = min((profiles.distinct_levels or 0) // 2 or len(profiles.j), len(profiles.j))
    spacings = np.unique(np.diff(profiles.j))
    if len(spacings) > 1:
        raise Unavailable("the levels are unevenly spaced: see the profiles on the Curvature tab")
    rows = slice(0, count, -(-count // _MOST_CELLS))
    # Where levels are gathered into one cell, it shows the worst of them.
    j = profiles.j[rows]
    kappa = 1 - np.maximum.reduceat(profiles.contraction[:, :count], np.arange(count)[rows], axis=1).T
    reach = float(np.abs(kappa).max()) or 1.0
    half = rows.step * spacings.max(initial=1) / 2
    heat = HeatMap(
        key="levels",
        values=kappa,
        scale=Scale("κ_k(j)", -reach, reach, diverging=True),
        extent=(k[0] - stride / 2, k[-1] + stride / 2, j[0] - half, j[-1] + half),
        describe=lambda cell: (
            f"{moment(a.chain, int(k[cell % len(k)]))}, j = {j[cell // len(k)]:,}\n"
            f"κ = {number_text(kappa.flat[cell])}"
        ),
        choose=lambda cell: set_steps(CURSOR, int(k[cell % len(k)]), time_step_of(a.chain)),
    )
    title = (
        "Exact curvature by level"
        if profiles.is_exact
        else "Dobrushin's lower bound on the curvature, by site"
    )
    x = replace(steps_axis(a, last), limits=None)
    return Panel(
        "levels",
        title,
        x,
        Axis(profiles.title, whole=True),
        (heat, _zero_line(k, j, kappa), cursor(a.cursor)),
    )


def _matrix_panel(a: Analysis, name: str) -> Panel:
    matrix = ask(a.chain, HasDobrushin).dobrushin()
    size = matrix.size
    jobs.afford(costs.dobrushin_picture(size, name == "B"), f"the matrix {name}")
    values = np.nan_to_num(matrix.dense() if name == "A" else matrix.sweep_matrix(), nan=1e300, posinf=1e300)
    norm = np.minimum(values, 1e300).sum(axis=0).max()
    cuts = np.arange(0, size, -(-size // _MOST_CELLS))
    cells = np.maximum.reduceat(np.maximum.reduceat(values, cuts, axis=0), cuts, axis=1)
    heat = HeatMap(
        key=name,
        values=cells,
        extent=(0.5, size + 0.5, 0.5, size + 0.5),
        scale=Scale(f"{name}_{{ij}}", 0, cells.max() or 1.0),
        describe=lambda cell: (
            f"i = {cuts[cell // len(cuts)] + 1}, j = {cuts[cell % len(cuts)] + 1}: "
            f"{number_text(cells.flat[cell])}"
        ),
    )
    title = f"{'One update' if name == 'A' else 'One sweep'}: ‖{name}‖ = {number_text(norm)}"
    return Panel(
        name, title, Axis("changed site j", whole=True), Axis("affected site i", whole=True), (heat,)
    )


def _sites_panel(a: Analysis, run: Coupling, now: int, title: str) -> Panel:
    """The first copy's sites through time, marked where the second copy differs."""
    size = run.path.shape[2]
    stride = run.steps[1]
    ones = 0.45 * run.path[:, 0, :: -(-size // _MOST_CELLS)].T
    ones[:, now + 1 :] = np.nan
    extent = -stride / 2, run.steps[-1] + stride / 2, 0.5, size + 0.5
    sites = HeatMap(key="sites", values=ones, extent=extent, scale=Scale("", -1, 1, diverging=True))
    when, site = np.nonzero(run.path[: now + 1, 0] != run.path[: now + 1, 1])
    apart = int(np.sum(when == now))
    keep = slice(None, None, 1 + len(when) // _MOST_MARKS)
    marks = Dots(
        key="differ",
        label="where two copies differ (blue: ones)",
        x=run.steps[when[keep]],
        y=site[keep] + 1.0,
        sizes=np.full(len(when[keep]), 5.0),
        colour="red",
        sets_range=False,
    )
    title += f": {apart:,} apart" if apart else ": they have met"
    return Panel(
        "copies", title, Axis(steps_axis(a, 0).label, whole=True), Axis("site", whole=True), (sites, marks)
    )


def _copies_panel(a: Analysis, run: Coupling, now: int) -> Panel:
    """The copies at the cursor."""
    title = f"Two copies at k = {run.steps[now]:,}"
    path = run.path
    if path.ndim == 3:
        return _sites_panel(a, run, now, title)
    chain = state_graph.drawable(a)
    items: list[Item] = [state_graph.backdrop(chain)]
    for copy, (name, colour) in enumerate((("X", "blue"), ("Y", "red"))):
        x, y = state_graph.positions(chain)[path[max(now - _TRAIL, 0) : now + 1, copy]].T
        items.append(Line(key=name, x=x, y=y, colour=colour, sets_range=False))
        items.append(
            Dots(
                key=name,
                label=f"copy {name}",
                x=x[-1:],
                y=y[-1:],
                sizes=np.array([13.0 + 7 * copy]),
                colour=colour,
                hollow=bool(copy),
                sets_range=False,
            )
        )
    return Panel(
        "copies",
        f"{title}: they have met" if path[now, 0] == path[now, 1] else title,
        items=tuple(items),
        is_picture=True,
    )


def _coupling_panels(a: Analysis) -> tuple[Panel, ...]:
    chain = a.chain
    pair = None
    k = a.with_settings(replace(a.settings, k=None)).cursor  # the pair stays the same while the cursor runs
    if isinstance(chain, ListedChain):
        pair = state_graph.chosen_pair(a, chain)
    run = ask(chain, CanCouple).coupling(k, a.last_k, a.settings.seed, pair)
    now = int(np.searchsorted(run.steps, a.cursor, side="right") - 1)
    curve = a.shown_curve()
    steps = run.steps[: now + 1]
    distances = run.distances[:, : now + 1]
    mean = distances.mean(axis=0)
    error = 1.96 * distances.std(axis=0, ddof=1) / np.sqrt(len(distances))
    label = f"mean of {len(distances)} coupled pairs, with 95% band"
    is_exact = curve.kind == "exact"
    items = (
        Band(key="mean", label=label, x=steps, low=mean - error, high=mean + error, colour="green"),
        truth(
            curve.k,
            curve.high,
            "exact 1 − κ_k" if is_exact else "bound on 1 − κ_k",
            dash="solid" if is_exact else "dashed",
        ),
        Line(key="mean", x=steps, y=mean, colour="green"),
        cursor(a.cursor),
    )
    y = Axis(
        "distance, over that at the start",
        limits=(0, 1.15 * max(curve.high.max(), run.distances.mean(axis=0).max())),
    )
    return _copies_panel(a, run, now), Panel(
        "coupled distance", f"From {literal(run.pair)}", steps_axis(a, a.last_k), y, items
    )


def _graph_panels(a: Analysis) -> tuple[Panel, ...]:
    at_cursor = state_graph.curvature_map(a, VIEW)
    return (at_cursor, state_graph.rate_map(a, a.chain)) if isinstance(a.chain, Skeleton) else (at_cursor,)


def figure(subject: Subject, a: Analysis) -> Figure:
    view = subject.value(VIEW)
    if view == "auto":
        is_small = isinstance(a.chain, ListedChain) or (a.chain.count() or math.inf) <= _MOST_DRAWN_STATES
        view = "graph" if is_small or not isinstance(a.chain, HasProfiles) else "levels"
    if view == "plan":
        found = attempt(state_graph.plan_figure, a)
        return found if isinstance(found, Figure) else Figure((absent(view, "The optimal plan", found),))
    build = {
        "graph": lambda: _graph_panels(a),
        "draw": lambda: (state_graph.curvature_map(a, VIEW),),
        "pair": lambda: state_graph.pair_panels(a, VIEW),
        "coupling": lambda: _coupling_panels(a),
        "levels": lambda: (_level_map(a),),
        "matrices": lambda: (_matrix_panel(a, "A"), _matrix_panel(a, "B")),
    }[view]
    panels = attempt(build)
    return Figure(
        panels if isinstance(panels, tuple) else (absent(view, "Geometry", panels),),
        last_k=last_profile(a) if view == "levels" else None,
        actions=(Remedy("List the plan", VIEW.set_to("plan")),) if view == "pair" else (),
    )


def _early_hints(subject: Subject) -> Hints:
    view = subject.value(VIEW)
    return {PAIR: Hint(is_used=view in ("pair", "plan", "coupling")), SEED: Hint(is_used=view == "coupling")}


def _hints(subject: Subject, a: Analysis) -> Hints:
    return {PAIR: Hint(is_used=isinstance(a.chain, ListedChain))}


TAB = Tab(
    "geometry",
    "Geometry",
    figure,
    controls=(CURSOR, LAST_K, PAIR, SEED),
    occasional=(PAIR, SEED),
    view=VIEW,
    hints=_hints,
    early_hints=_early_hints,
    plays=True,
    place_in_report=5,
)
