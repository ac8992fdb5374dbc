"""What is kept, for how long, and for whom."""

import itertools
import weakref

import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.cache import RecentCache, remembered
from ricci_gui.engine.support.errors import attempt


def test_the_least_recent_value_goes_first():
    cache, made = RecentCache(most=2, most_bytes=10**6), []
    for key in "abacab":
        cache.get(key, lambda key=key: made.append(key))
    assert made == list("abcb")


def test_values_that_grow_are_dropped_and_freed():
    cache = RecentCache(most=100, most_bytes=2_500)
    kept = []
    for key in range(5):
        arrays = cache.get(key, list)
        arrays.append(np.zeros(1_000, np.uint8))
        kept.append(weakref.ref(arrays[0]))
    assert [reference() is not None for reference in kept] == [False, False, True, True, True]


class Layers:
    """Its answer is how many of three ever dearer steps could be afforded."""

    def __init__(self):
        self.runs = 0

    @remembered
    def step(self, cost):
        jobs.afford(cost, "a step")

    @remembered
    def answer(self):
        self.runs += 1
        return sum(attempt(self.step, cost) is None for cost in (0.001, 1.0, 100.0))


ANSWERS = {jobs.QUICK: 1, jobs.USUAL: 2, jobs.PATIENT: 3}


@pytest.mark.parametrize("efforts", list(itertools.permutations(ANSWERS)))
def test_an_answer_depends_on_the_effort_and_not_on_earlier_questions(efforts):
    layers = Layers()
    for effort in efforts * 2:
        with jobs.with_effort(effort) as job:
            assert layers.answer() == ANSWERS[effort]
        assert (job.spending.is_complete, job.spending.has_withheld) == (
            effort >= jobs.USUAL,
            effort < jobs.PATIENT,
        )
    assert layers.runs == 3


def test_a_first_look_uses_only_what_the_job_after_it_would_get():
    layers = Layers()
    for effort in (jobs.USUAL, jobs.PATIENT):
        with jobs.with_effort(effort):
            layers.answer()
    with jobs.running(jobs.Job(jobs.QUICK, final_effort=jobs.USUAL)):
        assert layers.answer() == 2


def test_a_patient_report_leaves_the_next_one_alone(monkeypatch):
    monkeypatch.setattr(costs, "lumped_mixing", lambda starts, cells, steps: 100.0 if starts > 2 else 0.0)
    chain = ricci.model("curie_weiss", N=17)
    before = ricci.report(chain, length=50)
    assert before["mixing_time"] is None and ricci.report(chain, length=50, patient=True)["mixing_time"]
    assert ricci.report(chain, length=50) == before
