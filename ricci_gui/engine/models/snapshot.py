"""A chain written out as numbers, for a document whose model was a script's."""

from typing import Any

import msgspec
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.chains.continuous import ContinuousChain
from ricci_gui.engine.chains.graph_walk import adjacency, normalised
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.importing.distances import check_range, check_table_size
from ricci_gui.engine.markov.metric import DiscreteMetric, Metric
from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.models.declaration import OWN, Model
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import InputError, Unavailable, quoted
from ricci_gui.engine.support.parameters import Data, File

_LEAST_IDLENESS = 0.49  # U stays put with chance ½ or more, to rounding


class _Written(msgspec.Struct):
    labels: list[int | str]
    sources: list[int]
    targets: list[int]
    chances: list[float]  # of P, or in continuous time of U
    rate: float | None  # Λ, in continuous time
    ends: (
        list[tuple[int, int]] | None
    )  # of the pairs that generate the metric; None if all distances are equal
    lengths: list[float]
    edges: list[tuple[int, int]] | None  # of a graph
    observables: dict[str, list[float]]
    coordinates: list[tuple[float, float]] | None


def _listed(numbers: Array | None) -> Any:
    return None if numbers is None else np.asarray(numbers).tolist()


@remembered
def snapshot_of(chain: Chain, name: str) -> Data:
    rate = chain.rate if isinstance(chain, ContinuousChain) else None
    try:
        listing = chain.uniformised if isinstance(chain, ContinuousChain) else listing_of(chain)
    except Unavailable as reason:
        raise InputError(f"A chain from a script is saved as its matrix, and here {reason.cause}") from None
    moves = listing.matrix.tocoo()
    metric = listing.metric
    written = _Written(
        [label if type(label) is int else str(label) for label in listing.labels],
        _listed(moves.row),
        _listed(moves.col),
        _listed(moves.data),
        rate,
        None if metric.is_discrete else _listed(metric.graph().ends),
        [metric.least()] if metric.is_discrete else _listed(metric.graph().length),
        _listed(listing.pairs.own_edges),
        {title: _listed(np.asarray(values, float)) for title, values in listing.observables.items()},
        _listed(listing.coordinates),
    )
    return Data.of(name, msgspec.json.encode(written))


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("its parts do not fit together")


def _pairs(pairs: list[tuple[int, int]], size: int) -> Array:
    ends = np.array(pairs, np.int64).reshape(-1, 2)
    _require(((ends >= 0) & (ends < size)).all() and (ends[:, 0] != ends[:, 1]).all())
    return ends


def _metric(written: _Written, size: int) -> Metric:
    lengths = np.array(written.lengths)
    check_range(lengths)
    if written.ends is None:
        check_table_size(size)
        return DiscreteMetric(size, lengths.item())
    ends = _pairs(written.ends, size)
    _require(len(ends) == len(lengths) and csgraph.connected_components(adjacency(size, ends))[0] == 1)
    return Metric(size, ends, lengths)


def _chain(written: _Written) -> Chain:
    size = len(written.labels)
    matrix = sparse.csr_array((written.chances, (written.sources, written.targets)), (size, size))
    _require(size and matrix.data.min() > 0 and np.allclose(matrix.sum(axis=1), 1))
    columns = [*written.observables.values(), written.coordinates or written.labels]
    _require(all(len(column) == size for column in columns))
    chain = ListedChain(
        Kernel(normalised(matrix), Weights(matrix)),
        _metric(written, size),
        written.labels,
        observables={title: np.array(values) for title, values in written.observables.items()},
        edges=None if written.edges is None else _pairs(written.edges, size),
        coordinates=np.array(written.coordinates) if written.coordinates else None,
    )
    if written.rate is None:
        return chain
    _require(written.rate > 0 and matrix.diagonal().min() > _LEAST_IDLENESS)
    return ContinuousChain(chain, written.rate)


def _make(chain: Data | None) -> Chain:
    try:
        return _chain(msgspec.json.decode(chain.content if chain else b"", type=_Written))
    except (ValueError, OverflowError, msgspec.MsgspecError) as error:
        raise InputError(f"The saved chain is damaged: {quoted(error, 120)}") from error


SNAPSHOT = Model(
    "snapshot",
    "A chain from Python",
    OWN,
    "As it was when the document was saved. Run its script again for the sliders.",
    "",
    (
        File(
            "chain", "chain", "The chain as it was saved.", None, blank="none", relevant=lambda values: False
        ),
    ),
    _make,
    is_from_file=True,
)
