"""A chain with the user's settings, and every quantity that can be asked of the two."""
