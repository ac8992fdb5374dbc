"""Rules: a sampler in a subset of Python, from which the exact matrix is found. See docs/rules.md.

A rule is parsed by `ast` and interpreted; none of it is ever executed. `syntax` refuses what is not in
the language, `interpreter` gives the rest its meaning, `paths` follows every random choice, and
`listing` does so from every state.
"""
