"""Card shuffles: walks on the symmetric group."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.graph_walk import normalised
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.markov.layout import by_level
from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.models.declaration import SAMPLERS, Model, size
from ricci_gui.engine.rules.states import Numbering
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.parameters import Choice

_DECKS_AT_ONCE = 2**13


def _decks(steps: Counter[tuple[int, ...]]) -> tuple[Array, sparse.csr_array]:
    """The decks in the order in which they are reached, and how many of the steps join each to each."""
    places = np.array(list(steps)) + 1  # a numbered state begins with its length
    size = places.shape[1]
    places = np.c_[np.zeros(len(places), int), places]
    numbering = Numbering()
    numbering.numbers(np.array([[size, *range(size)]], np.int32).T.copy())
    targets = []
    done = 0
    while done < numbering.count:
        jobs.checkpoint("Listing the states", done / math.factorial(size))
        decks = numbering.rows[done : done + _DECKS_AT_ONCE]
        targets.append(numbering.numbers(decks[:, places].reshape(-1, size + 1).T.copy()))
        done += len(decks)
    weights = np.tile(np.array(list(steps.values()), float), done)
    counts = sparse.csr_array((weights, np.concatenate(targets), len(steps) * np.arange(done + 1)))
    counts.sort_indices()
    return numbering.rows[:, 1 : size + 1].copy(), counts


def _make(N: int, shuffle: str) -> ListedChain:
    order = tuple(range(N))

    def swap(i: int, j: int) -> tuple[int, ...]:
        places = list(order)
        places[i] = j
        places[j] = i
        return tuple(places)

    steps: list[tuple[int, ...]] = {
        "random transpositions": [swap(i, j) for i in order for j in order],
        "adjacent transpositions": [order] * (N - 1) + [swap(i, i + 1) for i in range(N - 1)],
        "top to random": [(*order[1 : place + 1], 0, *order[place + 1 :]) for place in order],
    }[shuffle]
    cards, counts = _decks(Counter(steps))
    inversions = np.sum([cards[:, i] > cards[:, j] for i, j in combinations(order, 2)], axis=0)
    chain = ListedChain(
        Kernel(normalised(counts), Weights(counts)),
        labels=(cards + ord("1")).astype(np.uint8).view(f"S{N}").ravel().astype(str).tolist(),
        observables={
            "fixed points": (cards == order).sum(axis=1),
            "inversions": inversions,
            "place of card 1": cards.argmin(axis=1) + 1,
        },
    )
    chain.coordinates = by_level(chain.metric.from_states(np.zeros(1, int))[0], inversions)
    return chain


MODEL = Model(
    "shuffle",
    "Card shuffles",
    SAMPLERS,
    "States are the orders of N cards. The distance counts the shuffle's own moves, in either direction.",
    "Random transpositions, which the paper leaves open, behave like their shadow on partitions.",
    (
        size(4, 2, 9, "The number of cards."),
        Choice(
            "shuffle",
            "shuffle",
            "One step of the shuffle.",
            "random transpositions",
            ("random transpositions", "adjacent transpositions", "top to random"),
        ),
    ),
    _make,
    rank=0,
)
