"""Refusing a sparse contraction before it starts, if a sample of its result shows that the whole cannot fit.

To count the entries of a product of sparse arrays is as hard as to find them. But a few of its rows take only products
with vectors.
"""

from collections.abc import Sequence
from contextlib import suppress
from math import prod

import numpy as np

from cupcap.backends.contraction.arrays import Array, is_sparse, with_entries
from cupcap.backends.contraction.compiler import program_for
from cupcap.backends.contraction.limits import check_entries, entries_fit
from cupcap.backends.contraction.programs import Product
from cupcap.backends.contraction.semirings.semiring import BOOLEAN, Semiring
from cupcap.backends.contraction.semirings.sparse import run_sparse
from cupcap.backends.contraction.semirings.tiles import SemiringNumbers
from cupcap.backends.contraction.skeletons import Skeleton
from cupcap.errors import LimitError

_LARGE = 1 << 22
_ROWS = 8
# By Markov's inequality, a sample says twice the truth at most half of the time. So all of these do once in 2^16.
_SAMPLES = 16
_BYTES_PER_INDEX = 4


def check_forecast(
    skeleton: Skeleton,
    sizes: tuple[int, ...],
    semiring: Semiring,
    arrays: Sequence[Array],
    itemsize: int,
    memory: int | None,
) -> None:
    """Refuse a result with far more entries than fit. One large product alone counts its own before it allocates."""
    program = program_for(skeleton, sizes, is_sparse=True)
    large = [step for step in program.steps if isinstance(step, Product) and step.size > _LARGE]
    if len(large) < 2 or len(program.shape) < 2 or prod(program.shape) <= _LARGE or semiring.dtype == object:
        return
    if any(not is_sparse(array) and np.size(array) > _LARGE for array in arrays):
        return
    patterns = [
        with_entries(x, x.data != semiring.zero) if is_sparse(x) else np.asarray(x != semiring.zero) for x in arrays
    ]
    *sums, root = skeleton.networks
    root = root._replace(
        boundary=root.boundary[1:], legs=(*root.legs, root.boundary[:1]), labels=(*root.labels, skeleton.leaves)
    )
    probe = program_for(Skeleton((*sums, root), skeleton.leaves + 1), sizes, is_sparse=True)
    numbers, rng = SemiringNumbers(np, np.dtype(bool), None, BOOLEAN), np.random.default_rng(0)
    height, least = program.shape[0], prod(program.shape)
    for _ in range(_SAMPLES):
        rows, found = np.zeros(height, bool), 0
        rows[rng.integers(height, size=_ROWS)] = True
        with suppress(LimitError):
            found = int(run_sparse(probe, numbers, BOOLEAN, [*patterns, rows], memory).sum())
        least = min(least, found * height // (2 * _ROWS))
        if entries_fit(least, itemsize + _BYTES_PER_INDEX, memory):
            return
    check_entries(least, itemsize + _BYTES_PER_INDEX, memory, "By a low estimate, the result")
