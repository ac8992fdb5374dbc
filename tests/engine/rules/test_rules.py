"""The interpreter against plain Python, its errors and its limits."""

import random
import re

import brute
import numpy as np
import pytest
from plain_rules import plain_moves, random_rule

import ricci_gui as ricci
from ricci_gui.cli import main
from ricci_gui.engine.models.from_rule import text_of
from ricci_gui.engine.models.rules import TEMPLATES
from ricci_gui.engine.rules import limits
from ricci_gui.engine.rules.limits import RuleError
from ricci_gui.engine.rules.rule import Rule

TEXTS = {model.name: text_of(model.rule) for model in TEMPLATES}
TEXTS["sweep"] = """
N = slider(5, 3, 10)
beta = slider(0.5, 0.0, 2.0)
start = [1] * N
def step(x):
    for i in range(N):
        x[i] = 2 * bernoulli(1 / (1 + exp(-2 * beta * (x[i - 1] + x[(i + 1) % N])))) - 1
    return x
def distance(x, y):
    return sum(a != b for a, b in zip(x, y))
"""


def stepping(*lines, start="0", top=""):
    return "\n".join([f"start = {start}", "def step(x):", *(f"    {line}" for line in lines), top])


def assert_means_what_python_means(text, rule=None, **values):
    rule = rule or Rule(text)
    listing, caller = rule.listing({p.name: p.default for p in rule.parameters} | values)
    states = [caller.form.state(row) for row in listing.rows]
    keys = [state if isinstance(state, int) else tuple(state) for state in states]
    expected = plain_moves(text, **values)
    assert keys == sorted(expected, key=lambda key: (np.size(key), key)), text
    matrix = [[expected[x].get(y, 0.0) for y in keys] for x in keys]
    assert np.allclose(listing.moves.toarray(), matrix, rtol=1e-12, atol=0), text


@pytest.mark.parametrize("entry", brute.reference("rules"), ids=lambda entry: entry["rule"])
def test_reference_values(entry):
    chain = ricci.from_rule(TEXTS[entry["rule"].removesuffix(".rule")], **entry["parameters"])
    curve = ricci.curvature(chain, entry.get("k"), time=entry.get("time"))
    assert chain.count() == entry["states"] and curve.exact.all()
    assert curve.contraction == pytest.approx(entry["contraction"], rel=1e-8)
    assert {
        name: ricci.report(chain, f=name)["quantities"]["mean"]["high"] for name in entry["means"]
    } == pytest.approx(entry["means"])
    if "time" in entry:
        assert ricci.report(chain)["curvature_rate"] == entry["curvature_rate"]


@pytest.mark.parametrize("name", TEXTS)
def test_a_template_means_what_python_means(name):
    assert_means_what_python_means(TEXTS[name])


@pytest.mark.parametrize("seed", range(10))
def test_generated_rules_mean_what_python_means(seed):
    rng = random.Random(seed)
    for _ in range(15):
        assert_means_what_python_means(random_rule(rng))


def test_states_of_several_lengths():
    text = stepping(
        "if len(x) < 3 and bernoulli(0.5): return x + [uniform([0, -1])]", "return x[1:]", start="[]"
    )
    assert_means_what_python_means(text)


def test_a_loop_of_choices_over_one_list_twice():
    assert_means_what_python_means(
        stepping("for v in [[0]] * 2:", "    v[0] += bernoulli(0.5)", "return v[0]")
    )


