"""Plans: a diagram's contraction, ready to print or to run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from math import inf, prod
from numbers import Real
from typing import NamedTuple

import numpy as np

from cupcap.backends.contraction.arrays import Array, Numbers, adapted, any_sparse, compute
from cupcap.backends.contraction.batching import Column, run_batch
from cupcap.backends.contraction.compiler import program_for
from cupcap.backends.contraction.limits import MAX_FLOPS, amount, bytes_for, check_cost, check_exact, memory_text
from cupcap.backends.contraction.lookup import Lookup, form_in, plain_arrays
from cupcap.backends.contraction.programs import (
    Add,
    Arrange,
    Constant,
    Contraction,
    LaneProduct,
    Lanes,
    Loop,
    Product,
    Program,
)
from cupcap.backends.contraction.semirings.elements import as_elements, numbers_in
from cupcap.backends.contraction.semirings.semiring import NUMBERS, Semiring, semiring_inside, semiring_of
from cupcap.backends.contraction.skeletons import FilledSkeleton
from cupcap.backends.contraction.tensors import Dims, Sizes, Tensors, label, require_finite, unwarned, upright
from cupcap.backends.contraction.underflow import require_no_underflow
from cupcap.diagrams.arithmetic import number_text
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.drawable import Drawable
from cupcap.diagrams.generators import Box, Generator, Scalar
from cupcap.diagrams.traversal import postorder
from cupcap.errors import TensorError

_ACTIONS = {
    Constant: "constant",
    Arrange: "rearrange",
    Product: "contract",
    Lanes: "contract",
    LaneProduct: "contract",
    Add: "add",
    Loop: "loop over slices",
}


class PlanStep(NamedTuple):
    """One node of a plan's tree: a leaf, which has no operands, or what is done to earlier nodes."""

    label: str
    operands: tuple[int, ...]
    size: int
    flops: int


def compile(
    diagram: Diagram,
    dims: Dims = None,
    *,
    semiring: Semiring | str | None = None,
    memory: int | None = None,
    max_flops: int = MAX_FLOPS,
) -> Plan:
    """Plan a diagram's contraction for wires of the given sizes, among numbers or in another `semiring`.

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
    semiring = semiring_of(semiring)
    form, sizes = form_in(semiring, diagram), Sizes(dims)
    for inside in _insides(form.leaves, semiring):
        sizes.of(form_in(*inside).skeleton.types)
    return Plan(form, sizes, semiring, None if memory is None or memory == inf else int(memory), max_flops)


def arrays_for(
    leaves: Sequence[Generator],
    tensors: Tensors | None,
    sizes: Sizes,
    semiring: Semiring = NUMBERS,
    memory: int | None = None,
    max_flops: int = MAX_FLOPS,
) -> list[Array]:
    """Return each leaf's array, and learn sizes from them. Each inside of a frame has a plan, with these limits."""
    arrays = plain_arrays(leaves, tensors) if semiring is NUMBERS else None
    if arrays is not None:
        sizes.fit(leaves, arrays)
        return arrays
    lookup = Lookup(leaves, tensors, sizes, partial(contract_each, memory=memory, max_flops=max_flops), semiring)
    lookup.fit()
    return lookup.arrays(leaves)


def contract_each(
    diagrams: list[Diagram], lookup: Lookup, memory: int | None = None, max_flops: int = MAX_FLOPS
) -> Iterator[Array]:
    """Contract diagrams one by one."""
    for diagram in diagrams:
        form = form_in(lookup.semiring, diagram)
        arrays = lookup.arrays(form.leaves)
        yield Plan(form, lookup.sizes, lookup.semiring, memory, max_flops).run(arrays)


def _insides(leaves: Sequence[Generator], semiring: Semiring) -> list[tuple[Semiring, Diagram]]:
    """List the distinct diagrams inside frames, at any depth, each after its semiring."""

    def held(nodes: Sequence[Generator], around: Semiring) -> list[tuple[Semiring, Diagram]]:
        return [(semiring_inside(node, around), inside) for node in nodes if node.depth for inside in node.inside]

    outermost = held(leaves, semiring)
    return outermost and postorder(outermost, lambda inside: held(form_in(*inside).leaves, inside[0]))


