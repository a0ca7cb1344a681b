"""Plans: a diagram's contraction, ready to print or to run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from math import inf, prod
from numbers import Real
from typing import NamedTuple

import numpy as np

from cupcap.backends.contraction.arrays import Array, Numbers, adapted, compute, numbers_for
from cupcap.backends.contraction.batching import Column, run_batch
from cupcap.backends.contraction.compiler import program_for
from cupcap.backends.contraction.limits import MAX_FLOPS, amount, check_cost, check_exact, memory_text
from cupcap.backends.contraction.lookup import Lookup, plain_arrays
from cupcap.backends.contraction.programs import Add, Arrange, Constant, Contraction, Loop, Product, Program
from cupcap.backends.contraction.skeletons import FilledSkeleton, form_of
from cupcap.backends.contraction.tensors import Dims, Sizes, Tensors, label, require_finite, upright
from cupcap.diagrams.arithmetic import number_text
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.drawable import Drawable
from cupcap.diagrams.generators import Box, Generator, Scalar
from cupcap.diagrams.traversal import postorder
from cupcap.errors import TensorError

_FLOAT64 = 8
_ACTIONS = {Constant: "constant", Arrange: "rearrange", Product: "contract", Add: "add", Loop: "loop over slices"}


class PlanStep(NamedTuple):
    """One node of a plan's tree: a leaf, which has no operands, or what is done to earlier nodes."""

    label: str
    operands: tuple[int, ...]
    size: int
    flops: int


def compile(diagram: Diagram, dims: Dims = None, *, memory: int | None = None, max_flops: int = MAX_FLOPS) -> Plan:
    """Plan a diagram's contraction for wires of the given sizes.

    A plan that needs more than `memory` bytes is split into slices, with the cotengra extra. One that still does not
    fit, or is past `max_flops`, can be inspected, and refuses to run.

    >>> from cupcap import Cup, Ty, Word
    >>> n, s = Ty("n"), Ty("s")
    >>> plan = compile(Word("owls", n) @ Word("hoot", n.r @ s) >> Cup(n, n.r) @ s, {"n": 2, "s": 1})
    >>> plan.einsum
    'a,ab->b'
    >>> plan({"owls": [1, 2], "hoot": [[3], [4]]})
    array([11])
    """
    require_diagrams("compile", diagram)
    for name, limit in (("memory", memory), ("max_flops", max_flops)):
        if not (isinstance(limit, int | Real) and limit >= 1) and (name, limit) != ("memory", None):
            raise TensorError(f"{name} must be a number of at least 1, not {limit!r}.")
    form, sizes = form_of(diagram), Sizes(dims)
    for inside in _insides(form.leaves):
        sizes.of(form_of(inside).skeleton.types)
    return Plan(form, sizes, None if memory is None or memory == inf else int(memory), max_flops)


def arrays_for(
    leaves: Sequence[Generator],
    tensors: Tensors | None,
    sizes: Sizes,
    memory: int | None = None,
    max_flops: int = MAX_FLOPS,
) -> list[Array]:
    """Return each leaf's array, and learn sizes from them. Each inside of a frame has a plan, with these limits."""
    arrays = plain_arrays(leaves, tensors)
    if arrays is not None:
        sizes.fit(leaves, arrays)
        return arrays
    lookup = Lookup(leaves, tensors, sizes, partial(_contract_each, memory, max_flops))
    lookup.fit()
    return lookup.arrays(leaves)


def _contract_each(memory: int | None, max_flops: int, diagrams: list[Diagram], lookup: Lookup) -> Iterator[Array]:
    for form in map(form_of, diagrams):
        arrays = lookup.arrays(form.leaves)
        yield Plan(form, lookup.sizes, memory, max_flops).run(arrays)


def _insides(leaves: Sequence[Generator]) -> list[Diagram]:
    """List the distinct diagrams inside frames, at any depth."""

    def held(nodes: Sequence[Generator]) -> list[Diagram]:
        return [inside for node in nodes if node.depth for inside in node.inside]

    outermost = held(leaves)
    return outermost and postorder(outermost, lambda inside: held(form_of(inside).leaves))


