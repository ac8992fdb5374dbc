"""Pictures of a listed chain: its edges by curvature, and the transport between one pair."""

from dataclasses import replace
from typing import Any

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import PAIR
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.chains.continuous import Skeleton, moment
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.markov.layout import by_distance
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, Unavailable, attempt
from ricci_gui.engine.support.parameters import Choice
from ricci_gui.engine.support.values import Value, number_text
from ricci_gui.engine.transport.plan import Plan
from ricci_gui.plots.description import Axis, Dots, Figure, Item, Labels, Line, Note, Panel, Scale, Segments
from ricci_gui.plots.markup import literal
from ricci_gui.plots.series import ZERO, cursor, steps_axis
from ricci_gui.plots.tabs.arithmetic import Working, table_panel, working
from ricci_gui.plots.tabs.curvature import NOISE, curve_items, plotted

MOST_DRAWN_EDGES = 60_000
_MOST_NAMED, _LONGEST_NAME, _NAME_OFFSET = 24, 12, 0.075
_MOST_LABELLED, _MOST_ARROWS, _MOST_MASSES = 30, 300, 12
_WIDE = 30  # lengths that span more are coloured by their logarithm


def positions(chain: ListedChain) -> Array:
    return by_distance(chain.drawn_as) if chain.coordinates is None else np.asarray(chain.coordinates, float)


def drawable(a: Analysis) -> ListedChain:
    chain = listing_of(a.chain)
    if not 0 < chain.metric.pair_count() <= MOST_DRAWN_EDGES:
        raise Unavailable(f"a graph is drawn if it has from 1 to {MOST_DRAWN_EDGES:,} edges")
    return chain


def chosen_pair(a: Analysis, chain: ListedChain) -> tuple[int, int] | None:
    text = a.settings.pair
    if text is None:
        return None
    try:
        return chain.pair_named(text)
    except InputError as error:
        raise InputError(error.cause, [Remedy("Take the worst pair", PAIR.set_to("worst"))]) from None


def _name(chain: ListedChain, state: int) -> str:
    return f"{chain.labels[state]}\n{chain.picture(state)}" if chain.picture else str(chain.labels[state])


def _diameters(chain: ListedChain, mass: Array, least: float = 0.0) -> Array:
    """Areas follow the masses."""
    return np.maximum(np.clip(85 / np.sqrt(chain.size), 4, 18) * np.sqrt(mass / mass.max()), least)


def _states(chain: ListedChain, key: str, sizes: Array, told: Array, what: str, **more: Any) -> Dots:
    x, y = positions(chain).T
    return Dots(
        key=key,
        x=x,
        y=y,
        sizes=sizes,
        describe=lambda i: f"{_name(chain, i)}\n{what} = {number_text(told[i])}",
        **more,
    )


def _edges(chain: ListedChain, edges: Array, key: str, **more: Any) -> Segments:
    points = positions(chain)
    width = float(np.clip(30 / np.sqrt(len(edges)), 1, 4)) if len(edges) < 600 else 1.0
    return replace(
        Segments(key=key, starts=points[edges[:, 0]], ends=points[edges[:, 1]], width=width), **more
    )


def backdrop(chain: ListedChain) -> Segments:
    return _edges(chain, chain.pairs.edges(), "backdrop", colour="faint", width=1.0)


def rings(chain: ListedChain, states: list[int], key: str, label: str = "", colour: str = "text") -> Dots:
    x, y = positions(chain)[states].T
    size = _diameters(chain, np.ones(len(states))) + 8
    return Dots(key=key, label=label, x=x, y=y, sizes=size, hollow=True, colour=colour, sets_range=False)


def _span(chain: ListedChain) -> float:
    return float(np.ptp(positions(chain), axis=0).max()) or 1.0


def names(chain: ListedChain) -> list[Item]:
    """Of a few states. Each stands on the side away from the state's neighbours."""
    texts = [str(label) for label in chain.labels[: _MOST_NAMED + 1]]
    if len(texts) > _MOST_NAMED or max(map(len, texts)) > _LONGEST_NAME:
        return []
    points = positions(chain) @ [1, 1j]
    edges = chain.pairs.edges()
    directions = []
    for state, point in enumerate(points):
        angles = np.sort(np.angle(points[edges[(edges == state).any(axis=1)].sum(axis=1) - state] - point))
        gaps = np.diff(angles, append=angles[:1] + 2 * np.pi)
        directions.append(np.exp(1j * (angles + gaps / 2)[gaps.argmax()]) if len(gaps) else 1j)
    places = points + _NAME_OFFSET * _span(chain) * np.array(directions)
    return [
        Labels(key="names", x=places.real, y=places.imag, texts=tuple(map(literal, texts)), is_backed=True)
    ]


