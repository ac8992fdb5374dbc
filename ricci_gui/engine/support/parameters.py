"""Parameters are declared once; panels, tooltips, documents, sweeps and the shell follow."""

import difflib
import functools
import hashlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from ricci_gui.engine.support.errors import InputError, quoted

Values = Mapping[str, Any]
MOST_FILE_BYTES = 512 * 2**20


class Scope(StrEnum):
    """Whose a parameter is. Two scopes may each have one of the same name."""

    MODEL = "model"
    SETTINGS = "settings"  # what is asked of the chain
    OPTIONS = "options"  # how a tab shows it


@dataclass(frozen=True)
class Data:
    """Imported bytes, known by their hash: documents share them and never copy or compare them."""

    name: str
    digest: str
    content: bytes = field(compare=False, repr=False)

    @staticmethod
    def of(name: str, content: bytes) -> Data:
        return Data(name, hashlib.sha256(content).hexdigest(), content)

    @staticmethod
    def read(path: str | Path) -> Data:
        path = Path(path)
        try:
            if path.exists() and not path.is_file():
                raise InputError(f"{quoted(path.name)} is not a file")
            if path.stat().st_size > MOST_FILE_BYTES:
                raise InputError(f"{quoted(path.name)} is over the limit of 512 MB for a file")
            return Data.of(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {quoted(path, 200)}: {error.strerror}") from error

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Parameter:
    """A line of free text, and the base of the other kinds. None stands for `blank`."""

    name: str
    symbol: str
    help: str
    default: Any
    blank: str = field(default="", kw_only=True)  # what an empty value means, if it is allowed
    relevant: Callable[[Values], bool] = field(default=lambda values: True, kw_only=True)
    scope: Scope = field(default=Scope.MODEL, kw_only=True)
    is_lasting: bool = field(default=False, kw_only=True)  # it outlives a change of model
    is_viewpoint: bool = field(default=False, kw_only=True)  # changing it leaves a document unmodified
    is_rare: bool = field(default=False, kw_only=True)  # it is folded away until it is asked for, or set
    in_summary: bool = field(default=True, kw_only=True)
    on_stage: bool = field(default=True, kw_only=True)  # a slide may keep it live

    @property
    def full_name(self) -> str:
        """Such as "settings.K", which no model's K can hide."""
        return f"{self.scope}.{self.name}"

    def set_to(self, value: Any) -> dict[str, Any]:
        """The change, for a remedy or a click."""
        return {self.full_name: value}

    def read(self, given: Any) -> Any:
        """The value that `given`, perhaps typed text, stands for."""
        empty = given is None or (isinstance(given, str) and given.strip() in ("", self.blank))
        if empty and self.blank:
            return None
        return self._convert(given)

    def _convert(self, given: Any) -> Any:
        if not isinstance(given, str | int | float):
            raise InputError(f"{self.name} must be text, not {quoted(given)}")
        return str(given)

    def check(self, values: Values) -> None:
        """Refuse a value that conflicts with the others."""


@dataclass(frozen=True)
class Number(Parameter):
    low: float
    high: float
    whole: bool = False
    log: bool = False
    # A narrower range that depends on other parameters, and the rule in words.
    limits: Callable[[Values], tuple[float, float]] | None = None
    rule: str = ""
    per: str = ""  # another parameter, as a share of which this one is plotted
    slider: tuple[float, float] | None = None  # the part of the range that is worth dragging over

    def _convert(self, given: Any) -> float:
        try:
            number = float(given.replace("−", "-") if isinstance(given, str) else given)
        except TypeError, ValueError, OverflowError:
            number = math.nan
        if not math.isfinite(number) or isinstance(given, bool) or (self.whole and number % 1):
            kind = "a whole number" if self.whole else "a number"
            raise InputError(f"{self.name} must be {kind}, not {quoted(given)}")
        if not self.low <= number <= self.high:
            raise InputError(f"{self.name} must be between {self.low:g} and {self.high:g}, not {number:g}")
        return int(number) if self.whole else number

    def range(self, values: Values) -> tuple[float, float]:
        return self.limits(values) if self.limits else (self.low, self.high)

    def check(self, values: Values) -> None:
        low, high = self.range(values)
        value = values[self.name]
        if value is not None and not low <= value <= high:
            raise InputError(f"{self.rule}: {self.name} = {value:g} is not in {low:g} to {high:g}")


@dataclass(frozen=True)
class Choice(Parameter):
    options: tuple[str, ...]

    def _convert(self, given: Any) -> str:
        return pick(str(given), self.options, self.name)


@dataclass(frozen=True)
class Named(Parameter):
    """One of some names that only the chain at hand can list, such as its observables."""


@dataclass(frozen=True)
class Flag(Parameter):
    def _convert(self, given: Any) -> bool:
        words = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
        if str(given).lower() not in words:
            raise InputError(f"{self.name} must be yes or no, not {quoted(given)}")
        return words[str(given).lower()]


@dataclass(frozen=True)
class File(Parameter):
    """A matrix, a table or a graph: a path, typed rows such as `0,.2;.2,0`, or an array."""

    def _convert(self, given: Any) -> Data:
        if isinstance(given, Data):
            return given
        if isinstance(given, str) and ";" in given and not set(given) - set("0123456789.,;/eE+- "):
            return Data.of("typed.csv", given.replace(";", "\n").encode())
        if isinstance(given, str | Path):
            return Data.read(given)
        try:
            rows = [",".join(repr(float(cell)) for cell in row) for row in given]
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.name} must be a file or a table of numbers") from error
        return Data.of("typed.csv", "\n".join(rows).encode())


