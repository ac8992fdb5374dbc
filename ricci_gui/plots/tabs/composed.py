"""The figure that the user composes. Its panels come from other states, so `scenes.compose` fills it."""

from ricci_gui.plots.description import Figure, Panel
from ricci_gui.plots.tabs.declaration import Tab

_EMPTY = "The figure has no panels yet. Right-click any plot, and choose Add to the figure."
TAB = Tab(
    "figure",
    "Figure",
    lambda subject, a: Figure((Panel("empty", "", message=_EMPTY),)),
    (),
    needs_curve=False,
)
