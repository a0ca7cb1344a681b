"""How a box, a colour or a type should look, read from plain names and values."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cupcap.errors import DiagramError
from cupcap.render.themes import FILLS

SHAPES = ("box", "dot", "triangle", "trapezium", "gate", "ket", "meter", "ground")
MARKS = ("box", "control", "anticontrol", "target", "cross", "wire")
LINES = ("plain", "thick", "dashed", "double")


class Style(NamedTuple):
    """What is empty is left as it would be without a style."""

    shape: str = ""
    fill: str = ""
    label: str | None = None
    marks: tuple[str, ...] = ()
    """What a gate has on each of its wires."""
    wire: str = ""


def read_styles(given: object) -> dict[Any, Style]:
    """Check a mapping from boxes, or the names of boxes, colours and types, to the fields of their styles.

    >>> read_styles({"CX": {"marks": "control target"}})["CX"].shape
    'gate'
    """
    if not isinstance(given, Mapping) or not all(isinstance(fields, Mapping) for fields in given.values()):
        raise DiagramError('styles maps names to fields, as in styles={"m": {"shape": "dot", "fill": "white"}}.')
    return {key: _style(f'The style of "{key}"', fields) for key, fields in given.items()}


def _style(owner: str, fields: Mapping[str, Any]) -> Style:
    for field, value in fields.items():
        if field not in Style._fields:
            raise DiagramError(f"{owner} has no field {field!r}. The fields are {', '.join(Style._fields)}.")
        if not isinstance(value, str) and not (field == "marks" and isinstance(value, Sequence)):
            raise DiagramError(f"{owner} needs text for its {field}, not {value!r}.")
    style = Style(**fields)
    marks = tuple(style.marks.split() if isinstance(fields.get("marks"), str) else style.marks)  # type: ignore[attr-defined]
    for field, values, known in [
        ("shape", [style.shape], SHAPES),
        ("fill", [] if re.fullmatch("#[0-9a-fA-F]{6}", style.fill) else [style.fill], (*FILLS, "#rrggbb")),
        ("mark", marks, MARKS),
        ("wire", [style.wire], LINES),
    ]:
        if unknown := [value for value in values if value != "" and (value not in known or value == "#rrggbb")]:
            raise DiagramError(f"{owner} cannot have the {field} {unknown[0]!r}. The choices are {', '.join(known)}.")
    if marks and style.shape not in ("", "gate"):
        raise DiagramError(f"{owner} has marks, which only a gate has, but its shape is {style.shape}.")
    return style._replace(shape="gate" if marks else style.shape, fill=FILLS.get(style.fill, style.fill), marks=marks)
