"""Mathematics of a transition matrix, a metric, or both, short of optimal transport."""
