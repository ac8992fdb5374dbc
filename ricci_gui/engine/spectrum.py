"""Eigenvalues and gaps (Definition 2.4) of an irreducible matrix."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ricci_gui.engine import jobs
from ricci_gui.engine.compiled import Array
from ricci_gui.engine.errors import Unavailable
from ricci_gui.engine.values import SMALLEST_GAP, Value

_MOST_DENSE = 1_200


def symmetrised(matrix: sparse.csr_array) -> sparse.csr_array:
    """diag(π)^½ P diag(π)^−½ of a reversible P, which is √(P_xy P_yx) and so needs no π."""
    root = matrix.sqrt()
    return sparse.csr_array(root.multiply(root.T))


def all_eigenvalues(matrix: sparse.csr_array, reversible: bool) -> Array:
    """Every eigenvalue, with 1 first and the others by falling real part."""
    size = matrix.shape[0]
    jobs.afford(size**3 * (1e-10 if reversible else 1e-9) + 1e-7 * size**2, "the spectrum")
    if reversible:
        return np.linalg.eigvalsh(symmetrised(matrix).toarray())[::-1]
    values = np.linalg.eigvals(matrix.toarray())
    return values[np.argsort(-values.real, kind="stable")]


def leading(apply: Callable[[Array], Array], size: int, which: str, symmetric: bool) -> Any:
    """One extreme eigenvalue of an operator, and its eigenvector, by ARPACK."""
    from scipy.sparse import linalg

    def product(vector: Array) -> Array:
        jobs.checkpoint("Spectrum")
        return apply(np.ravel(vector))

    operator = linalg.LinearOperator((size, size), product, dtype=float)
    first = np.random.default_rng(0).random(size)
    if not np.abs(product(product(first))).max() > 1e-30:  # ARPACK rejects the zero operator
        return 0.0, first
    solve = linalg.eigsh if symmetric else linalg.eigs
    vectors = min(size - 1, 40 if size < 200_000 else 12)
    try:
        values, found = solve(operator, 1, which=which, v0=first, ncv=vectors, tol=1e-13, maxiter=300)
    except linalg.ArpackError as error:
        raise Unavailable("the eigenvalue solver did not converge") from error
    return values[0], found[:, 0]


def extreme_eigenvalue(matrix: sparse.csr_array, law: Array, reversible: bool, which: str) -> Any:
    """Leaving out 1, the eigenvalue of largest modulus ("LM") or value ("LA"), with its vector."""
    size = matrix.shape[0]
    jobs.afford(0.2 + 1500 * (2e-9 * matrix.nnz + 2e-8 * size), "the spectral gap")
    if not reversible:
        return leading(lambda f: matrix @ f - law @ f, size, "LM", False)
    root, symmetric = np.sqrt(law), symmetrised(matrix)
    moved = 2.0 if which == "LA" else 1.0  # sends the eigenvalue 1 out of the way
    return leading(lambda f: symmetric @ f - moved * root * (root @ f), size, which, True)


def is_small(matrix: sparse.csr_array) -> bool:
    """Whether the whole spectrum is the cheaper route to a gap."""
    return bool(matrix.shape[0] <= _MOST_DENSE)


def slowest_eigenfunction(matrix: sparse.csr_array, law: Array) -> Array:
    """The real part of the eigenfunction whose eigenvalue is next to 1 in modulus, up to ±1."""
    size = matrix.shape[0]
    if size == 1:
        return np.zeros(1)
    if size <= 400:
        values, vectors = np.linalg.eig(matrix.toarray() - law)
        vector = vectors[:, np.argmax(np.abs(values) + 1e-12 * np.ptp(np.abs(vectors - vectors[0]), axis=0))]
    else:
        vector = leading(lambda f: matrix @ f - law @ f, size, "LM", False)[1]
    return np.real(vector / vector[np.argmax(np.abs(vector) > (1 - 1e-9) * np.abs(vector).max())])


def pseudo_gap(squared_norms: Iterator[float], radius: float, term_cost: float) -> Value:
    """γ_ps = max_k (1 − ‖Q^k‖²) / k, given ‖Q^k‖² for k = 1, 2, ….

    The terms are at most (1 − r^{2k}) / k, with r the spectral radius of Q, and that falls with k.
    If the effort runs out first, the answer is a bracket.
    """
    jobs.afford(4 * term_cost, "the pseudo spectral gap")
    best, k = 0.0, 0
    while True:
        k += 1
        jobs.checkpoint("Pseudo spectral gap")
        best = max(best, (1 - next(squared_norms)) / k)
        later = (1 - radius ** (2 * k + 2)) / (k + 1)
        if later <= max(best * (1 + 1e-12), SMALLEST_GAP):
            return Value.gap(best)
        try:
            jobs.afford(k * term_cost, "the pseudo spectral gap")
        except Unavailable:
            return Value.between(best, later)


def matrix_pseudo_gap(matrix: sparse.csr_array, law: Array, radius: float) -> Value:
    """With Q = diag(π)^½ (P − 1π) diag(π)^−½."""
    if law.min() < 1e-290:
        raise Unavailable("some stationary probabilities are below the range of a double")

    def squared_norms() -> Iterator[float]:
        root = np.sqrt(law)
        step = root[:, None] * (matrix.toarray() - law) / root
        power = step
        while True:
            yield float(np.linalg.eigvalsh(power @ power.T)[-1])
            power = power @ step

    size = len(law)
    return pseudo_gap(squared_norms(), radius, 2e-5 + 1e-7 * size**2 + 2e-10 * size**3)


def tridiagonal_eigenvalues(diagonal: Array, products: Array, count: int) -> Array:
    """The least eigenvalues of a tridiagonal matrix, given the products of its off-diagonals."""
    from scipy.linalg import eigvalsh_tridiagonal

    if len(diagonal) == 1:
        return diagonal
    wanted = (0, min(count, len(diagonal)) - 1)
    return eigvalsh_tridiagonal(diagonal, np.sqrt(products), select="i", select_range=wanted, tol=1e-18)
