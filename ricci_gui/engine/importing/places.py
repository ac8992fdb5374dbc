"""Where the user has put the states of a drawn graph."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from ricci_gui.engine.support.arrays import Array

_FURTHEST = 1e6


def places_text(places: Mapping[str, tuple[float, float]]) -> str:
    return json.dumps(
        {name: [round(x, 3), round(y, 3)] for name, (x, y) in places.items()}, ensure_ascii=False
    )


def placed(labels: Sequence[Any], text: str) -> Array:
    """A point for each state. Those that have none, as after an edit of the table, stand in a row below."""
    try:
        places = msgspec.json.decode(text, type=dict[str, tuple[float, float]])
    except msgspec.MsgspecError:
        places = {}
    points = np.clip([places.get(str(label), (np.nan, np.nan)) for label in labels], -_FURTHEST, _FURTHEST)
    is_new = np.isnan(points[:, 0])
    left, bottom = points[~is_new].min(axis=0) if not is_new.all() else (0.0, 0.0)
    points[is_new] = np.c_[left + 0.2 * np.arange(is_new.sum()), np.full(is_new.sum(), bottom - 0.2)]
    return points
