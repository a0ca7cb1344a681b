"""A node as a dictionary of attributes, the form that the networkx graph and the JSON share."""

from collections.abc import Mapping
from typing import Any

from cupcap.diagrams.diagram import Generator
from cupcap.diagrams.generators import Box, Cap, Cup, Scalar, Spider, Sum, Swap, Word
from cupcap.diagrams.net import Origin
from cupcap.diagrams.types import UNIT, require_types
from cupcap.errors import DiagramError


def describe(node: Generator, origin: Origin | None) -> dict[str, Any]:
    """Return everything that is known of a node."""
    attributes: dict[str, Any] = {"kind": node.kind, "dom": node.dom, "cod": node.cod}
    match node:
        case Box():
            attributes.update(name=node.name, role=node.role, dagger=node.is_dagger)
            if isinstance(word := node.undaggered, Word):
                attributes.update(lemma=word.lemma, pos=word.pos, span=word.span)
        case Scalar():
            attributes["value"] = node.value
        case Sum():
            attributes["terms"] = node.terms
        case Spider():
            attributes["type"] = node.type
    if origin:
        attributes.update(word=origin.word, place=origin.place)
    return attributes


def rebuild(attributes: Mapping[str, Any]) -> tuple[Generator, Origin | None]:
    """Undo `describe`."""
    kind, dom, cod = attributes.get("kind"), attributes.get("dom", UNIT), attributes.get("cod", UNIT)
    require_types(f"A {kind}", dom, cod)
    node: Generator
    match kind:
        case "box" if _optional(attributes, "dagger", bool):
            node = _box(attributes, cod, dom).dagger()
        case "box":
            node = _box(attributes, dom, cod)
        case "scalar":
            node = Scalar(attributes.get("value"))  # type: ignore[arg-type]
        case "sum":
            node = Sum(attributes.get("terms", ()), dom, cod)
        case "spider":
            node = Spider.between(dom, cod) if dom or cod else Spider(attributes.get("type", UNIT), 0, 0)
        case "cup" | "cap" | "swap" if len(legs := dom or cod) == 2:
            node = {"cup": Cup, "cap": Cap, "swap": Swap}[kind](*legs)
        case _:
            raise DiagramError(f"No node of kind {kind!r} has the type {dom} → {cod}.")
    if not isinstance(node, Generator) or (node.dom, node.cod) != (dom, cod):
        raise DiagramError(f"A {kind} cannot have the type {dom} → {cod}.")
    word = _optional(attributes, "word", str)
    return node, None if word is None else Origin(word, _optional(attributes, "place", int) or 0)


def _box(attributes: Mapping[str, Any], dom: Any, cod: Any) -> Box:
    name: Any = attributes.get("name")
    if dom or "lemma" not in attributes:
        return Box(name, dom, cod, attributes.get("role"))
    lemma, pos = _optional(attributes, "lemma", str), _optional(attributes, "pos", str)
    match attributes.get("span"):
        case None:
            return Word(name, cod, attributes.get("role"), lemma, pos)
        case (int(start), int(end)):
            return Word(name, cod, attributes.get("role"), lemma, pos, (start, end))
        case span:
            raise DiagramError(f'The span of "{name}" must be two whole numbers, not {span!r}.')


def _optional(attributes: Mapping[str, Any], name: str, cls: type) -> Any:
    value = attributes.get(name)
    if value is not None and not isinstance(value, cls):
        raise DiagramError(f'A node\'s "{name}" must be a {cls.__name__}, not {value!r}.')
    return value
