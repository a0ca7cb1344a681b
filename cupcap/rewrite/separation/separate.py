"""Separability: splitting words into factors, and the disconnected parts that this leaves."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Word
from cupcap.diagrams.hypergraph import connect
from cupcap.diagrams.net import Net, Origin
from cupcap.diagrams.traversal import once
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError
from cupcap.rewrite.normalize import normalize
from cupcap.rewrite.separation.factors import Cut, bond_type, separated, type_text

Names = str | Box | Iterable[str | Box] | None

_NAMES_SHOWN = 20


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
    types = {(box.name, box.role, box.dom, box.cod) for box in chosen if box.n_in + box.n_out > 1}
    alike = Counter((name, role) for name, role, _, _ in types)

    def source(box: Box) -> Box:
        if box.role is None or alike[box.name, box.role] < 2 or box.n_in + box.n_out < 2:
            return box
        return box.replace(role=f"{box.role}, {type_text(box)}")

    return {box: source(box) for box in chosen}


def _select(diagram: Diagram, names: Names) -> list[Box]:
    """Find the boxes that `names` means, each `undaggered`: by name, or else by lemma or the word around them."""
    named: dict[str | Box, dict[Box, None]] = {}
    aliased: dict[str | Box, dict[Box, None]] = {}
    for found, origin in _boxes(diagram):
        box = found.undaggered
        named.setdefault(box.name, {})[box] = None
        named[box] = named[found] = {box: None}
        for alias in box.stem, box.lemma if isinstance(box, Word) else None, origin and origin.word:
            if alias and not box.depth:
                aliased.setdefault(alias, {})[box] = None
    if names is None:
        plain = [box for box in named if isinstance(box, Box) and box.undaggered is box and not box.depth]
        return [box for box in plain if box.n_in + box.n_out > 1]
    wanted = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if strange := [name for name in wanted if not isinstance(name, str | Box)]:
        raise DiagramError(f"Say what to separate by names or boxes, not by {strange[0]!r}.")
    if missing := [name for name in wanted if name not in named and name not in aliased]:
        present = [f'"{name}"' for name in named if isinstance(name, str)]
        shown = ", ".join(present[:_NAMES_SHOWN] + ["…"] * (len(present) > _NAMES_SHOWN)) or "none"
        absent = " or ".join(f'"{name}"' if isinstance(name, str) else repr(name) for name in missing)
        raise DiagramError(f"There is no {absent} to separate in this diagram. The words with tensors are: {shown}.")
    return list({box: None for name in wanted for box in named.get(name) or aliased[name]})


def _boxes(diagram: Diagram) -> list[tuple[Box, Origin | None]]:
    """List the boxes, each with the word that it is inside."""
    found: list[tuple[Box, Origin | None]] = []

    @once
    def collect(part: Diagram, around: Origin | None) -> None:
        net = part.net
        for index, node in enumerate(net.nodes):
            if isinstance(node, Box):
                found.append((node, net.origin(index) or around))
            for inner in node.inside:
                collect(inner, net.origin(index) or around)

    collect(diagram, None)
    return found


def components(diagram: Diagram) -> list[Diagram]:
    """List the disconnected parts of the normal form. A closed part is a scalar; a sum or a frame is one box.

    >>> from cupcap import Cup
    >>> n = Ty("n")
    >>> phrase = Word("happy", n @ n.l) @ Word("kids", n) >> n @ Cup(n.l, n)
    >>> [str(part) for part in components(separate(phrase))]
    ['happy^(l)', 'happy^(r) @ kids >> Cup(n.l, n)']
    """
    require_diagrams("components", diagram)
    net = normalize(diagram).net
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
    rows = [shape.boundary, *shape.legs]
    reached = {joined for row in connect(rows)[0] for joined in rows[row]}
    wires = [joined in reached for joined in diagram.wiring.classes]
    return Carriers([any(wires[wire] for wire in (*ins, *outs)) for _, ins, outs in diagram.net.legs()], wires)
