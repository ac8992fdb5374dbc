"""Chains as people have them: tables of moves, observations, rates and pasted code."""

import io
import itertools
import random
from datetime import date, timedelta

import brute
import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui.document import Document
from ricci_gui.engine.analysis.bootstrap import bootstrap_band
from ricci_gui.engine.support.parameters import Data
from ricci_gui.scenes.answers import question_about
from ricci_gui.scenes.compose import compose

A = np.array([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.4, 0, 0.6]])
Q = np.array([[-3, 2, 1], [1, -4, 3], [4, 0, -4]])
MOVES = [(x, y, A[x, y]) for x, y in zip(*A.nonzero(), strict=True)]
SEEN = "aabcabbcaacabb"
PANEL = ["aabcaab", "bbcac", "cabba"]


def document(content, name="data.csv", **choices):
    data = Data.of(name, content if isinstance(content, bytes) else content.encode())
    return Document.of("imported", file=data, **choices)


def read(content, name="data.csv", **choices):
    return document(content, name, **choices).chain()


def lines(rows, header=""):
    return header + "\n" * bool(header) + "".join(f"{row}\n" for row in rows)


def moves(form, header=""):
    names = "abc"
    return lines(
        (form.format(i=x, j=y, x=names[x], y=names[y], p=p, n=round(10 * p)) for x, y, p in MOVES), header
    )


def counted(sequences, lag=1):
    counts = np.zeros((3, 3))
    for sequence in sequences:
        for x, y in zip(sequence, sequence[lag:], strict=False):
            counts["abc".index(x), "abc".index(y)] += 1
    return counts / counts.sum(axis=1, keepdims=True)


def matrix(chain):
    order = np.argsort(list(map(str, chain.labels)))
    return chain.matrix.toarray()[np.ix_(order, order)]


