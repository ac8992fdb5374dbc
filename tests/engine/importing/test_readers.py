"""The same matrix, saved in every way, is the same chain; and bad files are named as such."""

import io
import json
import pickle
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import ricci_gui as ricci
from ricci_gui import storage
from ricci_gui.engine.models import imported
from ricci_gui.engine.support.parameters import Data

P = np.array([[0.5, 0.25, 0.25, 0], [0.125, 0.5, 0, 0.375], [0, 0.25, 0.75, 0], [0.5, 0, 0, 0.5]])
NAMES = ["é", "b c", "c", "d"]


def read(content, name="chain.csv", **choices):
    data = Data.of(name, content if isinstance(content, bytes) else content.encode())
    return imported.MODEL.chain({"file": data, **choices})


def text(separator=",", cell="{:g}".format, header=None, labels=None):
    rows = [[*([labels[i]] if labels else []), *map(cell, row)] for i, row in enumerate(P)]
    return "".join(separator.join(row) + "\n" for row in ([header] if header else []) + rows)


def written(write):
    out = io.BytesIO()
    write(out)
    return out.getvalue()


def workbook(rows, top=1, left=1, sheets=1):
    book = openpyxl.Workbook()
    for sheet in (book.active, *(book.create_sheet() for _ in range(sheets - 1))):
        for y, row in enumerate(rows):
            for x, value in enumerate(row):
                sheet.cell(top + y, left + x, value or None)
    return written(book.save)


def comma(value):
    return f"{value:g}".replace(".", ",")


LABELLED = text(header=["", *NAMES], labels=NAMES)
QUOTED = [f'"{name}"' for name in NAMES]
GRID = [[None, *NAMES], *([name, *row] for name, row in zip(NAMES, P.tolist(), strict=True))]
PLAIN = {
    "csv": text(),
    "tsv": text("\t"),
    "spaces": "  " + text("   ", "{:.6e}".format),
    "comma and space": text(", "),
    "trailing commas": text().replace("\n", ",,\n"),
    "decimal commas": text(";", comma),
    "decimal commas and spaces": text(" ", comma),
    "quoted decimal commas": text(",", lambda x: f'"{comma(x)}"'),
    "percentages": text(cell=lambda x: f"{100 * x:g}"),
    "percent signs": text(";", lambda x: f"{comma(100 * x)} %"),
    "fractions": text(cell=lambda x: f"{8 * x:g}/8"),
    "counts": text(cell=lambda x: f"{8 * x:g}"),
    "empty cells": text(cell=lambda x: f"{x:g}" if x else ""),
    "title and blank rows": "My chain, 2024 edition\n\n"
    + text().replace("\n", "\r\n\r\n")
    + "Source: a notebook\n",
    "short title": "Table 1\n" + text(" "),
    "comment": "# saved by numpy\n" + text(" "),
    "numeric header": text(header=list("0123")),
    "pandas": text(header=["", *"0123"], labels="0123"),
    "R defaults": text(header=['""', '"V1"', '"V2"', '"V3"', '"V4"'], labels=['"1"', '"2"', '"3"', '"4"']),
    "R console": text(
        " ", header=["    [,1]", "[,2]", "[,3]", "[,4]"], labels=["[1,]", "[2,]", "[3,]", "[4,]"]
    ),
    "MATLAB literal": "[" + text(" ").strip().replace("\n", "; ") + "]",
    "NumPy print": str(P),
    "x.json": json.dumps(P.tolist()),
    "x.npy": written(lambda out: np.save(out, P)),
    "single.npy": written(lambda out: np.save(out, np.asfortranarray(P, ">f4"))),
    "x.npz": written(lambda out: np.savez(out, P=P, trajectory=np.arange(9))),
    "sparse.npz": written(lambda out: sparse.save_npz(out, sparse.csc_array(P))),
    "x.mat": written(lambda out: scipy.io.savemat(out, {"P": P, "n": 4})),
    "sparse.mat": written(lambda out: scipy.io.savemat(out, {"P": sparse.csc_array(P)})),
    "x.mtx": written(lambda out: scipy.io.mmwrite(out, sparse.coo_array(P))),
    "dense.mtx": written(lambda out: scipy.io.mmwrite(out, P)),
    "x.xlsx": workbook(P.tolist()),
    "margin.xlsx": workbook(P.tolist(), top=3, left=2),
}
NAMED = {
    "labels": LABELLED,
    "byte-order mark": "\ufeff" + LABELLED,
    "UTF-16": LABELLED.replace(",", "\t").encode("utf-16"),
    "Windows": LABELLED.encode("cp1252"),
    "corner": text(";", comma, ["from \\ to", *NAMES], NAMES),
    "header only": text(header=NAMES),
    "row labels only": text(labels=NAMES),
    "R table": text(" ", header=QUOTED, labels=QUOTED),
    "Excel title": "Weather,,,,\n,,,,\n" + LABELLED,
    "letter case": text(header=["", *map(str.upper, NAMES)], labels=NAMES),
    "totals": LABELLED.replace("\n", ",1\n").replace("d,1", "d,Total", 1),
    "dict.json": json.dumps(
        {x: {y: p for y, p in zip(NAMES, row, strict=True) if p} for x, row in zip(NAMES, P, strict=True)}
    ),
    "split.json": json.dumps({"columns": NAMES, "index": NAMES, "data": P.tolist()}),
    "labels.npz": written(lambda out: np.savez(out, P=P, labels=NAMES)),
    "labels last": "".join(
        ",".join([*line.split(",")[1:], line.split(",")[0] or "state"]) + "\n"
        for line in LABELLED.splitlines()
    ),
    "remarks": LABELLED.replace("\n", ",checked\n"),
    "labels.xlsx": workbook(GRID),
    "titled.xlsx": workbook([["Weather"], [], *GRID], top=2, left=2),
}


