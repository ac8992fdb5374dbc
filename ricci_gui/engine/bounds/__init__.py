"""The general results, a file for each family. A model's own are declared in its file."""

from ricci_gui.engine.bounds import averages, concentration, curvature, geometry, glauber, mixing
from ricci_gui.engine.bounds.declaration import HasResults, Result
from ricci_gui.engine.chains.chain import Chain

GENERAL = tuple(
    declared
    for family in (curvature, mixing, geometry, concentration, averages, glauber)
    for declared in vars(family).values()
    if isinstance(declared, Result)
)


def results_for(chain: Chain, quantity: str | None = None) -> list[Result]:
    """The results that concern a chain, whether or not their hypotheses hold."""
    results = (*GENERAL, *chain.results) if isinstance(chain, HasResults) else GENERAL
    return [
        found for found in results if quantity in (None, found.quantity) and found.concerns.include(chain)
    ]
