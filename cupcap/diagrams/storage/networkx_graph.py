"""Diagrams to networkx graphs and back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any

import networkx as nx

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.net import BOUNDARY, Net
from cupcap.diagrams.storage.attributes import describe, rebuild
from cupcap.diagrams.types import UNIT, Ty, require_types
from cupcap.errors import DiagramError
from cupcap.io.collector import uncollected

if TYPE_CHECKING:
    from cupcap.diagrams.diagram import Diagram


@uncollected
def to_graph(net: Net) -> nx.MultiDiGraph[Any]:
    """Return the frozen graph. An edge is a wire, and its key is the pair of ports that it joins."""
    graph: nx.MultiDiGraph[Any] = nx.MultiDiGraph()
    graph.add_nodes_from(
        (f"input {at}", {"kind": "input", "index": at, "dom": UNIT, "cod": ty}) for at, ty in enumerate(net.dom)
    )
    graph.add_nodes_from((index, describe(node, net.origin(index))) for index, node in enumerate(net.nodes))
    graph.add_nodes_from(
        (f"output {at}", {"kind": "output", "index": at, "dom": ty, "cod": UNIT}) for at, ty in enumerate(net.cod)
    )
    for ty, start, end in zip(net.types(), net.starts(), net.ends(), strict=True):
        source, out_port = (f"input {start[1]}", 0) if start[0] == BOUNDARY else start
        target, in_port = (f"output {end[1]}", 0) if end[0] == BOUNDARY else end
        graph.add_edge(source, target, (out_port, in_port), type=ty)
    nx.freeze(graph)
    return graph


@uncollected
def from_graph(graph: nx.MultiDiGraph[Any], wired: Callable[..., Diagram]) -> Diagram:
    """Read a graph in the form of `to_graph`, whatever its nodes are called. A wire is named by where it starts."""
    if not isinstance(graph, nx.MultiDiGraph):
        raise DiagramError(f"A diagram's graph is a networkx.MultiDiGraph, not a {type(graph).__name__}.")
    entering: dict[Hashable, list[tuple[int, Hashable]]] = defaultdict(list)
    for source, target, key in graph.edges(keys=True):
        match key:
            case (int(out_port), int(in_port)):
                entering[target].append((in_port, (source, out_port)))
            case _:
                raise DiagramError(f"The edge from {source!r} to {target!r} needs a pair of ports as key, not {key!r}.")

    parts: list[Part] = []
    inputs: list[tuple[Any, tuple[Hashable, Ty]]] = []
    outputs: list[tuple[Any, Hashable]] = []
    for name, attributes in graph.nodes(data=True):
        ins = _in_order(entering[name], f"The ports into node {name!r}")
        if attributes.get("kind") == "input" and not ins:
            require_types(f'The "cod" of input node {name!r}', attributes.get("cod"))
            inputs.append((attributes.get("index"), ((name, 0), attributes["cod"])))
        elif attributes.get("kind") == "output" and len(ins) == 1:
            outputs.append((attributes.get("index"), ins[0]))
        elif attributes.get("kind") in ("input", "output"):
            raise DiagramError(f"The {attributes['kind']} node {name!r} cannot have {len(ins)} wires into it.")
        else:
            node, origin = rebuild(attributes)
            parts.append((node, ins, [(name, port) for port in range(node.n_out)], origin))
    top = _in_order(inputs, "The indices of the input nodes")
    bottom = _in_order(outputs, "The indices of the output nodes")
    return wired(Ty.join(ty for _, ty in top), [wire for wire, _ in top], parts, bottom)


def _in_order(numbered: list[tuple[Any, Any]], what: str) -> list[Any]:
    items = dict(numbered)
    if items.keys() != set(range(len(numbered))):
        raise DiagramError(f"{what} must count from 0 without gaps or repeats, but are {[at for at, _ in numbered]}.")
    return [items[at] for at in range(len(items))]
