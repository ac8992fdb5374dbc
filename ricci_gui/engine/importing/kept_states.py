"""Which of a file's states stay in its chain: components, empty rows and closed classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ricci_gui.engine.chains.chain import Notice
from ricci_gui.engine.markov import structure
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, counted, quoted


class KeptStates:
    """The states that are still kept, and the weights between them."""

    def __init__(self, labels: Sequence[Any], weights: sparse.csr_array, notices: list[Notice]) -> None:
        self.all_labels = labels
        self.weights = weights
        self.notices = notices
        self.kept = np.arange(len(labels))
        self._is_connected = False  # known to be

    def named(self, states: Array) -> str:
        names = ", ".join(quoted(self.all_labels[state], 20) for state in self.kept[states[:4]])
        return f"{names} and {len(states) - 4:,} more" if len(states) > 4 else names

    def keep(self, states: Array, notice: str) -> None:
        if not len(states):
            raise InputError(
                "No state is left", [Remedy("Make empty rows absorbing", {"empty_rows": "absorbing"})]
            )
        self._is_connected = False
        self.kept = self.kept[states]
        self.weights = self.weights[states][:, states]
        self.notices.append(Notice(notice))

    def offers(self, parts: list[Array], name: str) -> list[Remedy]:
        return [
            Remedy(f"Keep the {len(part):,} with {self.named(part[:1])}", {name: rank})
            for rank, part in enumerate(parts[:4], 1)
        ]

    def keep_one(self, parts: list[Array], rank: int, what: str) -> None:
        if rank > len(parts):
            raise InputError(f"There is no {what} {rank}: there are only {len(parts)}")
        self.keep(
            parts[rank - 1],
            f"Of {counted(len(parts), what)}, one with {counted(len(parts[rank - 1]), 'state')} was kept.",
        )

    def strong_components(self) -> list[Array]:
        return structure.groups(csgraph.connected_components(self.weights, connection="strong")[1])

    def core_offer(self) -> list[Remedy]:
        """On a directed network the interesting part often leaks, and so is not a closed class."""
        core = self.strong_components()[0]
        leaks = self.weights[core].nnz > self.weights[core][:, core].nnz
        if not leaks or len(core) == 1:
            return []
        return [Remedy(f"Keep the {len(core):,} that reach each other", {"strong_component": 1})]

    def drop_isolated(self) -> None:
        if np.diff(self.weights.indptr).all():
            return
        degree = np.diff(self.weights.indptr) + np.bincount(self.weights.indices, minlength=len(self.kept))
        if not degree.all():
            self.keep(
                np.flatnonzero(degree),
                f"Dropped, with no moves in or out: {self.named(np.flatnonzero(degree == 0))}.",
            )

    def choose_component(self, rank: int | None, must_connect: bool) -> None:
        if rank is None and (not must_connect or self._is_connected):
            return
        count, component = csgraph.connected_components(self.weights, connection="weak")
        if count == 1 and rank is None:
            self._is_connected = True
            return
        parts = structure.groups(component)
        if rank is not None:
            self.keep_one(parts, rank, "component")
        else:
            sizes = [f"{len(part):,}" for part in parts[:10]]
            first = sizes[:-1] if len(sizes) == len(parts) else [*sizes[:-1], "…"]
            raise InputError(
                f"There are {len(parts)} components, of "
                f"{', '.join(first)} and {len(parts[-1]):,} states. "
                "No path joins them, so there is no distance between them and π is not unique: keep one",
                self.offers(parts, "component"),
            )

    def mend_empty_rows(self, choice: str, more_remedies: list[Remedy]) -> None:
        is_empty = np.diff(self.weights.indptr) == 0
        if not is_empty.any():
            return
        names = self.named(np.flatnonzero(is_empty))
        if choice == "ask":
            remedies = [
                Remedy("Make absorbing", {"empty_rows": "absorbing"}),
                Remedy("Drop", {"empty_rows": "drop"}),
            ]
            raise InputError(
                f"Empty row: there is no move out of {names}", self.core_offer() + remedies + more_remedies
            )
        if choice == "absorbing":
            self.weights = sparse.csr_array(self.weights + sparse.diags_array(is_empty.astype(float)))
            self.weights.eliminate_zeros()
            self.notices.append(Notice(f"Made absorbing: {names}."))
            return
        # Dropping a state may empty the rows that led only to it.
        left = np.diff(self.weights.indptr)
        back = self.weights.tocsc()
        pending = np.flatnonzero(is_empty).tolist()
        for state in pending:
            sources = back.indices[back.indptr[state] : back.indptr[state + 1]]
            left[sources] -= 1
            pending += sources[left[sources] == 0].tolist()
        self.keep(
            np.flatnonzero(left), f"Dropped, with the moves into them: {self.named(np.array(pending))}."
        )
