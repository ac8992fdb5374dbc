"""Layouts that look like others: each gives the right chain, or a question with the right answer."""

import json
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui import storage
from ricci_gui.document import Document
from ricci_gui.engine.support.parameters import Data

COUNTS = np.array([[6, 3, 1], [2, 4, 4], [5, 0, 5]])
P = COUNTS / 10
LISTED = [("abc"[x], "abc"[y], COUNTS[x, y]) for x, y in zip(*COUNTS.nonzero(), strict=True)]
HISTORIES = ["aabca", "bbcab", "cabba", "abcca", "bcaab", "ccabc", "aaabc", "bcacc"]
SEEN = "".join(HISTORIES)
FRIENDS = [("ann", "bo"), ("bo", "cy"), ("cy", "ann"), ("cy", "di"), ("di", "ed")]


def read(content, **choices):
    return Document.of("imported", file=Data.of("data.txt", content.encode()), **choices).chain()


def lines(rows, header=""):
    return header + "\n" * bool(header) + "".join(f"{row}\n" for row in rows)


def day(number):
    return date(2021, 3, 1) + timedelta(number)


def listed(form, header=""):
    return lines((form.format(x=x, y=y, n=n, p=n / 10) for x, y, n in LISTED), header)


def panel(form, header):
    rows = (
        form.format(n=run, t=time, s=state, day=day(30 * time + run), site="NS"[run % 2], plot=run // 2)
        for run, history in enumerate(HISTORIES)
        for time, state in enumerate(history)
    )
    return lines(rows, header)


def wide(header, order=range(5), facts=lambda run: f"f{run}"):
    rows = (",".join([facts(run), *(history[t] for t in order)]) for run, history in enumerate(HISTORIES))
    return lines(rows, header)


def counted(sequences):
    counts = np.zeros((3, 3))
    for sequence in sequences:
        for x, y in pairwise(sequence):
            counts["abc".index(x), "abc".index(y)] += 1
    return counts / counts.sum(axis=1, keepdims=True)


def matrix(chain):
    order = np.argsort(list(map(str, chain.labels)))
    return chain.matrix.toarray()[np.ix_(order, order)]


def answered(content, *answers):
    """Each answer must be on offer in its turn."""
    choices = {}
    for answer in answers:
        with pytest.raises(ricci.InputError) as question:
            read(content, **choices)
        assert answer in [remedy.changes for remedy in question.value.remedies]
        choices |= answer
    return read(content, **choices)


def short(value):
    return str(value)[:30]


@pytest.mark.parametrize(
    "content",
    [
        listed("{y},{x},{n}", "Current,Previous,Count"),
        listed("{y},{x},{p}", "grade_t,grade_t-1,prob"),
        listed("{y},{x},{p}", "X(n+1),X(n),prob"),
        listed("{y},{x},{p}", "job 2019,job 2018,share"),
        listed("{x},{y},{p}", "lag2,lag1,share"),
        "to\\from,a,b,c\na,6,2,5\nb,3,4,0\nc,1,4,5",
        "next / current,a,b,c\na,6,2,5\nb,3,4,0\nc,1,4,5",
        ",from a,from b,from c\nto a,6,2,5\nto b,3,4,0\nto c,1,4,5",
        ",From,,\n,a,b,c\na,6,2,5\nb,3,4,0\nc,1,4,5",
        "    from\nto  1 2 3\n  1 6 2 5\n  2 3 4 0\n  3 1 4 5",
        "from\\to,a,b,c\na,6,3,1\nb,2,4,4\nc,5,0,5",
        ",to a,to b,to c\nfrom a,6,3,1\nfrom b,2,4,4\nfrom c,5,0,5",
        listed("{x} -> {y}: {p}"),
        listed("P({x} -> {y}) = {p}"),
        listed("{x} -> {y} [{p}]"),
        ",x<1,x>1,x>2\nx<1,6,3,1\nx>1,2,4,4\nx>2,5,0,5",
        lines((f"f{x}{y}{k},{y},{x}" for x, y, n in LISTED for k in range(n)), "firm,grade_2021,grade_2020"),
        listed("{x}→{y},{n}", "move,count"),
        "x  y\na  a  6\n   b  3\n   c  1\nb  a  2\n   b  4\n   c  4\nc  a  5\n   c  5\ndtype: int64",
        "    a low  b  c very high\na low 6 3 1\nb 2 4 4\nc very high 5 0 5",
        "Counter({" + listed("('{x}', '{y}'): {n},") + "})",
        "{" + listed("('{x}', '{y}'): {p},") + "}",
        "T = [6 3 1; 2 4 4; 5 0 5];\nmc = dtmc(T);",
        'mc = dtmc([6 3 1; 2 4 4; 5 0 5], \'StateNames\', ["a" "b" "c"])',
        "DiscreteMarkovProcess[{1, 0, 0}, {{.6, .3, .1}, {.2, .4, .4}, {.5, 0, .5}}]",
        'M <- rbind(c(4,2,4), c(3,6,1), c(0,5,5))\nrownames(M) <- colnames(M) <- c("b","a","c")',
        's <- c("b","a","c")\nM <- rbind(c(4,2,4), c(3,6,1), c(0,5,5))\ndimnames(M) <- list(s, s)',
        r"\bordermatrix{ & a & b & c \cr a & .6 & .3 & .1 \cr b & \frac{1}{5} & .4 & .4 \cr c & .5 & 0 & .5}",
    ],
    ids=short,
)
def test_moves_run_the_way_that_is_written(content):
    assert matrix(read(content)) == pytest.approx(P)


def test_titles_and_sums_that_disagree_are_a_question():
    content = "to/from,a,b,c\na,.6,.3,.1\nb,.2,.4,.4\nc,.5,0,.5"
    assert matrix(answered(content, {"orientation": "rows"})) == pytest.approx(P)


@pytest.mark.parametrize(
    "content",
    [
        wide("firm,2024,2023,2022,2021,2020", range(4, -1, -1)),
        wide("id,t1,t10,t11,t2,t3", [0, 3, 4, 1, 2]),
        wide("id,week 51,week 52,week 1,week 2,week 3"),
        wide("id,t-4,t-3,t-2,t-1,t"),
        wide("id,t,t-1,t-2,t-3,t-4", range(4, -1, -1)),
        wide("id,Feb,Jan,Dec,Nov,Oct", range(4, -1, -1)),
        lines(f"u{run} {' > '.join(history)} 1" for run, history in enumerate(HISTORIES)),
        wide("id,baseline,week 1,week 2,week 3,week 4"),
        wide("id,arm,v1,v2,v3,v4,v5", facts=lambda run: f"{run},{'XY'[run % 2]}"),
        wide("id,arm,Jan,Feb,Mar,Apr,May", facts=lambda run: f"{run},{'XY'[run % 2]}"),
        lines(
            (",".join([str(day(t)), *(history[t] for history in HISTORIES)]) for t in (4, 3, 2, 1, 0)),
            "date," + ",".join("ABCDEFGH"),
        ),
        *(lines(map(mark.join, HISTORIES)) for mark in (" > ", "->", " → ", "-", " - ", "/")),
        lines((f"{run},{' > '.join(history)}" for run, history in enumerate(HISTORIES)), "user,journey"),
        panel("{site},{plot},{t},{s}", "site,plot,year,state"),
    ],
    ids=short,
)
def test_only_states_are_counted_and_forwards_in_time(content):
    assert matrix(read(content)) == pytest.approx(counted(HISTORIES))


@pytest.mark.parametrize(
    "content",
    [
        " => ".join(SEEN),
        lines((f'"{row + 1}","{state}"' for row, state in enumerate(SEEN)), '"","x"'),
        lines((f"{row},{'abc'.index(state)}" for row, state in enumerate(SEEN)), ",0"),
        lines([f"{day(row)},{state}" for row, state in enumerate(SEEN)][::-1], ",sky"),
        lines(f"{row}   {state}" for row, state in enumerate(SEEN)) + "Name: sky, dtype: object",
    ],
    ids=short,
)
def test_what_surrounds_one_sequence_is_no_state(content):
    assert matrix(read(content)) == pytest.approx(counted([SEEN]))


def test_a_dash_within_a_name_is_no_separator():
    names = {"a": "0-0-0-1", "b": "0-1-0-1", "c": "1-1-0-0"}
    assert matrix(read(lines(map(names.get, SEEN)))) == pytest.approx(counted([SEEN]))


@pytest.mark.parametrize(
    ("content", "answers"),
    [
        (panel("k{n},{day},{s}", "isin,date,rating"), [{"id_column": "isin"}]),
        (panel("{day},{s},7{n}", "date,state,collar"), [{"id_column": "collar"}]),
        (panel("k{n},{day},{s}", "seal,date,beach"), [{"state_column": "beach"}, {"id_column": "seal"}]),
        (
            panel("k{n},{day},1.5,{s}", "seal,date,mass,beach"),
            [{"state_column": "beach"}, {"id_column": "seal"}],
        ),
        (panel("{n},v{t}{s},{s}", "patient,visit,status"), [{"time_column": "none"}]),
        (lines(HISTORIES), [{"read_as": "sequence", "orientation": "rows"}]),
    ],
    ids=short,
)
def test_a_question_keeps_the_sequences_apart(content, answers):
    assert matrix(answered(content, *answers)) == pytest.approx(counted(HISTORIES))


def test_subjects_that_take_turns_are_a_question():
    rows = (
        f"k{run},{day(8 * time + run)},{history[time]}"
        for time in range(5)
        for run, history in enumerate(HISTORIES)
    )
    chain = answered(lines(rows, "isin,date,rating"), {"id_column": "isin"})
    assert matrix(chain) == pytest.approx(counted(HISTORIES))


def test_arrows_that_never_repeat_may_be_a_graph():
    content = "1 -> 2\n2 -> 3\n3 -> 1"
    assert matrix(answered(content, {"read_as": "moves"}))[0].tolist() == [0, 1, 0]
    assert matrix(answered(content, {"read_as": "edges", "direction": "keep"}))[0].tolist() == [0.5, 0.5, 0]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("content", "first_row"),
    [("to/from,a,b\na,1,3\nb,2,2", [0.25, 0.75]), ("0,.1,.3\n.2,0,.1\n.1,.1,0", [0, 0.25, 0.75])],
)
def test_an_old_document_keeps_the_matrix_as_it_stood(content, first_row, version):
    saved = json.loads(storage.encode(Document.of("imported", file=Data.of("m.csv", content.encode()))))
    opened = storage.open_data(Data.of("old.ricci", json.dumps(saved | {"version": version}).encode()))
    assert matrix(opened.chain())[0] == pytest.approx(first_row)


