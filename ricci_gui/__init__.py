"""Multi-step coarse Ricci curvature of Markov chains, and the bounds that follow from it."""

import importlib
from typing import TYPE_CHECKING, Any

from ricci_gui.engine.support.errors import InputError, Unavailable

if TYPE_CHECKING:
    from ricci_gui.api import (
        best_metric,
        curvature,
        edge_curvature,
        from_generator,
        from_graph,
        from_matrix,
        from_rule,
        from_sequences,
        load,
        model,
        pair_sum,
        report,
        reversal,
        with_metric,
    )

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Unavailable",
    "best_metric",
    "curvature",
    "edge_curvature",
    "from_generator",
    "from_graph",
    "from_matrix",
    "from_rule",
    "from_sequences",
    "load",
    "model",
    "pair_sum",
    "report",
    "reversal",
    "show",
    "with_metric",
]


def __getattr__(name: str) -> Any:
    """The numerics load on first use, so that `ricci --help` and the window start at once."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "showing" if name == "show" else "api"
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return __all__
