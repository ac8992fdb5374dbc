"""A chain in another metric than its own: one that is chosen, or the best that can be found."""