class Plan(Drawable):
    """A contraction whose order is settled. `compile` makes one; call it with the tensors."""

    def __init__(
        self,
        form: FilledSkeleton,
        sizes: Sizes,
        semiring: Semiring = NUMBERS,
        memory: int | None = None,
        max_flops: int = MAX_FLOPS,
    ) -> None:
        self._leaves, self._sizes, self._semiring = form.leaves, sizes, semiring
        self._memory, self._max_flops = memory, max_flops
        self._shaped = form.skeleton, sizes.of(form.skeleton.types)
        self._program = self._sliced(self._usual_numbers, memory) if memory else program_for(*self._shaped)

    @property
    def _usual_numbers(self) -> Numbers:
        return numbers_in(self._semiring, [], str, self._memory)

    def _sliced(self, numbers: Numbers, memory: int) -> Program:
        return program_for(*self._shaped, max(memory - numbers.workspace(memory), 0) // numbers.itemsize)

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
        return sum(plan._program.flops for plan in (self, *self._inner))

    @property
    def peak_bytes(self) -> int:
        """The most memory that a run holds beside its inputs, on dense arrays of float64 or of its semiring's type."""
        held = sum(prod(plan.shape) * plan._usual_numbers.itemsize for plan in self._inner)
        if self._semiring is not NUMBERS and not self._memory:
            # A tensor of another type is copied into the semiring's.
            held += sum(self._program.leaf_sizes) * self._usual_numbers.itemsize
        return held + max(bytes_for(plan._program, plan._usual_numbers) for plan in (self, *self._inner))

    @cached_property
    def _inner(self) -> list[Plan]:
        insides = _insides(self._leaves, self._semiring)
        return [Plan(form_in(semiring, inside), self._sizes, semiring, self._memory) for semiring, inside in insides]

    @property
    def steps(self) -> list[PlanStep]:
        """The leaves and then the steps, each of which names its operands by their place in this list."""
        names = [number_text(leaf.value) if isinstance(leaf, Scalar) else leaf.label for leaf in self._leaves]
        leaves = [PlanStep(name, (), size, 0) for name, size in zip(names, self._program.leaf_sizes, strict=True)]
        return leaves + [PlanStep(_ACTIONS[type(s)], s.operands, s.size, s.flops) for s in self._program.steps]

    def __call__(self, tensors: Tensors | None = None) -> Array:
        return self.run(arrays_for(self._leaves, tensors, self._sizes, self._semiring, self._memory, self._max_flops))

    def run(self, arrays: list[Array]) -> Array:
        """Run on arrays that are known to fit, one for each leaf."""
        result = self._run_in(self._semiring, arrays)
        if self._semiring is NUMBERS:
            require_finite(self._leaves, arrays, result)
            require_no_underflow([result], arrays, lambda *given: [self._run_in(*given)])
        return result

    def _run_in(self, semiring: Semiring, arrays: list[Array]) -> Array:
        numbers = self._numbers(semiring, arrays)
        if any_sparse(arrays):
            from cupcap.backends.contraction.semirings.forecast import check_forecast
            from cupcap.backends.contraction.semirings.sparse import run_sparse

            check_forecast(*self._shaped, semiring, arrays, numbers.itemsize, self._memory)
            return run_sparse(program_for(*self._shaped, is_sparse=True), numbers, semiring, arrays, self._memory)
        program = self._prepare(numbers, 1)
        check = partial(check_exact, [program], [1])
        with unwarned(numbers):
            (result,) = compute(lambda kind: [program.run(kind, [*map(kind.cast, arrays)])], numbers, check)
        return result.reshape(program.shape)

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
        columns = self._with_constants([*map(self._as_elements, self.boxes, columns)], count)
        samples = [table[int(index[0])] for table, index in columns]
        self._sizes.fit([*map(upright, self._leaves)], samples)
        program = self._prepare(numbers := self._numbers(self._semiring, samples), count)
        room = max(self._memory // numbers.itemsize - count * prod(self.shape), 1) if self._memory else 0
        check = partial(check_exact, [program], [count])
        (rows,) = compute(lambda kind: [run_batch(program, kind, columns, count, room)], numbers, check)
        return rows.reshape(count, *self.shape)

    def _as_elements(self, box: Box, column: Column) -> Column:
        table, name = column.table, f"The tensor of {label(box)}"
        if any_sparse([table] if hasattr(table, "shape") else [table[int(column.index[0])]]):
            raise TensorError(f"{name} is sparse, and a column is dense. Use evaluate_all.")
        if self._semiring is NUMBERS:
            return column
        read = partial(as_elements, self._semiring, name=name)
        return column._replace(table=read(table) if hasattr(table, "shape") else [*map(read, table)])

    def _with_constants(self, columns: Sequence[Column], count: int) -> list[Column]:
        """Add a column for each leaf that is no box, such as a scalar or a spider's phase."""
        if any(leaf.depth for leaf in self._leaves):
            raise TensorError("Columns have no place for the insides of frames. Use evaluate_all.")
        constants = [leaf for leaf in self._leaves if not isinstance(leaf, Box)]
        if not constants:
            return list(columns)
        samples = [table[int(index[0])] for table, index in columns]
        found = arrays_for(constants, None, self._sizes, self._semiring)
        arrays = (adapted(x, samples) if hasattr(x, "dtype") else x for x in found)
        given, zeros = iter(columns), np.zeros(count, np.intp)
        return [next(given) if isinstance(leaf, Box) else Column([next(arrays)], zeros) for leaf in self._leaves]

    def _numbers(self, semiring: Semiring, arrays: list[Array]) -> Numbers:
        return numbers_in(semiring, arrays, lambda at: label(self._leaves[at]), self._memory)

    def _prepare(self, numbers: Numbers, rows: int) -> Program:
        """Slice more finely if the number type is a wide one, and refuse what costs too much."""
        program = self._program
        if self._memory and numbers.itemsize > self._usual_numbers.itemsize:
            program = self._sliced(numbers, self._memory)
        check_cost(program, numbers, rows, self._memory, self._max_flops)
        return program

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