def _edge_labels(chain: ListedChain, edges: Array, kappa: Array) -> list[Item]:
    if len(edges) > _MOST_LABELLED or chain.size > _MOST_NAMED:
        return []
    ends = positions(chain)[edges]
    x, y = (0.55 * ends[:, 0] + 0.45 * ends[:, 1]).T  # off the middle, where diagonals cross
    texts = tuple(number_text(value, 3) if np.isfinite(value) else "" for value in kappa.tolist())
    return [Labels(key="edge labels", x=x, y=y, texts=texts, is_backed=True, sets_range=False)]


def _heads(chain: ListedChain, start: Array, end: Array, share: float) -> tuple[Array, Array]:
    """The two barbs of an arrowhead so far along each line, as segments of the complex plane."""
    barb = 0.035 * _span(chain) * np.exp(1j * np.angle(start - end))
    tip = start + share * (end - start)
    return np.r_[tip, tip], np.r_[tip + barb * np.exp(0.45j), tip + barb * np.exp(-0.45j)]


def _segments(key: str, starts: Array, ends: Array, **more: Any) -> Segments:
    return Segments(
        key=key,
        starts=np.c_[starts.real, starts.imag],
        ends=np.c_[ends.real, ends.imag],
        sets_range=False,
        **more,
    )


def _one_way_heads(chain: ListedChain) -> list[Item]:
    matrix = (chain.uniformised if isinstance(chain, Skeleton) else chain).matrix
    edges = chain.pairs.edges()
    if len(edges) > _MOST_ARROWS:
        return []
    arcs = np.r_[edges, edges[:, ::-1]]
    is_move = matrix[arcs[:, 0], arcs[:, 1]] > 0
    start, end = (positions(chain) @ [1, 1j])[arcs[is_move & ~np.roll(is_move, len(edges))]].T
    return [_segments("one way", *_heads(chain, start, end, 0.8), width=1.8)] if len(start) else []


def curvature_map(a: Analysis, view: Choice, pair: tuple[int, int] | None = None) -> Panel:
    """A click on an edge turns `view` to that pair."""
    chain = drawable(a)
    k = a.cursor
    edges = chain.pairs.edges()
    kappa = (1 - chain.pairs.contractions(k)).round(13) + 0.0
    reach = float(np.nanmax(np.abs(kappa))) or 1.0

    def describe(edge: int) -> str:
        x, y = (chain.labels[end] for end in edges[edge])
        value = (
            Value.exact(kappa[edge]) if abs(kappa[edge]) > 1e4 * NOISE else Value.around(kappa[edge], NOISE)
        )
        told = value if np.isfinite(kappa[edge]) else "…"
        return f"{x}  –  {y}\nκ = {told} at {moment(a.chain, k)}\nClick to see the transport"

    coloured = _edges(
        chain,
        edges,
        "edges",
        values=kappa,
        scale=Scale("κ_k(x, y)", -reach, reach, diverging=True),
        describe=describe,
        choose=lambda edge: PAIR.set_to(chain.name_of_pair(*edges[edge].tolist())) | view.set_to("pair"),
    )
    law = attempt(chain.stationary)
    law = np.full(chain.size, np.nan) if isinstance(law, Unavailable) else law
    nodes = _states(
        chain,
        "states",
        _diameters(chain, np.nan_to_num(law, nan=1.0), 2.5),
        law,
        "π",
        label="states, with area π",
        colour="muted",
    )
    x, y = pair or chain.pairs.worst(k)
    label = f"{'chosen' if pair else 'worst'} pair: {literal(chain.labels[x])} and {literal(chain.labels[y])}"
    waiting = int(np.isnan(kappa).sum())
    notes = (Note(f"{waiting:,} edges, in grey, are still being computed."),) if waiting else ()
    title = f"Exact curvature of each edge at {moment(a.chain, k)}"
    return Panel(
        "graph",
        title,
        items=(
            coloured,
            *_one_way_heads(chain),
            nodes,
            rings(chain, [x, y], "pair", label),
            *_edge_labels(chain, edges, kappa),
            *names(chain),
        ),
        is_picture=True,
        notes=notes,
    )


def rate_map(a: Analysis, skeleton: Skeleton) -> Panel:
    """lim κ_t(x, y) / t on each edge, which for the walk on a graph is the Lin-Lu-Yau curvature."""
    chain = drawable(a)
    edges = chain.pairs.edges()
    rates = skeleton.continuous.edge_rates()
    noise = NOISE * skeleton.continuous.rate
    rates = np.where(np.abs(rates) < noise, 0.0, rates)
    reach = float(np.nanmax(np.abs(rates))) or 1.0

    def describe(edge: int) -> str:
        x, y = (chain.labels[end] for end in edges[edge])
        return f"{x}  –  {y}\nrate = {Value.around(rates[edge], noise)}"

    scale = Scale("rate", -reach, reach, diverging=True)
    coloured = _edges(chain, edges, "rates", values=rates, scale=scale, describe=describe)
    return Panel("rate graph", "Curvature rate of each edge (Lin-Lu-Yau)", items=(coloured,), is_picture=True)


