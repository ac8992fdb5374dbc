"""Timing and printing, shared by the benchmarks."""

import time
from itertools import chain

import networkx as nx

from ricci_gui.engine.chains import kernel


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


def forget_kernels():
    """Imported chains with equal matrices share their work, for as long as one of them lives."""
    kernel._living.clear()


def largest_component(graph):
    return nx.convert_node_labels_to_integers(graph.subgraph(max(nx.connected_components(graph), key=len)))