def saved(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


OBSERVED_PAIRS = [f"{'abc'[x]},{'abc'[y]}" for x, y, p in MOVES for _ in range(round(10 * p))]
TABLES = [
    moves("{x},{y},{p}", "from,to,probability"),
    moves("{x},{y},{n}", "From,To,Count") + "Total,,30\n",
    moves("{x},{y},{p}", "source,target,weight"),
    moves("{x} {y} {p}"),
    moves("{x};{y};{p}").replace(".", ","),
    moves("{i}\t{j}\t{p}"),
    moves("{j} {i} {p}"),
    moves("{i:.18e} {j:.18e} {p:.18e}"),
    moves("{p};2020;{y};note;{x}", "Prob.;year;To state;remark;From state").replace("0.", "0,"),
    moves("{x},{y},{n},{p}", "From_State,To_State,Count,Probability"),
    moves('"{i}{j}","{x}","{y}",{n}', '"","Var1","Var2","Freq"'),
    moves("{x},{y},{n}0%", "Migrations in 2020\n\nrating,next rating,share") + "Source: a survey\n",
    moves("{x},{y},{p}", "currentState,nextState,transition_rate"),
    moves("{x},{y},{n}0", "origin,destination,pct"),
    moves("{i} {j} {p} go", "3 8"),
    str([(f"s{x}", f"s{y}", float(p)) for x, y, p in MOVES]),
    str([{"to": int(y), "from": int(x), "p": float(p)} for x, y, p in MOVES]),
    saved(np.array(MOVES)),
    lines(OBSERVED_PAIRS, "From,To"),
    lines([*OBSERVED_PAIRS, "c,NA"], "state,next_state"),
    lines(
        (f"{row},2001-01-0{row % 9 + 1},{pair}" for row, pair in enumerate(OBSERVED_PAIRS)),
        "id,date,before,after",
    ),
]
LITERALS = [
    "[[.7, .2, .1], [.1, .6, .3], [.4, 0, .6]]",
    "[[7/10, 1/5, 1/10], [1/10, 3/5, 3/10], [2/5, 0, 3/5]]",
    "import numpy as np\nstates = ['a', 'b', 'c']\nP = np.array([[1 - 0.3, 0.2, 0.1],  # it's wet\n"
    "  [.1, .6, .3],\n [.4, 0, .6]], dtype=float)\n",
    "array([[0.7, 0.2,\n        0.1],\n       [0.1, 0.6, 0.3],\n       [0.4, 0. , 0.6]], dtype=float32)",
    "[[0.7 0.2\n  0.1]\n [0.1 0.6 0.3]\n [0.4 0.  0.6]]",
    "np.array([7, 2, 1, 1, 6, 3, 4, 0, 6]).reshape(3, 3) / 10",
    "np.matrix([[7, 1, 4], [2, 6, 0], [1, 3, 6]]).T",
    "Matrix([[Rational(7, 10), Rational(1, 5), 1/10], [.1, .6, .3], [.4, 0, .6]])",
    "((7, 2, 1), (1, 6, 3), (4, 0, 6))",
    "{'a': {'a': np.float64(0.7), 'b': 0.2, 'c': 0.1}, 'b': {'a': 0.1, 'b': 0.6, 'c': 0.3}, "
    "'c': {'a': 0.4, 'c': 0.6}}",
    "pd.DataFrame([[7, 2, 1], [1, 6, 3], [4, 0, 6]], index=['a', 'b', 'c'], columns=['a', 'b', 'c'])",
    "P = [0.7 0.2 0.1; 0.1 0.6 0.3; 0.4 0 0.6];",
    "% weather\nP = [0.7, 0.2, ...\n 0.1 % wet\n 0.1, 0.6, 0.3\n 0.4, 0, 0.6\n];",
    ">> P = 1/10 * [7 1 4; 2 6 0; 1 3 6]'",
    "P =\n\n    0.7000    0.2000    0.1000\n    0.1000    0.6000    0.3000\n    0.4000         0    0.6000\n",
    "P <- matrix(c(0.7, 0.2, 0.1,\n 0.1, 0.6, 0.3,\n 0.4, 0, 0.6), nrow = 3, byrow = TRUE)",
    "matrix(c(7, 1, 4, 2, 6, 0, 1, 3, 6), 3, 3)",
    's <- c("a", "b", "c")\nP <- matrix(data = c(7,2,1,1,6,3,4,0,6), byrow = T, ncol = 3, '
    "dimnames = list(s, s))\nP",
    'new("markovchain", states = c("a","b","c"), '
    "transitionMatrix = matrix(c(7,2,1,1,6,3,4,0,6), 3, byrow=TRUE))",
    "rbind(a = c(7L, 2L, 1L), b = c(1, 6, 3), c = c(4, 0, 6))",
    "cbind(c(7, 1, 4), c(2, 6, 0), c(1, 3, 6))",
    "     [,1] [,2] [,3]\n[1,]  0.7  0.2  0.1\n[2,]  0.1  0.6  0.3\n[3,]  0.4  0.0  0.6\n",
    '3 x 3 sparse Matrix of class "dgCMatrix"\n    \n[1,] 0.7 0.2 0.1\n[2,] 0.1 0.6 0.3\n[3,] 0.4 .   0.6\n',
    "Out[3]= {{7/10, 1/5, 1.*^-1}, (* wet *) {1/10, 3/5, 3/10}, {2/5, 0, 3/5}} // MatrixForm",
    r"$P = \begin{pmatrix} 0.7 & 0.2 & 0{,}1 \\ 0.1 & 0.6 & 0.3 \\[2pt] "
    r"\frac{2}{5} & 0 & \tfrac35 \end{pmatrix}$",
    r"\frac{1}{10}\left[\begin{array}{ccc} 7 & 2 & 1 \\ 1 & 6 & 3 \\ 4 & 0 & 6 \\ \end{array}\right]",
    r"\begin{tabular}{c|ccc} & a & b & c \\ \hline a & 7 & 2 & 1 \\ "
    r"b & 1 & 6 & 3 \\ c & 4 & 0 & 6 \end{tabular}",
    "| | a | b | c |\n|---|:-:|---|--:|\n| **a** | 7 | 2 | 1 |\n| b | 1 | 6 | 3 |\n| c | 4 | 0 | 6 |\n",
    "next     0    1    2\nstate     \n0      0.7  0.2  0.1\n1      0.1  0.6  0.3\n2      0.4  0.0  0.6\n",
    "col_0 0 1 2 All\nrow_0\n0 7 2 1 10\n1 1 6 3 10\n2 4 0 6 10\nAll 12 8 10 30\n",
    "   \n    1 2 3\n  1 7 2 1\n  2 1 6 3\n  3 4 0 6\n",
    "    to\nfrom 1 2 3\n   1 7 2 1\n   2 1 6 3\n   3 4 0 6\n",
    ",start,step,stop\nstart,7,2,1\nstep,1,6,3\nstop,4,0,6\n",
]


@pytest.mark.parametrize("content", TABLES + LITERALS, ids=lambda content: str(content)[:40])
def test_it_is_the_chain_with_no_question(content):
    assert matrix(read(content, "pasted cells")) == pytest.approx(A)


def test_a_two_state_table_from_r_is_no_edge_list():
    assert matrix(read("    1 2\n  1 7 3\n  2 1 9\n")).tolist() == [[0.7, 0.3], [0.1, 0.9]]


def panel(form, header=""):
    rows = [
        form.format(
            id=f"p{run}",
            n=run,
            t=time,
            s=state,
            k="abc".index(state),
            day=date(2020, 1, 25) + timedelta(3 * time),
            q=f"Q{time % 4 + 1} {2019 + time // 4}",
            y=2019 + time // 4,
            m=time % 4 + 9,
        )
        for run, sequence in enumerate(PANEL)
        for time, state in enumerate(sequence)
    ]
    if "time" in header.lower() or "{day" in form or "{q" in form or "{y" in form:
        random.Random(1).shuffle(rows)
    return lines(rows, header)


SEQUENCES = [
    *(
        (content, [SEEN])
        for content in (
            lines(SEEN),
            lines(SEEN, "A long title\n\nweather"),
            lines(("abc".index(state) + 0.0 for state in SEEN), "x"),
            ",".join(SEEN),
            " ".join(str("abc".index(state)) for state in SEEN),
            SEEN,
            f">one\n{SEEN[:6]}\n{SEEN[6:]}\n",
            str(list(SEEN)),
            ' [1] "' + '" "'.join(SEEN[:9]) + '"\n[10] "' + '" "'.join(SEEN[9:]) + '"',
            lines((f"{time},{'abc'.index(state)}" for time, state in enumerate(SEEN)), "t,state"),
            lines((f"{time},{state}" for time, state in enumerate(SEEN)), ",weather"),
            lines(f"2020-02-{time + 1:02},{state}" for time, state in enumerate(SEEN)),
            lines((f"{day + 1},{state},{day % 3}" for day, state in enumerate(SEEN)), "day,status,rain"),
            saved(np.array(["abc".index(state) for state in SEEN])),
        )
    ),
    (lines([*"aabca", "NA", "nan", *"bbcab"]), ["aabca", "bbcab"]),
    *(
        (content, PANEL)
        for content in (
            lines(map(",".join, PANEL)),
            str([list(sequence) for sequence in PANEL]),
            lines((f"p{run}," + ",".join(row.ljust(7)) for run, row in enumerate(PANEL)), "id,1,2,3,4,5,6,7"),
            lines(
                (
                    f"{t}," + ",".join(row)
                    for t, row in enumerate(itertools.zip_longest(*PANEL, fillvalue=""))
                ),
                "t,A,B,C",
            ),
            panel("{n},{t},{k}", "id,time,state"),
            panel("{s};{t};x;{id}", "Status;Time;Note;Patient ID"),
            panel("{id},{s}", "subject,state"),
            panel("{id},{t},{s}", "who,time,state"),
            panel("{id},{day},{s}", "firm,reported,grade"),
            panel("{id},{day:%d/%m/%Y},{s}", "firm,date,rating"),
            panel("{id},{day:%m/%d/%y %I:%M %p},{s}", "firm,date,rating"),
            panel("{id},{day:%d %b %Y},{s}"),
            panel("{id},{q},{s}", "firm,quarter,rating"),
            panel("{id},{m},{y},{s}", "firm,month,year,rating"),
            panel("{id} {t} {s}"),
        )
    ),
]


@pytest.mark.parametrize(("content", "sequences"), SEQUENCES, ids=lambda content: str(content)[:30])
def test_moves_are_counted_within_each_sequence(content, sequences):
    for lag in (1, 2):
        chain = read(content, "pasted cells", lag=lag)
        assert matrix(chain) == pytest.approx(counted(sequences, lag))
    total = sum(len(sequence) - 2 for sequence in sequences)
    assert f"estimated from {total} moves" in chain.provenance.notices[0].text


RATES = [(x, y, Q[x, y]) for x, y in itertools.permutations(range(3), 2) if Q[x, y]]


@pytest.mark.parametrize(
    ("content", "name", "choices"),
    [
        ("-3,2,1\n1,-4,3\n4,0,-4", "q.csv", {}),
        ("-3,1,4\n2,-4,0\n1,3,-4", "q.csv", {}),
        ("-3.01,2,1\n1,-4,3\n4,0,-3.99", "q.csv", {}),
        ("Q = 2*[-1.5 1 .5; .5 -2 1.5; 2 0 -2]", "q.txt", {}),
        (saved(Q), "q.npy", {}),
        (",a,b,c\na,-,2,1\nb,1,-,3\nc,4,0,-", "q.csv", {"read_as": "rates"}),
        (lines((f"{x},{y},{rate}" for x, y, rate in RATES), "from,to,rate"), "q.csv", {}),
        (lines(f"{x} {y} {rate}" for x, y, rate in RATES), "q.txt", {"read_as": "rates"}),
        (lines((f"{x} {y} {rate}" for x, y, rate in [*RATES, (0, 0, 9)]), "3 6"), "q.tra", {}),
    ],
)
def test_rates_open_in_continuous_time(content, name, choices):
    chain = read(content, name, **choices)
    assert chain.rate * (chain.uniformised.matrix.toarray() - np.eye(3)) == pytest.approx(Q)
    assert ricci.curvature(chain, time=[1]).kappa == pytest.approx([0.99409], abs=1e-5)


def test_from_matrix_points_a_generator_to_its_own_function():
    with pytest.raises(ricci.InputError, match="from_generator"):
        ricci.from_matrix(Q)


def test_prisms_own_word_makes_rates_of_numbers_that_sum_to_one():
    assert hasattr(read("# Transitions (CTMC)\n2 2\n0 1 1\n1 0 1\n", "x.tra"), "rate")


@pytest.mark.parametrize(
    ("content", "answer", "truth"),
    [
        (lines(OBSERVED_PAIRS), {"read_as": "moves"}, A),
        (lines(OBSERVED_PAIRS, "foo,bar"), {"read_as": "moves"}, A),
        (lines(OBSERVED_PAIRS, "source,target"), {"read_as": "moves"}, A),
        (moves("{x} {y} {n}"), {"read_as": "moves"}, A),
        (moves("{x},{y},{n}", "source,target,count"), {"read_as": "moves"}, A),
        (moves("{x},{y},{n},{i}", "from,to,foo,bar"), {"value_column": "foo"}, A),
        (panel("{n},{t},{k}"), {"read_as": "sequence"}, counted(PANEL)),
        (
            lines(f"{t} {'abc'.index(s)}" for t, s in enumerate(SEEN)),
            {"read_as": "sequence"},
            counted([SEEN]),
        ),
        (
            "a,b,c,a\nb,b,a,c\nc,a,a,b\n",
            {"read_as": "sequence", "orientation": "columns"},
            counted(["abc", "bba", "caa", "acb"]),
        ),
        (panel("{id},{t},{s},x", "who,time,state,note"), {"id_column": "who"}, counted(PANEL)),
        (panel("{id},{s}", "who,state"), {"id_column": "who"}, counted(PANEL)),
        (lines([*"aab", *SEEN], "ab"), {"header": "yes"}, counted(["aab" + SEEN])),
        (
            "date,state\n01/02/2020,a\n02/01/2020,b\n03/01/2020,c\n03/03/2020,a",
            {"dates": "day_first"},
            counted(["bcaa"]),
        ),
    ],
)
def test_one_of_the_answers_on_offer_settles_a_question(content, answer, truth):
    with pytest.raises(ricci.InputError) as question:
        read(content)
    offered = [remedy.changes for remedy in question.value.remedies]
    assert answer in offered and not any("component" in changes for changes in offered)
    assert matrix(read(content, **answer)) == pytest.approx(truth)


def test_columns_can_be_named():
    content = moves("{y},{n},{x},{i}", "k,l,m,o")
    assert matrix(
        read(content, from_column="M", to_column="1", value_column="l", read_as="moves")
    ) == pytest.approx(A)
    with pytest.raises(ricci.InputError, match="Unknown column"):
        read(content, from_column="z", to_column="k", read_as="moves")


@pytest.mark.parametrize(
    ("content", "choices"),
    [
        ("a b\nb c\nc a\nc d", {}),
        ("from,to\na,b\nb,c\nc,a\nc,d", {}),
        ("a b 1\nb c 1\nc a 1\nd c 1", {}),
        ("Source,Target,Type\n" + "a,b,Undirected\n" * 3 + "b,c,Undirected\nc,d,Undirected", {}),
        (moves("{x},{y},{n}", "from,to,count") + "c,d,1", {"weights": "affinity"}),
    ],
)
def test_a_graph_stays_a_graph(content, choices):
    chain = read(content, **choices)
    assert chain.size == 4 and chain.is_reversible() and chain.matrix.diagonal().min() >= 0.5


def test_a_header_that_was_read_as_an_edge_is_not_hidden():
    with pytest.raises(ricci.InputError, match="header or an edge") as question:
        read("one,other\na,b\nb,c\nc,d")
    assert [remedy.changes for remedy in question.value.remedies] == [{"header": "yes"}, {"header": "no"}]
    assert read("one,other\na,b\nb,c\nc,d", header="yes").labels == list("abcd")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("from,to,prob\na,b,0.2\nb,a,0.1", "from “b” sum to 0.1.*stay=yes"),
        (moves("{x},{y},{p}", "from,to,prob") + moves("{x},{y},{p}"), "listed 2 times"),
        ("from,to,prob\na,b,1\nb,a,", "Line 3 has no number"),
        ("from,to,count\na,b,1\nb,,2\nb,a,1", "Line 3 does not name both"),
        ("from,to,count\na,b,1\nb,a,x1", "Line 3, column 3"),
        (lines(np.linspace(0, 1, 99)), "put them into bins"),
        ("id,time,state\n1,0,a\n1,1,b\n1,1,a\n1,2,a", "Line 4 repeats the time"),
        ("time,state\n1,a\nsoon,b\n3,a", "“soon” is neither"),
        ("[[1-p, p], [q, 1-q]]", "“1-p” is not a number"),
        ("expm([[-1, 1], [2, -2]])", "would have to be run"),
        ("P = __import__('os').system('x')", "would have to be run"),
        ("[[0.5, 0.5], [0.5, 0.5", "not closed"),
        ("array([[0.1, ..., 0.2], [0.3, ..., 0.4]])", "left out of the print"),
        ("[" * 500 + "1," + "]" * 500, "nested too deeply"),
        ("matrix(c(1, 2, 3), nrow = 2)", "do not fill"),
        ("  Columns 1 through 2\n 1 0\n 0 1\n", "MATLAB's display"),
        ("0.7,0.2,0.1,0.1,0.6,0.3,0.4,0,0.6", "flattened"),
        ("[[[1,0],[0,1]],[[0,1],[1,0]]]", "part=2"),
        ("-1,2\n1,-1", "Row 1 sums to 1"),
    ],
)
def test_a_message_names_the_cause(content, cause):
    with pytest.raises(ricci.InputError, match=cause):
        read(content)


