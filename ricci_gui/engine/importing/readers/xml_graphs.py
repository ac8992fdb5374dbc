"""GraphML and GEXF. networkx refuses edges of mixed direction, and drops nested graphs' edges."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ricci_gui.engine.importing.readers.contents import Link, Network, check_size, choose_named, mixed_network
from ricci_gui.engine.importing.readers.graphs import edge_weight, node_label
from ricci_gui.engine.support.errors import InputError, quoted

_GEXF_WEIGHT = "1"  # of an edge that gives none, by the format's own rule


def _parsed(content: bytes) -> Element:
    """The document, with the namespaces taken off its tags."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root: Element = ElementTree.fromstring(content.lstrip())
    except DefusedXmlException as error:
        raise InputError("The file declares XML entities, which are never expanded") from error
    except ElementTree.ParseError as error:
        raise InputError(f"The XML is broken or truncated: {error}") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _ends(edge: Element) -> tuple[str, str]:
    source = edge.get("source")
    target = edge.get("target")
    if source is None or target is None:
        raise InputError("An edge does not name both its source and its target")
    return source, target


def _text(element: Element | None) -> str | None:
    return None if element is None else (element.text or "").strip() or None


def _graphml(root: Element, graph: Element) -> Network:
    if graph.find(".//hyperedge") is not None:
        raise InputError("The graph has hyperedges, which join more than two states")
    keys = {key.get("id"): key for key in root.findall("key")}

    def defaults(kind: str) -> dict[str, str]:
        applying = (key for key in keys.values() if key.get("for", "all") in (kind, "all"))
        return {key.get("attr.name", ""): text for key in applying if (text := _text(key.find("default")))}

    def attributes(element: Element) -> dict[str, str]:
        found = {}
        for data in element.findall("data"):
            key, label = keys.get(data.get("key")), _text(data.find(".//NodeLabel"))  # as yEd draws it
            if label:
                found["label"] = label
            elif key is not None and (text := _text(data)):
                found[key.get("attr.name", "")] = text
        return found

    def links() -> Iterator[Link]:
        fallback = defaults("edge")
        for inner in graph.iter("graph"):
            usual = "true" if inner.get("edgedefault") == "directed" else "false"
            for edge in inner.findall("edge"):
                is_arc = edge.get("directed", usual) in ("true", "1")
                yield Link(*_ends(edge), edge_weight(fallback | attributes(edge)), is_arc)

    labels = {node.get("id"): node_label(attributes(node)) for node in graph.iter("node")}
    return mixed_network(labels, list(links()))


def _gexf(graph: Element) -> Network:
    declared = [
        attribute
        for group in graph.findall("attributes")
        if group.get("class") == "edge"
        for attribute in group.findall("attribute")
    ]
    titles = {attribute.get("id"): attribute.get("title", "") for attribute in declared}
    fallback = {titles[found.get("id")]: text for found in declared if (text := _text(found.find("default")))}
    usual = graph.get("defaultedgetype", "undirected")
    links = []
    for edge in graph.iter("edge"):
        given = {titles.get(found.get("for"), ""): found.get("value") for found in edge.iter("attvalue")}
        own = {"weight": edge.get("weight")} if "weight" in edge.attrib else {}
        weight = edge_weight(fallback | given | own, _GEXF_WEIGHT)
        links.append(Link(*_ends(edge), weight, edge.get("type", usual) == "directed"))
    return mixed_network({node.get("id"): node.get("label") for node in graph.iter("node")}, links)


def read_xml(content: bytes, part: str | None) -> Network:
    root = _parsed(content)
    if root.tag not in ("graphml", "gexf"):
        raise InputError(f"This XML file is {quoted(root.tag)}, not GraphML or GEXF")
    graph = choose_named([(graph.get("id"), graph) for graph in root.findall("graph")], part, "graph")
    check_size(len(graph.findall(".//node")))
    return _graphml(root, graph) if root.tag == "graphml" else _gexf(graph)
