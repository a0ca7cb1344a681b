"""Which words can turn a diagram's result, and which can only stretch it."""

from collections import Counter
from collections.abc import Hashable, Mapping
from functools import reduce
from operator import and_
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box, Generator, Sum
from cupcap.diagrams.hypergraph import connect
from cupcap.diagrams.traversal import once


class Influence(NamedTuple):
    """The words that can affect a result's direction, and those that only multiply it by a number."""

    direction: tuple[str, ...]
    length: tuple[str, ...]


class _TensorBlock(NamedTuple):
    """One tensor factor of a value: the number of its content, and which of the value's legs it has."""

    content: int
    legs: tuple[int, ...]


def influence(diagram: Diagram, boxes: bool = False) -> Influence:
    """Sort the words, or with `boxes` each factor by itself, by what they can do to the result.

    A closed part of one term of a sum weighs that term against the others, so it affects the direction, unless
    every term has it or the terms are otherwise the same. A frame need not be linear, so all that is in it
    can do what the frame can.

    >>> from cupcap import Cup, Ty, Word, separate
    >>> n = Ty("n")
    >>> influence(separate(Word("happy", n @ n.l) @ Word("kids", n) >> n @ Cup(n.l, n)))
    Influence(direction=('happy',), length=('kids',))
    """
    require_diagrams("influence", diagram)
    factoring = _Splitting(boxes)
    blocks = factoring.diagram(diagram, None)
    turning = factoring.words_in([block.content for block in blocks if block.legs])
    words = factoring.words
    return Influence(tuple(w for w in words if w in turning), tuple(w for w in words if w not in turning))


class _Splitting:
    """Writes values as tensor products of blocks. Equal contents get one number, so that sums can spot them."""

    def __init__(self, boxes: bool) -> None:
        self.boxes = boxes
        self.words: dict[str, None] = {}
        self.numbers: dict[Hashable, int] = {}
        self.insides: list[list[int | str]] = []
        self.held = once(self.holder)

    def number(self, key: Hashable, inside: list[int | str]) -> int:
        if (number := self.numbers.setdefault(key, len(self.insides))) == len(self.insides):
            self.insides.append(inside)
        return number

    def words_in(self, contents: list[int]) -> set[int | str]:
        found: set[int | str] = set(contents)
        while contents:
            fresh = set(self.insides[contents.pop()]) - found
            found |= fresh
            contents += [item for item in fresh if isinstance(item, int)]
        return found

    def diagram(self, diagram: Diagram, around: str | None) -> Counter[_TensorBlock]:
        """Count a diagram's blocks. Only closed ones can recur. `around` is the word that it is inside."""
        net, wiring = diagram.net, diagram.wiring
        blocks: Counter[_TensorBlock] = Counter()
        contents: list[int] = []
        rows: list[tuple[int, ...]] = []
        for node, index, classes in zip(wiring.boxes, wiring.nodes, wiring.shape.legs, strict=True):
            word = origin.word if (origin := net.origin(index)) else around
            pieces: Mapping[_TensorBlock, int]
            if node.depth:
                pieces = self.held(node, word)
            else:
                pieces = {_TensorBlock(self.whole(node, word, []), tuple(range(len(classes)))): 1}
            for piece, count in pieces.items():
                if piece.legs:
                    contents.append(piece.content)
                    rows.append(tuple([classes[leg] for leg in piece.legs]))
                else:
                    blocks[piece] += count
        rows += zip(wiring.shape.boundary)
        for group in connect(rows):
            inside: list[int | str] = [contents[row] for row in group if row < len(contents)]
            local: dict[int, int] = {}
            pattern = tuple([tuple([local.setdefault(joined, len(local)) for joined in rows[row]]) for row in group])
            legs = tuple([row - len(contents) for row in group[len(inside) :]])
            # A block that passes through unchanged keeps its number, however many brackets it is in.
            unchanged = len(inside) == 1 and pattern == (tuple(range(len(legs))), *zip(range(len(legs))))
            blocks[
                _TensorBlock(contents[group[0]] if unchanged else self.number((*inside, pattern), inside), legs)
            ] += 1
        return blocks

    def whole(self, node: Generator, word: str | None, inside: list[int | str]) -> int:
        """Number a node that does not split. Only a box counts as a word."""
        if not isinstance(node, Box):
            return self.number((node, None, *inside), inside)
        name = self.name(node, word)
        self.words[name] = None
        return self.number((node, name, *inside), [name, *inside])

    def holder(self, node: Generator, word: str | None) -> Counter[_TensorBlock]:
        if isinstance(node, Sum):
            return self.sum(node, word)
        if isinstance(node, Box):
            self.words[self.name(node, word)] = None
        inside: list[int | str] = [block.content for part in node.inside for block in self.diagram(part, word)]
        return Counter([_TensorBlock(self.whole(node, word, inside), tuple(range(node.n_in + node.n_out)))])

    def name(self, box: Box, word: str | None) -> str:
        return box.name if self.boxes else word or box.stem

    def sum(self, node: Sum, word: str | None) -> Counter[_TensorBlock]:
        """Take out the blocks that every term has. What is left of the terms is one block."""
        terms = [self.diagram(term, word) for term in node.terms]
        common = reduce(and_, terms) if terms else Counter()
        taken = {leg for block in common for leg in block.legs}
        legs = tuple(leg for leg in range(node.n_in + node.n_out) if leg not in taken)
        rest: list[int | str] = [block.content for term in terms for block in term - common]
        if not (rest or legs):
            return common
        # Scalars and loops weigh the terms, so they are part of what the sum is.
        weights = [(term.wiring.scalar, term.wiring.shape.types) for term in node.terms]
        key = *zip([frozenset(term.items()) for term in terms], weights, strict=True), legs
        return common + Counter([_TensorBlock(self.number(key, rest), legs)])
