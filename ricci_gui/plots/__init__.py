"""Plots as plain data, and the tabs that make them from the engine's results."""
