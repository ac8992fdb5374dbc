"""Pajek networks and projects. networkx misreads files with both *Arcs and *Edges, or unnamed vertices."""

import math
import shlex
from dataclasses import dataclass, field

from ricci_gui.engine.importing.readers.cells import decode
from ricci_gui.engine.importing.readers.contents import Link, Network, check_size, choose_named, mixed_network
from ricci_gui.engine.support.errors import InputError, quoted

# Each of these has a *Vertices line of its own, followed by numbers that are not labels.
_OTHER_OBJECTS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


@dataclass
class _Draft:
    name: str | None = None
    labels: dict[int, str | None] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    first_mode: int = 0  # in a two-mode network, how many vertices are of the first kind
    cells: int = 0  # of the present *Matrix, read so far

    def begin_vertices(self, words: list[str]) -> None:
        check_size(int(words[0]))
        self.labels = dict.fromkeys(range(1, int(words[0]) + 1))
        self.first_mode = int(words[1]) if len(words) > 1 and words[1].isdigit() else 0

    def add_line(self, section: str, text: str) -> None:
        if section == "*vertices":
            words = shlex.split(text.replace("'", "\0"))  # an apostrophe is no quote here
            if len(words) > 1:
                self.labels[int(words[0])] = words[1].replace("\0", "'")
            return
        words = text.split()
        is_arc = section.startswith("*arcs")
        if section in ("*arcs", "*edges"):
            has_weight = len(words) > 2 and not words[2][0].isalpha()
            weight = float(words[2]) if has_weight else math.nan
            self.links.append(Link(int(words[0]), int(words[1]), weight, is_arc))
        elif section in ("*arcslist", "*edgeslist"):
            self.links += [Link(int(words[0]), int(word), math.nan, is_arc) for word in words[1:]]
        elif section == "*matrix":
            self._add_cells([float(word) for word in words])

    def _add_cells(self, weights: list[float]) -> None:
        """A two-mode matrix has a row for each vertex of the first kind, and a column for each other."""
        width = len(self.labels) - self.first_mode
        for cell, weight in enumerate(weights, self.cells):
            if weight:
                row, column = divmod(cell, width)
                self.links.append(Link(row + 1, self.first_mode + column + 1, weight, not self.first_mode))
        self.cells += len(weights)

    def network(self) -> Network:
        size = len(self.labels)
        if self.cells not in (0, (self.first_mode or size) * (size - self.first_mode)):
            raise InputError(
                f"The *Matrix has {self.cells:,} entries, which does not fit its {size} vertices"
            )
        for link in self.links:
            if link.source not in self.labels or link.target not in self.labels:
                ends = f"{link.source} {link.target}"
                raise InputError(f"The edge {ends} has an end that is not one of the {size} vertices")
        return mixed_network(self.labels, self.links)


def read_pajek(content: bytes, part: str | None) -> Network:
    drafts = [_Draft()]
    section = ""
    is_network = True
    for line, text in enumerate(decode(content).splitlines(), 1):
        first, *rest = text.split() or ["%"]
        try:
            if first.startswith("*"):
                section = first.lower()
                is_network = section == "*network" or (is_network and section not in _OTHER_OBJECTS)
            if not is_network or first.startswith("%"):
                continue
            if not first.startswith("*"):
                drafts[-1].add_line(section, text)
            elif section == "*network":
                drafts.append(_Draft(" ".join(rest).strip('"')))
            elif section == "*vertices":
                if drafts[-1].labels:
                    drafts.append(_Draft())
                drafts[-1].begin_vertices(rest)
            elif section == "*matrix":
                drafts[-1].cells = 0
        except InputError:
            raise
        except ValueError, IndexError, ZeroDivisionError:
            raise InputError(f"Line {line} is not valid Pajek: {quoted(text)}") from None
    filled = [(draft.name, draft) for draft in drafts if draft.labels or draft.links]
    return choose_named(filled, part, "network").network()
