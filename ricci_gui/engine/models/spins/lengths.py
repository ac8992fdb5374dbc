"""Lengths for the moves of a spin model, in closed form.

If a linear recursion M ≥ 0 bounds one step's distances and Mw ≤ rw, then lengths w give 1 − κ_1 ≤ r.
The resolvent w = (I − M/r)⁻¹ 1 is such a vector for every r above the Perron value of M.
"""

import numpy as np
from scipy import linalg, sparse

from ricci_gui.engine.markov import solving
from ricci_gui.engine.markov.dobrushin import Dobrushin
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import ROUNDING, UNDERFLOW, Value

_SPARED = 1e-6  # of the gap: r is so far above the Perron value
_SOLVES = 2  # each brings the contraction that much nearer to it
_RECURSION_ERROR = 16 * ROUNDING
_WIDEST, _WIDEST_SITES = 1e40, 1e9  # the ratio of the longest length to the shortest
_MOST_SWEEPS, _LEAST_RATE = 128, 0.01


def level_resolvent(bands: Array, rate: float, source: Array) -> Array:
    """(I − M/r)⁻¹ source, where (Mw)(j) = below_j w(j−1) + centre_j w(j) + above_j w(j+1)."""
    below, centre, above = bands / rate
    return linalg.solve_banded(
        (1, 1), np.array([-np.roll(above, 1), 1 - centre, -np.roll(below, -1)]), source
    )


def level_kappa(bands: Array, lengths: Array) -> float:
    """1 − max Mw/w, from below."""
    padded = np.r_[0.0, lengths, 0.0]
    moved = bands[0] * padded[:-2] + bands[1] * lengths + bands[2] * padded[2:]
    return 1 - float(np.max(moved / lengths)) - _RECURSION_ERROR


def level_lengths(bands: Array, gap: Value) -> tuple[Array, Value]:
    """The lengths of a recursion whose Perron value is 1 − gap, and their κ_1."""
    rate = 1 - gap.low + max(_SPARED * gap.low, 2 * _RECURSION_ERROR)
    lengths = np.ones(bands.shape[1])
    for _ in range(_SOLVES):
        lengths = level_resolvent(bands, rate, lengths)
    if not 0 < lengths.min() <= lengths.max() < _WIDEST * lengths.min():
        raise Unavailable("the best lengths span too widely for doubles")
    return lengths, Value.within(level_kappa(bands, lengths), gap.high + _RECURSION_ERROR)


def site_lengths(matrix: Dobrushin) -> tuple[Array, Value]:
    """Weights z with the least z_i = 1, and a bound on their κ_1."""
    if matrix.is_sweep:
        weights = _swept_weights(matrix)
        moved = matrix.swept(weights)
    else:
        weights = _scanned_weights(matrix)
        moved = ((matrix.size - 1) * weights + matrix.pulled(weights)) / matrix.size
    contraction = float(np.max(moved / weights))
    error = _RECURSION_ERROR * contraction * (matrix.size if matrix.is_sweep else 1)
    return weights / weights.min(), Value.at_least(1 - contraction - error)


def _scanned_weights(matrix: Dobrushin) -> Array:
    """z = 1 (I − A/r)⁻¹, with r as near to the spectral radius as a modest range of weights allows."""
    weights = np.ones(matrix.size)
    radius = matrix.radius().high
    if matrix.everywhere or not matrix.norm:
        return weights
    for spared in (_SPARED, 1e-3, 0.1):
        rate = radius + spared * max(abs(1 - radius), _SPARED)
        found = solving.eliminated(sparse.eye_array(matrix.size) - matrix.entries.T / rate, weights)
        if 0 < found.min() <= found.max() < _WIDEST_SITES * found.min():
            return found
    return weights


def _swept_weights(matrix: Dobrushin) -> Array:
    """z = Σ_{k<m} 1 B^k / r^k, which has zB ≤ rz for r = ‖B^m‖^{1/m}. The range of z limits m."""
    powers = [np.ones(matrix.size)]
    weights = powers[0]
    for count in range(1, _MOST_SWEEPS + 1):
        powers.append(matrix.swept(powers[-1]))
        largest = powers[-1].max()
        if largest > 1 / UNDERFLOW:
            break
        if count.bit_count() == 1:
            rate = max(largest ** (1 / count), _LEAST_RATE)  # B may be nilpotent
            found = rate ** -np.arange(count, dtype=float) @ np.array(powers[:-1])
            if found.max() > _WIDEST_SITES * found.min():
                break
            weights = found
    return weights
