"""The gallery's rules, one file for each. They are also the editor's templates."""

from dataclasses import replace
from importlib import resources

from ricci_gui.engine.models.declaration import RULES, Model
from ricci_gui.engine.models.from_rule import SUFFIX, rule_model
from ricci_gui.engine.support.parameters import Data

_LOOK_FOR = {
    "birth_death": "The simplest rule to start from. Curvature is flat until a boundary is felt.",
    "moran": "Selection makes κ_1 negative; mutation wins after a number of steps that grows with N.",
    "metropolis": "Type any potential V. The slider α bends the metric to suit it.",
    "east": "A constraint makes κ_1 negative at every p, and mixing slow at small p.",
    "potts": "Raise β to see the ordered phases slow the chain down.",
    "exclusion": "Compare the ring with the segment.",
    "bernoulli_laplace": "Positive curvature in one step.",
    "star_shuffle": "One step spreads neighbours apart, though the shuffle mixes fast.",
    "voter": "Only the noise contracts, at a rate that does not depend on the graph.",
    "contact": "In continuous time. The curvature rate turns negative as the infection grows.",
    "tandem": "In continuous time. The curvature rate is 0, and κ_t is positive.",
}


def _gallery_model(name: str, rank: int) -> Model:
    file = f"{name}{SUFFIX}"
    model = rule_model(Data.of(file, resources.files(__name__).joinpath(file).read_bytes()))
    return replace(model, name=name, group=RULES, look_for=_LOOK_FOR[name], rank=rank, is_own=False)


TEMPLATES = tuple(_gallery_model(name, rank) for rank, name in enumerate(_LOOK_FOR))
