"""Gaussian autoregression in the plane: a chain on a continuous space."""

import math
from typing import Any

import numpy as np

from ricci_gui.engine.chains.capabilities import CanWalk, HasGaps, HasSpectrum, Spectrum, Walker
from ricci_gui.engine.chains.chain import (
    IRREDUCIBLE_AND_APERIODIC,
    Start,
    SteppedChain,
    Structure,
    Time,
)
from ricci_gui.engine.curves.stepping import ClosedForm, Stepper
from ricci_gui.engine.markov.local import UNKNOWN, Field, Local
from ricci_gui.engine.markov.observables import GaussianLaw, Observable
from ricci_gui.engine.models.declaration import SAMPLERS, Model
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.support.parameters import Number, pick
from ricci_gui.engine.support.values import Value

_COORDINATES = ("first coordinate", "second coordinate")
_STARTS = {"origin": (0.0, 0.0), "(0, 10)": (0.0, 10.0)}


@compiled
def _walk(matrix: Array, point: Array, noise: Array) -> None:
    """Replace each row of noise by the point that it leads to."""
    for row in noise:
        row[0] += matrix[0, 0] * point[0] + matrix[0, 1] * point[1]
        row[1] += matrix[1, 0] * point[0] + matrix[1, 1] * point[1]
        point[0] = row[0]
        point[1] = row[1]


class Autoregression(SteppedChain, HasGaps, HasSpectrum, CanWalk):
    """P^k_x and P^k_y are translates by A^k (x − y), so 1 − κ_k = ‖A^k‖."""

    time = Time.STEP
    why_unlisted = "the space is continuous"

    def __init__(self, a: float, shear: float, noise: float) -> None:
        self._a = a
        self._shear = shear
        self._noise = noise
        self._matrix = np.array([[a, shear], [0, a]])
        solved = np.linalg.solve(np.eye(4) - np.kron(self._matrix, self._matrix), np.eye(2).ravel())
        self._covariance = noise**2 * solved.reshape(2, 2)

    def count(self) -> None:
        return None

    def structure(self) -> Structure:
        return IRREDUCIBLE_AND_APERIODIC

    def is_reversible(self) -> bool:
        return self._shear == 0

    def stepper(self) -> Stepper:
        def norm(k: Array) -> Array:
            off = k * self._shear / 2
            return self._a ** (k - 1.0) * (off + np.hypot(off, self._a))

        return ClosedForm(norm, "exact, in closed form", self._shear == 0)

    def diameter(self) -> Value:
        return Value.exact(math.inf)

    def least_distance(self) -> Value:
        return Value.exact(0)

    def local(self) -> Local:
        """s is the noise's variance, by the Gaussian Poincaré inequality. σ̂ grows with x."""
        drift = self._matrix - np.eye(2)
        variance = self._noise**2
        jump = Field(
            math.inf, float(np.trace(drift @ self._covariance @ drift.T)) + 2 * variance, math.inf, True
        )
        return Local(
            UNKNOWN,
            jump,
            Field.constant(2 * variance, True),
            Field.constant(variance, True),
            Value.exact(math.inf),
        )

    def spectral_gap(self) -> Value:
        return self.absolute_gap()

    def absolute_gap(self) -> Value:
        return Value.gap(1 - self._a)

    def spectrum(self) -> Spectrum:
        return Spectrum(self._a ** np.arange(40), "the largest, without multiplicity")

    def observable_names(self) -> tuple[str, ...]:
        return _COORDINATES

    @remembered
    def observable(self, name: str, state: Any) -> Observable:
        return Observable(
            name, Value.exact(1), GaussianLaw(self._covariance.diagonal()[_COORDINATES.index(name)])
        )

    def start_names(self) -> tuple[str, ...]:
        return tuple(_STARTS)

    @remembered
    def start(self, name: Any) -> Start:
        name = pick(str(name), _STARTS, "start")
        return Start.at_point(name, math.sqrt(math.hypot(*_STARTS[name]) ** 2 + np.trace(self._covariance)))

    def walker(self, f: Observable, start: Start, rng: np.random.Generator) -> Walker:
        stationary = np.linalg.cholesky(self._covariance) @ rng.normal(size=2)
        point = stationary if start.is_stationary else np.array(_STARTS[start.name])

        def walk(steps: int) -> Array:
            path = rng.normal(0, self._noise, (steps, 2))
            _walk(self._matrix, point, path)
            return path[:, _COORDINATES.index(f.name)]

        return walk


MODEL = Model(
    "autoregression",
    "Gaussian autoregression",
    SAMPLERS,
    "X′ = AX + noise in the plane, where A has a on its diagonal and the shear above it. The "
    "distance is Euclidean.",
    "1 − κ_k = ‖A^k‖: a shear stretches before the decay wins.",
    (
        Number("a", "a", "The eigenvalue of A.", 0.8, 0, 0.99),
        Number("shear", "shear", "The entry above the diagonal.", 1.0, 0, 5),
        Number(
            "noise",
            "noise",
            "The standard deviation of the noise in each coordinate.",
            1.0,
            0.01,
            100,
            log=True,
        ),
    ),
    Autoregression,
    rank=9,
    takes_a_metric=False,
)
