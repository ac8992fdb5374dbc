"""Reports, readers, exports and simulation, from Python and from the command line."""

import subprocess
import sys
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import scipy.io
from common import best_of, show, timed
from scipy import sparse

import ricci_gui as ricci
from ricci_gui.document import Document
from ricci_gui.engine.chains.chain import FROM_PI
from ricci_gui.engine.models.declaration import recent_chains
from ricci_gui.export import files
from ricci_gui.export.style import Style
from ricci_gui.plots.tabs import CHAIN_TABS

# A small size, the usual one, and ten times that (in states, where they are listed).
SIZES = {
    "forbidden_cube": ({"N": 47, "R": 9}, {"N": 530, "R": 110}, {"N": 5300, "R": 1100}),
    "curie_weiss": ({"N": 23}, {"N": 210}, {"N": 2100}),
    "ising_1d": ({"N": 23}, {"N": 210}, {"N": 2100}),
    "split_merge": ({"N": 6}, {"N": 12}, {"N": 21}),
    "random_graph": ({"N": 17}, {"N": 43}, {"N": 430}),
    "shuffle": ({"N": 3}, {"N": 4}, {"N": 6}),
    "double_well": ({"N": 7, "lifted": True}, {"N": 19, "lifted": True}, {"N": 190, "lifted": True}),
    "ising_graph": ({"rows": 1}, {"rows": 3}, {"rows": 10, "columns": 9}),
}


def seconds(value):
    return f"{value:.2g} s"


def reports():
    def report(name, parameters):
        recent_chains.clear()
        return ricci.report(ricci.model(name, **parameters))

    rows = [
        (f"`{name}`", *(seconds(best_of(lambda n=name, p=p: report(n, p), 2)[0]) for p in sizes))
        for name, sizes in SIZES.items()
    ]
    show("A full report, from Python", ("model", "small", "usual", "ten times"), rows)


def write_workbook(path, matrix):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for line in matrix.tolist():
        sheet.append(line)
    book.save(path)


def readers(folder, seed):
    matrices = {
        ".csv": lambda path, P: np.savetxt(path, P, delimiter=","),
        ".xlsx": write_workbook,
        ".npy": np.save,
        ".mat": lambda path, P: scipy.io.savemat(path, {"P": P}),
        ".mtx": lambda path, P: scipy.io.mmwrite(path, sparse.coo_array(P)),
    }
    graphs = {
        ".edgelist": lambda G, path: nx.write_edgelist(G, path, data=False),
        ".graphml": nx.write_graphml,
        ".gml": nx.write_gml,
        ".gexf": nx.write_gexf,
        ".net": nx.write_pajek,
    }
    rng, rows = np.random.default_rng(seed), []
    for suffix in matrices | graphs:
        cells = []
        for entries in (100, 100, 10_000, 100_000):  # the first run loads the library
            path, side = folder / f"chain{suffix}", round(entries**0.5)
            if suffix in matrices:
                matrices[suffix](path, rng.dirichlet(np.ones(side), side))
            else:
                graphs[suffix](nx.barabasi_albert_graph(entries // 4, 4, int(rng.integers(10**6))), path)
            cells.append(seconds(timed(lambda path=path: ricci.load(path))[0]))
        rows.append((suffix, *cells[1:]))
    show("Reading a file, by its entries or edges", ("format", "100", "10,000", "100,000"), rows)


def own_chains(folder, seed):
    rng = np.random.default_rng(seed)
    walks = {
        "geometric graph, 300": lambda: nx.random_geometric_graph(300, 0.12, seed=seed),
        "Barabási-Albert (2,000, 3)": lambda: nx.barabasi_albert_graph(2000, 3, seed=seed),
        "cycle, 2,000": lambda: nx.cycle_graph(2000),
    }
    rows = []
    for name, make in walks.items():
        graph = make()
        chain = ricci.from_graph(graph.subgraph(max(nx.connected_components(graph), key=len)))
        took, found = timed(lambda chain=chain: ricci.best_metric(chain))
        rows.append(
            (f"best metric, {name}", f"{seconds(took)}; κ_1 = {found.kappa:.2g} of {found.ceiling:.2g}")
        )
    states = rng.integers(20, size=10**6)
    for name, lines in {
        "in one column": (f"s{state}" for state in states),
        "with ids and times": (
            f"{index // 100},{index % 100},s{state}" for index, state in enumerate(states)
        ),
    }.items():
        path = folder / "observed.csv"
        path.write_text("\n".join(["state" if "one" in name else "id,time,state", *lines]))
        rows.append(
            (f"a million observations, {name}", seconds(timed(lambda path=path: ricci.load(path))[0]))
        )
    show("Metrics and observations", ("what", "measured"), rows)


def the_rest(folder):
    rows = []
    for name in ("forbidden_cube", "curie_weiss", "ising_1d", "split_merge"):
        chain = ricci.model(name)
        walk = chain.walker(
            chain.observable(chain.observable_names()[0], None), FROM_PI, np.random.default_rng(0)
        )
        rows.append(
            (
                f"simulation of `{name}`, one core",
                f"{1 / best_of(lambda walk=walk: walk(10**6))[0]:.0f} million steps a second",
            )
        )
    documents = [Document.of("split_merge").assign({"tab": tab}) for tab in CHAIN_TABS]
    for suffix in (".pdf", ".svg", ".png"):
        slowest = max(
            best_of(lambda d=d, s=suffix: files.export(d, folder / f"out{s}", Style()), 2)[0]
            for d in documents
        )
        rows.append((f"export of the slowest tab as {suffix}", seconds(slowest)))
    for line in (
        "--help",
        "report cycle",
        "report forbidden_cube",
        "report potts N=10",
        "figure forbidden_cube -o out.pdf",
        "figure split_merge --view report -o out.pdf",
        "sweep curie_weiss beta=1 --vary N=100,1000,10000",
    ):
        command = [sys.executable, "-m", "ricci_gui.cli", *line.split()]
        rows.append(
            (
                f"`ricci {line}`",
                seconds(
                    best_of(
                        lambda c=command: subprocess.run(c, cwd=folder, capture_output=True, check=True), 3
                    )[0]
                ),
            )
        )
    show("Simulation, exports and the command line", ("what", "measured"), rows)


def run(seed):
    with tempfile.TemporaryDirectory() as folder:
        reports()
        readers(Path(folder), seed)
        own_chains(Path(folder), seed)
        the_rest(Path(folder))
