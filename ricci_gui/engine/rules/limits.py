"""What a rule may use up, and how it is told of a fault."""

from collections.abc import Iterable
from typing import Self

from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import InputError, Remedy

MOST_CHARACTERS = 20_000
MOST_NESTING = 50
MOST_STATES = 1_000_000
MOST_MOVES = 20_000_000  # random outcomes, over all states
MOST_DEPTH = 20_000  # moves from the start to the furthest state
MOST_STATE_ENTRIES = 40_000_000  # over all states
LARGEST_ENTRY = 2**31 - 1  # of a state
MOST_ITEMS = 1_000_000  # in a list or a range
MOST_BITS = 1_000  # of a whole number, so that it still fits a double
MOST_OUTCOMES = 200_000  # of one step from one state
MOST_CELLS = 30_000_000  # numbers that the paths under way may hold
MOST_WORK = 8.0  # in the estimated seconds of `costs`


class RuleError(InputError):
    """`line` counts from 1, and is 0 for a fault of the whole rule."""

    line = 0

    @staticmethod
    def at(line: int, cause: str, remedies: Iterable[Remedy] = ()) -> RuleError:
        error = RuleError(f"Line {line}: {cause}" if line else cause[0].upper() + cause[1:], remedies)
        error.line = line
        return error

    def bare(self) -> Self:
        copy = super().bare()
        copy.line = self.line
        return copy


class Mistake(Exception):
    """A fault in running a rule, which does not yet know its line or its state."""


class Work:
    """Counts estimated seconds. It reads no clock, so a rule that passes here passes everywhere."""

    def __init__(self) -> None:
        self.spent = 0.0
        self.next_check = jobs.QUICK

    def check(self, line: int) -> None:
        jobs.checkpoint("Listing the states")
        self.next_check = self.spent + jobs.QUICK
        if self.spent > MOST_WORK:
            cause = "the rule is past the limit on work: make it smaller, or draw counts with binomial(n, p)"
            raise RuleError.at(line, cause)