def test_short_words_may_be_states():
    assert answered(lines(HISTORIES * 2), {"read_as": "sequence", "orientation": "columns"}).size == 8


def test_a_path_counts_as_often_as_it_was_seen():
    content = lines((f"{'>'.join(path)},{run + 1}" for run, path in enumerate(HISTORIES)), "path,users")
    repeated = [path for run, path in enumerate(HISTORIES) for _ in range(run + 1)]
    assert matrix(answered(content, {"value_column": "users"})) == pytest.approx(counted(repeated))


@pytest.mark.parametrize(
    ("form", "header", "answers"),
    [
        ("{x},{y},{day}", "user,contact,date", [{"from_column": "user", "to_column": "contact"}]),
        ("{day},{x},{y}", "when,caller,callee", [{"from_column": "caller", "to_column": "callee"}]),
        ("{x},{y},{day}", "", [{"from_column": "1", "to_column": "2"}]),
        ("{n}0,{x},{y}", "t,u,v", [{"from_column": "u", "to_column": "v"}]),
        ("{x},{y},0.8", "gene1,gene2,probability", [{"direction": "drop"}, {"weights": "affinity"}]),
        ("{x},{y},5", "source,target,rate", [{"direction": "drop"}, {"weights": "affinity"}]),
    ],
)
def test_a_graph_with_dates_or_chances_is_offered_as_one(form, header, answers):
    content = lines((form.format(x=x, y=y, n=n, day=day(n)) for n, (x, y) in enumerate(FRIENDS)), header)
    chain = answered(content, {"read_as": "edges", **answers[0]}, *answers[1:])
    assert matrix(chain) == pytest.approx(matrix(read(lines(map(",".join, FRIENDS)))))


