"""A transition matrix, and all that follows from it with no metric: π, the spectrum, the mixing time."""

import threading
import weakref
import zlib
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.capabilities import (
    HasGaps,
    HasMixingTime,
    HasPseudoGap,
    HasRarestState,
    HasSpectrum,
    Spectrum,
)
from ricci_gui.engine.chains.chain import Cures, Structure
from ricci_gui.engine.markov import mixing, spectrum
from ricci_gui.engine.markov.averages import Lumping
from ricci_gui.engine.markov.metric import MOST_TABLE_STATES
from ricci_gui.engine.markov.paths import without_edges
from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.markov.structure import Classes, balanced_log_law, classes_of, stationary_law
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, matrix_of
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import UNDERFLOW, Value
from ricci_gui.engine.symmetry.orbits import Symmetry, find_symmetry
from ricci_gui.engine.symmetry.quotients import MOST_QUOTIENT_ENTRIES, fits_the_limits, lumped
from ricci_gui.engine.symmetry.refinement import Partition

_FEW_STATES = 128  # on so few, quotients cost more than they save
_MOST_IN_SPECTRUM = 3_000  # states, past which quotients give the spectrum
_SAME_EIGENVALUE = 1e-11
_LONGEST_MIXING = 2.0**50
_UNMIXED_STEPS = 32  # of d(t), for a chain that never mixes


