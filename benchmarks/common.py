"""Timing and printing, shared by the benchmarks."""

import time
from itertools import chain


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_of(work, most=7, seconds=3.0):
    """The least time of a few runs, and the result."""
    times = []
    while len(times) < most and (len(times) < 2 or sum(times) < seconds):
        elapsed, result = timed(work)
        times.append(elapsed)
    return min(times), result


def show(title, header, rows):
    print(f"### {title}\n")
    for cells in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    print(flush=True)
