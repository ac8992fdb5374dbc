"""GraphML, GEXF, GML and Pajek files, and networkx graphs."""

import io
import math
import re
import shlex
from collections.abc import Iterator
from typing import Any

from ricci_gui.engine.errors import InputError, quoted
from ricci_gui.engine.readers.cells import decode
from ricci_gui.engine.readers.contents import Network, check_size, network_of
from ricci_gui.engine.readers.edge_lists import WEIGHT_NAMES


def _weight(attributes: dict[Any, Any], default: Any = None) -> float:
    by_name = {str(name).lower(): value for name, value in attributes.items()}
    value = next((by_name[name] for name in WEIGHT_NAMES if name in by_name), default)
    try:
        return math.nan if value is None else float(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"The edge weight {quoted(value)} is not a number") from error


def _names(nodes: dict[Any, Any]) -> dict[Any, Any]:
    """Each node's label, if all have one of their own; otherwise its id."""
    labels = {node: str(label) for node, label in nodes.items() if label not in (None, "")}
    return labels if len(set(labels.values())) == len(nodes) else {node: str(node) for node in nodes}


def from_networkx(graph: Any, use_labels: bool = False) -> Network:
    check_size(len(graph))
    name = {node: node for node in graph}
    if use_labels:
        name = _names({node: data.get("label", data.get("name")) for node, data in graph.nodes(data=True)})
    default = graph.graph.get("edge_default", {}).get("weight")
    edges = ((name[x], name[y], _weight(data, default)) for x, y, data in graph.edges(data=True))
    return network_of(edges, graph.is_directed(), name.values())


def read_xml(content: bytes, part: str | None) -> Network:
    import networkx
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(content.lstrip())
    except DefusedXmlException as error:
        raise InputError("The file declares XML entities, which are never expanded") from error
    except ElementTree.ParseError as error:
        raise InputError(f"The XML is broken or truncated: {error}") from error
    space, _, kind = root.tag.rpartition("}")
    if kind not in ("graphml", "gexf"):
        raise InputError(f"This XML file is {quoted(kind)}, not GraphML or GEXF")
    check_size(len(root.findall(".//{*}node")))
    for element in root.iter():
        element.text = element.text and element.text.strip()
        # Only weights and names matter, so no other attribute's type may stop the reading.
        if element.get("attr.type") and element.get("attr.name", "").lower() not in WEIGHT_NAMES:
            element.set("attr.type", "string")
        if kind == "graphml" and not space:
            element.tag = "{http://graphml.graphdrawing.org/xmlns}" + element.tag
        elif kind == "gexf":  # networkx knows only some versions' namespaces
            element.tag = "{http://www.gexf.net/1.2draft}" + element.tag.rpartition("}")[2]
    read = networkx.read_graphml if kind == "graphml" else networkx.read_gexf
    return from_networkx(read(io.BytesIO(ElementTree.tostring(root))), use_labels=True)


def read_gml(content: bytes, part: str | None) -> Network:
    import networkx

    text = decode(content)
    check_size(len(re.findall(r"\bnode\s*\[", text)))
    if not re.search(r"\bmultigraph\s+1", text):  # repeated edges are common, and seldom declared
        text = re.sub(
            r"\bgraph\s*\[", "graph [ multigraph 1 ", re.sub(r"\bmultigraph\s+0", "", text), count=1
        )
    return from_networkx(networkx.parse_gml(text.splitlines(), label=None), use_labels=True)


def read_node_link(data: dict[str, Any]) -> Network:
    nodes = [
        node.get("id", index) if isinstance(node, dict) else node for index, node in enumerate(data["nodes"])
    ]
    links = data["links" if "links" in data else "edges"]
    edges = (
        (str(link["source"]), str(link["target"]), _weight(link))
        if isinstance(link, dict)
        else (str(link[0]), str(link[1]), float(link[2]) if len(link) > 2 else math.nan)
        for link in links
    )
    return network_of(edges, bool(data.get("directed")), dict.fromkeys(map(str, nodes)))


def read_pajek(content: bytes, part: str | None) -> Network:
    """networkx's reader misreads files with both *Arcs and *Edges, or with unnamed vertices."""
    labels: dict[int, str | None] = {}
    links: list[tuple[int, int, float, bool]] = []
    section, row = "", 0
    for line, text in enumerate(decode(content).splitlines(), 1):
        if not text.strip() or text.lstrip().startswith("%"):
            continue
        try:
            words = shlex.split(text.replace("'", "\0")) if section == "*vertices" else text.split()
            if words[0].startswith("*"):
                section, row = words[0].lower(), 0
                if section == "*vertices":
                    check_size(int(words[1]))
                    labels = dict.fromkeys(range(1, int(words[1]) + 1))
            elif section == "*vertices" and len(words) > 1:
                labels[int(words[0])] = words[1].replace("\0", "'")
            elif section in ("*arcs", "*edges"):
                has_weight = len(words) > 2 and not words[2][0].isalpha()
                links.append(
                    (
                        int(words[0]),
                        int(words[1]),
                        float(words[2]) if has_weight else math.nan,
                        section == "*arcs",
                    )
                )
            elif section in ("*arcslist", "*edgeslist"):
                links += [(int(words[0]), int(word), math.nan, section == "*arcslist") for word in words[1:]]
            elif section == "*matrix":
                row += 1
                links += [
                    (row, column, float(word), True) for column, word in enumerate(words, 1) if float(word)
                ]
        except (ValueError, IndexError) as error:
            raise (
                error
                if isinstance(error, InputError)
                else InputError(f"Line {line} is not valid Pajek: {quoted(text)}")
            ) from None
    name, directed = _names(labels), any(link[3] for link in links)

    def edges() -> Iterator[tuple[str, str, float]]:
        for x, y, weight, is_arc in links:
            if x not in name or y not in name:
                raise InputError(f"The edge {x} {y} has an end that is not one of the {len(name)} vertices")
            yield name[x], name[y], weight
            if directed and not is_arc and x != y:
                yield name[y], name[x], weight

    return network_of(edges(), directed, name.values())
