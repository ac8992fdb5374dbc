"""The transport of one pair, worked out line by line."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.chains.continuous import Skeleton
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.support.values import number_text
from ricci_gui.engine.transport.exact_plan import exact_plan
from ricci_gui.engine.transport.plan import Plan
from ricci_gui.plots.description import Axis, Item, Labels, Panel, Segments
from ricci_gui.plots.markup import literal, to_latex

_HEADER = "from", "to", "mass", "distance"
_EDGES = 0.02, 0.27, 0.72, 0.98  # of the columns; the last two are right-aligned
_MOST_LINES = 12
_LONGEST_NAME = 12
_LONGEST_ON_AN_ARROW = 5
_NOISE = 1e-13  # of the mass
Number = Fraction | float


def _text(number: Number) -> str:
    return str(number).replace("-", "−") if isinstance(number, Fraction) else number_text(number)


def _tex(number: Number) -> str:
    if isinstance(number, Fraction) and number.denominator > 1:
        return rf"{'-' * (number < 0)}\frac{{{abs(number.numerator)}}}{{{number.denominator}}}"
    mantissa, _, exponent = _text(number).replace("−", "-").replace(",", "{,}").partition("e")
    return rf"{mantissa} \times 10^{{{exponent}}}" if exponent else mantissa


@dataclass(frozen=True)
class Working:
    """The heaviest moves first. Its numbers are fractions if they are exact, and otherwise rounded."""

    names: list[str]
    moves: list[tuple[int, int, Number, Number]]  # from, to, mass and distance
    cost: Number
    distance: Number

    @property
    def kappa(self) -> Number:
        kappa = 1 - self.cost / self.distance
        return kappa if isinstance(kappa, Fraction) else round(kappa, 13) + 0.0

    @property
    def is_exact(self) -> bool:
        return isinstance(self.cost, Fraction)

    def masses(self) -> dict[tuple[int, int], str]:
        """For the arrows, where long fractions would overlap."""
        is_short = all(len(_text(mass)) <= _LONGEST_ON_AN_ARROW for _, _, mass, _ in self.moves)
        return {
            (x, y): _text(mass) if is_short else number_text(float(mass), 2) for x, y, mass, _ in self.moves
        }

    def latex(self) -> str:
        equals = "=" if self.is_exact else r"\approx"
        names = [to_latex(literal(name)) for name in self.names]
        lines = [
            rf"{names[x]} & {names[y]} & ${_tex(mass)}$ & ${_tex(length)}$ \\[2pt]"
            for x, y, mass, length in self.moves
        ]
        sums = rf"$W_1 {equals} {_tex(self.cost)}$, \quad $d = {_tex(self.distance)}$"
        return "\n".join(
            [
                r"\begin{tabular}{llrr}",
                " & ".join(_HEADER) + r" \\ \hline",
                *lines,
                r"\hline",
                rf"\multicolumn{{4}}{{l}}{{{sums}}} \\[2pt]",
                rf"\multicolumn{{4}}{{l}}{{$\kappa = 1 - W_1/d {equals} {_tex(self.kappa)}$}}",
                r"\end{tabular}",
                "",
            ]
        )


def working(a: Analysis, chain: ListedChain, pair: tuple[int, int], plan: Plan) -> Working:
    table = chain.metric.table()
    names = [str(label) for label in chain.labels]
    exact = (
        None if isinstance(chain, Skeleton) else exact_plan(chain.kernel.weights, table, pair, a.cursor, plan)
    )
    moves: list[tuple[int, int, Number, Number]]
    if exact:
        moves = [*exact.moves]
        found = Working(names, moves, exact.cost, exact.distance)
    else:
        carried = zip(plan.source.tolist(), plan.sink.tolist(), plan.mass.tolist(), strict=True)
        moves = [
            (x, y, mass, float(table[x, y])) for x, y, mass in carried if mass > _NOISE * plan.mass.sum()
        ]
        found = Working(names, moves, plan.cost, float(table[pair]))
    moves.sort(key=lambda move: -move[2])
    return found


def table_panel(found: Working) -> Panel:
    def name(state: int) -> str:
        text = found.names[state]
        return literal(text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…")

    shown = found.moves if len(found.moves) <= _MOST_LINES else found.moves[: _MOST_LINES - 1]
    lines = [_HEADER, *((name(x), name(y), _text(mass), _text(length)) for x, y, mass, length in shown)]
    if rest := found.moves[len(shown) :]:
        lines.append((f"{len(rest):,} more", "", _text(sum(mass for _, _, mass, _ in rest)), ""))
    equals = "=" if found.is_exact else "≈"
    ending = (
        f"W_1 = Σ mass × distance {equals} {_text(found.cost)}",
        f"κ = 1 − W_1/d {equals} {_text(found.kappa)}, with d = {_text(found.distance)}",
    )
    down = -np.arange(len(lines) + len(ending), dtype=float)
    items: list[Item] = [
        Labels(
            key="table",
            x=np.full(len(lines), edge),
            y=down[: len(lines)],
            texts=texts,
            align="left" if edge < 0.5 else "right",
        )
        for edge, texts in zip(_EDGES, zip(*lines, strict=True), strict=True)
    ]
    items.append(Labels(key="table", x=np.full(2, _EDGES[0]), y=down[-2:] - 0.2, texts=ending, align="left"))
    heights = np.array([-0.5, 0.5 - len(lines)])
    items.append(
        Segments(
            key="rules", starts=np.c_[[0, 0], heights], ends=np.c_[[1, 1], heights], colour="muted", width=1
        )
    )
    margin = (_MOST_LINES + 4 - len(down)) / 2
    y = Axis(limits=(down[-1] - margin, margin))
    return Panel("working", "The optimal plan", Axis(limits=(0, 1)), y, tuple(items), is_table=True)