@pytest.mark.parametrize("form", PLAIN | NAMED)
def test_every_way_of_saving_gives_the_same_report(form):
    chain = read((PLAIN | NAMED)[form], form if "." in form else "chain.txt")
    found, expected = (ricci.report(c, k=[1, 5], f=[0, 1, 2, 5]) for c in (chain, ricci.from_matrix(P)))
    if form in NAMED:
        assert found["labels"] == NAMES
    assert {key for key in found if found[key] != expected[key]} <= {"labels", "notices"}


GRAPH = nx.Graph(
    [
        ("a", "b", {"weight": 2.0}),
        ("b", "c", {"weight": 1.0}),
        ("c", "a", {"weight": 4.0}),
        ("c", "d", {"weight": 1.0}),
    ]
)
EDGES = "a b 2\nb c 1\nc a 4\nc d 1\n"
GRAPHS = {
    "plain.txt": EDGES,
    "header.csv": "Roads of the county\n\nSource;Target;Weight\n"
    + EDGES.replace(" ", ";").replace("2", "2,0"),
    "gephi.csv": "Source,Target,Type,Id,Weight\n"
    + "".join(f"{x},{y},Undirected,7,{w}\n" for x, y, w in GRAPH.edges(data="weight")),
    "both ways.txt": EDGES + "b a 2\n",
    "x.edgelist": "\n".join(nx.generate_edgelist(GRAPH)),
    "x.graphml": written(lambda out: nx.write_graphml(GRAPH, out)),
    "x.gexf": written(lambda out: nx.write_gexf(GRAPH, out)),
    "x.gml": "\n".join(nx.generate_gml(GRAPH)),
    "x.net": "\n".join(nx.generate_pajek(GRAPH)),
    "mixed.net": '% note\n*Vertices 4\n1 "a"\n2 "b"\n3 "c"\n4 "d"\n'
    "*Arcs\n1 2 2\n2 1 2 c Blue\n*Edges\n2 3 1\n3 1 4\n3 4\n",
    "x.json": json.dumps(nx.node_link_data(GRAPH, edges="links")),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_every_graph_format_gives_the_same_chain(name):
    found = ricci.edge_curvature(read(GRAPHS[name], name, weights="affinity"))
    assert found == ricci.edge_curvature(ricci.from_graph(GRAPH, weights="affinity"))


def test_names_in_another_letter_case():
    assert read("mill inn\nInn quay\nquay mill", spelling="merge").labels == ["mill", "inn", "quay"]
    assert read("mill inn\nInn quay\nquay mill", spelling="distinct").size == 4


def test_labels_may_mix_numbers_and_names():
    assert read("rating,1,2,D\n1,.9,.1,0\n2,.1,.8,.1\nD,0,0,1").labels == ["1", "2", "D"]


def test_graph_files_with_the_quirks_of_other_tools():
    nodes = "".join(f"node [ id {i} ] " for i in (1, 2, 3))
    arcs = "".join(f"edge [ source {x} target {y} value 1 ] " for x, y in ((1, 2), (1, 2), (2, 3), (3, 1)))
    chain = read(f'Creator "x"\ngraph\n[ directed 1 {nodes}{arcs}]', "x.gml")
    assert chain.labels == ["1", "2", "3"] and not chain.is_reversible()
    padded = (
        '<graphml><key id="b" for="node" attr.name="b" attr.type="boolean"/><graph edgedefault="undirected">'
        '<node id="p"><data key="b"> true </data></node><node id="q"/><edge source="p" '
        'target="q"/></graph></graphml>'
    )
    assert read(padded, "x.graphml").labels == ["p", "q"]


def npy_declaring(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return written(lambda out: np.lib.format.write_array_header_1_0(out, header))


def zipped(name, content):
    def write(out):
        with zipfile.ZipFile(out, "w") as archive:
            archive.writestr(name, content)

    return written(write)


STACKED = "rating,horizon\n" + "80,15,4,1\n10,70,15,5\n1,9,60,30\n" * 4
BAD = [
    ("x.csv", "", "empty"),
    ("x.csv", ".5,.5,0\n.5,.5\n0,0,1", "ragged: line 2 has 2 cells"),
    ("x.csv", ".5,.5\n1.2,-.2", "row 2, column 2 is negative"),
    ("x.csv", ".5,.5\nNaN,1", "Line 2, column 1: “NaN”"),
    ("x.csv", ".5,abc\n0,1", "Line 1, column 2: “abc”"),
    ("x.csv", ".5,.5,0\n.5,0,.5", "not square: it has 2 rows and 3 columns"),
    ("x.csv", ".5,.5\n.2,.8\n.1,.9", "not square"),
    ("x.csv", STACKED, "4 stacked tables of 3 rows and 4 columns"),
    ("x.csv", ",a,b\na,.5,.5\nc,.5,.5", "Row “c” has no column"),
    ("x.csv", ",a,a\na,.5,.5\na,.5,.5", "used twice"),
    ("x.csv", "1,200;3\n4;5", "decimal=comma.*decimal=point"),
    ("x.csv", "Dear reader,\nthis is only a letter to you.\nYours truly", "No numbers"),
    ("x.csv", bytes(range(256)), "not a text file"),
    ("x.csv", b"\x89PNG\r\n\x1a\n", "a picture"),
    ("x.csv", "abc,.2,.8\n.1,.2,.7\n.3,.3,.4", "Line 1, column 1: “abc”"),
    ("x.txt", "mill inn\nInn quay\nquay mill", "“inn” and “Inn” one state or two.*spelling=merge"),
    ("x.txt", "a b -1\nb c 1", "negative.*weights=ignore"),
    ("x.npy", pickle.dumps(P), "pickle"),
    ("x.npy", written(lambda out: np.save(out, np.array([[{}]]))), "never unpickled"),
    ("x.npy", PLAIN["x.npy"][:-20], "truncated"),
    ("x.npy", written(lambda out: np.save(out, P + 1j)), "real numbers"),
    ("x.npy", npy_declaring((90_000, 90_000)), "over the limit"),
    ("x.npz", zipped("P.npy", npy_declaring((10**6, 10**6))), "over the limit"),
    ("x.npz", written(lambda out: np.savez(out, P=P, Q=P)), "part=P.*part=Q"),
    (
        "x.mtx",
        "%%MatrixMarket matrix coordinate real general\n2000000000 2000000000 1\n1 1 1",
        "over the limit",
    ),
    ("x.mtx", "%%MatrixMarket matrix coordinate real general\n9000 9000 40000000\n1 1 1", "truncated"),
    ("x.mtx", PLAIN["x.mtx"][:-20], "truncated"),
    ("x.mat", PLAIN["x.mat"][:150], "truncated"),
    ("x.net", "*Vertices 2000000000\n*Edges\n1 2", "over the limit"),
    ("x.json", PLAIN["x.json"][:-9], "truncated at line 1"),
    ("x.json", "[[0.5, null], [0, 1]]", "column 2: “null”"),
    ("x.xlsx", PLAIN["x.xlsx"][:-99], "truncated"),
    ("x.xlsx", workbook([[0.5, "=1-A1"], [0.5, 0.5]]), "formula with no stored value"),
    ("x.xlsx", workbook(P.tolist(), sheets=2), "part=Sheet"),
    ("x.graphml", '<?xml version="1.0"?><!DOCTYPE g [<!ENTITY a "b">]><graphml>&a;</graphml>', "entities"),
    ("x.graphml", GRAPHS["x.graphml"][:-40], "truncated"),
]


@pytest.mark.parametrize(
    ("name", "content", "message"), BAD, ids=[f"{name}: {message}" for name, _, message in BAD]
)
def test_bad_input_is_named(name, content, message):
    with pytest.raises(ricci.InputError, match=message):
        read(content, name)


def test_a_file_over_the_limit_is_not_read(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**29 + 1)
    with pytest.raises(ricci.InputError, match="over the limit of 512 MB"):
        ricci.load(tmp_path / "huge.csv")


@pytest.mark.parametrize("path", sorted(storage.resource("examples").iterdir()), ids=lambda path: path.name)
def test_the_examples_open(path):
    assert ricci.report(ricci.load(path))["kappa_sum"] > 1


WORDS = [
    *[
        "0",
        "1",
        "2",
        ".5",
        "0,5",
        "1/2",
        "50%",
        "-1",
        "1e400",
        "nan",
        "a",
        "b",
        "Total",
        "from",
        "to",
        "#",
        '"',
        "[",
        "]",
    ],
    *",,;\t \n\n\n",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(WORDS), max_size=30).map("".join))
def test_any_text_is_a_chain_or_a_clear_error(content):
    try:
        chain = read(content)
    except ricci.InputError as error:
        assert "damaged" not in str(error)  # which is how an error inside the reader would show
    else:
        assert chain.matrix.sum(axis=1) == pytest.approx(1) and chain.matrix.data.min() > 0
