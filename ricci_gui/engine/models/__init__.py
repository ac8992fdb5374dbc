"""The gallery: every file here that defines `MODEL`."""

import importlib
import pkgutil

from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.models.declaration import GROUPS, Model
from ricci_gui.engine.support.cache import RecentCache
from ricci_gui.engine.support.parameters import Values, pick

_modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
_declared: list[Model] = [module.MODEL for module in _modules if hasattr(module, "MODEL")]
MODELS = {
    model.name: model for model in sorted(_declared, key=lambda m: (GROUPS.index(m.group), m.rank, m.title))
}

recent_chains = RecentCache(most=64, most_bytes=150 * 2**20)


def find_model(name: str) -> Model:
    return MODELS[pick(name, MODELS, "model")]


def build(name: str, given: Values) -> Chain:
    """The chain for a model's parameters; a recent one comes back with all that it has computed."""
    model = find_model(name)
    values = model.values(given)
    return recent_chains.get((model.name, *values.values()), lambda: model.make(**values))
