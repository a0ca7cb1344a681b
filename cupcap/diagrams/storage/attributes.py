"""A node as a dictionary of attributes, the form that the networkx graph and the JSON share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cupcap.diagrams.kinds import class_of
from cupcap.diagrams.net import Origin
from cupcap.diagrams.types import UNIT, require_types
from cupcap.errors import DiagramError

if TYPE_CHECKING:
    from cupcap.diagrams.generators import Generator


def describe(node: Generator, origin: Origin | None) -> dict[str, Any]:
    """Return everything that is known of a node."""
    attributes: dict[str, Any] = {"kind": node.kind, "dom": node.dom, "cod": node.cod, **node.attributes()}
    if origin:
        attributes.update(word=origin.word, place=origin.place)
    return attributes


def rebuild(attributes: Mapping[str, Any]) -> tuple[Generator, Origin | None]:
    """Undo `describe`."""
    own = dict(attributes)
    kind, dom, cod = own.pop("kind", None), own.pop("dom", UNIT), own.pop("cod", UNIT)
    word, place = own.pop("word", None), own.pop("place", None)
    cls = class_of(kind)
    require_types(f"A {kind}", dom, cod)
    if own and (unknown := own.keys() - cls.defaults.keys()):
        raise DiagramError(f"A {kind} has no attribute {min(map(repr, unknown))}. It may have {[*cls.defaults]}.")
    if not ((word is None or isinstance(word, str)) and (place is None or isinstance(place, int))):
        raise DiagramError(f'A node\'s "word" is text and its "place" a whole number, not {word!r} and {place!r}.')
    node = cls.from_attributes(dom, cod, **own)
    if not isinstance(node, cls) or (node.dom, node.cod) != (dom, cod):
        raise DiagramError(f"A {kind} cannot have the type {dom} → {cod}.")
    return node, None if word is None else Origin(word, place or 0)