def pick(given: str, options: Iterable[str], what: str) -> str:
    """The option that `given` names, whatever its case and its spaces or underscores."""

    def plain(text: str) -> str:
        return text.strip().lower().replace("_", " ").replace("-", " ")

    options = list(options)
    matches = [given] if given in options else [o for o in options if plain(o) == plain(given)]
    if matches:
        return matches[0]
    close = difflib.get_close_matches(given, options, 1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(options[:30])}"
    raise InputError(f"Unknown {what} {quoted(given)}. {hint}")


def named(name: str, parameters: Sequence[Parameter]) -> Parameter:
    """By its full name, or else the first that has this short one."""
    if "." in name:
        by_name = {parameter.full_name: parameter for parameter in parameters}
    else:
        by_name = {}
        for parameter in parameters:
            by_name.setdefault(parameter.name, parameter)
    return by_name[pick(name, by_name, "parameter")]


def name_for(parameter: Parameter, own: Sequence[Parameter]) -> str:
    """Its short name, unless one of a model's `own` parameters hides that."""
    is_hidden = parameter.scope is not Scope.MODEL and any(other.name == parameter.name for other in own)
    return parameter.full_name if is_hidden else parameter.name


def read_changes(parameters: Sequence[Parameter], given: Values) -> dict[str, Any]:
    """The values that are given, converted, under their parameters' own names."""
    by_name = {parameter.name: parameter for parameter in parameters}
    chosen = {pick(name, by_name, "parameter"): value for name, value in given.items()}
    return {name: by_name[name].read(value) for name, value in chosen.items()}


def read_values(parameters: Sequence[Parameter], given: Values) -> dict[str, Any]:
    """Every parameter's value: those given, converted, and the defaults for the rest."""
    return {parameter.name: parameter.default for parameter in parameters} | read_changes(parameters, given)


def declared(parameter: Parameter) -> Any:
    """A field of a `Group`, which must have the parameter's name."""
    return field(default=parameter.default, metadata={"parameter": parameter})


@dataclass(frozen=True)
class Group:
    """A fixed set of parameters, whose values are typed fields."""

    @classmethod
    @functools.cache
    def parameters(cls) -> tuple[Parameter, ...]:
        return tuple(found.metadata["parameter"] for found in fields(cls))

    @classmethod
    def within(cls, values: Values) -> Self:
        """From values that are already converted, among which others may be."""
        return cls(**{parameter.name: values[parameter.name] for parameter in cls.parameters()})

    def changed(self, given: Values) -> Self:
        """With values that may be typed text. A wrong name or value raises `InputError`."""
        return self.with_values(read_changes(self.parameters(), given))

    def with_values(self, values: Values) -> Self:
        """They are already converted."""
        return replace(self, **values)

    def by_name(self) -> dict[str, Any]:
        return dict(vars(self))
