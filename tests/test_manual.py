"""The manual's examples run, and its lists are complete."""

import doctest
import inspect
import re
import runpy
import shlex
from pathlib import Path

import pytest

import ricci_gui as ricci
from ricci_gui.cli import main
from ricci_gui.document import Document
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.importing.choices import ImportChoices
from ricci_gui.engine.metrics.choices import METRIC, MetricChoices
from ricci_gui.engine.models import MODELS
from ricci_gui.engine.studies.table import ONCE, rows_for
from ricci_gui.scenes.compose import compose

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
}


STATEMENTS = runpy.run_path(ROOT / "docs" / "statements.py")


def blocks(language):
    return [
        block for text in PAGES.values() for block in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    ]


def test_the_python_session():
    session = doctest.DocTestParser().get_doctest("".join(blocks("pycon")), {}, "manual", None, 0)
    outcome = doctest.DocTestRunner().run(session)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("name", ricci.__all__)
def test_a_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(getattr(ricci, name))
    example = doctest.DocTestParser().get_doctest(text, {"ricci": ricci, "Path": Path}, name, None, 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("line", "".join(blocks("sh")).splitlines())
def test_a_command(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = [str(ROOT / word) if word.startswith("resources/") else word for word in shlex.split(line)]
    assert main(words[1:]) == 0


def test_the_rule():
    assert [ricci.from_rule(block).count() for block in blocks("rule")] == [21, 21]


def test_the_new_model_bound_and_tab():
    names = {}
    for block in blocks("python"):
        exec(block, names)
    chain = names["MODEL"].chain({})
    (row,) = rows_for(Analysis(chain), names["popoviciu"], ONCE)
    assert chain.size == 6 and row.truth.known <= row.bound
    (panel,) = compose(Document.of(names["MODEL"]).with_tab(names["TAB"])).panels
    assert panel.items[0].y == pytest.approx([0.5, *[0.1] * 5])


def test_every_model_result_and_choice_is_listed():
    for page, names in (
        ("models", set(MODELS) - {"imported"}),
        ("bounds", {result.number for result in STATEMENTS["all_results"]()}),
        ("metrics", {*METRIC.options, *(choice.name for choice in MetricChoices.parameters()[3:])}),
        ("files", {choice.name for choice in ImportChoices.parameters()}),
    ):
        assert not [name for name in names if f"`{name}`" not in PAGES[ROOT / "docs" / f"{page}.md"]]


def test_the_statements_are_those_that_are_declared():
    assert STATEMENTS["page"]() == PAGES[ROOT / "docs" / "bounds.md"], "run docs/statements.py"


def test_links_lead_somewhere():
    assert not [
        target
        for page, text in PAGES.items()
        for target in re.findall(r"\]\(([^)]+)\)", text)
        if not (page.parent / target.partition("#")[0]).exists()
    ]
