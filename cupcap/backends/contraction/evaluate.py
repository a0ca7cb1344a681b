"""From diagrams and tensors to arrays."""

from collections.abc import Iterable
from functools import partial

from cupcap.backends.contraction.arrays import Array, numbers_for
from cupcap.backends.contraction.batching import Column
from cupcap.backends.contraction.grouping import Batch
from cupcap.backends.contraction.plan import Plan
from cupcap.backends.contraction.skeletons import form_of
from cupcap.backends.contraction.tensors import Dims, Sizes, Tensors, label, look_up, require_finite
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.errors import TensorError


def evaluate(diagram: Diagram, tensors: Tensors, dims: Dims = None) -> Array:
    """Contract a diagram. The result's axes are its inputs and then its outputs.

    `tensors` maps each box, or its name, to an array with its axes in that order too. `dims` is needed only for wires
    whose size no tensor fixes. NumPy, PyTorch and JAX arrays each give a result of their own kind.

    >>> from cupcap import Box, Ty, Word
    >>> n = Ty("n")
    >>> evaluate(Word("x", n) >> Box("f", n, n), {"x": [1, 2], "f": [[0, 1], [1, 0]]})
    array([2, 1])
    """
    require_diagrams("evaluate", diagram)
    form, sizes = form_of(diagram), Sizes(dims)
    arrays = look_up(form.leaves, tensors)
    sizes.fit(form.leaves, arrays)
    return Plan(form, sizes).run(arrays)


def evaluate_all(diagrams: Iterable[Diagram], tensors: Tensors, dims: Dims = None) -> Array:
    """Contract many diagrams, those of one shape together. The results are stacked, or listed if their shapes differ.

    >>> from cupcap import Ty, Word
    >>> evaluate_all([Word(name, Ty("n")) for name in "yx"], {"x": [1, 2], "y": [3, 4]}).tolist()
    [[3, 4], [1, 2]]
    """
    diagrams = list(diagrams) if isinstance(diagrams, Iterable) else diagrams
    batch, sizes = Batch(diagrams), Sizes(dims)
    arrays = look_up(batch.leaves, tensors)
    numbers = numbers_for(arrays, lambda at: label(batch.leaves[at]))
    try:
        sizes.fit(batch.leaves, arrays)
    except TensorError:
        # Each diagram may still be sound, with sizes of its own.
        results = [evaluate(diagram, tensors, dims) for diagram in diagrams]
        return numbers.xp.stack(results) if len({result.shape for result in results}) == 1 else results
    results = batch.run(sizes, numbers, partial(Column, arrays))
    for result in results if isinstance(results, list) else [results]:
        require_finite(batch.leaves, arrays, result)
    return results
