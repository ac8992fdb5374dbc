"""Eigenvalues and gaps (Definition 2.4) of an irreducible matrix."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ricci_gui.engine.curves.rates import Rates
from ricci_gui.engine.markov.structure import groups
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import (
    EIGENVALUE_ERROR,
    EXACT_TO,
    ROUNDING,
    SMALLEST_GAP,
    UNDERFLOW,
    Value,
)

MOST_DENSE = 1_200
_LANCZOS_TOLERANCE = 1e-13
_QUICK_BISECTION = 0.2  # seconds; Lanczos is not tried if bisection takes less
_INVERSE_ITERATION_OFFSET = 1e-5  # as a share of the gap
_INVERSE_ITERATIONS = 20
_MOST_SENSITIVE = 1e-11  # how far a perturbation may move an eigenvalue that is then trusted


class NoConvergence(Unavailable):
    """ARPACK gave up, as it does when the leading eigenvalues crowd together."""


def symmetrised[Matrix: (sparse.csr_array, Array)](matrix: Matrix) -> Matrix:
    """diag(π)^½ P diag(π)^−½ of a reversible P, which is √(P_xy P_yx) and so needs no π."""
    root = np.sqrt(matrix)
    return root * root.T


def dense_eigenvalues(matrix: Array) -> Array:
    """NumPy lets other threads run only while it finds over 500 values, so a slow case is padded."""
    padding = max(501 - len(matrix), 0) if len(matrix) > 200 else 0
    values = np.linalg.eigvals(np.pad(matrix, (0, padding)))
    return values[np.argsort(np.abs(values))[padding:]]


def all_eigenvalues(matrix: sparse.csr_array, reversible: bool) -> Array:
    """Every eigenvalue, with 1 first and the others by falling real part."""
    size = matrix.shape[0]
    jobs.afford(costs.all_eigenvalues(size, reversible), "the spectrum")
    if reversible:
        return np.linalg.eigvalsh(symmetrised(matrix.toarray()))[::-1]
    values = dense_eigenvalues(matrix.toarray())
    return values[np.argsort(-values.real, kind="stable")]


def leading(
    apply: Callable[[Array], Array], size: int, which: str, symmetric: bool, guess: Array | None = None
) -> Any:
    """One extreme eigenvalue of an operator, and its eigenvector, by ARPACK."""
    from scipy.sparse import linalg

    def product(vector: Array) -> Array:
        jobs.checkpoint("Spectrum")
        return apply(np.ravel(vector))

    operator = linalg.LinearOperator((size, size), product, dtype=float)
    first = np.random.default_rng(0).random(size) if guess is None else guess
    if not np.abs(product(product(first))).max() > 1e-30:  # ARPACK rejects the zero operator
        return 0.0, first
    solve = linalg.eigsh if symmetric else linalg.eigs
    vectors = min(size - 1, 40 if size < 200_000 else 12)
    try:
        values, found = solve(
            operator, 1, which=which, v0=first, ncv=vectors, tol=_LANCZOS_TOLERANCE, maxiter=300
        )
    except linalg.ArpackError as error:
        raise NoConvergence("the eigenvalue solver did not converge") from error
    return values[0], found[:, 0]


def operator_gap(apply: Callable[[Array], Array], size: int) -> Value | None:
    """1 less the spectral radius of an operator that need not be normal.

    None if a perturbation as small as the solver's tolerance moves it.
    """
    value, vector = leading(apply, size, "LM", False)
    vector = vector.real / np.abs(vector.real).max()
    noise = np.random.default_rng(0).normal(0, _LANCZOS_TOLERANCE, size) / (vector @ vector)
    other, _ = leading(lambda f: apply(f) + noise * np.sum(vector * f), size, "LM", False, vector)
    moved = abs(abs(other) - abs(value))
    return Value.gap(1 - abs(value), max(moved, EIGENVALUE_ERROR)) if moved < _MOST_SENSITIVE else None


def _lanczos_gap(matrix: sparse.csr_array, law: Array, absolute: bool) -> Value:
    size = matrix.shape[0]
    jobs.afford(costs.leading_eigenvalue(size, matrix.nnz), "the spectral gap")
    root = np.sqrt(law)
    symmetric = symmetrised(matrix)
    moved = 1.0 if absolute else 2.0  # sends the eigenvalue 1 out of the way
    value, _ = leading(
        lambda f: symmetric @ f - moved * root * (root @ f), size, "LM" if absolute else "LA", True
    )
    return Value.gap(1 - float(abs(value) if absolute else value), _LANCZOS_TOLERANCE)


def _eigenvector_near(matrix: sparse.csr_array, near: float) -> Array:
    """By inverse iteration."""
    from scipy.sparse import linalg

    size = matrix.shape[0]
    try:
        solve = linalg.splu(sparse.csc_array(matrix - near * sparse.eye_array(size))).solve
    except RuntimeError as error:  # singular to the last bit
        raise NoConvergence("the eigenvalue is too near the next ones") from error
    vector = np.random.default_rng(0).random(size)
    for _ in range(_INVERSE_ITERATIONS):
        jobs.checkpoint("Spectrum")
        vector = solve(vector)
        vector /= np.linalg.norm(vector)
    return vector


def _second_rate(matrix: sparse.csr_array, rates: Rates) -> Value:
    """γ by bisection. Where that leaves a bracket, the Dirichlet form of the eigenvector closes it.

    For a unit vector v = √π f it is ½ Σ (√P(x, y) v(x) − √P(y, x) v(y))², a sum with no cancellation.
    """
    jobs.afford(rates.cost, "the spectral gap")
    gap = rates.eigenvalue(1)
    if gap.kind != "bracket" or gap.low < SMALLEST_GAP:
        return gap
    moves = sparse.csr_array(matrix - sparse.diags_array(matrix.diagonal()))
    leaving = moves.sum(axis=1)
    laplacian = sparse.csr_array(sparse.diags_array(leaving) - symmetrised(moves))
    try:
        vector = _eigenvector_near(laplacian, gap.low)
    except NoConvergence:
        return gap
    flux = sparse.diags_array(vector) @ moves.sqrt()
    form = float(np.sum((flux - flux.T).data ** 2)) / 2
    residual = np.linalg.norm(laplacian @ vector - form * vector) + 2 * ROUNDING * leaving.max()
    allowed = EXACT_TO * form
    # The error is at most the residual, or its square over the distance to the next rate (Kato, Temple).
    clear_to = max(form + residual**2 / allowed, gap.high)
    is_closed = residual <= allowed or not rates.has_more_below(clear_to, 2)
    return Value.exact(form) if is_closed and gap.low <= form <= gap.high else gap


def _bisected_gap(matrix: sparse.csr_array, absolute: bool, rates: Rates) -> Value:
    """γ is the second eigenvalue of I − P. The chain [[0, P], [P, 0]] has the eigenvalues ±λ, and gap γ*."""
    gap = _second_rate(matrix, rates)
    if not absolute or gap.high <= 2 * matrix.diagonal().min():  # by Gershgorin, 1 + λ is no smaller
        return gap
    doubled = sparse.block_array([[None, matrix], [matrix, None]], format="csr")
    return _second_rate(doubled, Rates(doubled, np.zeros(doubled.shape[0])))


def reversible_gap(
    matrix: sparse.csr_array, law: Array, absolute: bool, values: Callable[[], Array]
) -> Value:
    """γ* or γ: from all the eigenvalues, or by Lanczos; and by bisection if it is too small for those."""
    size = matrix.shape[0]
    rough = None
    if size <= MOST_DENSE:
        others = values()[1:] if size > 1 else np.zeros(1)
        rough = Value.gap(1 - float(np.abs(others).max() if absolute else others[0]))
        if rough.kind == "exact":
            return rough
    rates = Rates(matrix, np.zeros(size))
    if rough is None and rates.cost > _QUICK_BISECTION:
        with contextlib.suppress(NoConvergence):
            rough = _lanczos_gap(matrix, law, absolute)
    if rough and rough.kind == "exact":
        return rough
    try:
        return _bisected_gap(matrix, absolute, rates)
    except Unavailable:
        if rough is None:
            raise
        return rough


def escape_rate(matrix: sparse.csr_array, transient: Array) -> Value:
    """1 less the spectral radius of P on the transient states, which is the least over their classes."""
    moves = sparse.coo_array(matrix[transient])
    inner = sparse.csr_array(matrix[transient][:, transient])
    part = np.full(matrix.shape[0], -1)
    part[transient] = csgraph.connected_components(inner, connection="strong")[1]
    leaves = part[transient[moves.row]] != part[moves.col]
    leak = np.bincount(moves.row[leaves], moves.data[leaves], len(transient))
    classes = groups(part[transient])
    found = [
        _class_escape_rate(inner[states][:, states], leak[states]) for states in classes if len(states) > 1
    ]
    alone = [leak[states[0]] for states in classes if len(states) == 1]
    return Value.least([*found, Value.exact(min(alone, default=1.0))])


def _class_escape_rate(block: sparse.csr_array, leak: Array) -> Value:
    rates = Rates(block, leak)
    rough = None
    if rates.cost > _QUICK_BISECTION:
        jobs.afford(costs.leading_eigenvalue(len(leak), block.nnz), "the rate of decay")
        low, high = _perron_bracket(block)
        rough = Value.between(max(1 - high - 4 * ROUNDING, 0.0), 1 - low + 4 * ROUNDING)
        if rough.kind == "exact":
            return rough
    try:
        jobs.afford(rates.cost, "the rate of decay")
    except Unavailable:
        if rough is None:
            raise
        return rough
    return rates.eigenvalue(0)


def general_gap(matrix: sparse.csr_array, law: Array, values: Array) -> Value:
    """γ* without reversibility, where rounding may move an eigenvalue very far.

    The eigenvalues count as exact only if a small perturbation leaves the largest modulus alone.
    Otherwise it is bounded by ‖(P − 1π)^k‖^{1/k}.
    """
    size = matrix.shape[0]
    centred = matrix.toarray() - law
    radius = float(np.abs(values[1:]).max())
    noise = np.random.default_rng(0).normal(0, 1e-14 / np.sqrt(size), centred.shape)
    moved = abs(np.abs(dense_eigenvalues(centred + noise)).max() - radius)
    if moved < _MOST_SENSITIVE:
        return Value.gap(1 - radius, max(moved, EIGENVALUE_ERROR))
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
    """The spectral radius of a matrix ≥ 0 with a zero diagonal: the largest over its strong components."""
    parts = groups(csgraph.connected_components(matrix, connection="strong")[1])
    brackets = [_perron_bracket(matrix[states][:, states]) for states in parts if len(states) > 1]
    low, high = np.max([(0.0, 0.0), *brackets], axis=0)
    return Value.between(low, high)


def _perron_bracket(block: sparse.csr_array) -> tuple[float, float]:
    """The spectral radius of an irreducible A ≥ 0 lies between the least and the largest (Ax)_i / x_i.

    That holds for any x > 0 (Collatz and Wielandt), so a poor eigenvector only widens the bracket.
    """
    vector = _perron_guess(block)
    for _ in range(300):
        image = block @ vector
        ratios = image / vector
        if np.ptp(ratios) < 1e-14 * ratios.max():
            break
        vector = np.maximum((vector + image) / (vector + image).max(), UNDERFLOW)
    return ratios.min(), min(ratios.max(), block.sum(axis=0).max())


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


def _eigenfunction_of(matrix: sparse.csr_array, rate: Value) -> Array:
    """For a real eigenvalue whose modulus is known to be 1 − rate."""
    offset = _INVERSE_ITERATION_OFFSET * rate.high
    for sign in (1, -1) if rate.kind == "exact" else ():
        vector = _eigenvector_near(matrix, sign * (1 - rate.high + offset))
        if np.linalg.norm(matrix @ vector - sign * (1 - rate.high) * vector) < offset:
            return vector
    raise NoConvergence("the slowest eigenfunction cannot be told from the next ones")


def slowest_eigenfunction(matrix: sparse.csr_array, law: Array, decay_rate: Callable[[], Value]) -> Array:
    """The real part of the eigenfunction whose eigenvalue is next to 1 in modulus, up to ±1."""
    size = matrix.shape[0]
    if size == 1:
        return np.zeros(1)
    if size <= 400:
        values, vectors = np.linalg.eig(matrix.toarray() - law)
        vector = vectors[:, np.argmax(np.abs(values) + 1e-12 * np.ptp(np.abs(vectors - vectors[0]), axis=0))]
    else:
        try:
            vector = leading(lambda f: matrix @ f - law @ f, size, "LM", False)[1]
        except NoConvergence:
            vector = _eigenfunction_of(matrix, decay_rate())
    return np.real(vector / vector[np.argmax(np.abs(vector) > (1 - 1e-9) * np.abs(vector).max())])


def pseudo_gap(squared_norms: Iterator[float], radius: float, term_cost: float) -> Value:
    """γ_ps = max_k (1 − ‖Q^k‖²) / k, given ‖Q^k‖² for k = 1, 2, ….

    The terms are at most (1 − r^{2k}) / k, with r the spectral radius of Q, and that falls with k.
    If the effort runs out first, the answer is a bracket.
    """
    jobs.afford(4 * term_cost, "the pseudo spectral gap")
    best = 0.0
    k = 0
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
            return Value.between(max(best - EIGENVALUE_ERROR, 0.0), later + EIGENVALUE_ERROR)


def _squared_norms(matrix: sparse.csr_array, law: Array) -> Iterator[float]:
    root = np.sqrt(law)
    step = root[:, None] * (matrix.toarray() - law) / root
    power = step
    while True:
        yield float(np.linalg.eigvalsh(power @ power.T)[-1])
        power = power @ step


def matrix_pseudo_gap(blocks: Sequence[tuple[sparse.csr_array, Array]], radius: float) -> Value:
    """With Q = diag(π)^½ (P − 1π) diag(π)^−½, whose norm is the largest over some blocks (P, π)."""
    if min(law.min() for _, law in blocks) < UNDERFLOW:
        raise Unavailable("some stationary probabilities are below the range of a double")
    norms = zip(*(_squared_norms(matrix, law) for matrix, law in blocks), strict=True)
    cost = sum(costs.pseudo_gap_term(len(law), is_symmetric=True) for _, law in blocks)
    return pseudo_gap(map(max, norms), radius, cost)


def tridiagonal_eigenvalues(diagonal: Array, products: Array, count: int) -> Array:
    """The least eigenvalues of a tridiagonal matrix, given the products of its off-diagonals."""
    from scipy.linalg import eigvalsh_tridiagonal

    if len(diagonal) == 1:
        return diagonal
    count = min(count, len(diagonal))
    found = []
    for first in range(0, count, 6):  # SciPy holds the interpreter meanwhile, so a few at a time
        jobs.checkpoint()
        wanted = first, min(first + 6, count) - 1
        found.append(eigvalsh_tridiagonal(diagonal, np.sqrt(products), "i", wanted, tol=1e-18))
    return np.concatenate(found)
