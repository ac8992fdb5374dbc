"""Eigenvalues and gaps (Definition 2.4) of an irreducible matrix."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ricci_gui.engine import jobs
from ricci_gui.engine.compiled import Array
from ricci_gui.engine.errors import Unavailable
from ricci_gui.engine.structure import groups
from ricci_gui.engine.values import SMALLEST_GAP, Value

_MOST_DENSE = 1_200


def symmetrised(matrix: sparse.csr_array) -> sparse.csr_array:
    """diag(π)^½ P diag(π)^−½ of a reversible P, which is √(P_xy P_yx) and so needs no π."""
    root = matrix.sqrt()
    return sparse.csr_array(root.multiply(root.T))


def dense_eigenvalues(matrix: Array) -> Array:
    """NumPy lets other threads run only while it finds over 500 values, so a slow case is padded."""
    padding = max(501 - len(matrix), 0) if len(matrix) > 200 else 0
    values = np.linalg.eigvals(np.pad(matrix, (0, padding)))
    return values[np.argsort(np.abs(values))[padding:]]


def all_eigenvalues(matrix: sparse.csr_array, reversible: bool) -> Array:
    """Every eigenvalue, with 1 first and the others by falling real part."""
    size = matrix.shape[0]
    jobs.afford(size**3 * (1e-10 if reversible else 1.5e-9) + 1e-7 * size**2, "the spectrum")
    if reversible:
        return np.linalg.eigvalsh(symmetrised(matrix).toarray())[::-1]
    values = dense_eigenvalues(matrix.toarray())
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


def reversible_gap(
    matrix: sparse.csr_array, law: Array, absolute: bool, values: Callable[[], Array]
) -> Value:
    """γ* or γ, from all the eigenvalues, or by Lanczos where that is cheaper."""
    size = matrix.shape[0]
    if size <= _MOST_DENSE:
        others = values()[1:] if size > 1 else np.zeros(1)
        return Value.gap(1 - float(np.abs(others).max() if absolute else others[0]))
    jobs.afford(0.2 + 1500 * (2e-9 * matrix.nnz + 2e-8 * size), "the spectral gap")
    root, symmetric = np.sqrt(law), symmetrised(matrix)
    moved = 1.0 if absolute else 2.0  # sends the eigenvalue 1 out of the way
    value, _ = leading(
        lambda f: symmetric @ f - moved * root * (root @ f), size, "LM" if absolute else "LA", True
    )
    return Value.gap(1 - float(abs(value) if absolute else value))


def general_gap(matrix: sparse.csr_array, law: Array, values: Array) -> Value:
    """γ* without reversibility, where rounding may move an eigenvalue very far.

    The eigenvalues count as exact only if a small perturbation leaves the largest modulus alone.
    Otherwise it is bounded by ‖(P − 1π)^k‖^{1/k}.
    """
    size, centred = matrix.shape[0], matrix.toarray() - law
    radius = float(np.abs(values[1:]).max())
    noise = np.random.default_rng(0).normal(0, 1e-14 / np.sqrt(size), centred.shape)
    if abs(np.abs(dense_eigenvalues(centred + noise)).max() - radius) < 1e-11:
        return Value.gap(1 - radius)
    bound = 1.0
    for doublings in range(40):
        jobs.checkpoint("Spectral gap")
        norm = np.abs(centred).sum(axis=1).max()
        bound = min(bound, (norm + 1e-15 * (size + 2**doublings)) ** 0.5**doublings)
        if norm < 1e-13:
            break
        centred = centred @ centred
    return Value.at_least(1 - bound)


def perron_root(matrix: sparse.csr_array) -> Value:
    """The spectral radius of a matrix ≥ 0 with a zero diagonal.

    On each strong component it lies between the least and the largest (Ax)_i / x_i, for any x > 0
    (Collatz and Wielandt). So a poor eigenvector widens the bracket, and never makes it wrong.
    """
    low = high = 0.0
    for states in groups(csgraph.connected_components(matrix, connection="strong")[1]):
        if len(states) > 1:
            block = matrix[states][:, states]
            vector = _perron_guess(block)
            for _ in range(300):
                image = block @ vector
                ratios = image / vector
                if np.ptp(ratios) < 1e-12 * ratios.max():
                    break
                vector = np.maximum((vector + image) / (vector + image).max(), 1e-290)
            low, high = max(low, ratios.min()), max(high, min(ratios.max(), block.sum(axis=0).max()))
    return Value.between(low, high)


def _perron_guess(block: sparse.csr_array) -> Array:
    size = block.shape[0]
    try:
        if size <= 100:
            values, vectors = np.linalg.eig(block.toarray())
            guess = vectors[:, values.real.argmax()]
        else:  # A + I has the same Perron vector, and no other eigenvalue of its modulus
            guess = leading(lambda f: block @ f + f, size, "LM", False)[1]
    except Unavailable:
        return np.ones(size)
    return np.maximum(np.abs(guess), 1e-30)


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
    count, found = min(count, len(diagonal)), []
    for first in range(0, count, 6):  # SciPy holds the interpreter meanwhile, so a few at a time
        jobs.checkpoint()
        wanted = first, min(first + 6, count) - 1
        found.append(eigvalsh_tridiagonal(diagonal, np.sqrt(products), "i", wanted, tol=1e-18))
    return np.concatenate(found)
