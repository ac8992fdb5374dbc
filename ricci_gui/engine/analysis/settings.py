"""What the user chooses about a chain, as opposed to the chain itself."""

from ricci_gui.engine.curves.curve import MOST_K
from ricci_gui.engine.support.parameters import Flag, Number, Parameter

AUTOMATIC = "auto"


def _steps(name: str, symbol: str, help: str, low: int = 1, blank: str = AUTOMATIC) -> Number:
    return Number(name, symbol, help, None, low, MOST_K, whole=True, log=True, blank=blank)


SETTINGS = (
    Parameter("f", "f", "The observable whose concentration is shown.", None, blank=AUTOMATIC),
    Parameter("state", "state", "The state that an indicator or a distance refers to.", None, blank="first"),
    Parameter(
        "formula",
        "formula",
        "A function of the observable, which is written x: abs(x), x^2, x > 0.",
        None,
        blank="x",
    ),
    _steps("k", "k", "The cursor: the number of steps for profiles, edge colours and the table."),
    _steps("k_max", "last k", "Where the plots against k end.", 2),
    _steps("K", "K", "The theorems' K, which must have κ_K > 0.", blank="best"),
    Number("epsilon", "ε", "The distance from π that defines the mixing time.", 0.25, 1e-6, 0.49, log=True),
    Number("t", "t", "The deviation at which the table gives tails.", None, 0, 1e100, blank=AUTOMATIC),
    Parameter("start", "start", "The state X_0.", None, blank="stationary"),
    Number("burn_in", "burn-in", "Steps left out of the average.", 0, 0, MOST_K, whole=True, log=True),
    _steps("length", "length", "The last step of the run; the average is over those after the burn-in."),
    Number(
        "replicas",
        "replicas",
        "How many runs to simulate.",
        None,
        2,
        10**5,
        whole=True,
        log=True,
        blank=AUTOMATIC,
    ),
    Number("seed", "seed", "The seed of the simulation.", 0, 0, 10**9, whole=True, slider=(0, 100)),
    Number(
        "accuracy",
        "ε",
        "The planner's tolerance for the average.",
        None,
        1e-100,
        1e100,
        log=True,
        blank=AUTOMATIC,
    ),
    Number(
        "risk",
        "δ",
        "The planner's chance of missing that tolerance.",
        0.05,
        1e-12,
        0.5,
        log=True,
        slider=(1e-6, 0.5),
    ),
    Parameter(
        "pair", "pair", "The pair to follow, by the numbers of its states from 0: 3,7.", None, blank="worst"
    ),
    Flag("patient", "slow truths", "Also compute exact values that take minutes.", False),
)
