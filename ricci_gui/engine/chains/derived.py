"""Listed chains that have another's states."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ricci_gui.engine.chains.capabilities import HasOriginal
from ricci_gui.engine.chains.chain import Chain, Notice
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.chains.symmetries import Symmetries
from ricci_gui.engine.markov.metric import Metric


class Derived(ListedChain):
    """Its states are named and drawn as those of `base` are."""

    def __init__(
        self, base: ListedChain, kernel: Kernel, metric: Metric, symmetries: Symmetries | None = None
    ) -> None:
        super().__init__(
            kernel,
            metric,
            base.labels,
            observables=base.observables,
            edges=base.pairs.own_edges,
            coordinates=base.coordinates,
            picture=base.picture,
            symmetries=symmetries,
        )
        self.base = base
        self.drawn_as = base.drawn_as
        self.shows_profiles = base.shows_profiles

    def index(self, label: Any) -> int:
        return self.base.index(label)

    def pair_named(self, text: str) -> tuple[int, int]:
        return self.base.pair_named(text)

    def name_of_pair(self, x: int, y: int) -> str:
        return self.base.name_of_pair(x, y)

    def start_names(self) -> tuple[str, ...]:
        return self.base.start_names()


class Remeasured(Derived, HasOriginal):
    """The same kernel, with all that it has computed, in another metric."""

    def __init__(
        self, original: Chain, listing: ListedChain, metric: Metric, notices: Iterable[Notice] = ()
    ) -> None:
        super().__init__(listing, listing.kernel, metric)
        self.original = original
        self.time = original.time
        kept = (notice for notice in original.provenance.notices if not notice.is_about_the_metric)
        self.provenance = replace(original.provenance, notices=(*kept, *notices))
        self.shows_profiles = False
