"""Trees that the last search on the same graph ended with. While a slider moves, they stay nearly optimal.

Any spanning tree is a valid start for the simplex, so they decide only its speed and its rounding.
"""

from typing import NamedTuple

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import RecentCache
from ricci_gui.engine.transport import pruning
from ricci_gui.engine.transport.memory import FIRST_FREE, Memory, adopt

EVERY_PAIR = -1  # in the place of k, for the last time that all the pairs were solved
_MOST_KEPT_STEPS = 64  # values of k, for one graph
_LEAST_WORTH_KEEPING = 4  # trees, at one k


class _Trees(NamedTuple):
    """A row for each pair, as in `Memory`. They are never changed, so threads may share them."""

    pairs: Array
    node: Array
    parent: Array
    edge: Array


recent_graphs = RecentCache(most=4, most_bytes=50 * 2**20)


class EarlierTrees:
    def __init__(self, problem: pruning.Problem, memory: Memory) -> None:
        self._memory = memory
        key = problem.ends.tobytes(), problem.pairs.tobytes()
        self._by_k: dict[int, _Trees] = recent_graphs.get(key, dict)
        self._last_used = memory.tree_of[:, 1].copy()

    def recall(self, k: int) -> None:
        """Before a proof: each pair will first try the tree that served it at this k."""
        self._last_used[:] = self._memory.tree_of[:, 1]
        if trees := self._by_k.get(k):
            adopt(self._memory, *trees)

    def keep(self, k: int) -> None:
        """After the proof."""
        memory = self._memory
        used = memory.tree_of[:, 1]
        pairs = np.flatnonzero((used != self._last_used) & (used >= FIRST_FREE))
        has_room = k in self._by_k or len(self._by_k) < _MOST_KEPT_STEPS
        if has_room and len(pairs) >= _LEAST_WORTH_KEEPING:
            slots = used[pairs]
            self._by_k[k] = _Trees(
                pairs, memory.tree_node[slots], memory.tree_parent[slots], memory.tree_edge[slots]
            )
