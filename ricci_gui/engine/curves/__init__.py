"""The curve 1 − κ_k: its brackets, the routes that step through it, and rigorous sums over it."""
