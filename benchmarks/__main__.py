"""`python benchmarks [PART ...]` prints the tables of docs/performance.md."""

import argparse
import importlib
import subprocess
import sys
from pathlib import Path

PARTS = ("engine", "edges", "window", "rules", "tasks", "limits")
sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for the driver of the window

parser = argparse.ArgumentParser(prog="python benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
parser.add_argument("--seed", type=int, default=2, help="for the random graphs and matrices")
options = parser.parse_args()
if len(options.parts) == 1:
    importlib.import_module(options.parts[0]).run(options.seed)
else:
    for part in options.parts or PARTS:  # each in a process of its own, so that none warms another
        subprocess.run([sys.executable, sys.argv[0], part, "--seed", str(options.seed)], check=True)
