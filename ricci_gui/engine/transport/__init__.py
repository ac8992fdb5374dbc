"""Optimal transport on a listed chain: the network simplex, and the searches built on it."""
