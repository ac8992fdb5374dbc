"""Figures, scripts and tables, and the command line that makes them with no display."""

import ast
import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from driver import without_style
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import ricci_gui as ricci
from ricci_gui import storage
from ricci_gui.cli import main
from ricci_gui.document import Document
from ricci_gui.engine.analysis.formula import Formula
from ricci_gui.engine.bounds import results_for
from ricci_gui.engine.models import MODELS
from ricci_gui.export.style import Style
from ricci_gui.plots import markup, typeset
from ricci_gui.plots.tabs import CHAIN_TABS

AWKWARD = ["<b>x&", "$x$", "=A1", "\\input{a}%_^#"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        try:
            code = main(line.split())
        except SystemExit as stop:
            code = stop.code
        out, error = capsys.readouterr()
        assert code == status, error
        return error if status else out

    return run


def python(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments],
        capture_output=True,
        text=True,
        check=False,
        env=os.environ | environment,
    )


def test_report(run):
    report = json.loads(run("report forbidden_cube N=100 --k 1,10 R=10 --json"))
    assert report == ricci.report(ricci.model("forbidden_cube", N=100, R=10), k=[1, 10])
    assert "first k with κ_k > 0" in run("report cycle") and "forbidden_cube" in run("models")


def test_sweep(run):
    rows = list(
        csv.DictReader(io.StringIO(run("sweep curie_weiss beta=1 --vary N=100,1000 --show kappa_sum")))
    )
    assert [float(row["kappa_sum"]) / int(row["N"]) ** 1.5 for row in rows] == pytest.approx(
        [1.554132, 1.543419]
    )
    assert "R must be less than N" in run("sweep forbidden_cube N=9 --vary R=3,9 --show kappa_1")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report curie_wiess", "Did you mean curie_weiss"),
        ("report missing.csv", "Cannot read"),
        ("report forbidden_cube R=600", "R must be less than N"),
        ("report cycle M=3", "Unknown parameter"),
        ("report cycle N", "NAME=VALUE"),
        ("report cycle --k 3,2", "increasing"),
        ("report cycle f=nothing", "Unknown observable"),
        ("report cycle start=99", "No state"),
        ("report cycle burn_in=9 length=5", "greater than the burn-in"),
        ("report cycle --frob", "unrecognised"),
        ("figure cycle", "required"),
        ("figure cycle -o x.bmp", "Cannot tell the format"),
        ("figure cycle -o no/x.pdf", "Cannot write"),
        ("figure cycle f=nothing -o x.pdf", "Unknown observable"),
        ("figure cycle --view nothing -o x.pdf", "Unknown view"),
        ("figure forbidden_cube -o x.graphml", "too many states"),
        ("sweep cycle --vary N=1,x --show kappa_1", "N must be"),
        ("sweep cycle --vary N=4,5 --show nothing", "Unknown quantity"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(run, line, message):
    error = run(line, status=2)
    assert message in error and error.count("\n") == 1


@pytest.mark.parametrize("tab", CHAIN_TABS)
def test_every_tab_exports(run, tmp_path, tab):
    for suffix in ("pdf", "svg", "png", "csv", "tex"):
        run(f"figure split_merge N=6 replicas=20 --view {tab} -o out.{suffix}")
    pdf = (tmp_path / "out.pdf").read_bytes()
    assert b"/Type3" not in pdf and b"/FontFile2" in pdf and b"/Subtype /Image" not in pdf
    for suffix in storage.FIGURE_SUFFIXES:
        assert without_style(storage.open_file(f"out{suffix}")) == Document.of("split_merge", N=6).assign(
            {"tab": tab, "replicas": 20}
        )
    assert len((tmp_path / "out.csv").read_text().splitlines()) > 4


def test_the_data_is_what_is_drawn(run, tmp_path):
    run("figure cycle --view curvature -o out.csv")
    rows = [
        row
        for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
        if row["series"] == "exact"
    ]
    expected = ricci.curvature(ricci.model("cycle"), [int(row["x"]) for row in rows]).kappa
    assert [float(row["y"]) for row in rows] == pytest.approx(expected, abs=1e-12)


def test_an_export_has_the_ranges_and_the_hidden_entries_of_the_screen(user, tmp_path):
    user.tab("overview").settle().command("Zoom in").toggle("3.15|")
    user.settle().window.exporting.export(tmp_path / "out.py", Style())
    user.settle()
    script = (tmp_path / "out.py").read_text()
    assert "Theorem 3.16" in script and "Theorem 3.15" not in script
    (left, right), (bottom, top) = user.figure.views[0].view.viewRange()
    drawn = [ast.literal_eval(limits) for limits in re.findall(r"set_[xy]lim\((.*)\)", script)[:2]]
    assert np.ravel(drawn) == pytest.approx([left, right, bottom, top])


@pytest.mark.parametrize("view", ["overview", "geometry"])
def test_the_script_stands_alone(run, tmp_path, view):
    run(f"figure forbidden_cube N=40 R=9 --view {view} --title $\\kappa$ -o out.py")
    assert "ricci_gui" not in (tmp_path / "out.py").read_text()
    assert python("out.py").stderr == "" and (tmp_path / "out-redrawn.pdf").stat().st_size > 5000


@pytest.fixture
def awkward(tmp_path):
    with (tmp_path / "awkward.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["", *AWKWARD], *([name, 1, i, 0, 2] for i, name in enumerate(AWKWARD))])
    return "awkward.csv"


@pytest.mark.parametrize("label", AWKWARD)
def test_labels_stay_text_in_every_export(run, tmp_path, awkward, label):
    for suffix in ("svg", "csv", "py", "tex"):
        run(f"figure {awkward} state={label} -o out.{suffix}")
    ElementTree.parse(tmp_path / "out.svg")
    assert (
        ascii(f"Tail of $f$ = distance from {label}".replace("$x$", r"\$x\$"))
        in (tmp_path / "out.py").read_text()
    )
    assert "\\input" not in (tmp_path / "out.tex").read_text()
    run(f"figure {awkward} --view graph -o graph.csv")
    cells = {cell for row in csv.reader((tmp_path / "graph.csv").read_text().splitlines()) for cell in row}
    assert "'=A1" in cells and not any(cell.startswith("=") for cell in cells)
    run(f"figure {awkward} -o graph.graphml")
    assert [name for _, name in nx.read_graphml(tmp_path / "graph.graphml").nodes(data="label")] == AWKWARD


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX with pgfplots")
@pytest.mark.parametrize(
    "line",
    [
        "forbidden_cube --view concentration",
        "awkward.csv --view geometry",
        "awkward.csv state=\\input{a}%_^#",
    ],
)
def test_pgfplots_compiles(run, awkward, line):
    run(f"figure {line} -o out.tex")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "out.tex"],
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-800:]


