"""Making a circuit of a diagram whose wires bend and branch, with as few qubits as turning its boxes over allows.

A cup between two states takes two qubits and a Bell measurement. With one state turned over, as its transpose, the cup
is a plain wire, and takes one. So boxes are turned until as many wires as possible run from an output to an input.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from heapq import heappop, heappush
from itertools import count

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import Generator, Scalar
from cupcap.diagrams.generators.quantum import Bra, Gate, Ket, qubit
from cupcap.diagrams.traversal import postorder

_Ends = list[list[tuple[int, bool]]]
"""For each class of joined legs, the box of each, and whether it is an output. The boundary is the last box."""

# Up to this many boxes, every way to turn them is tried.
_FEW = 10


@cache
def spider_circuit(n_in: int, n_out: int) -> Diagram:
    """Return gates that have the value of a plain spider on qubits."""
    if (n_in, n_out) == (0, 1):
        return 2**0.5 * (Ket(0) >> Gate("H"))
    if (n_in, n_out) == (1, 0):
        return 2**0.5 * (Gate("H") >> Bra(0))
    circuit = Id(qubit**n_in) if n_in else spider_circuit(0, 1)
    for rest in reversed(range(n_in - 1)):
        circuit = circuit >> qubit**rest @ (Gate("CX") >> qubit @ Bra(0))
    for rest in range(n_out - 1):
        circuit = circuit >> qubit**rest @ (qubit @ Ket(0) >> Gate("CX"))
    return circuit if n_out else circuit >> spider_circuit(1, 0)


def unbent(diagram: Diagram, body: Callable[[Generator], Diagram]) -> Diagram:
    """Return a circuit with the value of a diagram on qubits, in which each box has become its `body`."""
    shape, boxes, scalar, _, _ = diagram.wiring
    inputs, outputs = shape.boundary[: len(diagram.dom)], shape.boundary[len(diagram.dom) :]
    sides = [(legs[: box.n_in], legs[box.n_in :]) for box, legs in zip(boxes, shape.legs, strict=True)]
    ends: _Ends = [[] for _ in shape.types]
    for at, both in enumerate([*sides, (outputs, inputs)]):
        for is_output, classes in enumerate(both):
            for joined in classes:
                ends[joined].append((at, bool(is_output)))
    turned = _turned(ends, [len(outs) - len(ins) for ins, outs in sides])
    sides = [both[::-1] if turned[at] else both for at, both in enumerate(sides)]

    parts: list[Part] = [] if scalar == 1 else [(Scalar(scalar), [], [])]
    fresh, held, waiting = count(len(inputs)), dict[int, int](), [*map(len, ends)]

    def add(piece: Diagram, ins: list[int]) -> list[int]:
        parts.append((piece, ins, outs := [next(fresh) for _ in piece.cod]))
        return outs.copy()

    def meet(joined: int, given: list[int], wanted: int) -> list[int]:
        """Add one leg to a class, whose value so far one qubit holds."""
        waiting[joined] -= 1
        ins = [held.pop(joined), *given] if joined in held else given
        outs = add(spider_circuit(len(ins), wanted + bool(waiting[joined])), ins)
        if waiting[joined]:
            held[joined] = outs.pop(0)
        return outs

    def feeders(at: int) -> list[int]:
        givers = [box for joined in sides[at][0] for box, is_output in ends[joined] if is_output != turned[box]]
        return [box for box in givers if box < len(boxes)]

    for wire, joined in enumerate(inputs):
        meet(joined, [wire], 0)
    for at in postorder(range(len(boxes)), feeders):
        piece = body(boxes[at]).dagger().conjugate() if turned[at] else body(boxes[at])
        outs = add(piece, [meet(joined, [], 1)[0] for joined in sides[at][0]])
        for wire, joined in zip(outs, sides[at][1], strict=True):
            meet(joined, [wire], 0)
    results = [meet(joined, [], 1)[0] for joined in outputs]
    parts += [(Scalar(2), [], []) for legs in ends if not legs]
    return Diagram.wired(qubit ** len(inputs), range(len(inputs)), parts, results)


def _turned(ends: _Ends, gains: list[int]) -> list[bool]:
    """Choose the boxes to turn over. Where they form a tree, or are few, no choice takes fewer qubits."""

    def qubits(turned: list[bool]) -> int:
        total = sum(max(-gain if turned[at] else gain, 0) for at, gain in enumerate(gains))
        for legs in ends:
            givers = sum(is_output != turned[box] for box, is_output in legs)
            total += max(len(legs) - givers - 1, 0) + (not givers)
        return total

    # How many more wires would have two boxes turned unlike than alike.
    pulls: dict[int, Counter[int]] = defaultdict(Counter)
    for legs in ends:
        for box, is_output in legs[:-1]:
            last, is_last_output = legs[-1]
            pulls[box][last] += 1 if is_output == is_last_output else -1
            pulls[last][box] = pulls[box][last]
    chosen: dict[int, bool] = {}
    for root in reversed(range(len(gains) + 1)):
        heap = [(0, root, False)]
        while heap:
            _, box, is_turned = heappop(heap)
            if box not in chosen:
                chosen[box] = is_turned
                for other, pull in pulls[box].items():
                    heappush(heap, (-abs(pull), other, is_turned != (pull > 0)))
    best = [chosen[box] for box in range(len(gains) + 1)]
    is_settled = all((best[a] != best[b]) == (pull > 0) for a in pulls for b, pull in pulls[a].items() if a != b)
    if is_settled or len(gains) > _FEW:
        return best
    every = ([bool(bits >> box & 1) for box in range(len(best))] for bits in range(1 << len(gains)))
    return min([best, *every], key=qubits)
