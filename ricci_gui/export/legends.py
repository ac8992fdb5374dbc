"""Which legends a page has room for, and entries that one legend could not tell apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ricci_gui.plots.description import Item, Line, Panel
from ricci_gui.plots.markup import unicode_scripts
from ricci_gui.scenes.arranging import without_letter

_LETTER, _HANDLE = 0.39, 4  # in font sizes
_INSIDE_TYPE = 0.87  # beside that of a legend below


def legend_width(labels: Iterable[str]) -> float:
    """In font sizes."""
    return _LETTER * max((len(unicode_scripts(label)) for label in labels), default=0) + _HANDLE


def _shown(panel: Panel) -> list[Item]:
    return [item for item in panel.legend() if item.shown]


def _told_apart(panels: Sequence[Panel]) -> tuple[Panel, ...]:
    """Where two entries are drawn alike, each names its panels."""
    labels_by_look = defaultdict(set)
    letters_by_label = defaultdict(list)
    for panel in panels:
        letter = panel.title.removesuffix(without_letter(panel.title)).strip()
        for line in _shown(panel):
            if letter and isinstance(line, Line):
                labels_by_look[line.colour, line.dash].add(line.label)
                letters_by_label[line.label].append(letter)
    alike = {label for labels in labels_by_look.values() if len(labels) > 1 for label in labels}

    def named(item: Item) -> Item:
        if item.label not in alike:
            return item
        return replace(item, label=f"{', '.join(letters_by_label[item.label])}: {item.label}")

    return tuple(replace(panel, items=tuple(map(named, panel.items))) for panel in panels)


def with_legends_that_fit(panels: Sequence[Panel], width: float) -> tuple[Panel, ...]:
    """Panels of this `width` keep legends of their own only if each stays inside."""
    widths = (_INSIDE_TYPE * legend_width(item.label for item in _shown(panel)) for panel in panels)
    if all(panel.has_legend for panel in panels) and max(widths, default=0) <= width:
        return tuple(panels)
    return _told_apart([replace(panel, has_legend=False) for panel in panels])
