"""One state's moves in words, so that a rule's author can check what they meant."""

import numpy as np

from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.chains.continuous import ContinuousChain
from ricci_gui.engine.rules.listing import state_text
from ricci_gui.engine.support.errors import counted

_MOST_SHOWN = 100


def moves_from(chain: Chain, state: str) -> str:
    """The likeliest first. In continuous time they have rates."""
    is_continuous = isinstance(chain, ContinuousChain)
    listing = chain.uniformised if isinstance(chain, ContinuousChain) else listing_of(chain)
    source = listing.index(state)
    row = listing.matrix[[source]]
    is_move = (row.indices != source) | (not is_continuous)
    targets = row.indices[is_move]
    numbers = row.data[is_move] * (chain.rate if isinstance(chain, ContinuousChain) else 1.0)
    lines = [
        f"{numbers[move]:<12.6g}{state_text(listing.labels[targets[move]])}"
        for move in np.argsort(-numbers, kind="stable")[:_MOST_SHOWN]
    ]
    if len(targets) > _MOST_SHOWN:
        lines.append(f"and {len(targets) - _MOST_SHOWN:,} more")
    what = "rate" if is_continuous else "chance"
    heading = f"{what:<12}{counted(len(targets), 'move')} from {state_text(listing.labels[source])}"
    return "\n".join([heading, *lines])