def test_the_rest_stays_and_gaps_break():
    assert matrix(read("from,to,prob\na,b,0.25\nb,a,0.5", stay=True)).tolist() == [[0.75, 0.25], [0.5, 0.5]]
    content = lines((f"{time + 9 * (time > 6)},{state}" for time, state in enumerate(SEEN)), "t,state")
    assert any("uneven" in notice.text for notice in read(content).provenance.notices)
    assert matrix(read(content, break_at_gaps=True)) == pytest.approx(counted([SEEN[:7], SEEN[7:]]))


def test_sequences_from_python():
    assert matrix(ricci.from_sequences([list(row) for row in PANEL], lag=2)) == pytest.approx(
        counted(PANEL, 2)
    )
    assert ricci.from_sequences(np.array([2.0, 1, 1, np.nan, 2, 2, 1, 2])).labels == [1, 2]
    for bad, cause in (([], "two observations"), ([[[1]]], "lists of states"), (7, "lists of states")):
        with pytest.raises(ricci.InputError, match=cause):
            ricci.from_sequences(bad)


def simulated(length, seed):
    rng = np.random.default_rng(seed)
    states = [0]
    for uniform in rng.random(length):
        states.append(int(np.searchsorted(A[states[-1]].cumsum()[:-1], uniform)))
    return states


