"""The mathematics, with no Qt and no plotting.

A theorem, definition or equation that is cited by its number alone is in D. Paulin, Mixing and
concentration by Ricci curvature, J. Funct. Anal. 270 (2016).
"""