@pytest.mark.parametrize(("line", "letter"), [("figure --help", "…"), ("report cycle", "κ")])
def test_redirected_output_is_utf_8_whatever_the_code_page(line, letter):
    command = [sys.executable, "-m", "ricci_gui.cli", *line.split()]
    done = subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp437"}
    )
    assert letter in done.stdout.decode("utf-8")


def test_the_list_of_models_has_import_choices_and_options(run):
    listing = run("models")
    assert all(f"  {name}=" in listing for name in ("orientation", "geometry_view", "rescale"))


def test_animation_and_report(run, tmp_path):
    run("figure cycle --view geometry --through k=1:4 -o out.gif")
    assert Image.open(tmp_path / "out.gif").n_frames == 4
    run("figure cycle replicas=20 --view report -o report.pdf")
    assert json.loads(run("report report.pdf --json"))["states"] == 8


def test_a_figure_finds_its_data_beside_it(run, tmp_path, awkward):
    run(f"figure {awkward} -o out.png")
    assert json.loads(run("report out.png --json"))["labels"] == AWKWARD
    (tmp_path / awkward).unlink()
    assert "leaves out" in run("report out.png", status=2)


def test_every_formula_can_be_set():
    chains = [ricci.model(name) for name in MODELS] + [
        ricci.model(name, scan="systematic") for name in ("curie_weiss", "ising_1d")
    ]
    for result in {result for chain in chains for result in results_for(chain)}:
        assert typeset.usable(result.formula), result.label
        lines = typeset.formula_lines(result.formula, "black", 14, 250)
        assert "<img" in lines and typeset.formula_image("?", "black", 14, 250) not in lines, result.label
    assert typeset.unset_formulas(r"$\tfrac12 \le \mathbb E f$, $5 or $6, $\nosuch$") == [r"\nosuch"]


