"""Diagram JSON, as docs/diagrams.md specifies it."""

import json
import operator
from contextlib import suppress
from typing import Any

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, Generator
from cupcap.diagrams.generators import Scalar, Sum
from cupcap.diagrams.scalars import MAX_DIGITS, is_long
from cupcap.diagrams.storage.attributes import describe, rebuild
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError, FileError, LimitError
from cupcap.io.collector import uncollected

FORMAT = "cupcap-diagram"
VERSION = 1

_TYPED = ("dom", "cod", "type")


@uncollected
def to_json(diagram: Diagram) -> str:
    """Write a diagram. The terms of its sums go in one flat table, so that the JSON never nests deeply."""
    table: list[dict[str, Any]] = []
    rows: dict[int, list[int]] = {}

    def add(term: Diagram) -> int:
        table.append(encode(term))
        return len(table) - 1

    def encode(term: Diagram) -> dict[str, Any]:
        net, nodes = term.net, []
        for index, (node, ins, outs) in enumerate(net.legs()):
            fields = describe(node, net.origin(index))
            fields = {name: value for name, value in fields.items() if value is not None and value is not False}
            fields.update({name: _write_type(fields[name]) for name in _TYPED if name in fields})
            if isinstance(node, Sum):
                if id(node) not in rows:
                    rows[id(node)] = [add(inner) for inner in node.terms]
                fields["terms"] = rows[id(node)]
            elif isinstance(node, Scalar):
                fields["value"] = _write_number(node.value)
            nodes.append({**fields, "in": list(ins), "out": list(outs)})
        return {"dom": _write_type(net.dom), "in": [*range(len(net.dom))], "nodes": nodes, "out": list(net.outputs)}

    document = {"format": FORMAT, "version": VERSION, **encode(diagram), "terms": table}
    # A word's span may hold NumPy's integers.
    return json.dumps(document, ensure_ascii=False, default=operator.index)


@uncollected
def from_json(text: str | bytes) -> Diagram:
    """Read a diagram, checking all of it."""
    if not isinstance(text, str | bytes):
        raise FileError(f"from_json needs the JSON text, but it was given a {type(text).__name__}.")
    try:
        document = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except RecursionError:
        raise FileError("This JSON nests too deeply to be a diagram, which nests 7 deep at most.") from None
    except ValueError as error:
        raise FileError(f"This is not valid JSON: {error}.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FileError(f'This JSON is not a cupcap diagram: it lacks "format": "{FORMAT}".')
    if (version := document.get("version")) != VERSION:
        advice = " Upgrade cupcap to open it." if isinstance(version, int) and version > VERSION else ""
        raise FileError(
            f"This diagram has format version {version!r}, and this cupcap reads version {VERSION}.{advice}"
        )
    reader = _Reader()
    try:
        for term in _list(document, "terms", dict):
            reader.table.append(reader.diagram(term))
        return reader.diagram(document)
    except DiagramError as error:
        raise FileError(f"This diagram's JSON is damaged. {error}") from None


class _Reader:
    def __init__(self) -> None:
        self.table: list[Diagram] = []
        self.sums: dict[tuple[int, ...], Generator] = {}

    def diagram(self, fields: dict[str, Any]) -> Diagram:
        parts = [self.part(node) for node in _list(fields, "nodes", dict)]
        return Diagram.wired(_read_type(fields, "dom"), _list(fields, "in", int), parts, _list(fields, "out", int))

    def part(self, fields: dict[str, Any]) -> Part:
        attributes = fields | {name: _read_type(fields, name) for name in _TYPED if name in fields}
        rows = tuple(_list(fields, "terms", int)) if fields.get("kind") == "sum" else ()
        if not all(0 <= row < len(self.table) for row in rows):
            raise DiagramError(f"A sum's terms {list(rows)} must be earlier rows of the table of terms.")
        attributes["terms"] = [self.table[row] for row in rows]
        match fields.get("value"):
            # Other programs write 1.0 as 1.
            case [int() | float() as real, int() | float() as imaginary]:
                with suppress(OverflowError):
                    attributes["value"] = complex(real, imaginary)
        node, origin = rebuild(attributes)
        if rows:
            node = self.sums.setdefault(rows, node)
        return node, _list(fields, "in", int), _list(fields, "out", int), origin


def _list(fields: dict[str, Any], name: str, cls: type) -> list[Any]:
    items = fields.get(name)
    if not isinstance(items, list) or not all(type(item) is cls for item in items):
        raise DiagramError(f'"{name}" must be a list of {"whole numbers" if cls is int else cls.__name__ + "s"}.')
    return items


def _write_number(number: complex) -> complex | list[float]:
    if is_long(number):
        raise LimitError(f"A scalar in JSON may have {MAX_DIGITS:,} digits, and one here has more.")
    return [number.real, number.imag] if isinstance(number, complex) else number


def _write_type(ty: Ty) -> list[tuple[str, int]]:
    return [(wire.name, wire.z) for wire in ty]


def _read_type(fields: dict[str, Any], name: str) -> Ty:
    wires = _list(fields, name, list)
    if not all(len(wire) == 2 and type(wire[1]) is int for wire in wires):
        raise DiagramError(f'Each wire of "{name}" must be a name and a whole number of adjoints.')
    return Ty.join(Ty(basic).adjoint(z) for basic, z in wires)
