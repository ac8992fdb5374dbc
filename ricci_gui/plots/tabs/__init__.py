"""A file for each tab, which defines `TAB`."""

from ricci_gui.plots.tabs import (
    bounds,
    concentration,
    curvature,
    geometry,
    mcmc,
    metric,
    mixing,
    overview,
    sweep,
)

TABS = {
    module.TAB.name: module.TAB
    for module in (overview, curvature, geometry, mixing, concentration, mcmc, sweep, bounds, metric)
}
