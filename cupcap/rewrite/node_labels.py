"""What the laws see of a node that a wiring keeps: which others are like it, and which legs may change places."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import NamedTuple

from cupcap.diagrams.generators import Box, ColouredSpider, Generator, Spider, Sum
from cupcap.diagrams.parameters import Parameter
from cupcap.diagrams.types import Ty

Marks = tuple[int, ...]
"""For each leg, its own number, or a negative one that it shares with the legs that it may change places with."""


class SpiderLabel(NamedTuple):
    """A coloured or phased spider, whichever adjoints its legs are."""

    family: tuple[Ty, str, bool]
    turns: Parameter
    n_in: int
    n_out: int

    @property
    def is_standard(self) -> bool:
        """Whether it has the plain spider's colour, and so is only a phase on a class of legs."""
        return self.family[1] == "Z"

    @property
    def is_plain(self) -> bool:
        """Whether it is a wire or a closed loop, which are the same in every basis."""
        return self.n_in == self.n_out < 2 and not self.turns

    @property
    def marks(self) -> Marks:
        """Inputs commute, and so do outputs."""
        ins = (0,) if self.n_in == 1 else (-1,) * self.n_in
        return ins + ((self.n_in,) if self.n_out == 1 else (-2,) * self.n_out)

    def fused(self, other: "SpiderLabel") -> "SpiderLabel":
        """Add up the phases and the legs of two spiders."""
        turns = add_turns(self.turns, other.turns)
        return SpiderLabel(self.family, turns, self.n_in + other.n_in, self.n_out + other.n_out)

    def without(self, wires: int) -> "SpiderLabel":
        """Drop some wires from its own outputs to its own inputs."""
        return SpiderLabel(self.family, self.turns, self.n_in - wires, self.n_out - wires)


class SymmetricLabel(NamedTuple):
    """Any other node that has symmetries."""

    key: Hashable
    marks: Marks


SYMMETRIC = SpiderLabel, SymmetricLabel
"""The classes of the labels that have marks."""


def add_turns(one: Parameter, other: Parameter) -> Parameter:
    """Add two phases exactly, modulo a whole turn."""
    if not (one and other):
        return one or other
    total = one + other
    return total % 2 if isinstance(total, int | Fraction) else Spider(Ty("n"), 0, 0, None, total).turns


def outline_of(holder: Generator) -> Hashable:
    """Return what is left of a sum or a frame without the diagrams in it."""
    if isinstance(holder, Sum):
        return holder.dom, holder.cod
    return holder.holding([Sum([], inner.dom, inner.cod) for inner in holder.inside]).key


def label_of(node: Generator, read_holder: Callable[[Generator], Hashable] = outline_of) -> Hashable:
    """Return what nodes must share to be equal by the laws. `read_holder` says that of one which holds diagrams."""
    if type(node) is ColouredSpider:
        return SpiderLabel(node.family, node.turns, node.n_in, node.n_out)
    key = read_holder(node) if node.depth else node.key
    return SymmetricLabel(key, _marks(node, node.symmetries)) if node.symmetries else key


def sort_of(node: Generator, label: Hashable) -> Hashable:
    """Return what is left of a label without the parameters, phases and legs in which a rule's node may differ."""
    if isinstance(label, SpiderLabel):
        return label.family
    if isinstance(node, Box) and node.params and not node.depth:
        return len(node.params), node.replace(params=()).key
    return label


def marks_of(label: Hashable) -> Marks | None:
    """Return the marks of a label whose legs may change places."""
    return label.marks if isinstance(label, SYMMETRIC) else None


def _marks(node: Generator, groups: Sequence[Sequence[int]]) -> Marks:
    marks = [*range(node.n_in + node.n_out)]
    for number, group in enumerate(groups):
        for leg in group if len(group) > 1 else ():
            marks[leg] = ~number
    return tuple(marks)
