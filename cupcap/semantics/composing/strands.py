"""Putting words' wirings in their places, where a clause's wire may turn into several strands.

A wiring is written for one strand a wire. One with more legs than its word widens the word's result, as the
relational verb does. Other words then act on the first strand, and hand the rest on or discard them.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Generator, Swap, Word
from cupcap.diagrams.net import Origin
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError
from cupcap.grammar.joining import wire_up
from cupcap.grammar.wirings import relative_kind
from cupcap.semantics.composing.plain_boxes import refuse
from cupcap.semantics.composing.verbs import n, one_space


class Wired(NamedTuple):
    """What takes the place of a word, or of any other node that a wiring keeps."""

    image: Diagram
    result: int
    """The leg that gets the image's extra legs, if it has any."""
    carried: tuple[int, ...] = ()
    """The legs that must have the same number of strands, since the word carries a clause from one to another."""


def wire_in(diagram: Diagram, wired: Sequence[Wired], merge: bool = False) -> Diagram:
    """Replace each of `diagram.wiring.boxes`, and turn every wire into strands of `n`. `merge` joins the outputs."""
    net, wiring = diagram.net, diagram.wiring
    shape = wiring.shape
    widths = widths_of(wiring.boxes, shape.legs, len(shape.types), wired, shape.outputs if merge else ())
    wide = [widths[joined] for joined in wiring.classes]
    offsets, is_narrow = list(accumulate(wide, initial=0)), set(widths) == {1}

    def strands(wires: Sequence[int]) -> Sequence[int]:
        if is_narrow:
            return wires
        return [strand for wire in wires for strand in range(offsets[wire], offsets[wire + 1])]

    images = dict(zip(wiring.nodes, wired, strict=True))
    parts: list[Part] = []
    for index, (node, ins, outs) in enumerate(net.legs()):
        legs, origin = tuple([wide[wire] for wire in (*ins, *outs)]), net.origin(index)
        image = widened(node, images[index], legs) if index in images else _routing(node, legs)
        if isinstance(node, Word) and not origin and not isinstance(image, Box):
            origin = Origin(node.name, index)
        parts.append((image, strands(ins), strands(outs), origin))
    inputs = range(len(net.dom))
    whole = Diagram.wired(stranded(net.dom, wide[: len(inputs)]), strands(inputs), parts, strands(net.outputs))
    if not merge or len(net.cod) < 2:
        return whole
    width = wide[net.outputs[0]]
    return wire_up(n**width, range(width), [(whole, [*range(width)] * len(net.cod))])


def wire_evenly(diagram: Diagram, wired: Sequence[Wired], strands: Callable[[Ty], Ty]) -> Diagram:
    """Replace each of `diagram.wiring.boxes`, where a wire's strands follow from its type alone."""
    net = diagram.net
    offsets = list(accumulate((len(strands(ty)) for ty in net.types()), initial=0))

    def of(wires: Iterable[int]) -> list[int]:
        return [strand for wire in wires for strand in range(offsets[wire], offsets[wire + 1])]

    if diagram.wiring.shape.loops():
        raise DiagramError("This composition reads only the names of words, so it would lose a closed loop.")
    images = dict(zip(diagram.wiring.nodes, wired, strict=True))
    parts: list[Part] = []
    for index, (node, ins, outs) in enumerate(net.legs()):
        image = images[index].image if index in images else _retyped(strands, node)
        if index in images and (image.dom, image.cod) != (strands(node.dom), strands(node.cod)):
            refuse(node)
        origin = net.origin(index) or (Origin(node.name, index) if isinstance(node, Word) else None)
        parts.append((image, of(ins), of(outs), origin))
    return Diagram.wired(strands(net.dom), of(range(len(net.dom))), parts, of(net.outputs))


@lru_cache(maxsize=1 << 12)
def _retyped(strands: Callable[[Ty], Ty], node: Generator) -> Diagram:
    return Functor(strands)(node)


def widths_of(
    boxes: Sequence[Generator], on: Sequence[Sequence[int]], count: int, wired: Sequence[Wired], merged: Sequence[int]
) -> list[int]:
    """Count the strands of each of `count` classes of wires, given the classes that each box is `on`."""
    widths = [1] * count
    verbs: dict[int, Generator] = {}
    links: list[Sequence[int]] = [merged]
    for box, legs, (image, result, carried) in zip(boxes, on, wired, strict=True):
        if extra := len(image.cod) - box.n_out:
            widths[legs[result]], verbs[legs[result]] = 1 + extra, box
        links.append([legs[leg] for leg in carried])
    if not verbs:
        return widths

    # A leg that gives a result and carries none has settled its width, even if that is one.
    for box, legs, (_, result, carried) in zip(boxes, on, wired, strict=True):
        if legs and not carried:
            verbs.setdefault(legs[result], box)
    neighbours: dict[int, list[int]] = {}
    for link in links:
        for joined in link[1:]:
            neighbours.setdefault(joined, []).append(link[0])
            neighbours.setdefault(link[0], []).append(joined)
    pending = list(verbs)
    for joined in pending:
        for other in neighbours.get(joined, ()):
            if other not in verbs:
                widths[other], verbs[other] = widths[joined], verbs[joined]
                pending.append(other)
            elif widths[other] != widths[joined]:
                fewer, more = sorted((joined, other), key=widths.__getitem__)
                raise DiagramError(
                    f'The clause of "{verbs[more].label}" has {widths[more]} wires, one for each argument, and that '
                    f'of "{verbs[fewer].label}" has {widths[fewer]}, so they cannot be joined. '
                    'Use a composition that gives vectors, such as "copy-subject".'
                )
    return widths


def stranded(ty: Ty, widths: Sequence[int]) -> Ty:
    """Return a type with so many strands of `n` for each wire."""
    return Ty.join([one_space(wire) ** width for wire, width in zip(ty, widths, strict=True)])


@lru_cache(maxsize=1 << 12)
def _routing(node: Generator, widths: tuple[int, ...]) -> Diagram:
    if node.wires_as == "crossed":
        return Swap(stranded(node.dom[0], widths[:1]), stranded(node.dom[1], widths[1:2]))
    return Functor(lambda basic: one_space(basic) ** max(widths, default=1))(node)


def widened(node: Generator, wired: Wired, widths: tuple[int, ...]) -> Diagram:
    """Give an image the strands that it lacks."""
    image, ty = wired.image, node.dom @ node.cod
    if len(image.dom) + len(image.cod) == sum(widths):
        return image
    if node.n_in:
        if not (isinstance(image, Generator) and image.wires_as == "joined"):
            raise DiagramError(
                f'"{node.label}" takes a clause that has a wire for each argument, and only words can. '
                'Use a composition that gives vectors, such as "copy-subject".'
            )
        return _routing(image, widths)
    labels: list[Hashable] = []
    own: list[Hashable] = []
    for leg, (wire, width) in enumerate(zip(ty, widths, strict=True)):
        has = width if leg == wired.result and not wired.carried else 1
        strands = [(-1 if strand and leg in wired.carried else leg, strand) for strand in range(width)]
        # The object's strand is the second, and an object relative pronoun asks for that one.
        first = int(has < width and relative_kind(ty) is not None and ty[2].z == -2)
        own += strands[first : first + has]
        # An odd adjoint reverses the strands.
        labels += strands[:: -1 if wire.z % 2 else 1]
    return wire_up(stranded(ty, widths), labels, [(image, own)])
