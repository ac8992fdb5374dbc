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
    if isinstance(chain, ContinuousChain):
        listing = chain.uniformised
        source = listing.index(state)
        row = listing.matrix[[source]]
        leaves = row.indices != source
        what, targets, numbers = "rate", row.indices[leaves], chain.rate * row.data[leaves]
    else:
        listing = listing_of(chain)
        source = listing.index(state)
        row = listing.matrix[[source]]
        what, targets, numbers = "chance", row.indices, row.data
    lines = [
        f"{numbers[move]:<12.6g}{state_text(listing.labels[targets[move]])}"
        for move in np.argsort(-numbers, kind="stable")[:_MOST_SHOWN]
    ]
    if len(targets) > _MOST_SHOWN:
        lines.append(f"and {len(targets) - _MOST_SHOWN:,} more")
    heading = f"{what:<12}{counted(len(targets), 'move')} from {state_text(listing.labels[source])}"
    return "\n".join([heading, *lines])