def length_map(chain: ListedChain, moves: Array, lengths: Array) -> Panel:
    def describe(move: int) -> str:
        x, y = (chain.labels[end] for end in moves[move])
        return f"{x}  –  {y}\nlength {number_text(lengths[move])}"

    is_wide = lengths.max() > _WIDE * lengths.min()
    values = np.log10(lengths) if is_wide else lengths
    scale = Scale("log10 of length" if is_wide else "length", 0, float(values.max()))
    coloured = _edges(chain, moves, "length map", values=values, scale=scale, describe=describe)
    return Panel("length map", "The moves by their length", items=(coloured,), is_picture=True)


def _arrows(chain: ListedChain, found: Working) -> list[Item]:
    """The heavier moves, in four widths. A few say their mass."""
    moves = np.array(found.moves[:_MOST_ARROWS], float).reshape(-1, 4)
    start, end = (positions(chain) @ [1, 1j])[moves[:, :2].astype(int)].T
    grade = np.ceil(4 * np.sqrt(moves[:, 2] / moves[:, 2].max(initial=1e-300)))
    items: list[Item] = []
    for width in (4, 3, 2, 1):
        starts, ends = start[grade == width], end[grade == width]
        tips, barbs = _heads(chain, starts, ends, 0.75)
        items.append(
            _segments(
                "plan", np.r_[starts, tips], np.r_[ends, barbs], label="optimal transport", width=0.7 * width
            )
        )
    if len(moves) <= _MOST_MASSES:
        places = start + 0.4 * (end - start)
        texts = tuple(found.masses().values())
        items.append(
            Labels(key="plan", x=places.real, y=places.imag, texts=texts, is_backed=True, sets_range=False)
        )
    return items


def _plan_panel(chain: ListedChain, pair: tuple[int, int], plan: Plan, found: Working) -> Panel:
    scale = Scale("potential", 0, plan.potential.max() or 1.0)
    sizes = 0.6 * _diameters(chain, np.ones(chain.size))
    potential = _states(
        chain, "potential", sizes, plan.potential, "potential", values=plan.potential, scale=scale
    )
    items = (
        backdrop(chain),
        *_arrows(chain, found),
        potential,
        rings(chain, list(pair), "ends"),
        *names(chain),
    )
    return Panel("plan", f"Transport at cost W_1 = {number_text(plan.cost)}", items=items, is_picture=True)


def plan_figure(a: Analysis) -> Figure:
    chain = drawable(a)
    pair = chosen_pair(a, chain) or chain.pairs.worst(a.cursor)
    plan = chain.pairs.transport(pair, a.cursor).plan
    found = working(a, chain, pair, plan)
    x, y = (literal(chain.labels[state]) for state in pair)
    picture = replace(
        _plan_panel(chain, pair, plan, found),
        title=f"From the law of {x} to that of {y}, at {moment(a.chain, a.cursor)}",
    )
    return Figure((picture, table_panel(found)), latex=found.latex())


def pair_panels(a: Analysis, view: Choice) -> tuple[Panel, ...]:
    chain = drawable(a)
    k = a.cursor
    pair = chosen_pair(a, chain) or chain.pairs.worst(k)
    found = chain.pairs.transport(pair, k)
    plan = found.plan
    x, y = (literal(chain.labels[state]) for state in pair)
    sizes = _diameters(chain, np.r_[found.first, found.second]).reshape(2, -1)
    laws = (
        backdrop(chain),
        _states(chain, "first", sizes[0], found.first, "mass", label=f"law from x = {x}", colour="blue"),
        _states(
            chain,
            "second",
            sizes[1],
            found.second,
            "mass",
            label=f"law from y = {y}",
            colour="red",
            hollow=True,
        ),
    )

    whole = a.shown_curve(most=60)
    own = chain.pairs.own_curve(pair, tuple(whole.k.tolist()))
    of_steps = " of P_h" if isinstance(chain, Skeleton) else ""
    total = attempt(lambda: chain.pairs.own_sum(pair, a.curve))
    lines = (
        ZERO,
        *curve_items(whole),
        Line(key="own", label="this pair (exact)", x=own.k, y=plotted(own.high, False), colour="green"),
        cursor(k),
    )
    title = (
        "This pair"
        if isinstance(total, Unavailable)
        else f"This pair: κ_Σ^c(x, y){of_steps} ≤ {number_text(total, toward=1)}"
    )
    return (
        replace(curvature_map(a, view, pair), title=f"Curvature at {moment(a.chain, k)}"),
        Panel(
            "laws",
            f"The two laws at {moment(a.chain, k)}"
            if isinstance(chain, Skeleton)
            else "The two laws after k steps",
            items=laws,
            is_picture=True,
        ),
        _plan_panel(chain, pair, plan, working(a, chain, pair, plan)),
        Panel("pair curve", title, steps_axis(a, a.last_k), Axis("κ_k"), lines),
    )
