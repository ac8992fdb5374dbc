"""Draws a plot description on the screen."""
