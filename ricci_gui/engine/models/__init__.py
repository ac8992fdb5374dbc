"""The gallery: every file here that defines `MODEL`, and the rules."""

import importlib
import pkgutil

from ricci_gui.engine.models.declaration import GROUPS, Model
from ricci_gui.engine.models.rules import TEMPLATES
from ricci_gui.engine.support.parameters import pick

_modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
_declared: list[Model] = [module.MODEL for module in _modules if hasattr(module, "MODEL")]
_declared += TEMPLATES
MODELS = {
    model.name: model for model in sorted(_declared, key=lambda m: (GROUPS.index(m.group), m.rank, m.title))
}


def find_model(name: str) -> Model:
    return MODELS[pick(name, MODELS, "model")]