def test_a_slider_that_changes_the_states_leaves_none_of_the_old():
    text = "p = slider(0.5, 0.0, 9.0)\n" + stepping("return min(x + bernoulli(0.5), int(p)) + 0 // (x <= p)")
    rule = Rule(text)
    for p in (5.5, 8.0, 2.0, 2.5, 0.0):
        assert_means_what_python_means(text, rule, p=p)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (stepping("return (x + bernoulli(0.6 * x + 0.6)) % 3"), "Line 3: the chance is 1.2, at x = 1"),
        (
            stepping("x[uniform(range(3))] = 1", "1 / (2 - sum(x))", "return x", start="[0] * 3"),
            r"Line 4: division by zero, at x = \[",
        ),
        (stepping("return x[x[0] + 2]", start="[0, 1]"), r"Line 3: .*out of range.*, at x = \[0, 1\]"),
        (stepping("x + 1"), "Line 2: .*return is missing"),
        (stepping("return x + 0.5"), "Line 3: a state must be whole"),
        (
            stepping("return 1 - x", top="def length(x, y): return 1 + x"),
            "Line 4: length is not symmetric.*x = 0 and y = 1",
        ),
        (stepping("return 1 - x", top="def length(x, y): return 0"), "Line 4: length must be positive"),
        (stepping("return (x + 1) % 3", top="def distance(x, y): return (x - y) ** 2"), "Line 4: .*triangle"),
        (stepping("return 1 - x", top="def distance(x, y): return 1"), "Line 4: .*is not zero"),
        (stepping("return math.exp(x)"), "Line 3: .*write exp"),
        (stepping("return x.count(1)"), "Line 3: .*write sum"),
        (stepping("return random.random() < 0.5"), "Line 3: .*bernoulli"),
        (stepping("return x ^ 2"), r"Line 3: write \*\*"),
        (stepping('return t"{x}"'), "Line 3: .*not part of a rule"),
        (stepping("return x", top="type State = int"), "Line 4: .*not part of a rule"),
        ("start = 0\ndef step[T](x): return x", "Line 2: .*not part of a rule"),
        (stepping("while x: pass"), "Line 3: there is no while"),
        (stepping("return step(x)"), "Line 3: .*no recursion"),
        (stepping("return x", top="import os"), "Line 4: there are no imports"),
        (stepping("return open('a')"), "Line 3: .*open"),
        (stepping("return ().__class__"), "Line 3: .*no attributes"),
        (stepping("return clocks([1])"), "Line 3: clocks belongs in def jump"),
        ("start = 0\ndef jump(x): return 1 - x", "Line 2: jump moves with no call of clocks"),
        ("start = 0\ndef jump(x): return clocks([1]) + clocks([1])", "Line 2: .*once"),
        ("N = slider(1, 2, 3)\n" + stepping("return x"), "Line 1: the default 1 is not between"),
        ("start = 0", "needs def step"),
        (stepping("return x + 1"), "never to end|limit"),
        (stepping("return 9 ** 9 ** 9"), "Line 3: .*too large"),
        (stepping("for i in range(10**12): pass", "return x"), "Line 3: .*limit"),
        (stepping("return len([0] * 10**10)"), "Line 3: .*limit"),
        ("#" * 30_000, "longer than"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_fault_names_its_line_and_its_state(text, message):
    with pytest.raises(RuleError, match=message):
        ricci.from_rule(text)


@pytest.mark.parametrize(
    "text",
    [
        stepping("for i in range(10**6):", "    for j in range(10**6): x += 0", "return x"),
        stepping("return [bernoulli(0.5) for v in x]", start="[0] * 60"),
        stepping("x[uniform(range(60))] = 1", "return x", start="[0] * 60"),
        stepping("for i in range(99): x = x + x", "return x", start="[0]"),
        stepping("return x + [1]", start="[0]"),
    ],
    ids=["loops", "outcomes", "states", "doubling", "growing"],
)
def test_too_much_work_is_refused(text, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WORK", 0.2)
    with pytest.raises(RuleError, match="limit") as refusal:
        ricci.from_rule(text)
    assert refusal.value.cause.count("Line") <= 1


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("seed", range(4))
def test_a_mangled_rule_gives_a_chain_or_a_clear_error(seed, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WORK", 0.02)
    rng = random.Random(seed)
    texts = [re.findall(r"\w+|\s+|.", text.split('"""')[-1]) for text in TEXTS.values()]
    words = [word for text in texts for word in text] + [
        "1e308",
        "'a'",
        "-",
        "[]",
        "**",
        "\0",
        "é",
        "None",
        "()",
    ]
    outcomes = set()
    for _ in range(400):
        text = list(rng.choice(texts))
        place = rng.randrange(len(text))
        text[place : place + rng.randrange(3)] = rng.choices(words, k=rng.randrange(3))
        try:
            outcomes.add(ricci.from_rule("".join(text)).count() > 0)
        except ricci.InputError as error:
            outcomes.add(type(error))
    assert outcomes >= {True, RuleError}


def test_sliders_take_any_name_and_may_limit_each_other():
    rule = Rule(
        "K = slider(4, 1, 9)\nt = slider(2, 0, K)\nbeta = slider(1.0, 0.1, 9, log=True)\n"
        + stepping("return t")
    )
    assert [(p.symbol, p.whole, p.log) for p in rule.parameters] == [
        ("K", True, False),
        ("t", True, False),
        ("β", False, True),
    ]
    assert ricci.from_rule(rule.text, K=9, t=7).labels == [0, 7]
    with pytest.raises(ricci.InputError, match="Line 2 limits t"):
        ricci.from_rule(rule.text, t=7)


def test_states_are_named_by_their_values():
    chain = ricci.model("east", N=3)
    assert {chain.index(name) for name in ([0, 1, 1], (0, 1, 1), "[0, 1, 1]", "0 1 1", "0,1,1", "011")} == {3}
    assert chain.pair_named("[0,0,0], [1,0,0]") == chain.pair_named("start; 100") == (0, 4)
    assert ((0, 0, 0), (1, 0, 0)) in ricci.edge_curvature(chain)
    assert ricci.report(chain, start=(0, 1, 1))["bounds"] == ricci.report(chain, start="011")["bounds"]
    shifted = ricci.from_rule(stepping("return max(-2, min(2, x + uniform([-1, 1])))"))
    assert shifted.pair_named("-1,2") == shifted.pair_named(shifted.name_of_pair(1, 4)) == (1, 4)
    with pytest.raises(ricci.InputError, match="does not reach"):
        chain.index("[0, 2, 1]")


@pytest.mark.parametrize(("name", "level"), [("moran", int), ("east", sum), ("queue", int)])
def test_profiles_are_the_worst_pair_at_each_level(name, level):
    chain = ricci.model(name, N=4)
    P, d = brute.dense(chain)
    edges = chain.pairs.edges().tolist()
    profiles = chain.profiles((1, 5))
    assert profiles.j.tolist() == [0, 1, 2, 3]
    for k, row in zip((1, 5), profiles.contraction, strict=True):
        groups = [
            [edge for edge in edges if min(level(chain.labels[end]) for end in edge) == j] for j in range(4)
        ]
        assert row == pytest.approx([brute.contraction(P, d, k, group) for group in groups])


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-8", "\r"), ("cp1252", "\n")])
def test_a_rule_file_as_an_editor_saves_it(tmp_path, encoding, ending):
    path = tmp_path / "MINE.RULE"
    path.write_bytes(TEXTS["exclusion"].replace("\n", ending).replace("    ", "\t").encode(encoding))
    assert (ricci.load(path).matrix != ricci.model("exclusion").matrix).nnz == 0


def test_a_long_curve_is_drawn_with_no_wide_gap():
    k = ricci.curvature(ricci.model("moran", N=500)).k
    assert np.diff(k).max() < k[-1] / 20


def test_a_fault_is_told_before_a_slider_is_set(tmp_path, capsys):
    path = tmp_path / "broken.rule"
    path.write_text(TEXTS["moran"].replace("start = 0", "start = ("))
    for call in (lambda: ricci.load(path, N=4), lambda: ricci.from_rule(path.read_text(), N=4)):
        with pytest.raises(RuleError, match="Line"):
            call()
    assert main(["report", str(path), "N=4"]) == 2 and "Line" in capsys.readouterr().err


def test_an_observable_is_shown_in_words_and_found_by_its_name_in_the_rule():
    chain = ricci.model("potts", N=3)
    assert ricci.report(chain, f="largest_class")["observable"] == "largest class"
    assert ricci.report(chain, formula="2 * largest_class")["quantities"]["lipschitz"]["high"] == 2
