"""Files that an obvious reader turns into another chain, or refuses, with the right value for each."""

import io
import json
import zipfile

import networkx as nx
import numpy as np
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from test_readers import read, workbook, written

import ricci_gui as ricci

A = np.array([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.4, 0, 0.6]])


def matrix(content, name="chain.csv", **choices):
    return read(content, name, **choices).matrix.toarray()


def moves(content, name, **choices):
    """The chance of each move of the simple walk with the file's affinities, by its ends."""
    chain = read(content, name, weights="affinity", idleness=0, **choices)
    entries = chain.matrix.todok().items()
    return {chain.labels[x] + chain.labels[y]: chance for (x, y), chance in entries}


@pytest.mark.parametrize("exponent", range(2, 15))
def test_a_slow_chain_by_columns(exponent):
    rate = 10.0**-exponent
    by_rows = [[1 - rate, rate], [5 * rate, 1 - 5 * rate]]
    for table in (by_rows, np.transpose(by_rows)):
        text = "\n".join(",".join(f"{x:.16g}" for x in row) for row in table)
        assert read(text).stationary() == pytest.approx([5 / 6, 1 / 6])


def test_rows_and_columns_that_both_nearly_fit_are_a_question():
    with pytest.raises(ricci.InputError, match=r"orientation=rows.*orientation=columns"):
        read("0.9990,0.0020\n0.0011,0.9980")
    assert matrix("0.334,0.333,0.333\n0.333,0.333,0.333\n0.332,0.334,0.333")[0, 0] == 0.334


@given(st.lists(st.text("aé−Łκ中€ß", min_size=1, max_size=3), min_size=2, max_size=3, unique_by=str.casefold))
def test_labels_in_utf_8_and_utf_16_are_kept(labels):
    text = "\n".join([",".join(["", *labels]), *(label + ",0.333" * len(labels) for label in labels)])
    assert all(read(text.encode(code)).labels == labels for code in ("utf-8", "utf-8-sig", "utf-16"))


@pytest.mark.parametrize("small", ["1e-05", "1E-5", "1.0e-5", "1.0D-05", ".1e-4", "+1e-5"])
def test_gml_numbers_with_exponents(small):
    nodes = "".join(f'node [ id {i} label "{name}" ] ' for i, name in enumerate(["a", "b", "2e5"]))
    edges = f"edge [ source 0 target 1 weight {small} ] edge [ source 0 target 2 weight 3e-05 ]"
    assert moves(f"graph [ {nodes} {edges} ]", "x.gml") == pytest.approx(
        {"ab": 0.25, "a2e5": 0.75, "ba": 1, "2e5a": 1}
    )


def gexf(edges, usual="undirected"):
    nodes = "".join(f'<node id="{name}"/>' for name in "abc")
    graph = f'<graph defaultedgetype="{usual}"><nodes>{nodes}</nodes><edges>{edges}</edges></graph>'
    return f'<gexf xmlns="http://gexf.net/1.3" version="1.3">{graph}</gexf>'


def graphml(graphs, keys=""):
    return f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}{graphs}</graphml>'


def edge(ends, more="", inside=""):
    return f'<edge source="{ends[0]}" target="{ends[1]}" {more}>{inside}</edge>'


def test_an_omitted_weight_is_the_default_one():
    content = gexf(edge("ab", 'weight="5.0"') + edge("bc"))
    assert moves(content, "x.gexf")["ba"] == pytest.approx(5 / 6)
    key = '<key id="w" for="all" attr.name="Weight" attr.type="double"><default> 3 </default></key>'
    weighted = graphml(
        f"<graph>{edge('ab', inside='<data key=QwQ>1</data>')}{edge('bc')}</graph>", key
    ).replace("Q", '"')
    assert moves(weighted, "x.graphml")["bc"] == pytest.approx(3 / 4)
    for text in (content, weighted):
        with pytest.raises(ricci.InputError, match="affinities"):
            read(text, "x.xml")