class Kernel(HasGaps, HasPseudoGap, HasSpectrum, HasMixingTime, HasRarestState):
    def __init__(
        self, matrix: Any, weights: Weights | None = None, cures: Cures | None = None, share: float = 1.0
    ) -> None:
        """`matrix` is n × n and stochastic. `weights` are the numbers from which it was rounded.

        `share` is its part of the memory for powers.
        """
        self.matrix = sparse.csr_array(matrix, dtype=float)
        self.matrix.sum_duplicates()
        self.matrix.eliminate_zeros()
        self.size = self.matrix.shape[0]
        self.powers = Powers(self.matrix, share)
        self.weights = weights or Weights(self.matrix)
        self.cures = cures or Cures()

    @cached_property
    def classes(self) -> Classes:
        return classes_of(self.matrix)

    @cached_property
    def structure(self) -> Structure:
        found = self.classes
        is_absorbed = self.size > 1 and [len(part) for part in found.closed] == [1]
        return Structure(len(found.closed), found.transient, found.period, is_absorbed, self.cures)

    def support(self) -> Array:
        """The states to which π gives mass."""
        obstacle = self.structure.obstacle()
        if obstacle and self.structure.closed_classes > 1:
            raise obstacle
        return self.classes.closed[0]

    def _transient_states(self) -> Array:
        return np.setdiff1d(np.arange(self.size), self.support())

    @remembered
    def _recurrent_matrix(self) -> sparse.csr_array:
        support = self.support()
        return self.matrix if len(support) == self.size else self.matrix[support][:, support]

    # Symmetry

    @remembered
    def symmetry(self) -> Symmetry | None:
        return find_symmetry(self.powers.rows, without_edges(self.size))

    @remembered
    def _quotients(self) -> list[_Quotient]:
        """The chain as it is seen from one state of each orbit. Empty if that would gain nothing.

        An eigenfunction that is not 0 at x has a mean over the cells about x that is not 0 either. So
        these have all the eigenvalues between them, and likewise the norms of P's powers, and d(t).
        """
        symmetry = self.symmetry() if self.size > _FEW_STATES else None
        if symmetry is None or not fits_the_limits(symmetry, len(symmetry.states.first)):
            return []
        starts = symmetry.states.first
        found = []
        entries = 0
        squares = 0
        for start, cells in zip(starts, symmetry.fixing_each(starts[:, None], "Quotients"), strict=True):
            found.append(_Quotient(self, cells, start, 1 / len(starts)))
            entries += found[-1].matrix.nnz
            squares += found[-1].size ** 2
            if entries > MOST_QUOTIENT_ENTRIES or (squares > self.size**2 and self.size <= MOST_TABLE_STATES):
                return []
        return found

    def _recurrent_parts(self) -> Sequence[Kernel]:
        """Kernels that between them have the eigenvalues on the support of π."""
        parts = [part for part in self._quotients() if part.start in part.support()]
        is_iterated = self.size > spectrum.MOST_DENSE and self.is_reversible()  # at a cost for each entry
        if not parts or (is_iterated and sum(part.matrix.nnz for part in parts) > self.matrix.nnz):
            return [self]
        return parts

    # The stationary law

    @remembered
    def _balanced_log_law(self) -> Array | None:
        return balanced_log_law(self._recurrent_matrix())

    def is_reversible(self) -> bool:
        return self.structure.closed_classes == 1 and self._balanced_log_law() is not None

    @remembered
    def stationary(self) -> Array:
        """π = π P, on all n states."""
        law = np.zeros(self.size)
        log_law = self._balanced_log_law()
        if log_law is None and self.size > MOST_TABLE_STATES and (symmetry := self.symmetry()):
            orbits = symmetry.states
            return (Kernel(matrix_of(lumped(self.powers.rows, orbits))).stationary() / orbits.sizes)[
                orbits.cell
            ]
        if log_law is None:
            law[self.support()] = stationary_law(self._recurrent_matrix())
        else:
            law[self.support()] = np.exp(log_law)
        return law

    def _recurrent_law(self) -> Array:
        return self.stationary()[self.support()]

    def log_rarest(self) -> float:
        log_law = self._balanced_log_law()
        with np.errstate(divide="ignore"):
            return -float(np.min(np.log(self._recurrent_law()) if log_law is None else log_law))

    @remembered
    def reversal(self) -> Kernel:
        """P*(x, y) = π(y) P(y, x) / π(x), on the support of π."""
        law = self._recurrent_law()
        if law.min() < UNDERFLOW:
            raise Unavailable("some stationary probabilities are below the range of a double")
        flows = self._recurrent_matrix().T * law
        return Kernel(sparse.diags_array(1 / flows.sum(axis=1)) @ flows)

    # The spectrum

    @remembered
    def _recurrent_eigenvalues(self) -> Array:
        return spectrum.all_eigenvalues(self._recurrent_matrix(), self.is_reversible())

    @remembered
    def spectrum(self) -> Spectrum:
        if self.size > _MOST_IN_SPECTRUM and self.is_reversible() and (parts := self._quotients()):
            jobs.afford(sum(costs.all_eigenvalues(part.size, True) for part in parts), "the spectrum")
            return _distinct([part.spectrum().values for part in parts])
        if not self.structure.transient_states:
            return Spectrum(self._recurrent_eigenvalues())
        transient = self._transient_states()
        others = spectrum.all_eigenvalues(self.matrix[transient][:, transient], reversible=False)
        values = np.r_[self._recurrent_eigenvalues(), others]
        return Spectrum(values[np.r_[0, 1 + np.argsort(-values[1:].real, kind="stable")]])

    def _check_gap_exists(self) -> None:
        self.support()
        if self.structure.is_absorbed:
            raise Unavailable("π sits on one absorbing state, where there is no gap: see the rate of decay")

    @remembered
    def _gap(self, absolute: bool) -> Value:
        if (parts := self._recurrent_parts()) != [self]:
            return Value.least([part._gap(absolute) for part in parts])
        matrix = self._recurrent_matrix()
        if self.is_reversible():
            return spectrum.reversible_gap(
                matrix, self._recurrent_law(), absolute, self._recurrent_eigenvalues
            )
        return spectrum.general_gap(matrix, self._recurrent_law(), self._recurrent_eigenvalues())

    def spectral_gap(self) -> Value:
        self._check_gap_exists()
        return self._gap(False)

    def absolute_gap(self) -> Value:
        self._check_gap_exists()
        return Value.exact(0) if self.structure.period > 1 else self._gap(True)

    @remembered
    def pseudo_gap(self) -> Value:
        radius = 1 - min(self.absolute_gap().high, 1.0)
        if self.structure.period > 1:
            return Value.exact(0)
        blocks = [(part._recurrent_matrix(), part._recurrent_law()) for part in self._recurrent_parts()]
        return spectrum.matrix_pseudo_gap(blocks, radius)

    @remembered
    def decay_rate(self) -> Value:
        """1 − |λ_2|: the lesser of γ* and the rate of escape from the transient states."""
        if self.structure.obstacle():
            return Value.exact(0)
        if not self.structure.transient_states:
            return self.absolute_gap()
        escape = spectrum.escape_rate(self.matrix, self._transient_states())
        return escape if self.structure.is_absorbed else Value.least([escape, self.absolute_gap()])

    @remembered
    def slowest_eigenfunction(self) -> Array:
        return spectrum.slowest_eigenfunction(self.matrix, self.stationary(), self.decay_rate)

    # Averages

    def _exact_weights(self) -> Weights | None:
        return self.weights

    @remembered
    def lumping(self, f: bytes, initial: bytes | None) -> Lumping:
        """The two vectors come as bytes, so that every metric finds the same one. None stands for π."""
        law = self.stationary()
        start = law if initial is None else np.frombuffer(initial)
        return Lumping(self.powers, np.frombuffer(f), law, start, self._exact_weights(), self.is_reversible())

    # Mixing

    def _starts(self) -> mixing.Starts:
        law = self.stationary()
        if parts := self._quotients():
            laws = [part.stationary() for part in parts]
            return mixing.LumpedStarts([part.powers for part in parts], laws, [part.start for part in parts])
        if self.size > MOST_TABLE_STATES:
            raise Unavailable("the mixing time is out of reach at this size")
        return mixing.EveryStart(self.powers, law)

    @remembered
    def distance_curve(self, floor: float) -> mixing.DistanceCurve:
        last = _UNMIXED_STEPS if self.structure.obstacle() else _LONGEST_MIXING
        return mixing.distance_curve(self._starts(), floor, last)

    @remembered
    def mixing_time(self, epsilon: float) -> Value:
        if obstacle := self.structure.obstacle():
            raise obstacle
        curve = self.distance_curve(epsilon)
        return mixing.mixing_time(partial(mixing.crossing, self._starts(), curve), epsilon)


