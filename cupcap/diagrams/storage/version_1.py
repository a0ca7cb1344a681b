"""Version 1 of the JSON had no fields for factors and bonds, and spelt them in names."""

import re
from contextlib import suppress
from typing import Any

from cupcap.diagrams.storage.json_values import write_value
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError

FIELDS = frozenset(
    (
        "kind",
        "dom",
        "cod",
        "in",
        "out",
        "word",
        "place",
        "name",
        "role",
        "dagger",
        "lemma",
        "pos",
        "span",
        "type",
        "value",
        "terms",
    )
)
KINDS = ("box", "cup", "cap", "swap", "spider", "scalar", "sum")

_MARKS = re.compile(r"(?<=.)\^\(([lmr]|[1-9][0-9]*)\)$", re.DOTALL)
_BOND = re.compile(r"k([2-9]|[1-9][0-9]{1,8})")


def sides_in(node: dict[str, Any]) -> list[str]:
    """Return the sides that a node of version 1 has. Every factor had a role, and a box that has none is no factor."""
    name, sides = node.get("name"), list[str]()
    if isinstance(name, str) and isinstance(node.get("role"), str):
        while name.endswith(")") and (found := _MARKS.search(name, max(len(name) - 32, 0))):
            name = name[: found.start()]
            sides.append(found[1])
    return sides[::-1]


def upgrade(diagrams: list[dict[str, Any]]) -> None:
    """Bring a document and the rows of its table to version 2, in place. What is damaged is left for the reader."""
    nodes = [node for diagram in diagrams for node in diagram["nodes"]]
    bonds: dict[str, int] = {}
    for node in nodes:
        if sides := sides_in(node):
            node["sides"] = sides
            _read_whole(node)
            if isinstance(lemma := node.get("lemma"), str):
                node["lemma"] = lemma.removesuffix("".join(f"^({side})" for side in sides))
            for legs in (node.get("dom"), node.get("cod")):
                match legs:
                    case [[str(name), int()], *_] if _BOND.fullmatch(name):
                        bonds[name] = int(name[1:])
    for fields in [*diagrams, *nodes] if bonds else ():
        for wires in map(fields.get, ("dom", "cod", "type")):
            for wire in wires if isinstance(wires, list) else ():
                match wire:
                    case [str(name), int()] if name in bonds:
                        wire.append(bonds[name])


def _read_whole(node: dict[str, Any]) -> None:
    """The factor of a box without a role took the box's type as one."""
    dom, _, cod = node["role"].rpartition(" → ")
    with suppress(CupcapError):
        whole = Ty.parse(dom or "Ty()"), Ty.parse(cod)
        if len(whole[0] @ whole[1]) > 1 and (str(whole[0]), str(whole[1])) == (dom or "Ty()", cod):
            node["whole"] = [{"type": [*map(list, part["type"])]} for part in write_value(whole)]
            del node["role"]
