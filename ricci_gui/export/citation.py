"""How a figure in someone's own paper names the results that it draws."""

from dataclasses import replace

from ricci_gui.plots.description import Item, Panel
from ricci_gui.plots.markup import reworded

BIBTEX = """@article{paulin2016mixing,
  author  = {Paulin, Daniel},
  title   = {Mixing and concentration by {R}icci curvature},
  journal = {Journal of Functional Analysis},
  volume  = {270},
  number  = {5},
  pages   = {1623--1662},
  year    = {2016},
  doi     = {10.1016/j.jfa.2015.12.010}
}
"""


def cited(text: str) -> str:
    """Or "Theorem 3.15" and "derived here" would read as the author's own."""
    text = reworded(
        text, r"\b((?:Theorem|Proposition|Remark|Inequality|Equation|Figure)s? \(?\d)", r"Paulin's \1"
    )
    return reworded(text, "derived here", "derived in ricci-gui")


def _cited_item(item: Item) -> Item:
    return replace(item, label=cited(item.label)) if item.label else item


def cited_panel(panel: Panel) -> Panel:
    items = tuple(map(_cited_item, panel.items))
    return replace(panel, title=cited(panel.title), message=cited(panel.message), items=items)
