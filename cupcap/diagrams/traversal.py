"""Walking through diagrams, and through those inside their sums and frames, without unfolding what is shared."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Reversible, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from cupcap.diagrams.diagram import Diagram
    from cupcap.diagrams.generators import Generator

_Node = TypeVar("_Node", bound=Hashable)
_Function = TypeVar("_Function", bound=Callable[..., Any])

_depth = attrgetter("depth")


def once(function: _Function) -> _Function:
    """Remember a function's result for each object that is its first argument, and each value of any others.

    A diagram may use one sum a billion times over, so every walk goes through this. It goes by identity, since equal
    words may have different lemmas, and comparing sums is a walk in itself.

    >>> size = once(lambda tree: 1 + sum(map(size, tree)))
    >>> tree = ()
    >>> for _ in range(50):
    ...     tree = tree, tree
    >>> size(tree)
    2251799813685247
    """
    # Each object is kept beside its result, so that no other can take its identity.
    results: dict[Hashable, tuple[object, object]] = {}

    def remembered(item: object, *others: Hashable) -> object:
        key = (id(item), others) if others else id(item)
        known = results.get(key)
        if known is None:
            known = results[key] = item, function(item, *others)
        return known[1]

    return cast(_Function, remembered)


def nested(diagram: Diagram) -> Sequence[Generator]:
    """List a diagram's nodes in order, each followed by those inside it. A node that recurs is entered once."""
    nodes = diagram.net.nodes
    if not any(map(_depth, nodes)):
        return nodes
    found: list[Generator] = []
    entered: set[int] = set()
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        found.append(node)
        if node.depth and id(node) not in entered:
            entered.add(id(node))
            for part in reversed(node.inside):
                pending += reversed(part.net.nodes)
    return found


def substitute(diagram: Diagram, image: Callable[[Generator], Diagram | None]) -> Diagram:
    """Put a diagram of the same type in the place of each node, or keep the node where its image is `None`.

    A sum or a frame is shown to `image` with its insides already done. An object that recurs is shown once.

    >>> from cupcap import Box, Ty
    >>> f, g = Box("f", Ty("n"), Ty("n")), Box("g", Ty("n"), Ty("n"))
    >>> print(substitute(f + g, lambda node: g >> g if node == f else None))
    (g >> g) + g
    """

    @once
    def of_node(node: Generator) -> Diagram:
        if node.depth:
            node = node.holding([*map(of_diagram, node.inside)])
        found = image(node)
        return node if found is None else found

    @once
    def of_diagram(part: Diagram) -> Diagram:
        return part.with_nodes([*map(of_node, part.net.nodes)])

    return of_diagram(diagram)


def postorder(
    starts: Reversible[_Node], onward: Callable[[_Node], Reversible[_Node]], skip: Iterable[_Node] = ()
) -> list[_Node]:
    """List what can be reached, each once and after all that it leads to, as far as cycles allow.

    >>> postorder("a", {"a": "bc", "b": "c", "c": "a"}.__getitem__)
    ['c', 'b', 'a']
    """
    order, seen = [], set(skip)
    pending = [(node, False) for node in reversed(starts)]
    while pending:
        node, finished = pending.pop()
        if finished:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            pending += [(other, False) for other in reversed(onward(node))]
    return order
