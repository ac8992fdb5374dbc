"""Estimates the accuracy that is lost by multiplying with a power of P in place of single steps.

A stride ending at step t adds an error of one rounding of the flows' size before it, m(before).
By step k that has shrunk to about m(k − t) of itself, while the flows themselves are m(k). On a
chain with a cutoff, m(k) falls far faster than that, and the error swamps it.
"""

import math

import numpy as np

_ROUNDING = 2.0**-52


class StrideLog:
    def __init__(self) -> None:
        self._times, self._log_sizes = [0], [0.0]
        self._ends: list[int] = []
        self._log_sizes_before: list[float] = []

    def wants(self, k: int) -> bool:
        """Whether the size at k is worth measuring."""
        return bool(self._ends) or k > 1.2 * self._times[-1]

    def note(self, k: int, size: float, shift: int) -> None:
        """The flows at step k have this size, after division by 2^shift."""
        if k > self._times[-1]:
            self._times.append(k)
            self._log_sizes.append(math.log(max(size, 1e-300)) - shift * math.log(2))

    def add(self, end: int) -> None:
        """A stride from the step last noted."""
        self._ends.append(end)
        self._log_sizes_before.append(self._log_sizes[-1])

    def relative_error(self) -> float:
        """At the step last noted."""
        if not self._ends:
            return 0.0
        shrunk = np.interp(self._times[-1] - np.array(self._ends), self._times, self._log_sizes)
        log_ratios = self._log_sizes_before + shrunk - self._log_sizes[-1]
        return _ROUNDING * float(np.exp(np.minimum(log_ratios, 600)).sum())