class _Quotient(Kernel):
    """A kernel on the cells about one start. It takes π from the whole chain."""

    def __init__(self, whole: Kernel, cells: Partition, start: int, share: float) -> None:
        super().__init__(matrix_of(lumped(whole.powers.rows, cells)), share=share)
        self.start = int(cells.cell[start])
        self._law = whole.stationary()[cells.first] * cells.sizes
        self._is_reversible = whole.is_reversible()

    def symmetry(self) -> None:
        return None

    def is_reversible(self) -> bool:
        return self._is_reversible

    def stationary(self) -> Array:
        return self._law


def _distinct(spectra: Sequence[Array]) -> Spectrum:
    """The quotients do not tell how often an eigenvalue is repeated."""
    values = np.concatenate([part[1:] for part in spectra])
    values = values[np.argsort(-values.real, kind="stable")]
    is_new = np.abs(np.diff(values, prepend=np.inf)) > _SAME_EIGENVALUE
    return Spectrum(np.r_[1.0, values[is_new]], "each value once")


_living: weakref.WeakValueDictionary[tuple[int, int, int], Kernel] = weakref.WeakValueDictionary()
_lock = threading.Lock()


def _is_same_matrix(first: sparse.csr_array, second: sparse.csr_array) -> bool:
    parts = zip(
        (first.indptr, first.indices, first.data), (second.indptr, second.indices, second.data), strict=True
    )
    return all(np.array_equal(mine, theirs) for mine, theirs in parts)


def shared(kernel: Kernel) -> Kernel:
    """An equal kernel that is already in use, with all that it has computed; or else this one."""
    key = kernel.size, kernel.matrix.nnz, zlib.crc32(np.ascontiguousarray(kernel.matrix.data).data)
    with _lock:
        other = _living.setdefault(key, kernel)
    is_equal = other is kernel or (
        _is_same_matrix(other.matrix, kernel.matrix)
        and _is_same_matrix(other.weights.matrix, kernel.weights.matrix)
        and (other.weights.idleness, other.cures) == (kernel.weights.idleness, kernel.cures)
    )
    return other if is_equal else kernel
