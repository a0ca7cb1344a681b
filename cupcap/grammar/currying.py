"""Turning words into boxes with inputs and back, which trades cups for plain wires."""

from collections.abc import Sequence

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Cap, Cup, Generator, Word
from cupcap.diagrams.types import UNIT, Ty
from cupcap.rewrite.normal_form import junction, normal_form


def curry(word: Word) -> Diagram | None:
    """The wiring that makes a word a box from its arguments to its result, with caps to keep the word's type.

    The box's tensor has its axes in that order: (subject, object, sentence) for a transitive verb.

    >>> (box,) = curry(Word("chase", Ty.parse("n.r @ s @ n.l"))).boxes
    >>> print(box.dom, "→", box.cod)
    n @ n → s
    """
    ty = word.cod
    start = next((leg for leg, wire in enumerate(ty) if wire.z <= 0), len(ty))
    stop = next((leg + 1 for leg in reversed(range(start, len(ty))) if ty[leg].z >= 0), start)
    left, right = ty[:start], ty[stop:]
    if not (left or right) or word.kind != "box":
        return None
    axes = [*reversed(range(start)), *reversed(range(stop, len(ty))), *range(start, stop)]
    box = _recast(word, left.l @ right.r, ty[start:stop], axes)
    return Cap(left, left.l) @ Cap(right.r, right) >> left @ box @ right


def uncurry(diagram: Diagram) -> Diagram:
    """Turn every box with inputs into a word and cups. The inputs' axes come first, in reverse order.

    Frames, and boxes of other kinds, stay as they are, since their tensors' axes cannot be moved.

    >>> n, s = Ty("n"), Ty("s")
    >>> print(uncurry(Box("hoot", n, s)))
    n @ hoot >> Cup(n, n.r) @ s
    """

    def as_word(box: Box) -> Diagram | None:
        dom, cod = box.dom, box.cod
        if not dom or box.kind != "box":
            return None
        axes = [*reversed(range(box.n_in)), *range(box.n_in, box.n_in + box.n_out)]
        return dom @ _recast(box, UNIT, dom.r @ cod, axes) >> Cup(dom, dom.r) @ cod

    require_diagrams("uncurry", diagram)
    return Functor(ar=as_word)(diagram)


def remove_cups(diagram: Diagram) -> Diagram:
    """Turn words over, so that they take their neighbours' wires as inputs. Every tensor keeps its axes and its value.

    Every second word along the cups is turned, so no cup is left unless the cups form a cycle of odd length.
    Sums and frames are left as they are.

    >>> from cupcap import parse
    >>> print(remove_cups(parse("owls hoot", {"owls": "n", "hoot": "n.r @ s"})))
    hoot >> owls @ s
    """
    require_diagrams("remove_cups", diagram)
    net = (diagram := normal_form(diagram)).net
    types, owners = net.types(), [node for node, _ in net.starts()]
    partner = {a: b for node, ins, _ in net.legs() if isinstance(node, Cup) for a, b in (ins, ins[::-1])}
    turned = _every_second(
        [[owners[partner[wire]] for wire in outs if wire in partner] for _, _, outs in net.legs()],
        [_is_plain_word(node) and all(wire in partner for wire in outs) for node, _, outs in net.legs()],
    )
    parts: list[Part] = []
    for index, (node, ins, outs) in enumerate(net.legs()):
        if index in turned and isinstance(node, Word):
            taken = [partner[wire] for wire in outs]
            parts.append((_recast(node, Ty.join(types[wire] for wire in taken), UNIT, range(len(outs))), taken, ()))
        elif not (isinstance(node, Cup) and any(owners[wire] in turned for wire in ins)):
            parts.append((node, ins, outs, net.origin(index)))
    return Diagram.wired(net.dom, range(len(net.dom)), parts, net.outputs)


def straighten(diagram: Diagram) -> Diagram:
    """Put back each word that the functions above made a box of, so that it is the word that it was elsewhere.

    >>> from cupcap import equivalent, parse
    >>> sentence = parse("owls hoot", {"owls": "n", "hoot": "n.r @ s"})
    >>> equivalent(straighten(remove_cups(sentence)), sentence)
    True
    """

    def as_word(box: Box) -> Diagram | None:
        if box.recast is None or box.data is not None:
            return None
        (ty, legs), own = box.recast, [~axis for axis in range(box.n_in + box.n_out)]
        parts: list[Part] = [
            (Word.from_attributes(UNIT, ty, **box.attributes() | {"recast": None}), (), range(len(ty)))
        ]
        for wire, leg, name in zip(box.dom, legs, own, strict=False):
            parts.append((junction(wire.base, ty[leg] @ wire, UNIT), [leg, name], ()))
        for wire, leg, name in zip(box.cod, legs[box.n_in :], own[box.n_in :], strict=True):
            parts.append((junction(wire.base, ty[leg], wire), [leg], [name]))
        return Diagram.wired(box.dom, own[: box.n_in], parts, own[box.n_in :])

    return Functor(ar=as_word)(diagram)


def _is_plain_word(node: Generator) -> bool:
    return isinstance(node, Word) and node.kind == "box"


def _recast(box: Box, dom: Ty, cod: Ty, axes: Sequence[int]) -> Diagram:
    """Give a box's legs new places, where `axes` lists the old ones. It becomes a word if it has no inputs."""
    attributes = box.attributes()
    if box.data is not None:
        attributes["data"] = box.data.transpose(axes)
    if box.recast or isinstance(box, Word):
        ty, legs = box.recast or (box.cod, range(box.n_out))
        attributes["recast"] = ty, [legs[axis] for axis in axes]
    return (Box if dom else Word).from_attributes(dom, cod, **attributes)


def _every_second(neighbours: list[list[int]], free: list[bool]) -> set[int]:
    """Choose free nodes, no two of them neighbours, working outwards from those that are not free."""
    chosen: set[int] = set()
    seen: set[int] = set()
    for start in sorted(range(len(free)), key=free.__getitem__):
        queue = [start]
        for node in queue:
            if node >= 0 and node not in seen:
                seen.add(node)
                if free[node] and node not in neighbours[node] and chosen.isdisjoint(neighbours[node]):
                    chosen.add(node)
                queue += neighbours[node]
    return chosen
