"""The two ways in which the engine says no: bad input, and a quantity that it cannot give."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Remedy:
    """A change of parameters that removes an obstacle: a button, or NAME=VALUE in a shell."""

    label: str
    changes: Mapping[str, Any]

    def __str__(self) -> str:
        assignments = " ".join(f"{name}={value}" for name, value in self.changes.items())
        return f"{self.label}: {assignments}"


class Refusal(ValueError):
    """A cause in words, with the remedies that exist."""

    def __init__(self, cause: str, remedies: Iterable[Remedy] = (), file: str = "") -> None:
        """`file` is the name with which the cause begins, if it does."""
        self.cause = cause
        self.file = file
        self.remedies = tuple(remedies)
        advice = "; ".join(map(str, self.remedies))
        super().__init__(f"{cause} ({advice})" if advice else cause)

    def bare(self) -> Self:
        """A copy to keep or to pass on. It has no traceback, whose frames would keep their arrays alive."""
        return type(self)(self.cause, self.remedies, self.file)

    def about(self, name: str) -> Self:
        """With the name of the file that it concerns."""
        return self.bare() if self.file == name else type(self)(f"{name}: {self.cause}", self.remedies, name)


class InputError(Refusal):
    """What the user gave cannot be used. `cause` says why, and `remedies` what would settle it.

    >>> try:
    ...     ricci.from_matrix([[1, -1], [0, 1]])
    ... except ricci.InputError as error:
    ...     print(error.cause[:40])
    The entry in row 1, column 2 is negative
    """


class Unavailable(Refusal):
    """A quantity or a bound does not apply to this chain, or has no route.

    >>> try:
    ...     ricci.edge_curvature(ricci.model("hypercube", N=100))
    ... except ricci.Unavailable as reason:
    ...     print(reason)
    too many states to list
    """


class Deferred(Unavailable):
    """A truth that costs more than the present job may spend."""


class Pending(Deferred):
    """Left out of a first look, and on its way."""


class SolverError(RuntimeError):
    """A numerical routine did not reach a verified answer."""


def quoted(text: object, limit: int = 40) -> str:
    """Users' text for a message: quoted, on one line, and short."""
    line = " ".join(str(text).split())
    return f"“{line[:limit]}…”" if len(line) > limit else f"“{line}”"


def counted(number: int, noun: str) -> str:
    """Such as "1 state" or "2 classes"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}{'es' if noun.endswith('s') else 's'}"


def attempt[Outcome](compute: Callable[..., Outcome], *arguments: Any) -> Outcome | Unavailable:
    """The value, or the reason why there is none."""
    try:
        return compute(*arguments)
    except Unavailable as reason:
        return reason.with_traceback(None)
