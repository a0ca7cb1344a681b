"""From diagrams and tensors to arrays."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from cupcap.backends.contraction.arrays import Array, any_sparse, numbers_for
from cupcap.backends.contraction.batching import numbered
from cupcap.backends.contraction.grouping import Batch, BatchPlan
from cupcap.backends.contraction.lookup import Lookup, form_in
from cupcap.backends.contraction.plan import Plan, arrays_for, contract_each
from cupcap.backends.contraction.schedule import Leaves
from cupcap.backends.contraction.semirings.elements import numbers_in
from cupcap.backends.contraction.semirings.semiring import NUMBERS, Semiring, semiring_of
from cupcap.backends.contraction.skeletons import forms_of
from cupcap.backends.contraction.tensors import Dims, Sizes, Tensors, label, require_finite, unwarned
from cupcap.backends.contraction.underflow import require_no_underflow
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.errors import TensorError
from cupcap.io.collector import uncollected


def evaluate(
    diagram: Diagram, tensors: Tensors | None = None, dims: Dims = None, semiring: Semiring | str | None = None
) -> Array:
    """Contract a diagram. The result's axes are its inputs and then its outputs.

    `tensors` maps each box, or its name, to an array with its axes in that order too, or to a function of the box's
    `params` and of the arrays inside a frame. A box that is not there uses its `data`. `dims` is needed only for wires
    whose size no tensor fixes. NumPy, SciPy, PyTorch and JAX arrays each give a result of their own kind.

    `semiring` says how to add and multiply: "boolean", "tropical" (min, +), "viterbi" (max, ×), "log", or a `Semiring`.

    >>> from cupcap import Box, Ty, Word
    >>> n = Ty("n")
    >>> evaluate(Word("x", n) >> Box("f", n, n), {"x": [1, 2], "f": [[0, 1], [1, 0]]})
    array([2, 1])
    >>> evaluate(Word("x", n) >> Box("f", n, n), {"x": [1, 2], "f": [[0, 5], [1, 0]]}, semiring="tropical")
    array([1., 2.])
    """
    require_diagrams("evaluate", diagram)
    semiring = semiring_of(semiring)
    form, sizes = form_in(semiring, diagram), Sizes(dims)
    arrays = arrays_for(form.leaves, tensors, sizes, semiring)
    return Plan(form, sizes, semiring).run(arrays)


@uncollected
def evaluate_all(
    diagrams: Iterable[Diagram],
    tensors: Tensors | None = None,
    dims: Dims = None,
    semiring: Semiring | str | None = None,
) -> Array:
    """Contract many diagrams, running the steps that they share together.

    The results are stacked, or listed if their shapes differ.

    >>> from cupcap import Ty, Word
    >>> evaluate_all([Word(name, Ty("n")) for name in "yx"], {"x": [1, 2], "y": [3, 4]}).tolist()
    [[3, 4], [1, 2]]
    """
    diagrams = list(diagrams) if isinstance(diagrams, Iterable) else diagrams
    semiring = semiring_of(semiring)
    batch = Batch(diagrams, partial(forms_of, keeps_scalars=semiring is not NUMBERS))
    lookup = Lookup(batch.leaves, tensors, Sizes(dims), _contract, semiring)
    try:
        lookup.fit()
    except TensorError:
        # Each diagram may still be sound, with sizes of its own.
        return _stacked([evaluate(diagram, tensors, dims, semiring) for diagram in diagrams])
    return _contract(diagrams, lookup, batch)


def _contract(diagrams: list[Diagram], lookup: Lookup, batch: Batch | None = None) -> Array:
    is_numeric = lookup.semiring is NUMBERS
    batch = Batch(diagrams, partial(forms_of, keeps_scalars=not is_numeric)) if batch is None else batch
    arrays = lookup.arrays(batch.leaves)
    if any_sparse(arrays):
        return _stacked([*contract_each(diagrams, lookup)])
    shapes, tables = numbered([getattr(array, "shape", ()) for array in arrays])
    plan = BatchPlan(batch, lookup.sizes, Leaves(tables, np.arange(len(arrays))))

    def run(semiring: Semiring, given: list[Array]) -> Array:
        numbers = numbers_in(semiring, given, lambda at: label(batch.leaves[at]))
        with unwarned(numbers):
            return plan.run(numbers, [given] * len(shapes))

    results = run(lookup.semiring, arrays)
    if is_numeric:
        for result in results if isinstance(results, list) else [results]:
            require_finite(batch.leaves, arrays, result)
        require_no_underflow(results, arrays, run)
    return results


def _stacked(results: list[Array]) -> Array:
    if any_sparse(results):
        return results
    numbers = numbers_for(results, lambda at: f"The value of diagram {at + 1}")
    return numbers.xp.stack(results) if len({result.shape for result in results}) == 1 else results
