"""GML and node-link JSON, and networkx graphs."""

import math
import re
from itertools import chain, compress
from typing import Any

import numpy as np

from ricci_gui.engine.importing.readers.cells import decode
from ricci_gui.engine.importing.readers.contents import (
    Network,
    check_edges,
    check_size,
    network_of,
    node_names,
)
from ricci_gui.engine.importing.readers.edge_lists import WEIGHT_NAMES
from ricci_gui.engine.support.errors import InputError, quoted

# A string or a comment, which are left alone; or a number with an exponent.
_GML_TOKEN = re.compile(r'"[^"]*"|#.*|(?<![\w.])(?=\.?\d)(\d*)(\.\d*)?[eEdD]([-+]?\d+)\b')


def edge_weight(attributes: dict[Any, Any], default: Any = None) -> float:
    value = attributes.get(WEIGHT_NAMES[0])
    if value is None:
        by_name = {str(name).lower(): value for name, value in attributes.items()}
        value = next((by_name[name] for name in WEIGHT_NAMES if name in by_name), default)
    try:
        return math.nan if value is None else float(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"The edge weight {quoted(value)} is not a number") from error


def node_label(attributes: dict[str, Any]) -> Any:
    return attributes.get("label", attributes.get("name"))


def from_networkx(graph: Any, use_labels: bool = False) -> Network:
    """It reads whole rows of the adjacency: a loop over the edges would take longer than their curvature."""
    check_size(len(graph))
    adjacency = dict(graph.adjacency())
    number = {node: place for place, node in enumerate(graph)}
    # The length of a view's row may count neighbours that it hides.
    rows = [row if isinstance(row, dict) else dict(row) for row in map(adjacency.__getitem__, number)]
    degrees = list(map(len, rows))
    check_size(len(rows), edges=sum(degrees) // 2)
    targets = np.fromiter(map(number.__getitem__, chain.from_iterable(rows)), np.int64)
    ends = np.column_stack([np.repeat(np.arange(len(rows)), degrees), targets])
    attributes = list(chain.from_iterable([row.values() for row in rows]))
    if graph.is_multigraph():
        ends = np.repeat(ends, list(map(len, attributes)), axis=0)
        attributes = [data for parallel in attributes for data in parallel.values()]
    is_listed = graph.is_directed() | (ends[:, 0] <= ends[:, 1])
    ends = ends.compress(is_listed, axis=0)
    check_edges(len(rows), len(ends))

    default = graph.graph.get("edge_default", {}).get("weight")
    if any(attributes):
        weights = np.array([edge_weight(data, default) for data in compress(attributes, is_listed.tolist())])
    else:
        weights = np.full(len(ends), edge_weight({}, default))
    labels = list(number)
    if use_labels:
        labels = list(node_names({node: node_label(graph.nodes[node]) for node in labels}).values())
    return Network(labels, ends, weights, graph.is_directed())


def _with_point(token: re.Match[str]) -> str:
    """networkx reads 1e-05 as the number 1 and a new key, and likewise Fortran's 1.0D-05."""
    whole, fraction, exponent = token.groups()
    return token[0] if exponent is None else f"{whole}{fraction or '.0'}e{exponent}"


def read_gml(content: bytes, part: str | None) -> Network:
    import networkx

    text = decode(content)
    check_size(len(re.findall(r"\bnode\s*\[", text)))
    text = _GML_TOKEN.sub(_with_point, text)
    if not re.search(r"\bmultigraph\s+1", text):  # repeated edges are common, and seldom declared
        text = re.sub(
            r"\bgraph\s*\[", "graph [ multigraph 1 ", re.sub(r"\bmultigraph\s+0", "", text), count=1
        )
    return from_networkx(networkx.parse_gml(text.splitlines(), label=None), use_labels=True)


def _link_edge(link: dict[str, Any] | list[Any]) -> tuple[str, str, float]:
    if isinstance(link, dict):
        return str(link["source"]), str(link["target"]), edge_weight(link)
    return str(link[0]), str(link[1]), float(link[2]) if len(link) > 2 else math.nan


def read_node_link(data: dict[str, Any]) -> Network:
    nodes = [
        node.get("id", index) if isinstance(node, dict) else node for index, node in enumerate(data["nodes"])
    ]
    links = data["links" if "links" in data else "edges"]
    return network_of(map(_link_edge, links), bool(data.get("directed")), dict.fromkeys(map(str, nodes)))
