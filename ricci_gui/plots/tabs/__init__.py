"""A file for each tab, which defines `TAB`."""

from ricci_gui.plots.tabs import (
    bounds,
    composed,
    concentration,
    curvature,
    geometry,
    mcmc,
    metric,
    mixing,
    overview,
    sweep,
)

CHAIN_TABS = {
    module.TAB.name: module.TAB
    for module in (overview, curvature, geometry, mixing, concentration, mcmc, sweep, bounds, metric)
}
TABS = CHAIN_TABS | {composed.TAB.name: composed.TAB}  # the composed figure is of several chains
