"""A rule as a model: its sliders and options are the parameters."""

import io
from dataclasses import dataclass, replace
from typing import Any

from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.models.declaration import OWN, Model
from ricci_gui.engine.rules.limits import RuleError
from ricci_gui.engine.rules.rule import Rule
from ricci_gui.engine.rules.rule_chain import chain_of
from ricci_gui.engine.support.parameters import Data

NAME, SUFFIX = "rule", ".rule"
_UNTITLED = "Your rule"


def typed_rule(text: str) -> Data:
    return Data.of(f"typed{SUFFIX}", text.encode(errors="replace"))


def text_of(source: Data) -> str:
    return io.TextIOWrapper(io.BytesIO(source.content), "utf-8-sig", errors="replace").read()


@dataclass(frozen=True)
class _Maker:
    rule: Rule

    def __call__(self, /, **values: Any) -> Chain:
        return chain_of(self.rule, values)


@dataclass(frozen=True)
class _Fault:
    """Stands for a text that is not a rule, which a document must be able to hold."""

    source: Data

    def __call__(self, /, **values: Any) -> Chain:
        return chain_of(Rule(text_of(self.source)), values)


def unread(source: Data, before: Model | None = None) -> Model:
    """Holds any text, at once. The title and the sliders are those of the rule `before` it."""
    blank = Model(NAME, _UNTITLED, OWN, "", "", (), _Fault(source))
    return replace(
        before or blank, name=NAME, group=OWN, look_for="", make=blank.make, rule=source, is_own=True
    )


def rule_model(source: Data, before: Model | None = None) -> Model:
    """A fault in the text is raised only when the chain is asked for."""
    try:
        rule = Rule(text_of(source))
    except RuleError:
        return unread(source, before)
    title = rule.title or _UNTITLED
    return Model(
        NAME, title, OWN, rule.definition, "", rule.parameters, _Maker(rule), rule=source, is_own=True
    )


def raise_fault(model: Model) -> None:
    """A text that is no rule has no sliders, and a script should hear of the fault before it sets one."""
    if isinstance(model.make, _Fault):
        Rule(text_of(model.make.source))
