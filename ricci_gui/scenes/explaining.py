"""What the inspector shows."""

from dataclasses import dataclass

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import QUANTITIES, value_of
from ricci_gui.engine.bounds import results_for
from ricci_gui.engine.bounds.declaration import Result
from ricci_gui.engine.studies.table import ONCE, Row, default_points, rows_for
from ricci_gui.engine.support.errors import Unavailable, attempt

_CHAIN_CONSTANTS = [
    "kappa_1",
    "first_positive",
    "kappa_sum",
    "square_sum",
    "peak",
    "diameter",
    "least_distance",
    "sigma",
    "sigma_hat",
    "sigma_inf",
    "local_dimension",
    "spread_max",
    "spread_mean",
    "lipschitz",
]


@dataclass(frozen=True)
class Explanation:
    """What the inspector shows: a result, or with none selected the chain's own constants."""

    result: Result | None
    hypotheses: tuple[tuple[str, str | None], ...]  # each with the reason why it fails, if it does
    constants: tuple[tuple[str, str], ...]
    rows: tuple[Row, ...]


def explain(a: Analysis, key: str | None) -> Explanation:
    result = next((found for found in results_for(a.chain) if found.key == key), None)
    source = attempt(result.applied_to, a) if result else a
    source = a if isinstance(source, Unavailable) else source
    constants = []
    for name in result.constants if result else _CHAIN_CONSTANTS:
        value = value_of(source, name)
        constants.append(
            (
                QUANTITIES[name].title_for(source.chain),
                "not known" if isinstance(value, Unavailable) else str(value),
            )
        )
    if result is None:
        return Explanation(None, (), tuple(constants), ())
    checks = [(need.text, attempt(need.check, source)) for need in result.needs]
    hypotheses = tuple(
        (text, found.cause if isinstance(found, Unavailable) else None) for text, found in checks
    )
    return Explanation(
        result,
        hypotheses,
        tuple(constants),
        tuple(rows_for(a, result, default_points(a).get(result.quantity, ONCE))),
    )
