"""What a release saved opens whole. The files, and `expected.json`, were written by that release."""

import base64
import json
import re
import zlib
from pathlib import Path

import pytest

import ricci_gui as ricci
from ricci_gui import storage
from ricci_gui.engine.chains.chain import Time
from ricci_gui.engine.support.parameters import Data
from ricci_gui.scenes.compose import compose

DOCUMENTS = Path(__file__).parent / "documents"
EXPECTED = {
    f"{listing.parent.name}/{name}": states
    for listing in sorted(DOCUMENTS.glob("*/expected.json"))
    for name, states in json.loads(listing.read_text(encoding="utf-8")).items()
}


def saved_json(path):
    content = path.read_bytes()
    if path.suffix != storage.SUFFIX:
        packed = re.search(rb"ricci-gui-document:([A-Za-z0-9+/=]+)", content)[1]
        content = zlib.decompress(base64.b64decode(packed))
    return json.loads(content)


def leaves(node, place=()):
    """Every value in a JSON tree, by its place."""
    if not isinstance(node, dict | list):
        return {place: node}
    children = node.items() if isinstance(node, dict) else enumerate(node)
    return {at: value for key, child in children for at, value in leaves(child, (*place, key)).items()}


@pytest.mark.parametrize("name", EXPECTED)
def test_every_saved_value_survives(name):
    old = leaves(saved_json(DOCUMENTS / name))
    new = leaves(json.loads(storage.encode(storage.open_file(DOCUMENTS / name))))
    assert name.startswith(f"format-{old.pop(('version',))}/")
    changed = {place[-1]: new.get(place) for place in old if new.get(place) != old[place]}
    # What format 1 did without asking is now written down.
    assert changed == ({"orientation": "rows"} if name == "format-1/own-chains.ricci" else {})


@pytest.mark.parametrize("name", EXPECTED)
def test_every_saved_state_shows_what_it_showed(name):
    document = storage.open_file(DOCUMENTS / name)
    states = [document, *(part.state for part in (*document.pins, *document.slides))]
    for state, expected in zip(states, EXPECTED[name], strict=True):
        moments = {"time" if state.chain().time is Time.CONTINUOUS else "k": [1, 3]}
        assert ricci.curvature(state.chain(), **moments).kappa == pytest.approx(expected["kappa"], abs=1e-9)
        assert [panel.title for panel in compose(state).panels] == expected["plots"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_that_would_now_be_read_otherwise_keeps_its_chain(version):
    """Both formats gave the matrices in `matrices.json`."""
    document = storage.open_file(DOCUMENTS / f"format-{version}" / "read-as-graphs.ricci")
    document = storage.open_data(Data.of("again.ricci", storage.encode(document)))
    states = [document, *(pin.state for pin in document.pins)]
    matrices = json.loads((DOCUMENTS / "format-2" / "matrices.json").read_text())
    assert [state.chain().matrix.toarray().round(12).tolist() for state in states] == matrices
    assert [state.parameters["read_as"] for state in states[:4]] == ["edges", "auto", "edges", "matrix"]
