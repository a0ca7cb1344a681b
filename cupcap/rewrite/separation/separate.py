"""Separability: splitting words into factors, and the disconnected parts that this leaves."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Sum, Word
from cupcap.diagrams.net import Net, Origin
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError
from cupcap.io.collector import uncollected
from cupcap.rewrite.connection import connect
from cupcap.rewrite.normal_form import normal_form
from cupcap.rewrite.separation.factors import Cut, bond_type, separated, sides_of, type_text

Names = str | Box | Iterable[str | Box] | None

_NAMES_SHOWN = 20


@uncollected
def separate(diagram: Diagram, names: Names = None, cut: Cut = None, rank: int | Ty = 1) -> Diagram:
    """Split the named words into one factor for each leg, or for each side of `cut`. No names means every word.

    The factors of "play" are called "play^(l)", "play^(m)" and "play^(r)". Above rank 1, a spider joins them.

    >>> from cupcap import Cup
    >>> n = Ty("n")
    >>> phrase = Word("happy", n @ n.l) @ Word("kids", n) >> n @ Cup(n.l, n)
    >>> [box.name for box in separate(phrase, "happy").boxes]
    ['happy^(l)', 'happy^(r)', 'kids']
    """
    require_diagrams("separate", diagram)
    bond_type(rank)
    images = {box: separated(source, cut, rank) for box, source in sources(diagram, names).items()}
    return Functor(ar=lambda box: images.get(box, box))(diagram)


def sources(diagram: Diagram, names: Names) -> dict[Box, Box]:
    """Map each box to separate to the box whose factors replace it.

    That is itself, unless its factors could be taken for another's. Then its role also states its type.
    """
    chosen = _select(diagram, names)
    alike = Counter((box.name, box.role) for box in chosen if box.n_in + box.n_out > 1)

    def source(box: Box) -> Box:
        if box.role is None or alike[box.name, box.role] < 2 or box.n_in + box.n_out < 2:
            return box
        role = f"{box.role}, {type_text(box)}"
        if isinstance(box, Word):
            return Word(box.name, box.cod, role, box.lemma, box.pos, box.span)
        return Box(box.name, box.dom, box.cod, role)

    return {box: source(box) for box in chosen}


def _select(diagram: Diagram, names: Names) -> list[Box]:
    """Find the boxes that `names` means, none of them a dagger: by name, or else by lemma or the word around them."""
    named: dict[str | Box, dict[Box, None]] = {}
    aliased: dict[str | Box, dict[Box, None]] = {}
    for found, origin in _boxes(diagram, set()):
        box = found.undaggered
        named.setdefault(box.name, {})[box] = None
        named[box] = named[found] = {box: None}
        for alias in sides_of(box.name)[0], box.lemma if isinstance(box, Word) else None, origin and origin.word:
            if alias:
                aliased.setdefault(alias, {})[box] = None
    if names is None:
        return [box for box in named if isinstance(box, Box) and not box.is_dagger and box.n_in + box.n_out > 1]
    wanted = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if strange := [name for name in wanted if not isinstance(name, str | Box)]:
        raise DiagramError(f"Say what to separate by names or boxes, not by {strange[0]!r}.")
    if missing := [name for name in wanted if name not in named and name not in aliased]:
        present = [f'"{name}"' for name in named if isinstance(name, str)]
        shown = ", ".join(present[:_NAMES_SHOWN] + ["…"] * (len(present) > _NAMES_SHOWN)) or "none"
        absent = " or ".join(f'"{name}"' if isinstance(name, str) else repr(name) for name in missing)
        raise DiagramError(f"There is no {absent} to separate in this diagram. The words with tensors are: {shown}.")
    return list({box: None for name in wanted for box in named.get(name) or aliased[name]})


def _boxes(diagram: Diagram, seen: set[int], around: Origin | None = None) -> Iterator[tuple[Box, Origin | None]]:
    net = diagram.net
    for index, node in enumerate(net.nodes):
        if isinstance(node, Box):
            yield node, net.origin(index) or around
        elif isinstance(node, Sum) and id(node) not in seen:
            seen.add(id(node))
            for term in node.terms:
                yield from _boxes(term, seen, net.origin(index) or around)


@uncollected
def components(diagram: Diagram) -> list[Diagram]:
    """List the disconnected parts of the normal form. A closed part is a scalar; a sum counts as one box.

    >>> from cupcap import Cup
    >>> n = Ty("n")
    >>> phrase = Word("happy", n @ n.l) @ Word("kids", n) >> n @ Cup(n.l, n)
    >>> [str(part) for part in components(separate(phrase))]
    ['happy^(l)', 'happy^(r) @ kids >> Cup(n.l, n)']
    """
    require_diagrams("components", diagram)
    net = normal_form(diagram).net
    legs, types = list(net.legs()), net.types()
    # The rows are the inputs, the nodes and the outputs, in turn.
    first, last = len(net.dom), len(net.dom) + len(legs)
    rows = [*zip(range(first)), *([*ins, *outs] for _, ins, outs in legs), *zip(net.outputs)]

    def part(group: list[int]) -> Diagram:
        inputs = [row for row in group if row < first]
        nodes = [row - first for row in group if first <= row < last]
        outputs = [net.outputs[row - last] for row in group if row >= last]
        number = {wire: at for at, wire in enumerate(inputs + [wire for node in nodes for wire in legs[node][2]])}
        dom, cod = (Ty.join([types[wire] for wire in side]) for side in (inputs, outputs))
        sources = [number[wire] for node in nodes for wire in legs[node][1]]
        origins = [net.origin(node) for node in nodes]
        ends = sources, [number[wire] for wire in outputs]
        return Diagram.from_net(Net(dom, cod, [net.nodes[at] for at in nodes], *ends, origins if any(origins) else ()))

    return [part(group) for group in connect(rows)]


class Carriers(NamedTuple):
    """For each node and each wire of a net, whether it reaches the boundary. The others are in closed parts."""

    nodes: list[bool]
    wires: list[bool]


def carriers(diagram: Diagram) -> Carriers:
    """Say which nodes and wires carry the result, in the diagram as it is drawn. A swap does if either wire does.

    >>> from cupcap import Cup
    >>> n = Ty("n")
    >>> carriers(Word("a", n) @ Word("b", n.l) @ Word("c", n) >> n @ Cup(n.l, n)).nodes
    [True, False, False, False]
    """
    require_diagrams("carriers", diagram)
    shape = diagram.wiring.shape
    rows = [shape.inputs + shape.outputs, *shape.legs]
    reached = {joined for row in connect(rows)[0] for joined in rows[row]}
    wires = [joined in reached for joined in diagram.wiring.classes]
    return Carriers([any(wires[wire] for wire in (*ins, *outs)) for _, ins, outs in diagram.net.legs()], wires)
