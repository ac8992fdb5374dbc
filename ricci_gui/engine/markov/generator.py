"""A generator Q as Λ (U − I), with U a transition matrix, and exp(tQ) as a mixture of the powers of U."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import entry_rows
from ricci_gui.engine.support.errors import InputError, Unavailable

MOST_DENSE_STATES = 4_096
_MOST_ENTRIES = MOST_DENSE_STATES**2
LAST_WEIGHT = 1e-19  # of the Poisson law; what follows is far below the rounding of a row's sum
_FEW_STATES = 64  # on so few, asking for a sparse product takes longer than a dense one does
LARGEST_MEAN = 2.0  # of that law; a longer time is reached by squaring
_RATES = 1e-90, 1e90


def uniformise(rates: sparse.csr_array) -> tuple[sparse.csr_array, float]:
    """Λ U = Λ I + Q, and Λ = 2 max |Q(x, x)|, from the rates off the diagonal."""
    moves = rates.copy()
    moves.data[moves.indices == entry_rows(moves)] = 0
    with np.errstate(over="ignore"):
        leaving = moves.sum(axis=1)
    rate = 2 * float(leaving.max()) or 1.0
    if not _RATES[0] <= rate <= _RATES[1]:
        raise InputError("The fastest rate must lie between 1e-90 and 1e90: change the unit of time")
    return sparse.csr_array(moves + sparse.diags_array(rate - leaving)), rate


def mixture_times(uniformised: sparse.csr_array, mean: float, columns: Any) -> Any:
    """Σ_j e^{−m} m^j / j! U^j · columns, by Horner's rule. No term is negative, so nothing cancels."""
    terms = 1
    while mean**terms / math.factorial(terms) > LAST_WEIGHT * min(mean, 1.0):
        terms += 1
    step = uniformised.toarray() if uniformised.shape[0] <= _FEW_STATES else uniformised
    total = columns
    for power in range(terms, 0, -1):
        jobs.checkpoint("The skeleton")
        total = columns + mean / power * (step @ total)
        if sparse.issparse(total) and total.nnz > _MOST_ENTRIES:
            raise Unavailable(
                f"in continuous time, P_h may have up to {_MOST_ENTRIES:,} entries, as {MOST_DENSE_STATES:,} "
                "states have"
            )
    return total * math.exp(-mean)


def exponential(uniformised: sparse.csr_array, mean: float) -> sparse.csr_array:
    """exp(tQ), where `mean` is Λt."""
    size = uniformised.shape[0]
    squarings = max(0, math.ceil(math.log2(mean / LARGEST_MEAN)))
    if size > MOST_DENSE_STATES:
        if squarings:
            raise Unavailable(f"past {MOST_DENSE_STATES:,} states, the time step must be at most 2/Λ")
        return sparse.csr_array(mixture_times(uniformised, mean, sparse.eye_array(size, format="csr")))
    matrix = mixture_times(uniformised, math.ldexp(mean, -squarings), np.eye(size))
    for _ in range(squarings):
        jobs.checkpoint("The skeleton")
        matrix = matrix @ matrix
        matrix /= matrix.sum(axis=1, keepdims=True)
    return sparse.csr_array(matrix)
