"""Simulation of heat-bath updates on the real chain, at full size."""

from typing import NamedTuple

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.jit import compiled


class Sites(NamedTuple):
    """Who neighbours whom, and the chance that an update gives a one.

    `up` is indexed by the neighbours' sum of ±1 spins, plus the largest degree.
    """

    start: Array
    neighbour: Array
    is_complete: bool  # every site neighbours every other, and the lists are empty
    up: Array
    is_sweep: bool


@compiled
def walk(sites: Sites, spins: Array, counts: Array, uniforms: Array, followed: int, out: Array) -> None:
    """One update for each uniform. `counts` holds the ones and the unequal bonds; `out` gets one."""
    start, neighbour, is_complete, up, is_sweep = sites
    size = len(spins)
    middle = len(up) // 2
    ones = counts[0]
    unequal = counts[1]
    used = 0
    for step in range(len(out)):
        for position in range(size if is_sweep else 1):
            uniform = uniforms[used]
            site = position
            used += 1
            if not is_sweep:
                # The whole part picks the site, and the fraction is a fresh uniform.
                site = int(uniform * size)
                uniform = uniform * size - site
            field = 2 * (ones - spins[site]) - middle if is_complete else 0
            for arc in range(start[site], start[site + 1]):
                field += 2 * spins[neighbour[arc]] - 1
            change = np.int64(uniform < up[middle + field]) - spins[site]
            spins[site] += change
            ones += change
            unequal -= change * field
        out[step] = unequal if followed else ones
    counts[0] = ones
    counts[1] = unequal


@compiled
def couple(sites: Sites, spins: Array, counts: Array, uniforms: Array) -> None:
    """Two copies (the rows of `spins`) take the same updates.

    On one level of a complete graph and two sites apart, the second copy updates the swapped site,
    so the two stay that close until they merge. `counts` holds each copy's ones, and the distance.
    """
    start, neighbour, is_complete, up, is_sweep = sites
    size = spins.shape[1]
    middle = len(up) // 2
    for used in range(len(uniforms)):
        uniform = uniforms[used]
        site = used % size
        if not is_sweep:
            site = int(uniform * size)
            uniform = uniform * size - site
        twin = site
        if is_complete and counts[2] == 2 and counts[0] == counts[1] and spins[0, site] != spins[1, site]:
            for other in range(size):
                if other != site and spins[0, other] != spins[1, other]:
                    twin = other
        for copy in range(2):
            at = twin if copy else site
            field = 2 * (counts[copy] - spins[copy, at]) - middle if is_complete else 0
            for arc in range(start[at], start[at + 1]):
                field += 2 * spins[copy, neighbour[arc]] - 1
            change = np.int64(uniform < up[middle + field]) - spins[copy, at]
            spins[copy, at] += change
            counts[copy] += change
            counts[2] += abs(change) * (1 if spins[0, at] != spins[1, at] else -1)
