"""Diagram JSON, as docs/diagrams.md specifies it."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.storage import version_1
from cupcap.diagrams.storage.attributes import describe, rebuild
from cupcap.diagrams.storage.json_values import read_type, read_value, write_type, write_value
from cupcap.diagrams.traversal import once
from cupcap.errors import DiagramError, FileError
from cupcap.io.collector import uncollected

if TYPE_CHECKING:
    from cupcap.diagrams.diagram import Diagram
    from cupcap.diagrams.generators import Generator

FORMAT = "cupcap-diagram"
VERSION = 2

_TYPED = ("dom", "cod", "type")
_HELD = ("terms", "inside")
_PLACING = ("in", "out", "word", "place")
_ROW_FIELDS = frozenset(["dom", "cod", "in", "nodes", "out"])
# Other fields at the top are notes, such as the commands add. These would be meant to change the value.
_NO_NOTES = frozenset(["scalar", "value", "factors", "phase", "dagger", "conjugate", "params", "data", "inside"])


@uncollected
def to_json(diagram: Diagram) -> str:
    """Write a diagram, as version 1 if that can hold it. What nodes hold goes in one flat table, so it never nests."""
    writer = _DocumentWriter()
    fields = writer.diagram(diagram)
    return json.dumps(
        {"format": FORMAT, "version": writer.version, **fields, "terms": writer.table}, ensure_ascii=False
    )


class _DocumentWriter:
    def __init__(self) -> None:
        self.table: list[dict[str, Any]] = []
        self.version = 1
        self.row, self.node = once(self._row), once(self._node)

    def _row(self, inside: Diagram) -> int:
        self.table.append(self.diagram(inside))
        return len(self.table) - 1

    def diagram(self, diagram: Diagram) -> dict[str, Any]:
        net, nodes = diagram.net, []
        for index, (node, ins, outs) in enumerate(net.legs()):
            origin = net.origin(index)
            nodes.append({**self.node(node), **(origin._asdict() if origin else {}), "in": [*ins], "out": [*outs]})
        return {"dom": self.type(net.dom), "in": [*range(len(net.dom))], "nodes": nodes, "out": list(net.outputs)}

    def type(self, ty: Any) -> Any:
        wires = write_type(ty)
        if max(map(len, wires), default=0) > 2:
            self.version = VERSION
        return wires

    def _node(self, node: Generator) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        defaults = node.defaults
        for name, value in describe(node, None).items():
            default = defaults.get(name, fields)
            if value is default or (type(value) is type(default) and value == default):
                continue
            if type(value) is str:
                fields[name] = value
            elif name in _TYPED:
                fields[name] = self.type(value)
            elif name in _HELD:
                fields[name] = [*map(self.row, value)]
            else:
                is_pair = name == "value" and isinstance(value, complex)
                fields[name] = [value.real, value.imag] if is_pair else write_value(value)
        is_new = node.kind not in version_1.KINDS or isinstance(fields.get("value"), dict)
        if is_new or not version_1.FIELDS.issuperset(fields) or version_1.sides_in(fields):
            self.version = VERSION
        return fields


@uncollected
def from_json(text: str | bytes, wired: Callable[..., Diagram]) -> Diagram:
    """Read a diagram, checking all of it. `wired` is `Diagram.wired`."""
    if not isinstance(text, str | bytes):
        raise FileError(f"from_json needs the JSON text, but it was given a {type(text).__name__}.")
    try:
        document = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except RecursionError:
        raise FileError("This JSON nests too deeply to be a diagram.") from None
    except ValueError as error:
        raise FileError(f"This is not valid JSON: {error}.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FileError(f'This JSON is not a cupcap diagram: it lacks "format": "{FORMAT}".')
    version = document.get("version")
    if isinstance(version, bool) or version not in range(1, VERSION + 1):
        advice = " Upgrade cupcap to open it." if isinstance(version, int) and version > VERSION else ""
        raise FileError(
            f"This diagram has format version {version!r}, and this cupcap reads versions 1 to {VERSION}.{advice}"
        )
    reader = _DocumentReader(wired)
    try:
        diagrams = [*_list(document, "terms", dict), document]
        for fields in diagrams:
            _list(fields, "nodes", dict)
            if unknown := fields.keys() & _NO_NOTES if fields is document else fields.keys() - _ROW_FIELDS:
                raise DiagramError(f'A diagram has no field "{min(unknown)}".')
        if version == 1:
            version_1.upgrade(diagrams)
        for fields in diagrams:
            reader.table.append(reader.diagram(fields))
        return reader.table[-1]
    except DiagramError as error:
        raise FileError(f"This diagram's JSON is damaged. {error}") from None


class _DocumentReader:
    def __init__(self, wired: Callable[..., Diagram]) -> None:
        self.wired = wired
        self.table: list[Diagram] = []
        self.holders: dict[str, Generator] = {}

    def diagram(self, fields: dict[str, Any]) -> Diagram:
        parts = [*map(self.part, fields["nodes"])]
        dom = read_type(fields.get("dom"), "dom")
        diagram = self.wired(dom, _list(fields, "in", int), parts, _list(fields, "out", int))
        if "cod" in fields and read_type(fields["cod"], "cod") != diagram.cod:
            raise DiagramError(f'Its "cod" is not {diagram.cod}, which is the type of its outputs.')
        return diagram

    def part(self, fields: dict[str, Any]) -> Part:
        node, origin = rebuild({name: self.attribute(fields, name) for name in fields if name not in ("in", "out")})
        if node.depth:
            node = self.holders.setdefault(repr([item for item in fields.items() if item[0] not in _PLACING]), node)
        return node, _list(fields, "in", int), _list(fields, "out", int), origin

    def attribute(self, fields: dict[str, Any], name: str) -> Any:
        value = fields[name]
        if name in _TYPED:
            return read_type(value, name)
        if name in _HELD:
            if not all(0 <= row < len(self.table) for row in _list(fields, name, int)):
                raise DiagramError(f'A node\'s "{name}" {value} must be earlier rows of the table of terms.')
            return tuple([self.table[row] for row in value])
        match name, value:
            # Other programs write 1.0 as 1.
            case "value", [int() | float() as real, int() | float() as imaginary]:
                with suppress(OverflowError):
                    return complex(real, imaginary)
        return read_value(value)


def _list(fields: dict[str, Any], name: str, cls: type) -> list[Any]:
    items = fields.get(name)
    if not isinstance(items, list) or not all(type(item) is cls for item in items):
        raise DiagramError(f'"{name}" must be a list of {"whole numbers" if cls is int else cls.__name__ + "s"}.')
    return items