def test_an_edge_whose_direction_is_not_the_usual_one():
    expected = {"ab": 0.5, "ac": 0.5, "bc": 1, "ca": 0.5, "cb": 0.5}
    files = [
        gexf(edge("ab", 'type="directed"') + edge("bc") + edge("ca")),
        gexf(edge("ab") + edge("bc", 'type="undirected"') + edge("ca", 'type="mutual"'), "directed"),
        graphml(
            '<graph edgedefault="undirected">'
            + edge("ab", 'directed="true"')
            + edge("bc")
            + edge("ca")
            + "</graph>"
        ),
    ]
    assert all(moves(content, "x.xml" if i else "x.gexf") == expected for i, content in enumerate(files))


def test_nested_and_second_graphs():
    inner = f'<graph><node id="x"/><node id="y"/><node id="z"/>{edge("xy")}{edge("yz")}</graph>'
    group = f'<node id="g">{inner}</node>'
    outer = f'<graph id="first"><node id="a"/>{group}{edge("ax")}{edge("ay")}</graph>'
    chain = read(graphml(outer), "x.graphml")
    assert chain.labels == list("axyz") and len(chain.pairs.edges()) == 4
    both = graphml(f'{outer}<graph id="second">{edge("pq")}</graph>')
    with pytest.raises(ricci.InputError, match=r"part=first.*part=second"):
        read(both, "x.graphml")
    assert read(both, "x.graphml", part="second").labels == ["p", "q"]


MARKET = "%%MatrixMarket matrix coordinate {} general\n% a note\n2 2 4\n1 1 0.9\n1 2 0.1\n2 1 {}\n2 2 0.05\n"


@pytest.mark.parametrize(("field", "entry"), [("real", "9.5D-01"), ("real", "95d-2"), ("integer", "0.95")])
def test_matrix_market_numbers_are_read_whole(field, entry):
    assert matrix(MARKET.format(field, entry), "x.mtx")[1] == pytest.approx([0.95, 0.05])


@pytest.mark.parametrize("entry", ["1,9", "9.5-100", "0.9.5", "0.9 5", "19/20"])
def test_a_matrix_market_number_that_is_not_one_is_named(entry):
    with pytest.raises(ricci.InputError, match="Line 6"):
        read(MARKET.format("real", entry), "x.mtx")


def pajek_vertices(names, first_mode=""):
    return f"*Vertices {len(names)} {first_mode}\n" + "".join(
        f'{i} "{name}"\n' for i, name in enumerate(names, 1)
    )


def test_a_two_mode_pajek_matrix():
    found = ricci.edge_curvature(read(pajek_vertices("pqxyz", 2) + "*Matrix\n1 1 0\n0 1 1\n", "x.net"))
    assert {"".join(ends) for ends in found} == {"px", "py", "qy", "qz"}
    with pytest.raises(ricci.InputError, match="does not fit"):
        read(pajek_vertices("pqxyz") + "*Matrix\n1 1 0\n0 1 1\n", "x.net")


def test_a_pajek_project():
    one = f"*Network one\n{pajek_vertices('abc')}*Edges\n1 2\n2 3\n*Partition kinds\n*Vertices 3\n1\n2\n1\n"
    two = f"*Network two\n{pajek_vertices('wx')}*Edges\n1 2\n"
    assert read(one, "x.paj").labels == list("abc")
    with pytest.raises(ricci.InputError, match=r"part=one.*part=two"):
        read(one + two, "x.paj")
    assert read(one + two, "x.paj", part="two").labels == ["w", "x"]


def labelled(rows, columns, order=(2, 1, 0)):
    lines = [
        ["From", *(columns[j] for j in order)],
        *([rows[i], *map(str, A[i, list(order)])] for i in range(3)),
    ]
    return "\n".join(map(",".join, lines))


