"""Runs a rule as plain Python, once for each sequence of choices; and makes rules at random."""

import copy
import math
from collections import defaultdict

_MATH = ("exp", "log", "sqrt", "tanh", "sin", "cos", "floor", "ceil", "comb", "pi")


class _Chooser:
    """Replays a sequence of choices, and notes the branches that it passes."""

    def begin(self, script):
        self.script, self.taken, self.weight, self.others = script, [], 1.0, []

    def choose(self, weights):
        possible = [index for index, weight in enumerate(weights) if weight > 0]
        if not possible:
            raise StopIteration
        if len(self.taken) < len(self.script):
            index = self.script[len(self.taken)]
        else:
            index = possible[0]
            self.others += [[*self.taken, other] for other in possible[1:]]
        self.taken.append(index)
        self.weight *= weights[index]
        return index


def _key(state):
    return tuple(map(int, state)) if isinstance(state, list | tuple) else int(state)


def plain_moves(text, **values):
    """{state: {next state: chance or rate}}."""
    chooser = _Chooser()
    declared = iter(
        line.split("=")[0].strip() for line in text.splitlines() if "slider(" in line or "option(" in line
    )
    names = {name: getattr(math, name) for name in _MATH} | {
        "slider": lambda default, *_, **__: values.get(next(declared), default),
        "option": lambda *options: values.get(next(declared), options[0]),
        "observable": lambda function: function,
        "uniform": lambda items: items[chooser.choose([1 / len(items)] * len(items))],
        "bernoulli": lambda p: chooser.choose([1 - p, p]),
        "weighted": lambda weights: chooser.choose([w / sum(weights) for w in weights]),
        "binomial": lambda n, p: chooser.choose(
            [math.comb(n, i) * p**i * (1 - p) ** (n - i) for i in range(n + 1)]
        ),
        "clocks": chooser.choose,
    }
    exec(text, names)
    step = names.get("step") or names["jump"]
    moves, waiting = {}, [names["start"]]
    while waiting:
        state = waiting.pop()
        if _key(state) in moves:
            continue
        row = moves[_key(state)] = defaultdict(float)
        scripts = [[]]
        while scripts:
            chooser.begin(scripts.pop())
            try:
                following = step(copy.copy(state))
            except StopIteration:
                continue
            row[_key(following)] += chooser.weight
            waiting.append(following)
            scripts += chooser.others
    return moves


def random_rule(rng):
    """Three sites with three values, and a few statements that read and write them."""

    def number(depth):
        if depth == 0:
            return rng.choice(
                ["a", "b", "x[0]", "x[-1]", "y[1]", "2", "-3", "1", "len(x)", "table[x[1] % 3]"]
            )
        forms = [
            "({} + {})", "({} - {})", "({} * {})", "({} // (1 + abs({})))", "({} % 3)", "({} % -2)",
            "min({}, {})", "max([{}, {}])", "({} if {} else {})", "({} < {} <= {})", "({} and {})",
            "({} or {})", "(not {})", "({} in x)", "x[{} % 3]", "sum(v > {} for v in x)",
            "sum(v for v in x if v != {})", "helper({}, x)", "int({} / 2)", "round({} / 2)",
            "floor(exp({} % 3))", "sorted(x)[{} % 3]", "any(v == {} for v in y)", "sum(x[: {} % 4])",
            "(x == y)", "({} ** 2)", "sum(i * v for i, v in enumerate(reversed(x)))",
            "len([v for v in x if v < {}])", "({} * 10**20 // 10**19)", "comb(4, {} % 5)",
        ]  # fmt: skip
        return rng.choice(forms).format(*(number(rng.randrange(depth)) for _ in range(3)))

    def choice():
        forms = [
            "bernoulli(1 / (2 + abs({})))", "uniform(range(1 + {} % 3))", "uniform(x)", "binomial(2, 0.3)",
            "weighted([abs({}), 1])", "(bernoulli(0.25) and {})", "({} if bernoulli(0.5) else 1)",
        ]  # fmt: skip
        return rng.choice(forms).format(number(1))

    def statement(depth):
        kind = rng.randrange(11 if depth else 8)
        simple = [
            f"a = {number(2)} % 7",
            f"b = {choice()}",
            f"x[{number(1)} % 3] = {choice()} % 3",
            f"y[{number(1)} % 3] += {number(2)} % 5",
            "x[0], x[a % 3] = x[a % 3], x[0]",
            rng.choice(["y = x", "y = list(x)", "y = x[::-1]", "x = x[1:] + x[:1]", "bump(y, a)"]),
            f"a, b = b, {number(1)} % 5",
            f"if {number(1)}: return [v % 3 for v in y]",
        ]
        if kind < len(simple):
            return [simple[kind]]
        body = [f"    {line}" for _ in range(rng.randint(1, 2)) for line in statement(depth - 1)]
        if kind == 8:
            return [f"if {number(2)}:", *body, "else:", *(f"    {line}" for line in statement(0))]
        leave = f"    if {number(1)}: {rng.choice(['break', 'continue'])}"
        return [f"for a in range({rng.choice(['2', 'x[0] % 3'])}):", *[leave][: kind - 9], *body]

    lines = [line for _ in range(rng.randint(2, 4)) for line in statement(1)]
    return "\n".join(
        [
            "table = [4, -1, 0]",
            "start = [0, 1, 2]",
            "def helper(n, z):\n    if n > z[0]:\n        return n - 1\n    return z[2]",
            "def bump(z, i):\n    z[i % 3] += 1",
            "def step(x):\n    a = uniform(range(3))\n    b = 1\n    y = list(x)\n    x[a] += bernoulli(0.4)",
            *(f"    {line}" for line in lines),
            "    return [(v + b * (i == 0)) % 3 for i, v in enumerate(x)]",
        ]
    )
