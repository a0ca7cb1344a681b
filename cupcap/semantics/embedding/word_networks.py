"""A word's wiring as a piece of a tensor network, and the piece that closes a sentence."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, Protocol, runtime_checkable

from cupcap.backends.contraction.forests import MOST_LEGS
from cupcap.backends.contraction.jobs import leaf, reader
from cupcap.backends.contraction.skeletons import Labels, Skeleton, form_of
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Word
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError
from cupcap.grammar.joining import wire_up
from cupcap.semantics.composing.default import read_out
from cupcap.semantics.composing.expansion import Composition
from cupcap.semantics.composing.plain_boxes import is_plain
from cupcap.semantics.composing.strands import stranded, widened
from cupcap.semantics.composing.verbs import n, one_space
from cupcap.semantics.embedding.blanking import blanked, is_blank, is_fillable
from cupcap.semantics.embedding.tensor_cache import identity
from cupcap.semantics.embedding.word_kinds import Sample

_STAND_IN = "stand-in"


@runtime_checkable
class ByVerb(Protocol):
    """A construction that builds each verb's clause from the values of its arguments, whatever the rest may be.

    It may also have `is_filler(node)`, which is true of a box that only keeps a spare wire from being an open end.
    """

    def arguments(self, node: Generator) -> Sequence[Sequence[int]]:
        """List the legs of each argument of a verb that waits for them. Any other node has none."""

    def within(self, wired: Diagram) -> Diagram:
        """Build the clauses of a part of a sentence, and leave its outputs. The last may be dropped as spare."""


class Node(NamedTuple):
    """A box, a sum or a clause, on some classes. An input is one of the word's leaves, or `~i` for its reader `i`."""

    skeleton: Skeleton
    legs: Labels
    inputs: Labels
    is_reader: bool = False


class Leaf(NamedTuple):
    """One of a word's boxes, or a box that takes its names from that one, or else one that every such word has."""

    at: int | None
    box: Box | None = None


class WordNetwork(NamedTuple):
    """The nodes of one kind of word, and the type of each of its legs with the class of each strand."""

    types: tuple[Ty, ...]
    strands: list[Labels]
    classes: int
    nodes: list[Node]
    leaves: list[Leaf]
    spares: Labels
    """The classes that are no part of the sentence unless some node is on them."""


class _UnfitError(CupcapError):
    """Only the expansion of the whole sentence will do."""


def has_networks(composition: Composition) -> bool:
    """Whether a construction reads no more of a sentence than its type, and what hangs on each verb."""
    return composition.construct in (None, read_out) or isinstance(composition.construct, ByVerb)


@lru_cache(maxsize=1 << 12)
def word_network(sample: Sample, composition: Composition, widths: Labels | None = None) -> WordNetwork | None:
    """Return a kind's network, unless it has a scalar, or a box with more than a name.

    `widths` counts the strands on each leg, where a verb has widened its clause's wire.
    """
    word, image, strands = sample.word, sample.wired.image, composition.strands or one_space
    ty, own = word.dom @ word.cod, {id(box): at for at, box in enumerate(sample.boxes)}
    try:
        if widths is not None:
            image = widened(word, sample.wired, widths)
        elif composition.strands is None and (extra := len(image.cod) - word.n_out) > 0:
            widths = tuple([1 + extra * (leg == sample.wired.result) for leg in range(len(ty))])
        elif (image.dom, image.cod) != (strands(word.dom), strands(word.cod)):
            return None
        return _network(ty, widths, image.wiring.shape.boundary, image, own, composition) if ty else None
    except CupcapError:
        return None


@lru_cache(maxsize=1 << 8)
def closing_network(composition: Composition, outputs: tuple[Ty, ...], width: int = 1) -> WordNetwork | None:
    """Return what takes a sentence's outputs to its value. Its last node is the reader of that."""
    ty = Ty.join(outputs)
    strands, widths = composition.strands, (width,) * len(ty)
    stand_in = Word("sentence", strands(ty) if strands else stranded(ty, widths), _STAND_IN)
    wired: Diagram = stand_in
    try:
        if strands is None and len(ty) > 1:
            wired = wire_up(n**width, range(width), [(wired, [*range(width)] * len(ty))])
        shape, boxes, *_ = (image := composition.finish(wired)).wiring
        legs = [legs for box, legs in zip(boxes, shape.legs, strict=True) if box is stand_in]
        if len(legs) != 1 or {wire.base for wire in image.cod} != {n}:
            return None
        network = _network(ty, None if strands else widths, legs[0], image, {}, composition)
    except CupcapError:
        return None
    network.nodes.append(Node(reader([n] * len(image.cod)), shape.boundary, (), is_reader=True))
    return network


