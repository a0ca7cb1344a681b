"""Names for nodes and wires that last from one step to the next, so that a viewer can move them smoothly."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

from cupcap.diagrams.net import BOUNDARY, Net
from cupcap.render.picture import Picture


class Identities:
    """Those of one diagram. `kept` gives the numbers that its nodes had in the diagram `before`."""

    def __init__(self, net: Net, before: Identities | None, kept: Mapping[int, int]) -> None:
        self.net = net
        self.age: int = before.age + 1 if before else 0
        self._inherited = before.wires if before else {}
        self.nodes: list[str] = [
            before.nodes[kept[at]] if before and at in kept else self._fresh(at) for at in range(len(net.nodes))
        ]
        self.courses: dict[str, Sequence[int]] = {}
        """The net's wires that each line follows, by its name."""

    def _fresh(self, number: int) -> str:
        return f"{number}-{self.age}" if self.age else str(number)

    def name_wires(self, courses: Sequence[Sequence[int]]) -> list[str]:
        """Name the lines of a picture, each of which follows some of the net's wires."""
        names: dict[int, str] = {}
        taken: set[str] = set()
        # A leg of a box is a surer sign than a spider, which many lines share.
        for surest in (True, False) if self._inherited else ():
            for at, course in enumerate(courses):
                found = (self._inherited.get(end) for end in self._ends(course) if isinstance(end, tuple) == surest)
                if at not in names and (name := next((name for name in found if name and name not in taken), None)):
                    names[at] = name
                    taken.add(name)
        listed = [names.get(at) or self._fresh(at) for at in range(len(courses))]
        self.courses = dict(zip(listed, courses, strict=True))
        return listed

    @property
    def wires(self) -> dict[Hashable, str]:
        """The name of the line at each end."""
        return {end: name for name, course in self.courses.items() for end in self._ends(course)}

    def _ends(self, course: Sequence[int]) -> list[Hashable]:
        return [end for wire in course for end in self._wire_ends[wire]]

    @cached_property
    def _wire_ends(self) -> list[list[Hashable]]:
        """For each wire, the legs of boxes at its ends, or else the pair of junctions."""
        ends: list[list[Hashable]] = []
        for ports in zip(self.net.starts(), self.net.ends(), strict=True):
            names = ["" if node == BOUNDARY else self.nodes[node] for node, _ in ports]
            legs: list[Hashable] = [
                (names[side], side, leg)
                for side, (node, leg) in enumerate(ports)
                if node == BOUNDARY or self.net.nodes[node].outline not in ("dot", "cup", "cap", "swap")
            ]
            ends.append(legs or [frozenset(names)])
        return ends


def matched(old: Net, new: Net) -> dict[int, int]:
    """Pair equal nodes of two nets in order, for a step that does not say what it keeps."""
    places: dict[Hashable, list[int]] = {}

    def key(net: Net, at: int) -> Hashable:
        node = net.nodes[at]
        return (node.kind, node.label, node.dom, node.cod) if node.depth else node.key

    for at in reversed(range(len(old.nodes))):
        places.setdefault(key(old, at), []).append(at)
    return {at: found.pop() for at in range(len(new.nodes)) if (found := places.get(key(new, at)))}


def within(holder: str, picture: Picture) -> Picture:
    """Put the name of what holds a picture before the names in it."""
    wires, shapes, labels = (
        [each._replace(identity=f"{holder}/{each.identity}") if each.identity else each for each in things]
        for things in (picture.wires, picture.shapes, picture.labels)
    )
    return picture._replace(wires=wires, shapes=shapes, labels=labels)  # type: ignore[arg-type]
