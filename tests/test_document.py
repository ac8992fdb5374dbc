"""Scoped names, and a model as a value."""

from dataclasses import fields, replace

import pytest

from ricci_gui import storage
from ricci_gui.cli import main
from ricci_gui.document import Document
from ricci_gui.engine.analysis.settings import Settings
from ricci_gui.engine.importing.choices import ImportChoices
from ricci_gui.engine.models import MODELS
from ricci_gui.plots.tabs.sweep_options import SweepOptions
from ricci_gui.storage.documents import decode


@pytest.mark.parametrize("group", [Settings, ImportChoices, SweepOptions])
def test_each_field_has_its_parameters_name(group):
    assert [field.name for field in fields(group)] == [parameter.name for parameter in group.parameters()]


def test_a_models_own_name_wins_and_a_prefix_reaches_the_other(capsys):
    document = Document.of("constants").assign({"K": 7, "settings.K": 14})
    assert (document.parameters["K"], document.settings.K) == (7, 14)
    assert storage.decode(storage.encode(document)) == document
    assert (
        main(
            [
                "sweep",
                "constants",
                "K=7",
                "--vary",
                "settings.K=3,14",
                "--show",
                "absolute_spectral_gap_bound",
            ]
        )
        == 0
    )
    header, too_early, late = capsys.readouterr().out.splitlines()
    assert header.startswith("settings.K,") and "at K = 3" in too_early
    assert float(late.split(",")[1]) == pytest.approx(1 - 0.7 ** (1 / 7))


def test_a_redefined_model_gives_its_own_chain_and_an_equal_one_the_same():
    cycle = MODELS["cycle"]
    longer = replace(cycle, make=lambda N, idleness: cycle.make(N=2 * N, idleness=idleness))
    assert [Document.of(model).chain().count() for model in (cycle, longer)] == [8, 16]
    assert Document.of(replace(cycle)).chain() is Document.of(cycle).chain()
    assert decode(storage.encode(Document.of(longer))).chain().count() == 16
