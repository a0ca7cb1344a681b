"""Taking the names out of a word's wiring, and putting others in."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import TypeGuard

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Sum, Word
from cupcap.diagrams.traversal import substitute
from cupcap.semantics.composing.blanks import UNKNOWN, Blank, Gap, spaced, words_of
from cupcap.semantics.composing.plain_boxes import is_plain
from cupcap.semantics.sources import lemma_of


def is_fillable(node: Generator) -> bool:
    """Whether a node has no blank, or is a plain word that has only to be given the name and the lemma."""
    if not isinstance(node, Box) or UNKNOWN not in f"{node.name} {lemma_of(node)} {node.role}":
        return True
    is_usual = type(node) is Word and is_plain(node) and node.undaggered is node and UNKNOWN not in (node.role or "")
    return is_usual and (node.stem, lemma_of(node)) == blank_names(0, 0)


def is_blank(box: Box) -> TypeGuard[Word]:
    """Whether a box that `is_fillable` is waiting for a name."""
    return isinstance(box, Word) and type(box.stem) is Blank


def blanked(image: Diagram, place: int) -> tuple[Diagram, list[Box]]:
    """Return a wiring with blanks for its boxes' names, and those blanks."""
    blanks: list[Box] = []

    def blank(node: Generator) -> Box | None:
        if not is_plain(node):
            return None
        blanks.append(_named(node, *blank_names(place, len(blanks))))
        return blanks[-1]

    return blank(image) or image if isinstance(image, Box) else substitute(image, blank), blanks


def outlined(image: Diagram) -> tuple[list[Box], Hashable]:
    """Return a wiring's boxes, in the order of their blanks, and all that it is besides their names."""
    boxes: list[Box] = []
    return boxes, _outline(image, boxes, {})


def _outline(part: Diagram, boxes: list[Box], seen: dict[int, Hashable]) -> Hashable:
    if not isinstance(part, Generator):
        net = part.net
        nodes = [_outline(node, boxes, seen) if node.wires_as == "kept" else node.key for node in net.nodes]
        return *nodes, tuple(net.sources), tuple(net.outputs)
    if id(part) not in seen:
        if is_plain(part):
            # Whatever is more than a name and a type is rare, and is left to the box's own key.
            is_usual = part.undaggered is part and not part.sides
            own = (part.dom, part.cod, part.role) if is_usual else (_named(part, "", "").key,)
            seen[id(part)] = len(boxes), type(part), *own
            boxes.append(part)
        elif part.depth:
            place, inside = len(seen), [_outline(each, boxes, seen) for each in part.inside]
            seen[id(part)] = place, *inside, None if isinstance(part, Sum) else part.key
        else:
            return part.key
    return seen[id(part)]


@lru_cache(maxsize=1 << 12)
def blank_names(place: int, box: int) -> tuple[Blank, Blank]:
    """Return what stands for the name and the lemma of one box of the word at some place."""
    return Blank(Gap(place, box, False)), Blank(Gap(place, box, True))


def filled(box: Box, fill: Callable[[Gap], Gap | str]) -> Box:
    """Return a box with each of its gaps replaced."""
    name, lemma = (
        spaced([fill(word) if isinstance(word, Gap) else word for word in words_of(text)])
        for text in (box.stem, lemma_of(box))
    )
    return _named(box, name, lemma)


def _named(box: Box, name: str, lemma: str) -> Box:
    return box.replace(name=name, lemma=lemma) if isinstance(box, Word) else box.replace(name=name)
