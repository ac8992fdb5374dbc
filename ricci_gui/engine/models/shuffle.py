"""Card shuffles: walks on the symmetric group."""

from itertools import combinations

import numpy as np

from ricci_gui.engine.chains.enumeration import explore
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.markov.layout import by_level
from ricci_gui.engine.models.declaration import SAMPLERS, Model, size
from ricci_gui.engine.support.parameters import Choice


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
    decks, matrix = explore(
        order, lambda deck: ((tuple(map(deck.__getitem__, step)), 1 / len(steps)) for step in steps)
    )
    cards = np.array(decks)
    inversions = np.sum([cards[:, i] > cards[:, j] for i, j in combinations(order, 2)], axis=0)
    # Renaming the cards is a symmetry, so the moves out of one deck stand for all.
    first_moves = matrix[[0]].indices
    chain = ListedChain(
        Kernel(matrix),
        labels=["".join(str(card + 1) for card in deck) for deck in decks],
        observables={
            "fixed points": (cards == order).sum(axis=1),
            "inversions": inversions,
            "place of card 1": cards.argmin(axis=1) + 1,
        },
        representatives=np.array([(0, move) for move in first_moves if move]),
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
        size(4, 2, 7, "The number of cards."),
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