def test_the_bootstrap_band_is_seeded_and_as_wide_as_the_estimates_scatter():
    estimates = [
        brute.contraction(*brute.dense(ricci.from_sequences(simulated(1000, seed))), 1) for seed in range(60)
    ]
    chain = ricci.from_sequences(simulated(1000, 0))
    band = ricci.report(chain, k=[1])["bootstrap"]
    assert band["low"][0] < 0.4 < band["high"][0]
    assert band["high"][0] - band["low"][0] == pytest.approx(4 * np.std(estimates), rel=0.3)
    again = ricci.from_sequences(simulated(1000, 0))
    assert 1 - bootstrap_band(again, (1,), 0).high == band["low"] != 1 - bootstrap_band(again, (1,), 1).high


def test_an_estimate_says_so_on_its_plots():
    labels = [item.label for item in compose(document(lines(SEEN))).legend()]
    assert "exact for the estimate" in labels and any("bootstrap" in label for label in labels)
    assert "Fewer than 20 moves leave “c”, “b”, “a”" in read(lines(SEEN)).provenance.notices[0].text


def test_a_question_comes_with_the_first_rows_and_each_outcome():
    question = question_about(document(lines(OBSERVED_PAIRS)))
    assert question.rows[0] == ["a", "a"]
    assert question.outcomes[0] == ("Observed moves", "3 states, from 30 moves, not reversible, κ₁ = 0.4")
    assert "idle with chance 0.5" in question.outcomes[1][1]


@pytest.mark.parametrize("seed", range(3))
def test_damaged_text_gives_a_chain_or_a_message_of_our_own(seed):
    rng = random.Random(seed)
    samples = [
        text for text in (*TABLES, *LITERALS, *(case[0] for case in SEQUENCES)) if isinstance(text, str)
    ]
    pieces = [*"[](){},;:=\"'\n\t -/*\\&|%#.0e", "NA", "1e999", "c(", "\n\n", "2020-13-45"]
    for _ in range(400):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = (
                text[:at] + rng.choice(["", rng.choice(pieces)]) + text[at + rng.choice([0, 1, 1, 5, 500]) :]
            )
        try:
            chain = read(text, read_as=rng.choice(["auto"] * 4 + ["moves", "sequence", "rates", "edges"]))
        except ricci.InputError as error:
            assert "The file is damaged" not in error.cause, text
        else:
            assert getattr(chain, "uniformised", chain).matrix.sum(axis=1) == pytest.approx(1), text