@pytest.mark.parametrize(
    ("row", "column"), [("{}", "To {}"), ("from_{}", "to_{}"), ("{} (t)", "{} (t+1)"), ("{}", "P({})")]
)
def test_columns_named_with_a_prefix_or_a_suffix_are_matched_by_name(row, column):
    names = ["up", "idle", "down"]
    assert matrix(labelled([*map(row.format, names)], [*map(column.format, names)])) == pytest.approx(A)


def test_columns_with_other_names_are_a_question_unless_they_are_numbered():
    short = labelled(["up", "idle", "down"], "uid", (0, 1, 2))
    with pytest.raises(ricci.InputError, match="matching=position"):
        read(short)
    assert matrix(short, matching="position") == pytest.approx(A)
    assert matrix(labelled(["up", "idle", "down"], ["V1", "V2", "V3"], (0, 1, 2))) == pytest.approx(A)


def test_json_by_columns():
    def nested(table):
        return json.dumps(
            {x: dict(zip("abc", row, strict=True)) for x, row in zip("abc", table.tolist(), strict=True)}
        )

    counts = A * [[10], [20], [30]]
    with pytest.raises(ricci.InputError, match=r"pandas.*orientation=rows.*orientation=columns"):
        read(nested(counts.T), "x.json")
    assert matrix(nested(counts.T), "x.json", orientation="columns") == pytest.approx(A)
    assert matrix(nested(A.T), "x.json") == pytest.approx(A) == matrix(nested(A), "x.json")


def test_a_formula_that_stores_an_empty_string():
    def rewrite(out):
        with (
            zipfile.ZipFile(io.BytesIO(workbook([[0.5, 0.5], ['=IF(1,"")', 1]]))) as old,
            zipfile.ZipFile(out, "w") as new,
        ):
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b'<c r="A2">', b'<c r="A2" t="str">'))

    assert matrix(written(rewrite), "x.xlsx").tolist() == [[0.5, 0.5], [0, 1]]


def test_mat_files_saved_as_text():
    numbers = "\n".join("".join(f"{x:16.7e}" for x in row) for row in A)
    octave = "# Created by Octave 8.4.0\n# name: n\n# type: scalar\n3\n\n\n"
    octave += "# name: P\n# type: {}\n# rows: 3\n# columns: 3\n{}\n"
    triplets = "\n".join(f"{x + 1} {y + 1} {A[x, y]}" for x, y in np.argwhere(A))
    for content in (
        numbers,
        octave.format("matrix", numbers),
        octave.format("sparse matrix\n# nnz: 8", triplets),
    ):
        assert matrix(content, "P.mat") == pytest.approx(A)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_large_sparse_logical_mat_file(compressed):
    ring = sparse.csc_array(nx.adjacency_matrix(nx.cycle_graph(8000)), dtype=bool)
    assert (
        read(written(lambda out: scipy.io.savemat(out, {"A": ring}, do_compression=compressed)), "x.mat").size
        == 8000
    )


def test_a_large_dense_logical_mat_file_is_refused_unread(monkeypatch):
    content = written(
        lambda out: scipy.io.savemat(out, {"A": np.ones((7000, 7000), bool)}, do_compression=True)
    )
    monkeypatch.setattr(scipy.io, "loadmat", None)
    with pytest.raises(ricci.InputError, match="over the limit"):
        read(content, "x.mat")


@pytest.mark.parametrize("text", ["state\n", "id,time", "id,time,state\r\n", "Patient;Visit;Score\n\n\n"])
def test_a_header_with_no_rows_is_named(text):
    with pytest.raises(ricci.InputError, match="no rows under the header"):
        read(text)


@pytest.mark.parametrize(
    ("text", "choices"), [("id,time", {"header": "no"}), ("u,v", {}), ("start,end,1", {}), ("sun,rain", {})]
)
def test_a_single_edge_is_no_header(text, choices):
    assert read(text, **choices).labels == text.split(",")[:2]
