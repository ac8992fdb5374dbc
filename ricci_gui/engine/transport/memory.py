"""What the search carries from one k to the next: its bounds, and the trees that gave them."""

from typing import NamedTuple

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.jit import compiled, inner
from ricci_gui.engine.transport.simplex import Basis

FRAME, LEADER, FIRST_FREE = 0, 1, 2  # slots among the remembered trees


class Memory(NamedTuple):
    upper: Array  # bounds on each pair's W1
    lower: Array  # bounds on each pair's W1 / d
    tree_node: Array  # remembered trees, each node after its parent
    tree_parent: Array
    tree_edge: Array
    tree_of: Array  # for each pair, the slots of the two trees that last cleared it
    next_slot: Array  # for each worker, how many trees it has stored
    leader: Array  # the best pair that each worker has seen
    potential: Array  # the last leader's optimal potential
    supply: Array  # for each worker, room for one pair's P^k_x − P^k_y


@inner
def slot_after(memory: Memory, worker: int, count: int) -> int:
    """Where a worker keeps the tree that follows `count` others.

    Each worker has its own slots and its own pairs, so no tree is read while it is written.
    """
    share = (len(memory.tree_node) - FIRST_FREE) // len(memory.next_slot)
    return FIRST_FREE + worker * share + count % share


@compiled
def adopt(memory: Memory, pairs: Array, nodes: Array, parents: Array, edges: Array) -> None:
    """Give each of the pairs a tree to try first."""
    for index in range(len(pairs)):
        worker = pairs[index] % len(memory.next_slot)
        slot = slot_after(memory, worker, memory.next_slot[worker])
        memory.next_slot[worker] += 1
        memory.tree_of[pairs[index], 0] = slot
        for position in range(nodes.shape[1]):
            memory.tree_node[slot, position] = nodes[index, position]
            memory.tree_parent[slot, position] = parents[index, position]
            memory.tree_edge[slot, position] = edges[index, position]


@inner
def store(basis: Basis, memory: Memory, slot: int) -> None:
    nodes = memory.tree_node[slot]
    parents = memory.tree_parent[slot]
    edges = memory.tree_edge[slot]
    order = basis.order
    parent = basis.parent
    edge = basis.edge
    for position in range(len(order)):
        node = order[position]
        nodes[position] = node
        parents[position] = parent[node]
        edges[position] = edge[node]