def test_dates_are_never_the_ends_of_an_edge():
    content = lines((f"{day(n)},{x},{y}" for n, (x, y) in enumerate(FRIENDS)), "date,caller,callee")
    assert read(content, read_as="edges").size == 5


def test_a_rate_that_may_be_a_chance_is_a_question():
    content = "from,to,churn_rate\na,b,0.25\nb,a,0.5"
    assert matrix(answered(content, {"read_as": "moves"}, {"stay": "yes"})).tolist() == [
        [0.75, 0.25],
        [0.5, 0.5],
    ]
    assert hasattr(answered(content, {"read_as": "rates"}), "rate")
    assert hasattr(answered("from,to,rate\na,a,0.5\na,b,0.25\nb,a,0.5", {"read_as": "rates"}), "rate")


@pytest.mark.parametrize(
    "content", ["[0 .5 .25; .1 0 .2; 2 1 0]", "states = ['a', 'b']\nQ = [[0, .5], [.2, 0]]"], ids=short
)
def test_fractions_about_an_empty_diagonal_may_be_rates(content):
    assert hasattr(answered(content, {"read_as": "rates"}), "rate")
    assert not hasattr(answered(content, {"read_as": "matrix"}), "rate")


def test_a_shortened_print_of_a_series_is_refused():
    with pytest.raises(ricci.InputError, match="left out of the print"):
        read("0  a\n1  b\n  ..\n98  a\n99  b\nName: sky, Length: 100, dtype: object")


def test_the_corner_may_stand_over_names_in_the_last_column(tmp_path):
    (tmp_path / "counts.csv").write_text("a,b,To \\ From\n1,2,a\n3,2,b\n")
    assert ricci.load(tmp_path / "counts.csv").matrix[0, 1] == 0.75
