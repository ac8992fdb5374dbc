"""Compiling ahead, and running where nothing can be kept."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import ricci_gui
from ricci_gui import ahead

AFTER_AHEAD = """
import networkx as nx, numpy as np, ricci_gui as ricci
from ricci_gui import ahead
from ricci_gui.document import Document
from ricci_gui.engine.models import MODELS
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.jit import ENTRY_POINTS
from ricci_gui.plots.tabs import CHAIN_TABS
from ricci_gui.scenes.scene import scene_of

def compiled():
    return {(loop.py_func.__qualname__, kinds) for loop in ENTRY_POINTS for kinds in loop.signatures}

for part in ahead.PARTS:
    part()
before = compiled()
with jobs.with_effort(0.05):
    for model in MODELS:
        for tab in CHAIN_TABS:
            scene_of(Document.of(model).assign({"tab": tab}))
points = np.random.default_rng(0).random((30, 2))
for chain in (
    ricci.from_graph(nx.karate_club_graph(), weights="length"),
    ricci.from_matrix(points @ points.T, np.linalg.norm(points[:, None] - points, axis=2)),
    ricci.from_matrix(points @ points.T),
    ricci.from_graph(nx.barabasi_albert_graph(400, 6, 0)),
    ricci.model("star_shuffle", N=8),
):
    ricci.report(chain, start=chain.labels[1], length=50)
    ricci.edge_curvature(chain, 1)
assert compiled() == before, sorted(name for name, _ in compiled() - before)
"""


def run(program, **environment):
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | environment, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr.decode()


def test_nothing_is_left_to_compile():
    run(AFTER_AHEAD)


def test_the_work_is_started_only_once(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(ahead, "_stamp", lambda: tmp_path / "compiled-new")
    monkeypatch.setattr(ahead, "PARTS", (lambda: started.append("part"),))
    monkeypatch.setattr(ahead, "_process", lambda: started.append("process"))
    monkeypatch.setattr(ahead, "_POLITENESS", 0)
    (tmp_path / "compiled-old").touch()
    for _ in range(2):
        ahead.start()
        assert ahead.main([]) == 0
    assert started == ["process", "part"] and [path.name for path in tmp_path.iterdir()] == ["compiled-new"]


def test_the_program_runs_with_no_writable_cache_folder():
    program = """
from numba.core import caching
def refuse(locator):
    raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
import ricci_gui as ricci
from ricci_gui import ahead
assert 0 < ricci.curvature(ricci.model("curie_weiss"), [1]).kappa[0] < 1 and not ahead.is_needed()
"""
    run(program)


def test_only_compiled_code_calls_an_inner_loop():
    """It has no wrapper for Python, which would crash."""
    modules = [ast.parse(path.read_text("utf-8")) for path in Path(ricci_gui.__file__).parent.rglob("*.py")]
    functions = [
        [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)] for module in modules
    ]

    def marks(function):
        return {ast.unparse(decorator) for decorator in function.decorator_list}

    def inner(among):
        return {function.name for function in among if marks(function) & {"inner", "inner_vectorised"}}

    everywhere = set().union(*map(inner, functions))
    assert len(everywhere) > 20
    for module, own in zip(modules, functions, strict=True):
        imports = [node for node in ast.walk(module) if isinstance(node, ast.ImportFrom)]
        imported = {alias.name for node in imports for alias in node.names}
        names = inner(own) | (imported & everywhere)
        dotted = {f"{module_name}.{name}" for module_name in imported for name in everywhere}
        for function in own:
            if not marks(function) & {"inner", "inner_vectorised", "compiled", "vectorised"}:
                called = {ast.unparse(node.func) for node in ast.walk(function) if isinstance(node, ast.Call)}
                assert not called & (names | dotted), function.name
