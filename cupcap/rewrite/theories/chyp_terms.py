"""Chyp's terms, in which `id` and `sw` take their types from their neighbours.

So a term is first put together as a sketch, whose wires all have the default type and whose typed parts are stand-ins.
The types are settled when the whole equation is known.
"""

from collections.abc import Sequence
from functools import reduce
from operator import matmul

from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import Box
from cupcap.diagrams.net import Net
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import DiagramError, LimitError, ParseError
from cupcap.rewrite.rules.equations import Scope
from cupcap.rewrite.rules.syntax import Parsed, end_token, suggestion

MAX_LEGS = 10_000

WIRE = Ty("u")
"""The type of a wire that a file gives no other."""


def _crossing(ty: Ty, order: Sequence[int]) -> Diagram:
    return Diagram.from_net(Net(ty, Ty.join(ty[wire] for wire in order), [], [], order))


_BUILT_IN = {"id": Id(WIRE), "id0": Id(), "sw": _crossing(WIRE @ WIRE, [1, 0])}


def read_wires(tree: Parsed) -> Ty:
    """Read a number of plain wires, or a product such as `A * B^3`, where `B^3` is one wire of size 3."""
    if isinstance(tree, str):
        if int(tree) > MAX_LEGS:
            raise LimitError(f"{int(tree):,} wires are past the limit of {MAX_LEGS:,}.")
        return WIRE ** int(tree)
    return Ty.join(_sized(name, size) for name, size in (wire.children for wire in tree.children))


def _sized(name: str, size: str | None) -> Ty:
    return UNIT if name == "None" else Ty(str(name) if size is None or int(size) == 1 else f"{name}^{int(size)}")


class Sketcher:
    """Reads the terms of a theory's Chyp files, which share its abbreviations and stand-ins."""

    def __init__(self) -> None:
        self.sketches: dict[str, Diagram] = {}
        self._typed: dict[Diagram, Diagram] = {}

    def sketch(self, tree: Parsed, scope: Scope) -> Diagram:
        """Put a term together, and check the numbers of its wires."""
        if isinstance(tree, str):
            return self._named(tree, scope)
        made: dict[int, Diagram] = {}
        # Leaves come first in this order, so that brackets may nest to any depth.
        for node in tree.iter_subtrees():
            if node.data == "indexed":
                made[id(node)] = self._indexed(*node.children)
            elif node.data in ("chain", "row", "group"):
                terms = node.children[1:2] if node.data == "group" else node.children
                parts = [self._named(term, scope) if isinstance(term, str) else made[id(term)] for term in terms]
                made[id(node)] = _stacked(parts, terms) if node.data == "chain" else reduce(matmul, parts)
        return made[id(tree)]

    def typed(self, sketches: Sequence[Diagram]) -> list[Diagram]:
        """Give types to the sketches of terms that are said to be equal. A wire that none of them types is plain."""
        if not self._typed:
            return list(sketches)
        nets = [sketch.net for sketch in sketches]
        inputs: dict[int, Ty] = {}
        outputs: dict[int, Ty] = {}
        known = [self._wire_types(net) for net in nets]
        for net, types in zip(nets, known, strict=True):
            inputs = {wire: ty for wire, ty in types.items() if wire < len(net.dom)} | inputs
            outputs = {at: types[wire] for at, wire in enumerate(net.outputs) if wire in types} | outputs
        found = []
        for net, types in zip(nets, known, strict=True):
            passing = {wire: outputs[at] for at, wire in enumerate(net.outputs) if at in outputs}
            wires = range(len(net.dom))
            dom = Ty.join(types.get(wire) or inputs.get(wire) or passing.get(wire) or WIRE for wire in wires)
            parts = [(self._typed.get(node, node), ins, outs) for node, ins, outs in net.legs()]
            found.append(Diagram.wired(dom, wires, parts, net.outputs))
        return found

    def _wire_types(self, net: Net) -> dict[int, Ty]:
        types: dict[int, Ty] = {}
        for node, ins, outs in net.legs():
            part = self._typed.get(node, node)
            for wire, ty in zip([*ins, *outs], [*part.dom, *part.cod], strict=True):
                if types.setdefault(wire, ty) != ty:
                    raise DiagramError(f"Cannot compose: a wire of type {types[wire]} meets {part} at a leg of {ty}.")
        return types

    def _stand_in(self, part: Diagram) -> Diagram:
        box = Box(str(len(self._typed)), WIRE ** len(part.dom), WIRE ** len(part.cod), role="stand-in")
        self._typed[box] = part
        return box

    def _named(self, token: Parsed, scope: Scope) -> Diagram:
        if token in _BUILT_IN:
            return _BUILT_IN[token]
        scope.mentioned.add(name := scope.prefix + token)
        if name not in self.sketches:
            if name not in scope.terms:
                error = ParseError(
                    f'"{token}" is not declared.{suggestion(name, scope.terms)} Declare it with a line such as'
                    f' "gen {token} : 1 -> 1".'
                )
                error.line = token.line
                raise error
            term = scope.terms[name]
            self.sketches[name] = term if {*term.dom, *term.cod} <= {WIRE} else self._stand_in(term)
        return self.sketches[name]

    def _indexed(self, name: str, *indices: Parsed) -> Diagram:
        """Read `id[A]`, `sw[1, 0]`, `sw[A * B]`, `sw[A * B][1, 0]` or `rd[A][2, 3 to 5]`."""
        kinds, last = [index.data for index in indices], indices[-1].children[:-1]
        if name == "id" and kinds == ["types"]:
            return self._stand_in(Id(read_wires(last[0])))
        if name == "sw" and kinds in (["types"], ["numbers"], ["types", "numbers"]):
            order = [int(number) for number in last] if kinds[-1] == "numbers" else [1, 0]
            ty = read_wires(indices[0].children[0]) if kinds[0] == "types" else WIRE ** len(order)
            if sorted(order) != [*range(len(ty))]:
                raise ParseError(f"A permutation of {len(ty):,} wires lists each of them once, counting from 0.")
            return self._stand_in(_crossing(ty, order)) if kinds[0] == "types" else _crossing(ty, order)
        if name == "rd" and kinds in (["sizes"], ["types", "sizes"]):
            base = read_wires(indices[0].children[0]) if kinds[0] == "types" else WIRE
            sizes = [[int(size) for size in side.children] for side in last]
            if len(base) != 1 or sum(sizes[0]) != sum(sizes[1]):
                raise ParseError("rd regroups wires of one type, so the sizes on its two sides have the same sum.")
            dom, cod = (Ty.join(_sized(base.name, str(size)) for size in side) for side in sizes)
            spelt = " to ".join(", ".join(map(str, side)) for side in sizes)
            return self._stand_in(Box(f"rd[{base}][{spelt}]", dom, cod))
        raise ParseError(f'"{name}" cannot take these brackets. Write id[A], sw[2, 0, 1], sw[A * B] or rd[1, 1 to 2].')


def _stacked(parts: list[Diagram], terms: list[Parsed]) -> Diagram:
    whole = parts[0]
    for part, term in zip(parts[1:], terms[1:], strict=True):
        if len(whole.cod) != len(part.dom):
            error = DiagramError(
                f'Cannot compose: the wires before ";" number {len(whole.cod)}, but those after it {len(part.dom)}.'
            )
            error.line = end_token(term, 0).line
            raise error
        whole >>= part
    return whole
