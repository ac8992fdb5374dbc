import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import ricci_gui as ricci
from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.markov.squares_ahead import squares_ahead


@pytest.fixture
def powers():
    return Powers(ricci.model("east", p=0.3).matrix)


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_squares_are_right_in_any_order(powers):
    with squares_ahead(powers) as ahead:
        for power in (2, 4, 8, 16, 32, 4, 1024, 1, 64, 2048):
            expected = np.linalg.matrix_power(powers.matrix.toarray(), power)
            assert ahead.dense(power) == pytest.approx(expected, rel=1e-11, abs=1e-140)
    assert max(powers._squares) == 4  # the one that was asked for twice


def test_blas_gets_its_threads_back_after_an_error(powers):
    with threadpool_limits(2):
        before = blas_threads()
        with pytest.raises(KeyError), squares_ahead(powers):
            assert blas_threads() <= {1}
            raise KeyError
        assert blas_threads() == before


def test_blas_gets_its_threads_back_after_two_windows_overlap(powers):
    has_entered = threading.Event()
    may_leave = threading.Event()

    def other_window():
        with squares_ahead(powers):
            has_entered.set()
            may_leave.wait()

    other = threading.Thread(target=other_window)
    before = blas_threads()
    with squares_ahead(powers):
        other.start()
        has_entered.wait(0.2)
    may_leave.set()
    other.join()
    assert blas_threads() == before