def _network(
    ty: Ty, widths: Labels | None, ends: Labels, image: Diagram, own: dict[int, int], composition: Composition
) -> WordNetwork:
    """`ends` has the class of each strand of `ty`, and `own` the place among a word's boxes of each, by identity."""
    shape, boxes, scalar, _, _ = image.wiring
    if scalar != 1 or not all(map(_is_sized, shape.types)):
        raise _UnfitError
    construct: Any = composition.construct
    nodes: list[Node] = []
    leaves: dict[tuple[int | None, int], Leaf] = {}
    spares: Labels = ()

    def number(box: Generator, verb: Generator | None = None) -> int:
        if not is_plain(box) or box.is_conjugate or not (id(box) in own or is_fillable(box)):
            raise _UnfitError
        at = own.get(id(verb if is_blank(box) and verb else box))
        leaves.setdefault(key := (at, id(box)), Leaf(at, None if id(box) in own else box))
        return [*leaves].index(key)

    for box, legs in zip(boxes, shape.legs, strict=True):
        if getattr(box, "role", None) == _STAND_IN and not own:
            continue
        if hasattr(construct, "is_filler") and construct.is_filler(box):
            spares += legs
        elif hasattr(construct, "within") and (arguments := construct.arguments(box)):
            uses = Counter(chain(shape.boundary, *shape.legs))
            results = [at for at, joined in enumerate(legs) if uses[joined] > 1 and at not in chain(*arguments)]
            skeleton, given = _clause(construct, verb := blanked(box, 0)[1][0], identity(verb), *results)
            inputs = [~(len(nodes) + item) if isinstance(item, int) else number(item, box) for item in given]
            for places in arguments:
                classes = tuple([legs[at] for at in places])
                nodes.append(Node(reader([shape.types[at] for at in classes]), classes, (), is_reader=True))
            kept = results[: len(skeleton.networks[-1].boundary)]
            spares += tuple([joined for at, joined in enumerate(legs) if at not in chain(kept, *arguments)])
            nodes.append(Node(skeleton, tuple([legs[at] for at in kept]), tuple(inputs)))
        elif isinstance(box, Box) and box.undaggered is box:
            nodes.append(Node(leaf([shape.types[at] for at in legs]), legs, (number(box),)))
        else:
            form = form_of(box)
            nodes.append(Node(form.skeleton, legs, tuple(map(number, form.leaves))))
    if any(len(node.legs) > MOST_LEGS or not all(map(_is_sized, node.skeleton.types)) for node in nodes):
        raise _UnfitError
    strands = _per_leg(ty, ends, widths or [len((composition.strands or one_space)(wire)) for wire in ty])
    return WordNetwork(ty.wires, strands, len(shape.types), nodes, [*leaves.values()], spares)


def _is_sized(ty: Ty) -> bool:
    return ty is n or bool(ty.rank and not ty.is_doubled)


@lru_cache(maxsize=1 << 8)
def _clause(construct: ByVerb, verb: Box, notes: Hashable, *results: int) -> tuple[Skeleton, list[Generator | int]]:
    """Build a verb's clause round stand-ins. Return its skeleton, and each leaf or else the number of its argument.

    Verbs that are equal may differ in their `notes`, which the clause's boxes take over.
    """
    arguments = construct.arguments(verb)
    types = verb.cod.base.wires
    pieces = [
        (Word(str(at), Ty.join(types[leg] for leg in legs), _STAND_IN), legs) for at, legs in enumerate(arguments)
    ]
    wired = wire_up(Ty.join(types[leg] for leg in results), results, [*pieces, (verb, range(len(types)))])
    if (built := construct.within(wired)).cod not in (wired.cod, wired.cod[:-1]):
        raise _UnfitError
    skeleton, leaves, _ = form_of(built)
    return skeleton, [int(box.name) if isinstance(box, Word) and box.role == _STAND_IN else box for box in leaves]


def _per_leg(ty: Ty, classes: Labels, widths: Sequence[int]) -> list[Labels]:
    """Share out a class for each strand among a type's wires. An odd adjoint has its strands in reverse."""
    legs, start = [], 0
    for wire, width in zip(ty, widths, strict=True):
        stop = start + width
        legs.append(classes[start:stop][:: -1 if wire.z % 2 else 1])
        start = stop
    return legs
