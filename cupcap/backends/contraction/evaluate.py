"""From diagrams and tensors to arrays."""

from collections.abc import Iterable
from functools import partial

from cupcap.backends.contraction.arrays import Array, numbers_for
from cupcap.backends.contraction.batching import Column
from cupcap.backends.contraction.grouping import Batch
from cupcap.backends.contraction.lookup import Lookup
from cupcap.backends.contraction.plan import Plan, arrays_for
from cupcap.backends.contraction.skeletons import form_of
from cupcap.backends.contraction.tensors import Dims, Sizes, Tensors, label, require_finite
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.errors import TensorError
from cupcap.io.collector import uncollected


def evaluate(diagram: Diagram, tensors: Tensors | None = None, dims: Dims = None) -> Array:
    """Contract a diagram. The result's axes are its inputs and then its outputs.

    `tensors` maps each box, or its name, to an array with its axes in that order too, or to a function of the box's
    `params` and of the arrays inside a frame. A box that is not there uses its `data`. `dims` is needed only for wires
    whose size no tensor fixes. NumPy, PyTorch and JAX arrays each give a result of their own kind.

    >>> from cupcap import Box, Ty, Word
    >>> n = Ty("n")
    >>> evaluate(Word("x", n) >> Box("f", n, n), {"x": [1, 2], "f": [[0, 1], [1, 0]]})
    array([2, 1])
    """
    require_diagrams("evaluate", diagram)
    form, sizes = form_of(diagram), Sizes(dims)
    arrays = arrays_for(form.leaves, tensors, sizes)
    return Plan(form, sizes).run(arrays)


@uncollected
def evaluate_all(diagrams: Iterable[Diagram], tensors: Tensors | None = None, dims: Dims = None) -> Array:
    """Contract many diagrams, those of one shape together. The results are stacked, or listed if their shapes differ.

    >>> from cupcap import Ty, Word
    >>> evaluate_all([Word(name, Ty("n")) for name in "yx"], {"x": [1, 2], "y": [3, 4]}).tolist()
    [[3, 4], [1, 2]]
    """
    diagrams = list(diagrams) if isinstance(diagrams, Iterable) else diagrams
    batch = Batch(diagrams)
    lookup = Lookup(batch.leaves, tensors, Sizes(dims), lambda insides, lookup: _run(Batch(insides), lookup))
    try:
        lookup.fit()
    except TensorError:
        # Each diagram may still be sound, with sizes of its own.
        results = [evaluate(diagram, tensors, dims) for diagram in diagrams]
        numbers = numbers_for(results, lambda at: f"The value of diagram {at + 1}")
        return numbers.xp.stack(results) if len({result.shape for result in results}) == 1 else results
    return _run(batch, lookup)


def _run(batch: Batch, lookup: Lookup) -> Array:
    arrays = lookup.arrays(batch.leaves)
    numbers = numbers_for(arrays, lambda at: label(batch.leaves[at]))
    results = batch.run(lookup.sizes, numbers, partial(Column, arrays))
    for result in results if isinstance(results, list) else [results]:
        require_finite(batch.leaves, arrays, result)
    return results
