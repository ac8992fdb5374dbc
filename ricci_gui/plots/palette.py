"""Colours that stay apart for colour-blind readers, in light and dark; one for each result."""

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.plots.description import Scale

# On a light ground, and on a dark one. After Okabe and Ito's palette and Paul Tol's.
_COLOURS = {
    "ground": ("#ffffff", "#1c1f24"),
    "text": ("#1b1e23", "#eceff3"),
    "muted": ("#69707a", "#a0a8b3"),
    "faint": ("#c5cad1", "#4b525c"),
    "grid": ("#e9ebee", "#2b3037"),
    "blue": ("#0072b2", "#56b4e9"),
    "red": ("#d55e00", "#ff8a4c"),
    "green": ("#009e73", "#2fd1a2"),
    "pink": ("#c2639a", "#eba0cb"),
    "amber": ("#d29000", "#f0c53f"),
    "sky": ("#38a6de", "#a8e4f5"),
    "indigo": ("#4b3aa8", "#a99cff"),
    "wine": ("#882255", "#f0688f"),
    "olive": ("#85852a", "#c3c65b"),
    "brown": ("#7d5a3c", "#c9a584"),
    "teal": ("#005f66", "#5aa9a9"),
    "purple": ("#9b30c9", "#d98cff"),
}
_BY_RESULT = {
    "blue": ("3.3", "3.15", "3.22"),
    "red": ("3.2", "3.23"),
    "green": ("E1", "E2", "Figure 1", "4.4", "4.6", "(4.4)"),
    "pink": ("3.16",),
    "amber": ("one-step", "3.4", "tilted"),
    "sky": ("random scan",),
    "indigo": ("E3", "(2.4)"),
    "olive": ("3.17",),
    "teal": ("3.14",),
    "purple": ("3.5", "3.13"),
    "brown": ("Chebyshev", "spectral gap"),
}
_RESULT_COLOURS = {number: colour for colour, numbers in _BY_RESULT.items() for number in numbers}
CHOICES = (
    "text",
    "muted",
    "blue",
    "red",
    "green",
    "pink",
    "amber",
    "sky",
    "indigo",
    "wine",
    "olive",
    "brown",
    "teal",
    "purple",
)
SERIES = ("blue", "red", "green", "pink", "amber", "indigo")
GHOSTS = ("muted", "indigo", "brown", "olive", "wine")
_DIVERGING = ("#b2182b", "#e8825a", "#c4c4c4", "#5fa6d1", "#2166ac")  # grey at 0, so that edges stay visible
_SEQUENTIAL = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
_GREYS = ("#000000", "#404040", "#808080", "#b4b4b4", "#e0e0e0")


def colour(name: str, dark: bool = False) -> str:
    return _COLOURS[name][dark]


def result_colour(number: str) -> str:
    return _RESULT_COLOURS.get(number, "wine")  # a model's own


def stops(scale: Scale, grey: bool = False) -> tuple[str, ...]:
    if grey:
        return _GREYS
    return _DIVERGING if scale.diverging else _SEQUENTIAL


def shares(values: Array, scale: Scale) -> Array:
    """Where each value lies on its scale, from 0 to 1."""
    return np.clip((values - scale.low) / (scale.high - scale.low), 0, 1)


def ramp(scale: Scale, share: Array) -> Array:
    """RGBA bytes for each share; NaN is transparent."""
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops(scale)]).T
    knots = np.linspace(0, 1, channels.shape[1])
    known = np.nan_to_num(share)
    rgb = [np.interp(known, knots, channel) for channel in channels]
    return np.stack([*rgb, 255.0 * np.isfinite(share)], axis=-1).astype(np.uint8)
