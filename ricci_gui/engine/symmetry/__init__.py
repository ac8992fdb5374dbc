"""Symmetries of a listed chain, found from its bare matrix and metric.

Hashes only propose. Each permutation and each partition is checked arc by arc before it is used, so a
missed symmetry costs time and never changes an answer.
"""
