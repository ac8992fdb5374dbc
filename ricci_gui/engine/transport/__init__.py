"""Optimal transport on a listed chain: the simplex kernel and the searches built on it."""