class Plan(Drawable):
    """A contraction whose order is settled. `compile` makes one; call it with the tensors."""

    def __init__(
        self, form: FilledSkeleton, sizes: Sizes, memory: int | None = None, max_flops: int = MAX_FLOPS
    ) -> None:
        self._leaves, self._sizes, self._memory, self._max_flops = form.leaves, sizes, memory, max_flops
        self._shaped = form.skeleton, sizes.of(form.skeleton.types)
        self._program = program_for(*self._shaped, memory and memory // _FLOAT64)

    @property
    def boxes(self) -> list[Box]:
        """The boxes whose tensors the plan reads, in order."""
        return [leaf for leaf in self._leaves if isinstance(leaf, Box)]

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the result."""
        return self._program.shape

    @property
    def einsum(self) -> str:
        """The subscripts: for the boxes, then the scalar if any, then any identity matrices and vectors of ones.

        With sums there is a line for each term, and last one for the whole, in which each sum is an operand.
        """
        return "\n".join(map(_subscripts, self._program.lines))

    @property
    def path(self) -> list[tuple[int, ...]]:
        """The order of the last line of `einsum`, in the form of `numpy.einsum_path` and opt_einsum."""
        from opt_einsum.paths import ssa_to_linear

        line = self._program.lines[-1]
        numbers, pairs = list(range(len(line.inputs))), []
        for result, (a, b, _) in enumerate(line.joins, len(numbers)):
            pairs.append(sorted([numbers[a], numbers[b]]))
            numbers[b] = result
        return [tuple(pair) for pair in ssa_to_linear(pairs)] if pairs else [(0,)]

    @property
    def flops(self) -> int:
        """How many multiplications and additions a run takes, those inside frames included."""
        return sum(program.flops for program in (self._program, *self._inner))

    @property
    def peak_bytes(self) -> int:
        """The most memory that a run in float64 holds beside its inputs."""
        held = sum(prod(program.shape) for program in self._inner)
        return (held + max(program.peak for program in (self._program, *self._inner))) * _FLOAT64

    @cached_property
    def _inner(self) -> list[Program]:
        forms = map(form_of, _insides(self._leaves))
        return [Plan(form, self._sizes, self._memory)._program for form in forms]

    @property
    def steps(self) -> list[PlanStep]:
        """The leaves and then the steps, each of which names its operands by their place in this list."""
        names = [number_text(leaf.value) if isinstance(leaf, Scalar) else leaf.label for leaf in self._leaves]
        leaves = [PlanStep(name, (), size, 0) for name, size in zip(names, self._program.leaf_sizes, strict=True)]
        return leaves + [PlanStep(_ACTIONS[type(s)], s.operands, s.size, s.flops) for s in self._program.steps]

    def __call__(self, tensors: Tensors | None = None) -> Array:
        return self.run(arrays_for(self._leaves, tensors, self._sizes, self._memory, self._max_flops))

    def run(self, arrays: list[Array]) -> Array:
        """Run on arrays that are known to fit, one for each leaf."""
        program, numbers = self._prepare(arrays, 1)
        check = partial(check_exact, [program], [1])
        (result,) = compute(lambda kind: [program.run(kind, [*map(kind.cast, arrays)])], numbers, check)
        require_finite(self._leaves, arrays, result)
        return result.reshape(self.shape)

    def batch(self, columns: Sequence[Column]) -> Array:
        """Run for many rows at once, given a column of tensors for each of `boxes`. A dagger's come conjugated.

        >>> from cupcap import Ty, Word
        >>> plan = compile(2 * Word("any", Ty("n")), 2)
        >>> plan.batch([Column(np.eye(2), np.array([1, 0, 1]))]).tolist()
        [[0.0, 2.0], [2.0, 0.0], [0.0, 2.0]]
        """
        counts = {len(column.index) for column in columns}
        if len(columns) != len(self.boxes) or len(counts) != 1 or not (count := counts.pop()):
            raise TensorError(f"A batch needs a column for each of {len(self.boxes)} boxes, all of one length above 0.")
        columns = self._with_constants(columns, count)
        samples = [table[int(index[0])] for table, index in columns]
        self._sizes.fit([*map(upright, self._leaves)], samples)
        program, numbers = self._prepare(samples, count)
        room = max(self._memory // numbers.itemsize - count * prod(self.shape), 1) if self._memory else 0
        check = partial(check_exact, [program], [count])
        (rows,) = compute(lambda kind: [run_batch(program, kind, columns, count, room)], numbers, check)
        return rows.reshape(count, *self.shape)

    def _with_constants(self, columns: Sequence[Column], count: int) -> list[Column]:
        """Add a column for each leaf that is no box, such as a scalar or a spider's phase."""
        if any(leaf.depth for leaf in self._leaves):
            raise TensorError("Columns have no place for the insides of frames. Use evaluate_all.")
        constants = [leaf for leaf in self._leaves if not isinstance(leaf, Box)]
        if not constants:
            return list(columns)
        samples = [table[int(index[0])] for table, index in columns]
        arrays = (adapted(x, samples) if hasattr(x, "dtype") else x for x in arrays_for(constants, None, self._sizes))
        given, zeros = iter(columns), np.zeros(count, np.intp)
        return [next(given) if isinstance(leaf, Box) else Column([next(arrays)], zeros) for leaf in self._leaves]

    def _prepare(self, arrays: list[Array], rows: int) -> tuple[Program, Numbers]:
        """Settle the number type, slice more finely if it is wider than float64, and refuse what costs too much."""
        program, numbers = self._program, numbers_for(arrays, lambda at: label(self._leaves[at]))
        if self._memory and numbers.itemsize > _FLOAT64:
            program = program_for(*self._shaped, self._memory // numbers.itemsize)
        check_cost(program, numbers, rows, self._memory, self._max_flops)
        return program, numbers

    def __repr__(self) -> str:
        rows = {
            "einsum": self.einsum.replace("\n", "\n" + " " * 13),
            "path": self.path,
            "flops": amount(self.flops),
            "peak memory": memory_text(self.peak_bytes),
        }
        return "\n".join(f"{name + ':':13}{value}" for name, value in rows.items())


def _subscripts(line: Contraction) -> str:
    from opt_einsum import get_symbol

    symbols: dict[int, str] = {}
    *inputs, output = (
        "".join([symbols.setdefault(label, get_symbol(len(symbols))) for label in labels])
        for labels in (*line.inputs, line.output)
    )
    return f"{','.join(inputs)}->{output}"
