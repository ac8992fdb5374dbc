"""`python -m ricci_gui.ahead` compiles every loop and keeps it on disk, so that no action waits for that.

numba holds the interpreter while it compiles, so the work is done in processes of its own. Each asks a few
small questions, which between them reach all the loops.
"""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np

from ricci_gui import api
from ricci_gui.document import Document
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.markov import paths
from ricci_gui.engine.markov.metric import TableMetric, line_metric
from ricci_gui.engine.support import arrays, jobs
from ricci_gui.engine.transport import pruning, sweeps
from ricci_gui.scenes.scene import scene_of

_POLITENESS = 10  # so that the window comes first


def _show(*lines: str) -> None:
    for line in lines:
        model, *words = line.split()
        scene_of(Document.of(model).assign(dict(word.split("=") for word in words)))


def _listed_chains() -> None:
    _show("cycle", "torus N=12", "moran", "double_well lifted=yes tab=mcmc")
    listing_of(api.model("queue", N=3)).exact_kappa(9)
    chain = listing_of(api.model("random_graph"))
    api.report(chain, start=chain.labels[0], length=9)
    stepper = chain.stepper()
    stepper.measure(1)
    stepper.jump(9)
    stepper.cap()
    for chance in (0.4, 0.5):  # the second frame of a drag starts from the first
        with jobs.with_effort(jobs.QUICK):
            api.model("east", N=7, p=chance).curve(0)


def _other_loops() -> None:
    _show(
        "forbidden_cube", "curie_weiss beta=1 tab=mixing", "curie_weiss tab=geometry geometry_view=coupling"
    )
    _show("ising_1d tab=mcmc", "ising_graph", "ising_graph rows=6 columns=6 scan=systematic")
    _show("autoregression tab=mcmc", "split_merge N=60 tab=mcmc")
    api.edge_curvature(api.model("barbell"))
    _loops_of_large_chains()


def _loops_of_large_chains() -> None:
    """No small question reaches these, so they are called with nothing to do."""
    line = line_metric(np.arange(4.0) ** 2)
    graph = line.graph()
    paths.pair_distances(graph, graph.ends)
    TableMetric(line.table()).graph()
    frame = line.frame(0)
    course = sweeps.course_of(graph, frame)
    flows = np.zeros((line.size, line.size))
    nothing = np.empty(0)
    sweeps.bound(
        course, sweeps.new_lanes(course), flows, graph.ends[:0], nothing, np.ones(1, np.int64), nothing
    )
    problem = pruning.Problem(
        graph.ends, graph.length, frame.parent, frame.length, graph.ends, graph.length, False
    )
    pruning.follow(problem, nothing, nothing, flows, flows, np.empty(0, np.int64))


PARTS: tuple[Callable[[], None], ...] = (_listed_chains, _other_loops)


def _stamp() -> Path | None:
    """The file whose presence says that all is compiled. None if numba has nowhere to keep its work."""
    folder = arrays.transposed.stats.cache_path  # type: ignore[attr-defined]
    if folder is None:
        return None
    sources = sorted(Path(__file__).with_name("engine").rglob("*.py"))
    versions = [sys.version, numba.__version__, *(path.stat().st_mtime for path in sources)]
    return Path(folder) / f"compiled-{hashlib.sha256(repr(versions).encode()).hexdigest()[:16]}"


def is_needed() -> bool:
    stamp = _stamp()
    return stamp is not None and not stamp.exists()


def _process(*arguments: str) -> subprocess.Popen[bytes]:
    windowless = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    command = [sys.executable, "-P", "-m", "ricci_gui.ahead", *arguments]
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, creationflags=windowless
    )


def start() -> None:
    """In the background, if there is anything to do. It finishes even if the window is closed first."""
    if is_needed():
        _process()


def main(arguments: list[str]) -> int:
    if arguments:
        PARTS[int(arguments[0])]()
        return 0
    stamp = _stamp()
    if stamp is None or stamp.exists():
        return 0
    print("Compiling the numerical routines; this takes half a minute, once.", flush=True)
    if sys.platform != "win32":
        os.nice(_POLITENESS)
    others = [_process(str(part)) for part in range(1, len(PARTS))]
    PARTS[0]()
    if any(other.wait() for other in others):
        return 1
    for earlier in stamp.parent.glob("compiled-*"):
        earlier.unlink(missing_ok=True)
    stamp.touch()
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
