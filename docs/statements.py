"""Rewrites the statements at the end of bounds.md, from the results' declarations."""

from pathlib import Path

import ricci_gui as ricci
from ricci_gui.engine.bounds import GENERAL, results_for
from ricci_gui.engine.models import MODELS
from ricci_gui.engine.models.curie_weiss import CurieWeiss
from ricci_gui.engine.models.ising_1d import Ising

PAGE = Path(__file__).parent / "bounds.md"
HEADING = "## Statements\n"
NOTATION = (
    "The symbols are in **Help > Glossary** and in [Corrections](corrections.md#notation). "
    "`docs/statements.py` writes this list.\n"
)


def all_results():
    of_models = (result for name in MODELS for result in results_for(ricci.model(name)))
    return list(dict.fromkeys((*GENERAL, *CurieWeiss.results, *Ising.results, *of_models)))


def statement(result):
    needs = "; ".join(need.text for need in result.needs)
    words = f"{f'Needs: {needs}. ' if needs else ''}{result.note}".replace("*", r"\*")
    return f"- **{result.label}** ({result.status}). $`{result.formula}`$. {words}".rstrip()


def page():
    before = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    return "\n".join([before + HEADING, NOTATION, *map(statement, all_results()), ""])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
