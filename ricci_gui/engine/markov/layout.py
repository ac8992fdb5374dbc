"""Places states in the plane."""

import numpy as np

from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered

_MOST_RELAXED = 400


def by_level(level: Array, key: Array) -> Array:
    """One column for each level, spread out in the order of `key`."""
    height = np.zeros(len(level))
    for value in np.unique(level):
        members = np.flatnonzero(level == value)
        rank = np.argsort(np.argsort(key[members], kind="stable"))
        height[members] = (rank - rank.mean()) / np.sqrt(len(members))
    return np.c_[level / max(np.ptp(level), 1) * 1.5, height / max(np.ptp(height), 1e-9)]


def on_circle(size: int, radius: float = 1.0) -> Array:
    angle = 2 * np.pi * np.arange(size) / size
    return radius * np.c_[np.sin(angle), np.cos(angle)]


@remembered
def by_distance(metric: Metric) -> Array:
    """Classical scaling from a few pivots, then stress majorisation if the chain is small."""
    size = metric.size
    if metric.is_discrete or size < 3:
        return on_circle(size)
    pivots = np.unique(np.linspace(0, size - 1, 40).astype(np.int64))
    squares = (metric.from_states(pivots).T / metric.diameter().high) ** 2
    squares -= squares.mean(axis=0)
    left, singular, _ = np.linalg.svd(squares - squares.mean(axis=1, keepdims=True), full_matrices=False)
    points = left[:, :2] * np.sqrt(singular[:2])
    if singular[1] < 1e-6 * singular[0]:  # a line: bend it, so that arrows along it can be seen
        angle = 2.4 * points[:, 0] / np.ptp(points[:, 0])
        return np.c_[np.sin(angle), np.cos(angle)]
    points /= np.ptp(points, axis=0).max()
    points += np.random.default_rng(0).normal(0, 0.003, points.shape)  # parts twins
    if size > _MOST_RELAXED:
        return points
    target = metric.table() / metric.diameter().high
    weight = np.divide(1, target**2, out=np.zeros_like(target), where=target > 1e-6)
    plane = points @ [1, 1j]
    for _ in range(60):
        jobs.checkpoint("Layout")
        apart = plane[:, None] - plane
        wanted = plane + target * apart / np.maximum(np.abs(apart), 1e-12)
        plane = (plane + (weight * wanted).sum(axis=1) / weight.sum(axis=1)) / 2
    return np.c_[plane.real, plane.imag]
