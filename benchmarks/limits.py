"""Each stated limit, in a process of its own that is killed past a cap on memory or time."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from itertools import chain
from pathlib import Path

import psutil
from common import show, timed

MOST_MEGABYTES, MOST_SECONDS = 2000, 300
OPENING = """
import io, sys, time, networkx as nx, numpy as np, ricci_gui as ricci
ricci.report(ricci.from_graph(nx.karate_club_graph()))
def refused(content, name):
    open(name, "wb").write(content)
    global start
    start = time.perf_counter()
    try:
        ricci.load(name)
    except ricci.InputError as error:
        return "over the limit" in str(error)
"""
# What is tried, how its input is made, and what must then be true.
CASES = (
    (
        "split-merge 30, exact to k = 90",
        "",
        "ricci.curvature(ricci.model('split_merge', N=30), range(91)).exact.all()",
    ),
    (
        "a geometric graph of 6,000 states and 53,000 pairs, exact to k = 50",
        "G = nx.random_geometric_graph(6000, 0.0312, seed=SEED)",
        "ricci.curvature(ricci.from_graph(G), range(51)).exact.all()",
    ),
    (
        "Barabási-Albert (6,000, 9), exact to k = 50",
        "G = nx.barabasi_albert_graph(6000, 9, SEED)",
        "ricci.curvature(ricci.from_graph(G), range(51)).exact.all()",
    ),
    (
        "Potts on 531,441 states, from a saved matrix, exact to k = 50",
        "import subprocess, scipy.sparse as sparse; subprocess.run([sys.executable, '-c', 'import ricci_gui, "
        'scipy.sparse as s; s.save_npz("x", ricci_gui.model("potts", N=12).matrix, False)\'])',
        "ricci.curvature(ricci.from_matrix(sparse.load_npz('x.npz')), range(51)).exact.all()",
    ),
    ("the same from its rule, a full report", "", "all(ricci.report(ricci.model('potts', N=12))['exact'])"),
    (
        "a million states with no symmetry, a full report",
        "import scipy.sparse as sparse; n = 10**6; x = np.arange(n).repeat(3); y = np.c_[np.roll(x[::3], 1), "
        "np.random.default_rng(SEED).permutation(n), x[::3]].ravel(); "
        "P = sparse.csr_array((x * 0 + 1, (x, y)))",
        "ricci.report(ricci.from_matrix(P + P.T))['exact'][1]",
    ),
    (
        "6,400 states of a torus, a full report",
        "",
        "ricci.report(ricci.from_graph(nx.grid_2d_graph(80, 80, periodic=True)))['states']",
    ),
    (
        "a dense metric on 1,500 states, a bracket",
        "x = np.random.default_rng(SEED).random((1500, 2)); d = np.linalg.norm(x[:, None] - x, axis=2)",
        "ricci.curvature(ricci.from_matrix(np.exp(-5 * d), d), [1, 10]).kind == 'bracket'",
    ),
    (
        "100,000 states, every edge at k = 1",
        "G = nx.barabasi_albert_graph(100_000, 3, SEED)",
        "len(ricci.edge_curvature(ricci.from_graph(G)))",
    ),
    (
        "100,000 states with lengths, every edge at k = 1",
        "G = nx.grid_2d_graph(316, 316); nx.set_edge_attributes(G, dict(zip(G.edges, 1 + "
        "np.random.default_rng(SEED).random(len(G.edges)))), 'weight')",
        "len(ricci.edge_curvature(ricci.from_graph(G, weights='length')))",
    ),
    (
        "100,000 states from a file, a full report",
        "nx.write_edgelist(nx.connected_watts_strogatz_graph(100_000, 6, 0.1, seed=SEED), 'x.txt', "
        "data=False)",
        "ricci.report(ricci.load('x.txt'))['exact'][1]",
    ),
    (
        "a dense CSV of 3,000 states (81 MB), read",
        "np.savetxt('x.csv', np.random.default_rng(SEED).random((3000, 3000)), '%.6f', ',')",
        "ricci.load('x.csv').size == 3000",
    ),
    (
        "a dense array of 6,000 states, read",
        "np.save('x.npy', np.random.default_rng(SEED).random((6000, 6000)))",
        "ricci.load('x.npy').size == 6000",
    ),
    (
        "refusing 1,100,000 states in an edge list",
        "text = ''.join(f'{i} {i + 1}\\n' for i in range(1_100_000)).encode()",
        "refused(text, 'x.txt')",
    ),
    ("refusing a row of 20,000 cells", "", "refused((b'0.5,' * 19_999 + b'0.5\\n') * 50, 'x.csv')"),
    (
        "refusing a declared shape of 10⁹ × 10⁹",
        "",
        "refused(b'%%MatrixMarket matrix array real general\\n1000000000 1000000000\\n', 'x.mtx')",
    ),
)


def measure(making, claim, seed):
    program = (
        f"{OPENING}\nSEED = {seed}\n{making}\nstart = time.perf_counter()\nassert "
        f"{claim}\nprint(time.perf_counter() - start)"
    )
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "case.py").write_text(program, encoding="utf-8")
        child = psutil.Popen([sys.executable, "case.py"], cwd=folder, stdout=subprocess.PIPE)
        peak, end = 0, time.monotonic() + MOST_SECONDS
        while child.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, child.memory_info().rss >> 20)
            if peak > MOST_MEGABYTES or time.monotonic() > end:
                child.kill()
            time.sleep(0.01)
        return (
            f"{float(child.stdout.read()):.3g} s" if child.returncode == 0 else "failed, or over a cap",
            f"{peak:,} MB",
        )


def compiling():
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "ricci_gui.ahead"]
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        seconds, _ = timed(lambda: subprocess.run(command, env=environment, capture_output=True, check=True))
    return "compiling everything, once", f"{seconds:.2g} s", ""


def run(seed):
    show(
        "At the limits",
        ("case", "time", "peak memory"),
        chain(((name, *measure(*case, seed)) for name, *case in CASES), [compiling()]),
    )
