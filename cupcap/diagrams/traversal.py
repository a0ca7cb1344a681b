"""Depth-first order, without recursion."""

from collections.abc import Callable, Hashable, Iterable, Reversible
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)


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
