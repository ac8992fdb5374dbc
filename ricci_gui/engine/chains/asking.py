"""Questions that any chain may be asked, answered by its own capability or else by its listing."""

from abc import abstractmethod
from typing import cast

import numpy as np

from ricci_gui.engine.chains.capabilities import (
    Capability,
    HasGaps,
    HasJumps,
    HasLandmarks,
    HasOriginal,
    HasPseudoGap,
    HasReversal,
)
from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable, attempt
from ricci_gui.engine.support.values import Value


class Listable(Capability):
    @abstractmethod
    def is_small(self) -> bool:
        """Whether there is a listing."""

    @abstractmethod
    def listing(self) -> ListedChain:
        """The same chain with every state written out, if it is small enough."""


def listing_of(chain: Chain) -> ListedChain:
    """The same chain with every state written out, or `Unavailable`."""
    if isinstance(chain, ListedChain):
        return chain
    if isinstance(chain, Listable):
        return chain.listing()
    raise Unavailable(chain.why_unlisted)


def is_listable(chain: Chain) -> bool:
    return isinstance(chain, ListedChain) or (isinstance(chain, Listable) and chain.is_small())


def original_of(chain: Chain) -> Chain:
    """The chain in its own metric."""
    return chain.original if isinstance(chain, HasOriginal) else chain


def own[Wanted: Capability](chain: Chain, capability: type[Wanted]) -> Wanted:
    """The chain itself, if it has the capability."""
    if not isinstance(chain, capability):
        raise Unavailable(capability.missing)
    return chain


def ask[Wanted: Capability](chain: Chain, capability: type[Wanted]) -> Wanted:
    """Whichever has the capability: the chain, its listing, or that listing's kernel."""
    if isinstance(chain, capability):
        return chain
    if issubclass(Kernel, capability) and isinstance(chain, HasOriginal):
        return ask(chain.original, capability)
    if issubclass(Kernel, capability):
        return cast(Wanted, listing_of(chain).kernel)
    return own(listing_of(chain) if issubclass(ListedChain, capability) else chain, capability)


def spectral_gap(chain: Chain) -> Value:
    """γ = 1 − λ_2, on the support of π."""
    if not chain.is_reversible() and not chain.has_several_classes():
        raise Unavailable("not reversible: see the absolute and pseudo spectral gaps")
    return ask(chain, HasGaps).spectral_gap()


def absolute_gap(chain: Chain) -> Value:
    """γ* = 1 − |λ_2|, on the support of π."""
    return ask(chain, HasGaps).absolute_gap()


def pseudo_gap(chain: Chain) -> Value:
    """γ_ps, which is 1 − (1 − γ*)² for a reversible chain (Definition 2.4)."""
    if not chain.is_reversible():
        return ask(chain, HasPseudoGap).pseudo_gap()
    gap = absolute_gap(chain)
    low = max(gap.low, 0)
    high = min(gap.high, 1)
    return Value(low * (2 - low), high * (2 - high), gap.kind)


def decay_rate(chain: Chain) -> Value:
    """1 − |λ_2| of the whole chain, transient states included."""
    if chain.obstacle() or chain.has_transient_states():
        return listing_of(chain).kernel.decay_rate()
    return absolute_gap(chain)


def jumps(chain: Chain, k: tuple[int, ...]) -> tuple[Array, Array]:
    """Upper bounds on the largest and the least J_k(x). Failing better, J_k ≤ min(k max J_1, diam)."""
    found = attempt(lambda: own(chain, HasJumps).jumps(k))
    if not isinstance(found, Unavailable):
        return found
    reach = np.minimum(np.array(k) * chain.local().jump.largest, chain.diameter().high)
    return reach, reach


def reversal_of(chain: Chain) -> Chain:
    """P*(x, y) = π(y) P(y, x) / π(x), on the support of π."""
    if chain.is_reversible() and not chain.has_transient_states():
        return chain
    return ask(chain, HasReversal).reversal()


def landmarks(chain: Chain) -> tuple[int, ...]:
    return chain.landmarks() if isinstance(chain, HasLandmarks) else ()
