"""A script's chain, or its function of some sliders, as a model."""

import inspect
import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.models.declaration import OWN, Model
from ricci_gui.engine.rules.rule import symbol_for
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import InputError, Refusal, quoted
from ricci_gui.engine.support.parameters import Choice, Number, Parameter

_TITLE = "A chain from Python"
_HELP = "An argument of the script's function."


def _parameter(name: str, given: Any, own_default: Any) -> Parameter:
    parts = tuple(given) if isinstance(given, tuple | list) else ()
    if parts and all(isinstance(part, str) for part in parts):
        return Choice(name, symbol_for(name), _HELP, own_default if own_default in parts else parts[0], parts)
    if len(parts) not in (2, 3) or not all(isinstance(part, Real) for part in parts):
        raise InputError(f"Give {name} as (low, high), (default, low, high) or a list of words")
    low, high = parts[-2:]
    whole = all(isinstance(part, Integral) for part in parts)
    is_usable = isinstance(own_default, Integral if whole else Real) and low <= own_default <= high
    default = own_default if is_usable and len(parts) == 2 else parts[0]
    if not -math.inf < low <= default <= high < math.inf:
        raise InputError(f"{name} needs finite numbers with low ≤ default ≤ high, not {quoted(given)}")
    kind = int if whole else float
    return Number(name, symbol_for(name), _HELP, kind(default), kind(low), kind(high), whole)


def script_model(
    make: Callable[..., Chain], function: Callable[..., Any], sliders: Mapping[str, Any]
) -> Model:
    """`make` wraps the user's `function`, whose signature and docstring are read."""
    signature = inspect.signature(function)
    try:
        signature.bind(**sliders)
    except TypeError as error:
        raise InputError(f"The sliders do not match the function's arguments: {error}") from None
    defaults = {name: argument.default for name, argument in signature.parameters.items()}
    parameters = tuple(_parameter(name, given, defaults.get(name)) for name, given in sliders.items())

    def guarded(**values: Any) -> Chain:
        try:
            return make(**values)
        except Refusal, jobs.Cancelled:
            raise
        except Exception as error:  # the script's own fault, which the window tells like any bad input
            raise InputError(f"The function raised {type(error).__name__}: {quoted(error, 200)}") from error

    docstring = inspect.getdoc(function) if inspect.isroutine(function) else None
    title, _, definition = (docstring or _TITLE).partition("\n")
    return Model("script", title, OWN, " ".join(definition.split()), "", parameters, guarded, is_own=True)
