"""The squares of P, made on a second thread while the search solves its pairs on the first."""

import functools
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from threadpoolctl import ThreadpoolController

from ricci_gui.engine.markov.powers import THREADED_STEP, Powers
from ricci_gui.engine.support import costs
from ricci_gui.engine.support.arrays import Array

_LEAD = 4  # the power that is being made, over the one that was asked for
_FIRST_ORDERED = 64

_helper = ThreadPoolExecutor(1, thread_name_prefix="ricci-squares")
# The limit on BLAS is the whole process's, and of two that overlapped, the later would never lift it.
_limiting = threading.RLock()


@functools.cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


class _SquaresAhead(Powers):
    """Keeps only the latest squares, since new memory for one costs as much as its product."""

    def __init__(self, powers: Powers) -> None:
        super().__init__(powers.matrix, share=0.0)
        self._whole = powers  # for a square that is asked for again
        self._maker = Powers(powers.matrix, share=0.0)  # which only the helper touches
        self._coming: dict[int, Future[Array]] = {}
        self._ordered = 1
        self._order(_FIRST_ORDERED)

    def home(self) -> int:
        return self._whole.home()

    def _order(self, last: int) -> None:
        while self._ordered < last:
            self._ordered *= 2
            self._coming[self._ordered] = _helper.submit(self._maker.dense, self._ordered)

    def _doubled(self, power: int) -> Array:
        self._order(_LEAD * 2 * power)
        coming = self._coming.pop(2 * power, None)
        return coming.result() if coming else self._whole.dense(2 * power)

    def close(self) -> None:
        while self._coming:
            self._coming.popitem()[1].cancel()


@contextmanager
def squares_ahead(powers: Powers) -> Iterator[Powers]:
    """The same powers, for a caller that asks for each square in turn.

    Meanwhile BLAS keeps to one thread, since its own would take the core that the caller works on.
    """
    if costs.dense_product(powers.size) < THREADED_STEP:
        yield powers
        return
    with _limiting, _libraries().limit(limits=1, user_api="blas"):
        ahead = _SquaresAhead(powers)
        try:
            yield ahead
        finally:
            ahead.close()