@given(st.text("ab_^{}$\\<&“”κ ", max_size=12))
def test_any_label_or_caption_can_be_set(text):
    from matplotlib.figure import Figure

    label = f"κ_k of {markup.literal(text)}κ"
    assert markup.plain(label) == f"κ_k of {text}κ"
    with typeset.matplotlib_style():
        bare = Figure().text(0, 0, markup.to_mathtext("κ_k of κ")).get_window_extent().width
        full = Figure().text(0, 0, markup.to_mathtext(label)).get_window_extent().width
        assert full > bare + 2 * len(text.replace(" ", "")) - 1  # each character takes room, as text does
        for made in (markup.to_mathtext(label), typeset.caption_mathtext(text)):
            width = Figure().text(0, 0, made).get_window_extent().width
            assert width > 0 or not text.strip()


@given(
    st.lists(
        st.sampled_from([*"x12.+-*/^(),<e ", "abs", "max", "log", "1e999", "lambda", "j", "%"]), max_size=12
    ).map("".join)
)
def test_any_formula_gives_numbers_or_a_clear_error(text):

    try:
        values = Formula(text, [])(np.arange(3.0))
    except ricci.InputError as error:
        assert "formula" in error.cause
    else:
        assert values.shape == (3,) and np.isfinite(values).all()


def test_what_is_imported():
    program = (
        "import sys, ricci_gui.cli; assert 'numpy' not in sys.modules\n"
        "import ricci_gui as r; r.report(r.model('cycle'))\n"
        "assert not {'PySide6', 'matplotlib', 'ot', 'scipy.stats', 'networkx'} & set(sys.modules)"
    )
    assert python("-c", program).stderr == ""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", ["", ":4321"])
def test_a_missing_display_gets_a_plain_message(display):
    done = python("-m", "ricci_gui.app", DISPLAY=display, QT_QPA_PLATFORM="", WAYLAND_DISPLAY="")
    assert done.returncode == 2 and done.stderr.startswith("ricci-gui: ") and done.stderr.count("\n") == 1


def chroma(path):
    return np.ptp(np.asarray(Image.open(path).convert("RGB"), int), axis=2)


@pytest.mark.parametrize("view", ["overview", "geometry", "geometry geometry_view=pair"])
def test_greyscale_has_no_colour(run, view):
    run(f"figure cycle --view {view} -o colour.png")
    run(f"figure cycle --view {view} --grey -o grey.png")
    assert chroma("colour.png").max() > 100 and chroma("grey.png").max() < 20  # the text's grey is bluish


@pytest.mark.parametrize(
    "line", ["--view overview --title=Wait", "--view geometry geometry_view=pair --legend=best"]
)
def test_the_script_draws_the_same_picture(run, tmp_path, line):
    run(f"figure cycle {line} -o direct.png")
    run(f"figure cycle {line} -o out.py")
    with (tmp_path / "out.py").open("a") as script:
        script.write('figure.savefig("scripted.png", dpi=300)')
    assert python("out.py").stderr == ""
    direct, scripted = (
        np.asarray(Image.open(name).reduce(6), int) for name in ("direct.png", "scripted.png")
    )
    assert np.mean(np.abs(direct - scripted) > 40) < 0.002


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX with pgfplots")
def test_every_greek_letter_compiles(tmp_path):
    text = markup.to_latex(" ".join(f"{letter}_{letter}" for letter in "αβγδεζηθικλμνξοπρςστυφχψωΓΔΘΛΞΠΣΦΨΩ"))
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{text}\end{{document}}", "ascii"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stdout[-800:]
